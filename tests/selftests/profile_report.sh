#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# What a report and a comparison say first, and that no format hides what is wrong.

here=$(realpath "$(dirname "$0")")
# shellcheck source=mon_common.sh
. "$here/mon_common.sh"
need_emulator

report() {
	ethosu-mon report "$@" >out 2>err
}

npu-run demo:300us --save first.tflite
npu-run demo:1ms --save second.tflite

ethosu-mon record -o healthy.data -- npu-run first.tflite -n 20 >log 2>&1
ethosu-mon record -o stuck.data -t 400ms -- \
	sh -c 'npu-run first.tflite -n 1000 --gap 1ms & sleep 0.1; npu-fault hang; wait' >log 2>&1
# This waits until the driver has reset the NPU.
npu-run demo --keep-going >log 2>&1
report stuck.data
check_match "a hung job is the report's first line" "$(head -n 1 out)" '^! .*hung'
for format in markdown html json csv trace; do
	report -f "$format" stuck.data
	check "report -f $format shows it" grep -Eq 'be hung|that hung|,hung_job' out
done
check_json "the trace draws it" 'any(.traceEvents[]; .name == "hung job" and .dur > 100000)'
report -f frames stuck.data
check_match "-f frames says so on stderr" "$(cat err)" hung
for format in table markdown html json csv; do
	ethosu-mon diff -f "$format" healthy.data stuck.data >out 2>err
	check "diff -f $format shows it" grep -Eq 'be hung|that hung|,hung_job' out
done
check_status "it fails --strict" 3 ethosu-mon report --strict stuck.data
check_status "and a gate" 3 ethosu-mon diff --fail-above 50% healthy.data stuck.data

ethosu-mon record -- npu-run first.tflite -n 20 --stage 2ms --queue 2 >log 2>&1
report
check_match "a stage is in the report" "$(cat out)" '^  Stage prepare '
report -f trace
check_json "and in the trace" '[.traceEvents[] | select(.name == "prepare" and .dur >= 2000)] | length >= 20'
check_equal "whose slices nest, with two frames in flight" "$(jq -f "$here/slices_nest.jq" out)" true
check_status "a deadline that is missed fails --strict" 3 ethosu-mon report --strict --deadline 1ms
check "and one that is met passes" ethosu-mon report --strict --deadline 1s
check_status "one that cannot be proven fails" 3 ethosu-mon report --strict --deadline 1s healthy.data

cp first.tflite one.tflite
cp second.tflite two.tflite
ethosu-mon record -- sh -c 'npu-run first.tflite -n 5; npu-run second.tflite -n 5' >log 2>&1
report -f json --model two.tflite --model one.tflite
check_json "each --model names its own frames" \
	'.models | map([.name, .npu_ms.median > 0.6]) == [["one.tflite", false], ["two.tflite", true]]'

ethosu-mon record -- npu-run demo:10us -n 50 >log 2>&1
report
check_match "a tiny model's report starts with the driver" "$(head -n 2 out)" '^This model is so small'
npu-run demo:10us --save tiny.tflite
check_match "and so does its profile" "$(ethosu-mon profile tiny.tflite --inferences 50 2>err | head -n 2)" \
	'^This model is so small'
# Its slowest frame is the first, which wakes the NPU and waits for nobody.
sleep 0.2
ethosu-mon record -- sh -c 'npu-run tiny.tflite -n 100 --gap 200us & sleep 0.01; npu-run demo:500us -n 100; wait' \
	>log 2>&1
report
check_equal "a wait for another process is not put down to the driver" \
	"$(grep -c 'so small' out) $(grep -c 'Keep other jobs off' out)" '0 1'
check_match "and the advice names that process" "$(tr -s '\n ' ' ' <out)" 'wait behind npu-run'
check_equal "a report with no deadline lists no frames" "$(grep -c 'Slowest frames' out)" 0
report --deadline 300us
check_match "one with a missed deadline says which frame was late, and why" "$(cat out)" \
	'^  #[0-9]+ at .* behind .*npu-run'


if [ ! -d "${MODELS_DIR-}" ]; then
	skip "MoveNet's report" "MODELS_DIR is not set"
	tap_done
fi
ethosu-mon record -- npu-run "$MODELS_DIR/vela5/u65-256/movenet_single_pose_lightning_ptq_vela.tflite" \
	-n 60 >log 2>&1
report --deadline 1ms
diag "$(cat out)"
check "MoveNet's report has at most 60 lines" test "$(wc -l <out)" -le 60
check_equal "of at most 100 columns" "$(awk 'length > 100' out)" ''
check_match "and its memory in Vela's unit" "$(cat out)" ' 1085 KiB of SRAM \(the board has 384 KiB\)'
check_match "and the end of each name is whole" "$(cat out)" 'block_1_expand_relu/Relu6 '
tap_done
