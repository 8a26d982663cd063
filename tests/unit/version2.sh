#!/bin/bash
# SPDX-License-Identifier: MIT
# version2.data must open, whole, in every later release. It is a simulation of two processes.
# Each frame of "app" is 100 us on the CPU, a job of 90 us, and 200 us on the CPU. Two of
# them also wait for a job of "other". The first frame of each process is warm-up.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
recording=$(dirname "$0")/data/version2.data

# field FILTER
field() {
	ethosu-mon report -f json --deadline 500us "$recording" | jq -c "$1"
}

check_equal "each process has its section" \
	"$(field '.models | map([.name, .pid, .comm, .frames, .frames_from, .missed_deadlines])')" \
	'[["demo.tflite",10,"app",10,"runtime",2],[null,20,"other",1,"jobs",null]]'
check_equal "a frame has its parts" \
	"$(field '.models[0] | [.latency_ms, .cpu_before_ms, .npu_ms, .cpu_after_ms] | map(.median)')" \
	'[0.395,0.1,0.09,0.2]'
check_equal "the slowest names its cause" \
	"$(field '.slowest[0] | [.frame, .latency_ms, .queued_ms, .delayed_by, .behind]')" \
	'[4,0.85,0.455,"queue","other"]'
check_equal "the trace gives a layer its counts" \
	"$(field '.layers[0] | [.name, .cycles, .events.mac_active]')" '["stem",10000,10]'
check_equal "the CPU operator is kept" "$(field '.cpu_operators | map([.operator, .name])')" \
	'[["SOFTMAX","scores"]]'
check_equal "so are the note and COMMAND's end" \
	"$(field '[.notes[] | select(test("from the recorder|exit code 3"))] | length')" 2

check_equal "a row holds a frame" \
	"$(ethosu-mon report -f frames --deadline 500us "$recording" 2>&1 | grep '^0,.*,app,4,' | cut -d, -f7-20)" \
	'1,0.850000,0.090000,0.455000,0.005000,0.300000,0.100000,0.000000,0.200000,20,other,1,runtime,0'
check_equal "the trace has the frames, their waits and their CPU time" \
	"$(ethosu-mon report -f trace --pid 10 "$recording" 2>/dev/null | jq -c '[.traceEvents[].name] as $names |
		["frame", "queued", "NPU", "CPU"] | map(. as $name | $names | map(select(. == $name)) | length)')" \
	'[10,2,10,20]'
tap_done
