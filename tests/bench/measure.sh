#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board, with one CPU and 1 ns per instruction. Prints "NAME VALUE..." lines.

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

# For each method: sample for SECONDS; then, outside the measurement, count the samples.
sample_floor() {
	modprobe empty_timer
	sleep "$1"
	echo 1 >/sys/module/empty_timer/parameters/stop
}

count_floor() {
	cat /sys/module/empty_timer/parameters/ticks
	rmmod empty_timer
}

sample_record() {
	record -I 100us -- sleep "$1"
}

count_record() {
	number_before samples log
}

sample_text() {
	ethosu-mon --cycles -e "$events" -I 100us -o text -- sleep "$1" 2>log
}

count_text() {
	grep -c ethosu_pmu_cycle_cntr text
}

sample_perf_record() {
	perf record -B -N --no-bpf-event --synth=no -a -c 100000 -o perf.data \
		-e "{cpu-clock,$perf_events}:S" -- sleep "$1" 2>log
}

count_perf_record() {
	perf report --stats -i perf.data | awk '/SAMPLE events/ { print $3; exit }'
}

sample_perf_stat() {
	perf stat -I 1 -o text -e "$perf_events" -- sleep "$1"
}

count_perf_stat() {
	grep -c ethosu_0/cycle/ text
}

# The whole of a method's run lies within the loop's, so no work escapes, and the
# difference between a short and a long run leaves out start-up. Each line is: the
# loop's nanoseconds, the register reads, the samples.
cost_per_sample() {
	for length in short:0.1 long:1.1; do
		spin >spun &
		usleep 20000
		"sample_$1" "${length#*:}"
		[ ! -s spun ] || { echo "bench: $1 outlasted the loop" >&2 && false; }
		wait $!
		echo "$1_${length%:*} $(cat spun) $("count_$1")"
		[ ! -e data ] || echo "recording_bytes $(wc -c <data)"
		rm -f data text perf.data
	done
}

# Each line is: samples, those lost, and the ticks that came too late to be taken.
fastest_rate() {
	for seconds in 1 10; do
		record -I 10us -- sh -c "sleep $seconds; grep VmHWM /proc/\$PPID/status >memory"
		echo "fast_$seconds $(number_before samples log) $(number_before lost log)" \
			"$(number_before missed log)"
		echo "resident_$seconds $(number_before kB memory)"
		rm data*
	done
}

# latency NAME WRAPPER...: the mean latency, and how much of it the NPU ran, in nanoseconds.
latency() {
	name=$1
	shift
	active=$(npu-truth npu_active)
	"$@" sh -c 'npu-run demo:1ms -n 1000 --gap 500us --latency >latency'
	echo "latency_$name $(awk '/mean/ { print $2 }' latency)" \
		$((($(npu-truth npu_active) - active) / 1000))
}

# The samples, the driver's interrupts, and how often ethosu-mon woke, in 10 s.
idle() {
	# shellcheck disable=SC2016 # for the inner shell
	record -I 100us -- sh -c 'woken() { awk "/^voluntary/ { print \$2 }" /proc/$PPID/status; }
		before=$(woken); sleep 10; echo $(($(woken) - before)) >woken'
	# Every measurement ends with a sample that is not the timer's.
	echo "idle $(($(number_before samples log) - 1)) $(number_before interrupts log) $(cat woken)"
}

latency alone env
latency counting perf stat -o text -e "$perf_events" --
latency sampling record -I 100us --
idle

rm data*
npu-run demo:300ms -n 100000 &
workload=$!
sleep 1
for method in floor record text perf_record perf_stat; do
	cost_per_sample "$method"
done
fastest_rate
kill "$workload"
