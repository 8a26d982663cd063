#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55 --icount
# board: --npu u85 --icount
# board: --kernel debug --icount; tier: slow
# The module as a whole: identity, load order, what it costs when unused, and who may use it.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
pmu=/sys/bus/event_source/devices/ethosu_0

# perf_count EVENT COMMAND...
perf_count() {
	event=$1
	shift
	perf stat -x, -o /tmp/perf.csv -e "$event" -- "$@" >/dev/null &&
		awk -F, '/ethosu/ { print $1 }' /tmp/perf.csv
}

check_counts() {
	before=$(npu-truth npu_active)
	count=$(perf_count ethosu_0/npu_active/ npu-run demo -n 2)
	check_equal "$1" "$count" $(($(npu-truth npu_active) - before))
}

case $BOARD_NPU in
u55) identity='ethos-u55 u55 256 4 8 config:20-21' ;;
u65) identity='ethos-u65 u65 256 4 16 config:20-21' ;;
u85) identity='ethos-u85 u85 256 8 16 config:20' ;;
esac
check_equal "sysfs describes the product" "$(cd "$pmu" && cat identifier caps/product \
	caps/macs_per_cycle caps/counters caps/bytes_per_beat format/axi_port | xargs)" "$identity"
check_equal "sysfs gives the clock rate" "$(cat "$pmu"/caps/clock_hz)" "$(npu-truth clock_hz)"

rmmod ethosu_pmu ethosu
modprobe ethosu_pmu
check "there is no PMU before an owner has bound the NPU" test ! -e "$pmu"
modprobe ethosu
check_counts "counts when loaded before the owner"
rmmod ethosu_pmu
modprobe ethosu_pmu
check_counts "counts when loaded after the owner"

# With a slow power domain, the owner has runtime PM disabled for all of the load.
rmmod ethosu_pmu
dmesg -c >/dev/null
started=$(npu-truth jobs_started)
npu-fault hang
npu-run demo --keep-going >/dev/null 2>&1 &
until [ "$(npu-truth jobs_started)" != "$started" ]; do sleep 0.01; done
echo 2000 >/sys/module/npu_board/parameters/start_ms
until dmesg | grep -q 'NPU sched timed out'; do sleep 0.05; done
sleep 0.1
check_equal "the owner is recovering from a hung job" "$(npu-truth clock_on)" 0
modprobe ethosu_pmu
echo 0 >/sys/module/npu_board/parameters/start_ms
wait
check_counts "counts when loaded during that recovery"

sleep 1
check_equal "an unmonitored NPU suspends" "$(npu-truth clock_on power_on | xargs)" "0 0"
check_equal "no timer runs while nothing is open" "$(grep -c ethosu /proc/timer_list)" 0

npu-run demo >/dev/null
before=$(npu-truth reads)
npu-run demo >/dev/null
alone=$(($(npu-truth reads) - before))
check "no probe reads a register while nothing is open" test "$alone" -le 8

paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
echo -1 >/proc/sys/kernel/perf_event_paranoid
sleep 1
before=$(npu-truth resets reads writes)
check_match "an unprivileged user is refused" \
	"$(su user -c 'perf stat -e ethosu_0/cycle/ true' 2>&1)" 'Access to performance monitoring'
check_equal "and does not wake the NPU" "$(npu-truth resets reads writes)" "$before"
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid

if [ "$BOARD_KERNEL" = stock ]; then
	before=$(npu-truth npu_active)
	perf record -q -a -c 1000000 -o /tmp/perf.data -e '{cpu-clock,ethosu_0/npu_active/}:S' -- \
		sh -c 'npu-run demo -n 5 >/dev/null; timeout 0.02 sh -c "while :; do :; done"; true'
	check_equal "perf record samples counts from a cpu-clock leader" \
		"$(perf script -i /tmp/perf.data -F period,event |
			awk '/npu_active/ { sum += $1 } END { printf "%d", sum }')" \
		$(($(npu-truth npu_active) - before))
fi

tap_done
