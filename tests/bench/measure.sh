#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board, with one CPU and 1 ns per instruction. Prints "NAME VALUE..." lines.
# With FULL set it measures everything, and otherwise only what differs between boards.

set -e
cd /tmp
events=npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received
perf_events=$(echo "cycle,$events" | sed 's|[^,]*|ethosu_0/&/|g')

# The number before WORD in the last line that has one.
number_before() {
	tr -d , <"$2" | grep -Eo "[0-9]+ ${1%s}" | tail -n 1 | cut -d' ' -f1
}

record() {
	ethosu-mon record -o data -e "$events" "$@" 2>log || { cat log >&2 && false; }
}

# For each method: sample while a command runs; then, outside the measurement, count the samples.
sample_nothing() {
	"$@"
}

count_nothing() {
	echo 0
}

sample_floor() {
	modprobe empty_timer
	"$@"
	echo 1 >/sys/module/empty_timer/parameters/stop
}

count_floor() {
	cat /sys/module/empty_timer/parameters/ticks
	rmmod empty_timer
}

sample_record() {
	record -I 100us -- "$@"
}

count_record() {
	grep Recorded log >recorded
	number_before samples recorded
}

sample_text() {
	ethosu-mon --cycles -e "$events" -I 100us -o text -- "$@" 2>log
}

count_text() {
	grep -c ethosu_pmu_cycle_cntr text
}

sample_perf_record() {
	perf record -B -N --no-bpf-event --synth=no -a -c 100000 -o perf.data \
		-e "{cpu-clock,$perf_events}:S" -- "$@" 2>log
}

count_perf_record() {
	perf report --stats -i perf.data | awk '/SAMPLE events/ { print $3; exit }'
}

sample_perf_stat() {
	perf stat -I 1 -o text -e "$perf_events" -- "$@"
}

count_perf_stat() {
	grep -c ethosu_0/cycle/ text
}

# The whole of a method's run lies within the loop's, so no work escapes, and the
# difference between a short and a long run leaves out start-up. Each line is: the
# loop's nanoseconds, the register reads, the samples.
# cost_per_sample METHOD MILLIONS_OF_ITERATIONS WORKLOAD
cost_per_sample() {
	# The first run of a program costs more, for instance in page faults.
	"sample_$1" sh -c "$3" sh 1
	"count_$1" >/dev/null
	rm -f data text perf.data
	for length in short:1 long:5; do
		spin "${2}000000" >spun &
		usleep 20000
		"sample_$1" sh -c "$3" sh "${length#*:}"
		[ ! -s spun ] || { echo "bench: $1 outlasted the loop" >&2 && false; }
		wait $!
		echo "$1_${length%:*} $(cat spun) $("count_$1")"
		[ ! -e data ] || [ "$1" != record ] || echo "bytes_${length%:*} $(wc -c <data)"
		rm -f data text perf.data
	done
}

# The samples of one second, those that were lost, and the most memory in kB.
fastest_rate() {
	# shellcheck disable=SC2016 # for the inner shell
	record -I 10us -- sh -c 'sleep 1; grep VmHWM /proc/$PPID/status >memory'
	grep 'lost in all' log >lost || echo '0 samples' >lost
	echo "fast_1 $(count_record) $(number_before samples lost) $(number_before kB memory)"
}

# The timer interrupts of the whole board in 4 s, with and without a recording of an idle NPU.
idle() {
	cat >ticks <<-'END'
		count() { awk '/arch_timer/ { print $2 }' /proc/interrupts; }
		sleep 1
		before=$(count)
		sleep 4
		echo $(($(count) - before)) >ticked
	END
	sh ticks
	alone=$(cat ticked)
	record -I 100us -- sh ticks
	echo "idle $alone $(cat ticked)"
}

if [ "$BOARD_OWNER" = firmware ]; then
	rmmod ethosu_pmu
	modprobe ethosu_pmu firmware_owner=1
fi
idle
rm data*

# shellcheck disable=SC2016 # for the inner shell: its argument is a number of jobs
busy='exec npu-run demo:250ms -n $1'
# NXP's firmware is sampled from its second job on.
npu-run demo
cost_per_sample nothing 500 "$busy"
cost_per_sample floor 500 "$busy"
cost_per_sample record 500 "$busy"
if [ -n "$FULL" ]; then
	cost_per_sample text 500 "$busy"
	cost_per_sample perf_record 800 "$busy"
	cost_per_sample perf_stat 800 "$busy"
	npu-run demo:300ms -n 100000 &
	fastest_rate
	kill $!
fi
