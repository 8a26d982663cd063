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

# perf_fields FIELDS PERF_ARGUMENT...: those fields of each of the NPU's events.
perf_fields() {
	fields=$1
	shift
	perf stat -x, -o counts "$@" >/dev/null 2>&1
	grep ethosu counts | cut -d, -f"$fields" | xargs
}

check_match "jobs and cycles give the cycles of an inference" \
	"$(perf_fields 1 -e ethosu_0/jobs/,ethosu_0/cycles/,ethosu_0/gaps/ -- npu-run demo -n 7)" '^7 [1-9][0-9]+ 0$'

: >counts
check_match "two CPUs do not double a count" \
	"$(perf_fields 1 -C 0,1 -e ethosu_0/jobs/ -- npu-run demo -n 7)" '^(|7|<not supported>)$'

before=$(npu-truth npu_active)
perf stat -x, -o other -e ethosu_task_0/npu_active/ -- npu-run demo:300us -n 40 &
perf stat -x, -o counts -e ethosu_task_0/npu_active/,ethosu_task_0/jobs/,task-clock -- \
	sh -c 'npu-run demo -n 5 --queue 2 & npu-run demo -n 10; wait'
wait
check_equal "the counts of two programs add up to the truth" \
	"$(awk -F, '/npu_active/ { sum += $1 } END { print sum }' counts other)" $(($(npu-truth npu_active) - before))
check_match "each has its own jobs, beside its CPU events" \
	"$(awk -F, '/jobs|task-clock/ { print $1 }' counts | xargs)" '^20 [0-9.]*[1-9]'

for pmu in ethosu_0 ethosu_task_0; do
	check_equal "an exact count of $pmu ran all the time" \
		"$(perf_fields 5 -e "$pmu/npu_active/" -- npu-run demo -n 3 --gap 70ms)" 100.00
	check_match "and one with a gap did not" \
		"$(perf_fields 5 -e "$pmu/npu_active/" -- sh -c 'npu-fault bus-error; npu-run demo -n 9 --keep-going')" \
		'^[0-9]{1,2}\.'
done

# Newer versions try every PMU that has an event of this name.
check "perf still records the CPU's cycles" perf record -q -e cycles -o cpu.data true
paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
for level in 2 -1; do
	echo "$level" >/proc/sys/kernel/perf_event_paranoid
	check "and counts them without privilege, at paranoia $level" su user -c 'perf stat -e cycles true'
done
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
tap_done
