#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --npu u85 --icount; tier: extra
# The first advice names what made a model slow. The most that it says the change can save
# lies between what undoing it really saves, and twice that.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

causes='["memory_mode", "arena_cache_size", "optimise", "channels", "slow_port", "system_config"]'

# profile NAME MODEL [SAMPLES]
profile() {
	check "$1 is profiled" ethosu-mon profile "$2" -I 25us -n "${3:-4000}" --save "$1.data" \
		-f json -o "$1.json"
}

# holds NAME FILE FILTER
holds() {
	check "$1" jq -e "$3" "$2.json"
}

has_no_cause() {
	holds "$1 gets no advice about a cause that it lacks" "$1" \
		"all(.advice[].id; . as \$id | $causes | index(\$id) | not)"
}

# first_advice SLOW FAST ID WORDS
first_advice() {
	jq -c --slurpfile fast "$2.json" '(.advice[0] // {}) + {
		real: (1 - $fast[0].total.cycles / .total.cycles),
		sorted: (.advice | map(-(.saves_at_most // 0)) | . == sort) }' "$1.json" >first.json
	diag "$1 $(jq -c '{ id, saves_at_most, real }' first.json)"
	holds "$1 is over 10% slower" first '.real > 1 - 1 / 1.1'
	holds "$1: the first advice is $3" first \
		".id == \"$3\" and (.text | contains(\"$4\")) and .layers != [] and .sorted"
	holds "$1: it may save what it really does, and at most twice that" first \
		'.saves_at_most >= .real and .saves_at_most <= 2 * .real'
}

npu-network 1000000 0 >even.tflite
npu-network 1000000 1 >awkward.tflite
profile even even.tflite
has_no_cause even
profile awkward awkward.tflite
first_advice awkward even channels 'multiple of 8'
for port in 0 1; do
	npu-fault slow-port "$port" 6
	profile "port$port" even.tflite
	npu-fault slow-port "$port" 1
done
first_advice port0 even slow_port 'from SRAM'
first_advice port1 even slow_port 'from DRAM'

model=mobilenet_v1_0.25_128_quant
if [ "$BOARD_NPU" != u65 ] || [ ! -d "${MODELS_DIR:-/none}/options" ]; then
	skip "Vela's options" "they need a U65 and MODELS_DIR"
	tap_done
fi

profile default "$MODELS_DIR/vela3/u65-256/${model}_vela.tflite"
has_no_cause default
holds "its limits are mixed" default '.verdict | .limited_by == "mixed" and
	(.parts[:3] | map(.limited_by) | sort) == ["dram", "mac", "output"]'
check_equal "also in diff's data" \
	"$(ethosu-mon diff -f json default.data default.data | jq -r .total.a_limited_by)" mixed
holds "its traffic is near Vela's plan" default \
	'.traffic.dram | .bytes / .planned_bytes | . > 0.9 and . < 1.1'
profile shared-sram "$MODELS_DIR/options/shared-sram/${model}_vela.tflite"
# A layer in many stripes has many edges, so these need more samples.
profile cache-16k "$MODELS_DIR/options/cache-16k/${model}_vela.tflite" 6000
profile size "$MODELS_DIR/options/size/${model}_vela.tflite" 12000
first_advice size default optimise '--optimise Performance'
first_advice cache-16k default arena_cache_size '--arena-cache-size 393216'
first_advice shared-sram default memory_mode '--memory-mode Dedicated_Sram'

# shellcheck disable=SC2317 # the pasted command calls it
vela() {
	echo "$*"
}
check_equal "the table's command can be pasted" \
	"vela $(eval "$(ethosu-mon report size.data | sed -n '/^ *vela /,/[^\\]$/p')")" \
	"$(jq -r '.advice[0].command' size.json)"

profile movenet "$MODELS_DIR"/vela5/u65-256/movenet_*_vela.tflite
holds "a fast scratch that does not fit is advice" movenet \
	'any(.advice[]; .id == "arena_cache_size" and (.text | contains("does not fit")))'
holds "so are operators on the CPU" movenet 'any(.advice[]; .id == "cpu_fallback")'
holds "which are listed in order" movenet '.cpu_operators | length == 29 and
	(map(.jobs_before) | . == sort) and .[0].operator == "CAST" and .[0].reason == "needs_u85"'
ethosu-mon report movenet.data >table
check_equal "also in the table" "$(grep -c '^CPU ' table)" 29
check_equal "which fits 100 columns" "$(grep -c '.\{101\}' table)" 0

ethosu-mon profile "$MODELS_DIR"/cases/all-on-cpu/*.tflite -f json -o cpu.json 2>log
holds "a model that never reaches the NPU gets that list too" cpu '.layers == [] and
	(.cpu_operators | length > 10) and .advice[0].id == "cpu_fallback" and .verdict.bound == "cpu"'
tap_done
