#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55 --icount
# board: --npu u65 --icount
# board: --npu u85 --icount
# board: --kernel notrace --icount
# board: --owner firmware --icount
# board: --owner direct --icount
# Each layer's share is within a point of the emulated NPU's own figure, and its bytes within 5%.
# With the argument "all" it takes every model that suits the NPU, and not just a quick one.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

pmu=/sys/bus/event_source/devices/ethosu_0
npu=$(cat "$pmu"/caps/product)-$((1 << ($(npu-truth config) & 15)))
# Enough for shares. Bytes are checked only where profile decides how long to run.
samples=2000
[ "$1" != all ] || samples=6000

# record MODEL [SAMPLES]: at the default interval.
record() {
	if [ "$(cat "$pmu"/owner)" = mainline ]; then
		ethosu-mon profile "$1" ${2:+-n "$2"} -f json -o profile.json
	else
		ethosu-mon record --model "$1" -n "$2" -- npu-run "$1" -n 1000000 --gap 150us &&
			ethosu-mon report -f json -o profile.json
	fi
}

# check_model NAME MODEL [SAMPLES]
check_model() {
	rm -f profile.json
	npu-truth --reset
	check "$1 is profiled" record "$2" "$3"
	npu-truth --operations >truth.csv
	jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
	diag "$1 $(cat errors.json)"
	check "$1: shares are within a point" jq -e '.share_error < 1' errors.json
	[ -n "$3" ] || check "$1: bytes are within 5%" \
		jq -e '.counted_layers == .main_layers and .bytes_error < 5' errors.json
}

# The emulator spends its time on each inference, so long models are the quickest to sample.
if [ "$1" != all ]; then
	npu-run demo:500us --save demo.tflite
	check_model demo demo.tflite "$samples"
	prefix=mobilenet_v2
fi

[ "$(cat "$pmu"/boundaries)" != exact ] || samples=''
for model in "${MODELS_DIR:-/none}"/vela*/"$npu"*/"${prefix-}"*_vela.tflite; do
	[ ! -e "$model" ] || check_model "${model#"$MODELS_DIR"/}" "$model" "$samples"
done
[ "$tap_count" -gt 0 ] || skip_all "MODELS_DIR has no model for $npu"
tap_done
