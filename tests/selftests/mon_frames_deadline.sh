#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --icount
# board: --board corstone1000-direct --kernel stock --icount
# A deadline is met only where the edges of frames are seen, on every stack.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

npu-run demo:1ms --save fast.tflite
npu-run demo:4ms --save slow.tflite

# check_both NAME CONDITION DEADLINE COMMAND...: it holds for stat, and for a recording.
check_both() {
	name=$1 condition=$2 deadline=$3
	shift 3
	mon stat -e npu_active -f json --deadline "$deadline" -- "$@"
	check_json "stat: $name" "$condition"
	ethosu-mon record -e npu_active -- "$@" >log 2>&1
	mon report -f json --deadline "$deadline"
	check_json "report: $name" "$condition"
}

check_both "without edges, a deadline is not known to be met" '
	(.models | map([.name, .frames, .missed_deadlines])) == [["fast.tflite", 5, null]]' \
	20ms npu-run fast.tflite -n 5
check_both "marks show that it is, and give the stages" '
	(.models | map([.frames, .frames_from, .missed_deadlines])) == [[5, "marks", 0]] and
	(.models[0] | .latency_ms.min > 2 + .npu_ms.min) and .models[0].stages[0].time_ms.min > 2' \
	20ms npu-run fast.tflite -n 5 --marks --stage 2ms
check_both "frames in flight together wait for each other" '
	(.models | map([.frames, .jobs_per_frame])) == [[20, 1]] and
	.models[0].missed_deadlines >= 10 and .models[0].queued_ms.max > 2.5' \
	5ms npu-run slow.tflite -n 10 --queue 2
check_both "a model may have a deadline of its own" '
	(.models | map([.name, .missed_deadlines]) | sort) == [["fast.tflite", null], ["slow.tflite", 3]]' \
	slow=2ms sh -c 'npu-run fast.tflite -n 3 --marks; npu-run slow.tflite -n 3 --marks'

if [ "$(cat "$PMU/owner" 2>/dev/null)" != direct ]; then
	npu-run fast.tflite -n 100000 --queue 2 >log &
	first=$!
	npu-run slow.tflite -n 100000 >log &
	wait_until grep -q slow.tflite "/proc/$!/maps"
	cp fast.tflite copy.tflite
	mon stat -e npu_active -f json -t 200ms --model copy.tflite --deadline 1s
	kill "$first" $!
	wait
	check_json "attached, each program has its own model's name, and meets no deadline" '
		(.models | map([.name, .jobs_per_frame, .missed_deadlines]) | sort) ==
		[["copy.tflite", 1, null], ["slow.tflite", 1, null]]'
fi

mon stat --strict --deadline 100us -- npu-run fast.tflite -n 3
check_exit "a miss fails --strict" 3 "deadline"

tap_done
