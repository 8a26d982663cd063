#!/bin/sh
# SPDX-License-Identifier: MIT
# The perf that ships with each kernel lists the events, and counts what the device does.
# board: --npu u85 --icount
# board: --kernel 6.12 --owner firmware --icount
# board: --kernel 6.1 --owner firmware --icount

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

# counts_truth SPELLING EVENT
counts_truth() {
	before=$(npu-truth "$2")
	perf stat -a -x, -o counts -e "$1" -- npu-run demo -n 3 --gap 1ms >/dev/null
	check_equal "perf counts $1" "$(sed -n 's/^\([0-9]*\),.*/\1/p' counts)" \
		$(($(npu-truth "$2") - before))
}

diag "$(perf --version)"
[ "$BOARD_KERNEL" = stock ] ||
	check_match "perf is as old as the kernel" "$(perf --version)" " $BOARD_KERNEL\."

# Some versions leave out the PMU's number.
perf list --raw-dump pmu | tr ' ' '\n' | sed -E 's,^ethosu(_0)?/(.*)/$,\2,' >listed
check_equal "perf lists every event" \
	"$(cd /sys/bus/event_source/devices/ethosu_0/events && printf '%s\n' * | grep -vxFf "$OLDPWD/listed")" ""

# Firmware starts with its first inference.
npu-run demo >/dev/null
counts_truth ethosu_0/npu_active/ npu_active
counts_truth ethosu_0/event=0x30/ mac_active
counts_truth ethosu/mac_active/ mac_active
counts_truth npu_active npu_active
counts_truth "$(ethosu-mon list ao_active | grep -o 'ethosu_0/ao_active/')" ao_active
tap_done
