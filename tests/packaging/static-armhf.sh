#!/bin/bash
# SPDX-License-Identifier: MIT
# make static-armhf gives one 32-bit file, which measures programs that use glibc or musl under
# Arm's direct driver. As on Alif's Ensemble E8, there is no module and no sysfs.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

MUSL=/usr/lib/arm-linux-musleabihf

# shellcheck disable=SC2016 # for the board's shell
JOB='set -ex
modprobe npu_direct
npu-run demo:1ms --save demo.tflite
umount -l /sys
for app in glibc_app musl_app; do
	before=$(npu-truth npu_active)
	ethosu-mon stat --strict -f json -o stat.json -- $app demo.tflite 20
	jq -e ".inferences == 20 and .events.npu_active == $(npu-truth npu_active) - $before" stat.json
	npu-fault hang
	! ethosu-mon stat --strict -t 3s -f json -o stat.json -- $app demo.tflite 1 || exit
	jq -e ".unfinished_jobs == 1" stat.json
done
ethosu-mon profile -f json demo.tflite | jq -e ".total.events | all"
ethosu-mon doctor demo.tflite'

# build_app NAME [OPTION...]
build_app() {
	in_tools arm-linux-gnueabihf-gcc -O2 -D_GNU_SOURCE -o "root/usr/bin/$1" \
		"$TOP/tests/packaging/direct_app.c" "${@:2}"
}

must "make static-armhf" make -C "$TOP" O="$work/build" static-armhf
install -D -t root/usr/bin build/static-armhf/ethosu-mon

must "a program for glibc builds" build_app glibc_app
check_match "it has the calls for a 64-bit time" "$(in_tools nm -D root/usr/bin/glibc_app)" \
	__ioctl_time64
must "a program for musl builds" build_app musl_app -specs "$MUSL/musl-gcc.specs" \
	-idirafter /usr/arm-linux-gnueabihf/include
mkdir root/usr/lib
in_tools cp -L /usr/lib/{ld-musl-armhf.so.1,arm-linux-gnueabihf/{ld-linux-armhf.so.3,libc.so.6}} \
	root/usr/lib

check "its counts are exact for both, and it sees a hung job" env MODELS_DIR=/none "$BOARD/run" \
	--board corstone1000-direct --kernel stock --icount --no-load --root root -- "$JOB"
tap_done
