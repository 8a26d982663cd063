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
	number_before samples log
}

sample_poll() {
	sample_record "$@"
}

count_poll() {
	number_before interrupts log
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

# The samples, the driver's interrupts, and how often ethosu-mon woke, in 4 s.
idle() {
	# shellcheck disable=SC2016 # for the inner shell
	record -I 100us -- sh -c 'woken() { awk "/^voluntary/ { print \$2 }" /proc/$PPID/status; }
		before=$(woken); sleep 4; echo $(($(woken) - before)) >woken'
	# Every measurement ends with a sample that is not the timer's.
	echo "idle $(($(number_before samples log) - 1)) $(number_before interrupts log) $(cat woken)"
}

# short_latency NAME WRAPPER...: the mean latency of a short model, run back to back.
short_latency() {
	name=$1
	shift
	short_model=$MODELS_DIR/vela3/u65-256/kws_ref_model_vela.tflite
	[ -f "$short_model" ] || short_model=demo:50us
	"$@" sh -c "npu-run $short_model -n 3000 --latency >latency" >text 2>log
	echo "short_$name $(awk '/mean/ { print $2 }' latency)"
}

if [ -n "$FULL" ]; then
	latency alone env
	latency counting perf stat -o text -e "$perf_events" --
	latency sampling record -I 100us --
	short_latency alone env
	short_latency stat ethosu-mon stat --
	short_latency stat_all ethosu-mon stat -e all --
	short_latency record ethosu-mon record -o data --
fi

if [ "$BOARD_OWNER" = firmware ]; then
	rmmod ethosu_pmu
	modprobe ethosu_pmu firmware_owner=1
fi
idle
rm data*

# shellcheck disable=SC2016 # for the inner shell: its argument is a number of quarter seconds
busy='exec npu-run demo:250ms -n $1' rest='exec usleep $(($1 * 250000))'
# NXP's firmware is sampled from its second job on.
npu-run demo
if ! grep -qx exact /sys/bus/event_source/devices/ethosu_0/boundaries; then
	cost_per_sample poll 500 "$rest"
fi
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
