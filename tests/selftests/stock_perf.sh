#!/bin/sh
# SPDX-License-Identifier: MIT
# The perf that ships with each kernel lists the events, and counts what the device does.
# board: --npu u85 --icount
# board: --board imx93-nxp --icount
# board: --board imx93-nxp-old --icount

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

beats=axi1_rd_data_beat_received
[ "$BOARD_NPU" != u85 ] || beats=ext_rd_data_beat_received

diag "$(perf --version)"
[ "$BOARD_KERNEL" = stock ] ||
	check_match "perf is as old as the kernel" "$(perf --version)" " $BOARD_KERNEL\."

# Some versions leave out the PMU's number.
perf list --raw-dump pmu | tr ' ' '\n' | sed -E 's,^ethosu(_0)?/(.*)/$,\2,' >listed
check_equal "perf lists every event" \
	"$(cd /sys/bus/event_source/devices/ethosu_0/events && printf '%s\n' * | grep -vF . | grep -vxFf "$OLDPWD/listed")" ""

counts_truth ethosu_0/npu_active/ npu_active
counts_truth ethosu_0/event=0x30/ mac_active
counts_truth ethosu/mac_active/ mac_active
counts_truth npu_active npu_active
counts_truth "$(ethosu-mon list ao_active | grep -o 'ethosu_0/ao_active/')" ao_active

before=$(npu-truth npu_active "$beats" | xargs)
perf stat -a -x, -o counts -e ethosu_0/npu_active_time/,ethosu_0/axi1_read_bytes/ -- npu-run demo -n 9
check_equal "perf prints milliseconds and bytes" "$(grep ethosu counts | cut -d, -f1,2 | xargs)" \
	"$(echo "$before $(npu-truth npu_active "$beats" clock_hz | xargs)" |
		awk '{ printf "%.2f,msec %d,Bytes", ($3 - $1) / $5 * 1000, ($4 - $2) * 16 }')"

# gap_lines EVENTS: what the kernel logs when a job fails while perf counts them.
gap_lines() {
	sleep 6
	dmesg -c >/dev/null
	perf stat -a -o counts -e "$1" -- sh -c 'npu-fault bus-error; npu-run demo --keep-going' 2>/dev/null
	dmesg | grep -c 'ethosu_pmu: counts may be too low'
}
check_equal "a gap that perf does not show is logged once" \
	"$(gap_lines ethosu_0/npu_active/,ethosu_0/mac_active/)" 1
check_equal "and one that it shows is not" "$(gap_lines ethosu_0/npu_active/,ethosu_0/gaps/)" 0
tap_done
