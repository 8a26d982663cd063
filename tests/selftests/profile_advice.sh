#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Each saving that the advice promises is measured, by making the change. The promise lies
# between what that really saves and twice that.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

# profile NAME [MODEL [SAMPLES]]: by default, one of our own small models.
profile() {
	check "$1 is profiled" ethosu-mon profile "${2:-$here/models/$1_vela.tflite}" -I 10us \
		-n "${3:-10000}" --save "$1.data" -f json -o "$1.json"
}

# holds NAME FILE FILTER
holds() {
	check "$1" jq -e "$3" "$2.json"
}

# lacks FILE ID...
lacks() {
	name=$1
	shift
	check_equal "$name gets no advice on: $*" \
		"$(jq -r '.advice[].id, (select(.verdict.frames_needed > 0) | "no verdict")' "$name.json" |
			grep -Fx "$(printf '%s\n' "$@" "no verdict")")" ""
}

# saves SLOW FAST ID WORDS [TIME]: the first advice is right. TIME is a filter for what it saves.
saves() {
	jq -c --slurpfile fast "$2.json" "def time: ${5:-.total.cycles};"'
		(.advice[0] // {}) + { real: (1 - ($fast[0] | time) / time) }' "$1.json" >first.json
	diag "$1 $(jq -c '{ id, saves_at_most, real }' first.json)"
	holds "$1: the first advice is $3" first ".id == \"$3\" and (.text | contains(\"$4\"))"
	holds "$1: it may save what it really does, and at most twice that" first \
		'.saves_at_most >= .real and .saves_at_most <= 2 * .real'
}

for name in channels20 channels16 weights8 bits16 bits8 softmax pad; do
	profile "$name"
done
# Of these, only the time matters.
for name in weights4 scores transpose; do
	profile "$name" "" 300
done
saves channels20 channels16 channels '16 in place of 20'
saves weights8 weights4 weights 'wait for their weights'
saves bits16 bits8 activations_16_bit '8 bits'
holds "at a round interval, samples reach every part of a job" bits16 \
	'[.layers[].share_margin] | max | . != null and . < 0.002'
saves softmax scores softmax 'SOFTMAX (classes)'
lacks channels16 channels
lacks bits8 activations_16_bit
lacks softmax activations_16_bit channels

holds "a costly operator has its name from the model" pad '[.advice[].title] |
	any(test("^One PAD operator takes")) and all(test("ADD") | not)'
holds "operators that split the NPU's work come first" transpose '.advice[] |
	select(.id == "cpu_fallback") | .text |
	test("3 jobs, and the driver needs .* TRANSPOSE, 2 times: .* DEQUANTIZE: ")'

# record NAME: an application whose pauses let the NPU sleep.
record() {
	ethosu-mon record -o "$1.data" -- \
		npu-run "$here/models/bits8_vela.tflite" --marks -n 12 --gap 80ms 2>/dev/null
	ethosu-mon report -i "$1.data" -f json -o "$1.json"
}
record sleepy
sh -c "$(jq -r '.advice[0].command' sleepy.json | sed 's/sudo //')" >/dev/null
record awake
echo auto | tee /sys/bus/platform/drivers/ethosu/*/power/control >/dev/null
saves sleepy awake keep_awake 'sleep' .models[0].latency_ms.median
holds "an NPU that is awake gets no such advice" awake 'all(.advice[]; .id != "keep_awake")'

finish() {
	usual_latency=$(npu-truth dram_latency)
	npu-fault dram-latency 5000
	profile slow-dram "$here/models/weights8_vela.tflite" 2000
	npu-fault dram-latency "$usual_latency"
	holds "a slow DRAM is found" slow-dram 'any(.advice[]; .id == "slow_port")'
	lacks weights8 slow_port
	tap_done
}

model=mobilenet_v1_0.25_128_quant
if [ ! -d "${MODELS_DIR:-/none}/options" ]; then
	skip "published models" "MODELS_DIR is not set"
	finish
fi

profile default "$MODELS_DIR/vela3/u65-256/${model}_vela.tflite" 4000
lacks default memory_mode arena_cache_size optimise channels slow_port activations_16_bit
holds "its traffic is near Vela's plan" default \
	'.traffic.dram | .bytes / .planned_bytes | . > 0.9 and . < 1.1'
profile shared-sram "$MODELS_DIR/options/shared-sram/${model}_vela.tflite" 4000
# A layer in many stripes has many edges, so these need more samples.
profile cache-16k "$MODELS_DIR/options/cache-16k/${model}_vela.tflite" 6000
profile size "$MODELS_DIR/options/size/${model}_vela.tflite" 12000
saves size default optimise '--optimise Performance'
saves cache-16k default arena_cache_size '--arena-cache-size 393216'
saves shared-sram default memory_mode '--memory-mode Dedicated_Sram'

# shellcheck disable=SC2317 # the pasted command calls it
vela() {
	echo "$*"
}
check_equal "the table's command can be pasted" \
	"vela $(eval "$(ethosu-mon report size.data | sed -n '/^ *vela /,/[^\\]$/p')")" \
	"$(jq -r '.advice[0].command' size.json)"

cases=$MODELS_DIR/cases
profile lstm "$cases/lstm/lstm_int8_vela.tflite" 8000
holds "an LSTM is named, and its build is left alone" lstm \
	'(.advice[0].title | test("LSTM")) and all(.advice[]; .command == null)'
profile first-layer "$cases/first-layer/first124_vela.tflite"
lacks first-layer channels
profile int16 "$cases/int16/seanet_conv10_vela.tflite"
holds "a 16-bit layer that waits for its weights is told so" int16 '.advice[0].id == "weights"'
lacks int16 activations_16_bit
profile detector "$cases/output-softmax/ssd_slim_vela.tflite" 6000
holds "the softmax of one of several outputs is found" detector '.advice[0].id == "softmax"'

profile movenet "$MODELS_DIR"/vela5/u65-256/movenet_*_vela.tflite 4000
holds "a build that does not fit is said first, with no saving" movenet '.advice[0] |
	.id == "arena_cache_size" and (.text | contains("does not fit")) and .saves_at_most == null'
holds "no element-wise operator is bound by the MAC array" movenet \
	'[.layers[] | select(.operator == "Add") | .limited_by] | length > 5 and all(. != "mac")'
holds "its operators on the CPU are listed in order" movenet '.cpu_operators | length == 29 and
	(map(.jobs_before) | . == sort) and .[0].operator == "CAST" and .[0].reason == "needs_u85"'

ethosu-mon profile "$cases"/all-on-cpu/*.tflite -f json -o cpu.json 2>log
holds "a model that never reaches the NPU gets that list too" cpu '.layers == [] and
	(.cpu_operators | length > 10) and .advice[0].id == "cpu_fallback" and
	.verdict.limited_by == "cpu"'
finish
