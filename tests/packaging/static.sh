#!/bin/bash
# SPDX-License-Identifier: MIT
# make static gives one file that needs only the module, and on NXP's BSP not even that.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

# shellcheck disable=SC2016 # for the board's shell
NXP_JOB='set -ex
modprobe npu_firmware
npu-run demo:1ms --save demo.tflite
ethosu-mon profile -f json demo.tflite | jq -e ".operations | length > 1"
ethosu-mon record -- npu-run demo.tflite -n 12
ethosu-mon report -f json | jq -e ".inferences == 12 and (.operations | length > 1)"
before=$(npu-truth npu_active)
ethosu-mon stat -f json -o stat.json -- npu-run demo.tflite -n 5
jq -e ".events.npu_active == $(npu-truth npu_active) - $before" stat.json'

must "make static" make -C "$TOP" O="$work/build" static
check_match "it needs no shared library" "$(in_tools readelf -d build/static/ethosu-mon)" \
	'no dynamic section'

# The program carries the shim, which uses the board's C library. NXP's oldest BSP has 2.35.
check_equal "the shim needs no glibc after 2.34" "$(in_tools readelf -V build/static/libethosu-mon-preload.so |
	grep -Eo 'GLIBC_2\.[0-9]+' | awk -F. '$2 > 34')" ""

install -D -t root/usr/bin build/static/ethosu-mon
check "alone on NXP's stack, it profiles, records and counts" env MODELS_DIR=/none "$BOARD/run" \
	--board imx93-nxp --kernel stock --icount --no-load --root root -- "$NXP_JOB"

must "the module installs" in_tools make -C "$TOP" -j "$JOBS" O="$work/build" "${CROSS[@]}" \
	KDIR="$KERNEL/build" DESTDIR="$work/root" install-module
check "with it, the program runs the main job" run_main_job root
tap_done
