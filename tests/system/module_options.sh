#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# The module builds without each of its options, and the smallest build counts.

# shellcheck source=../board/lib/all.sh
. "$(dirname "$0")/../board/lib/all.sh"
# shellcheck source=../selftests/tap.sh
. "$TOP/tests/selftests/tap.sh"

out=$BUILD/module-options
need_kernel stock

# Every board has built it with all three. The vendors' files do not depend on each other.
for choice in nyy ynn nnn; do
	options=(SAMPLER="${choice:0:1}" NXP="${choice:1:1}" DIRECT="${choice:2:1}")
	check "it builds with ${options[*]}" make_checkout -s O="$out" KDIR="$KERNEL/build" \
		KCFLAGS=-Werror "${CROSS[@]}" "${options[@]/#/CONFIG_ARM_ETHOSU_PMU_}" module
done

# shellcheck disable=SC2016 # for the board's shell
check "the smallest build has no sampler, and counts exactly" "$BOARD/run" --icount --no-load \
	--share "$out/kernel" -- 'set -ex
	modprobe ethosu
	insmod /share/ethosu_pmu.ko
	test "$(cat /sys/bus/event_source/devices/ethosu_0/caps/sampler_version)" = 0
	perf stat -x, -o counts -e ethosu_0/npu_active/ -- npu-run demo -n 20
	grep "^$(npu-truth npu_active)," counts'
tap_done
