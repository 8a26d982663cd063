#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs on the board, with one CPU and 1 ns per instruction. Prints "NAME VALUE..." lines.

set -e
cd /tmp
events=npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received
perf_events=$(echo "cycle,$events" | sed 's|[^,]*|ethosu_0/&/|g')
spin='spin >spun'

# The number before WORD in the last line that has one.
number_before() {
	tr -d , <"$2" | grep -Eo "[0-9]+ ${1%s}" | tail -n 1 | cut -d' ' -f1
}

record() {
	ethosu-mon record -o data -e "$events" "$@" 2>log || { cat log >&2 && false; }
}

# Each line is: the loop's nanoseconds, the register reads, the samples.
cost_per_sample() {
	echo "alone $(spin) 0"

	modprobe empty_timer
	spin >spun
	echo "floor $(cat spun /sys/module/empty_timer/parameters/ticks | xargs)"
	rmmod empty_timer

	record -I 100us -- sh -c "$spin"
	echo "record $(cat spun) $(number_before samples log)"
	echo "recording_bytes $(wc -c <data)"

	ethosu-mon --cycles -e "$events" -I 100us -o text -- sh -c "$spin" 2>log
	echo "text $(cat spun) $(grep -c ethosu_pmu_cycle_cntr text)"

	perf record -a -c 100000 -o perf.data -e "{cpu-clock,$perf_events}:S" -- sh -c "$spin" 2>log
	# Its own figure counts each event of a sample.
	echo "perf_record $(cat spun) $(($(number_before samples log) / 6))"

	perf stat -I 1 -o text -e "$perf_events" -- sh -c "$spin"
	echo "perf_stat $(cat spun) $(grep -c ethosu_0/cycle/ text)"
	rm data text perf.data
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
	echo "idle $(number_before samples log) $(number_before interrupts log) $(cat woken)"
}

latency alone env
latency counting perf stat -o text -e "$perf_events" --
latency sampling record -I 100us --
idle

npu-run demo:300ms -n 100000 &
cost_per_sample
fastest_rate
kill $!
