#!/bin/bash
# SPDX-License-Identifier: MIT
# version3.data must open, whole, in every later release. It is the last stretch of a simulation.
# Each marked frame is a stage of 300 us, a job of 105 us and an operator of 200 us. One of
# them has to wake the NPU, and the job of the last one hangs.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
recording=$(dirname "$0")/data/version3.data

# field FILTER
field() {
	ethosu-mon report -f json --deadline camera=1ms "$recording" 2>/dev/null | jq -c "$1"
}

check_equal "the marks give the frames" \
	"$(field '.models | map([.name, .pid, .frames, .frames_from, .missed_deadlines])')" \
	'[["demo.tflite",10,9,"marks",2]]'
check_equal "a frame has its parts and its pace" \
	"$(field '.models[0] | [.latency_ms, .stages[0].time_ms, .npu_ms, .period_ms] | map(.median)')" \
	'[0.605,0.3,0.09,10]'
check_equal "the slowest woke the NPU" "$(field '.slowest[0] | [.frame, .wake_ms, .delayed_by]')" \
	'[3,1,"wake"]'
check_equal "the CPU operator has its time" "$(field '.cpu_operators | map([.operator, .time_ns])')" \
	'[["SOFTMAX",200000]]'
check_equal "the packed samples give the layers" \
	"$(field '[.samples, (.layers | map(.cycles | round) | unique)]')" '[81,[10000]]'
check_equal "the hung job is seen" "$(field '[.unfinished_jobs, .hung_jobs]')" '[1,1]'
tap_done
