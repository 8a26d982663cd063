#!/bin/bash
# SPDX-License-Identifier: MIT
# make static gives one file that works with nothing but the module.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

must "make static" make -C "$TOP" O="$work/build" static
check_match "it needs no shared library" "$(in_tools readelf -d build/static/ethosu-mon)" \
	'no dynamic section'

must "the module installs" in_tools make -C "$TOP" -j "$JOBS" O="$work/build" "${CROSS[@]}" \
	KDIR="$KERNEL/build" DESTDIR="$work/root" install-module
install -D -t root/usr/bin build/static/ethosu-mon
check "it runs the main job" run_main_job root
tap_done
