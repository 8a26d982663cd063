#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Frames mean the same in every view, and models are never blended.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

report() {
	ethosu-mon report "$@" >out 2>err
}

movenet=$(model vela5/u65-256/movenet_single_pose_lightning_ptq_vela.tflite "")
if [ -n "$movenet" ]; then
	ethosu-mon top --frames -I 1h -o top.txt -- npu-run "$movenet" -n 30 >log 2>&1
	check_equal "top counts 30 frames of MoveNet" "$(awk 'NR > 1 { print $2 }' top.txt)" 30

	mon stat -e npu_active -f json -- npu-run "$movenet" -n 10 --queue 2
	check_json "stat keeps frames apart that are in flight together" '
		(.models | map([.frames, .jobs_per_frame, .frames_from])) == [[20, 13, "model"]]'
	ethosu-mon record -e npu_active -I 1ms -- npu-run "$movenet" -n 30 >log 2>&1
	report -f json
	check_json "report finds the model and its frames" '.inferences == 30 and
		(.models | map([.name, .frames, .jobs_per_frame])) ==
		[["movenet_single_pose_lightning_ptq_vela.tflite", 30, 13]]'
	check_equal "there is a row for each" "$(ethosu-mon report -f frames 2>err | sed 1d | wc -l)" 30
	report -f trace
	check_json "and a slice" '[.traceEvents[] | select(.name == "frame")] | length == 30'
else
	skip "30 frames of MoveNet" "no models"
fi

npu-run demo:100us --save camera.tflite
npu-run demo:30us --save short.tflite
cp "$(command -v npu-run)" camera
cp "$(command -v npu-run)" intruder

# The intruder's job is far longer than a pause, so exactly one frame waits for most of it.
late='./camera camera.tflite -n 400 --gap 500us & sleep 0.1; ./intruder demo:20ms; wait'
# shellcheck disable=SC2016 # for jq
late_frame='(.models[] | select(.comm == "camera")) as $camera |
	(.slowest | map(select(.comm == "camera"))) as $slowest |
	$camera.frames == 400 and $camera.missed_deadlines == 1 and $camera.npu_ms.max < 0.12 and
	$slowest[0].behind == "intruder" and $slowest[0].delayed_by == "queue" and
	$slowest[0].queued_ms > 10 and $slowest[1].behind == null'
mon stat -f json --deadline 10ms -- sh -c "$late"
check_json "stat names the process that delayed one frame in 400" "$late_frame"
ethosu-mon record -e npu_active -- sh -c "$late" >log 2>&1
report -f json --deadline 10ms
check_json "so does report" "$late_frame"
report --all
check_match "and its table" "$(cat out)" 'in the queue behind (.* in )?intruder \(pid [0-9]+\)'

both='./camera camera.tflite -n 50 --gap 200us & echo $! >pid; ./intruder short.tflite -n 50; wait'
apart='(.models | map([.comm, .name, .frames, (.npu_ms.median | . > 0.07)]) | sort) ==
	[["camera", "camera.tflite", 50, true], ["intruder", "short.tflite", 50, false]]'
mon stat -f json -- sh -c "$both"
check_json "the two models have streams of equal length" '.streams | .[0].length_bytes == .[1].length_bytes'
check_json "stat keeps them apart" "$apart"
ethosu-mon record -e npu_active -I 20us -- sh -c "$both" >log 2>&1
report -f json --model short.tflite
check_json "so does report, with the named model first" "$apart and .total.time_ns < 70000"
report -f json --pid "$(cat pid)"
check_json "--pid keeps one" '(.models | map(.comm)) == ["camera"] and .total.time_ns > 70000'

./camera camera.tflite -n 100000 --gap 1ms >log &
camera=$!
mon stat -f json --pid "$camera" -- ./intruder demo:1ms -n 10
# The start and the end can each cut one of its own jobs, and a note then says so.
# shellcheck disable=SC2016 # for jq
check_json "stat --pid counts that process alone" '(.models | map(.comm)) == ["camera"] and
	(.per_inference.npu_active.mean as $job |
	(.events.npu_active - $job * .per_inference.npu_active.count | round) as $cut |
	$cut == 0 or (any(.note_details[]; .id == "spread_job") and $cut > 0 and $cut < 2 * $job))'
ethosu-mon record -t 30ms >log 2>&1
kill "$camera"
wait
report -f json
check_json "attaching finds the model that a program has mapped" '.models[0].frames > 10 and
	.models[0].name == "camera.tflite" and .layers != [] and .total.cycles > 70000'

mon stat -f json -- sh -c 'sleep 0.5; npu-run demo:1ms -n 20 --gap 1ms'
check_json "start-up does not dilute the load or the rate" '.elapsed_s > 0.5 and
	(.metrics.npu_load | . > 0.4 and . < 0.5) and
	(.metrics.inferences_per_s / .models[0].frames_per_s - 1 | fabs) < 0.01'

mon stat -f frames --warmup 2 -- npu-run demo:100us -n 7
check_equal "stat has a row for each frame after the warm-up" "$(sed 1d out | cut -d, -f5 | xargs)" "0 1 2 3 4"

tap_done
