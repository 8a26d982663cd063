#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --with tflite --icount
# Layers and CPU operators of plain models are those that Mesa itself lists.
# With the argument "all" it takes all of Mesa's models, and not just two.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
command -v tflite-run >/dev/null || skip_all "needs tflite-run"
cd "$(mktemp -d)" || exit

# The index of each operator that Mesa compiled, in order. Both of its lists give the output tensor.
compiled() {
	awk '$4 == "supported" { for (i = 5; i < NF; i++) if ($i == "out:") operator[$(i + 1) + 0] = $1 }
		NF == 4 && $2 ~ /^[A-Z_]+$/ && $2 != "PAD" { print operator[$4 + 0] }' log | xargs
}

# check_model FILE
check_model() {
	name=$(basename "$1" .tflite)
	ethosu-mon record -o "$name.data" -- tflite-run --verbose "$1" -n 2 >log 2>&1
	ethosu-mon report "$name.data" -f json >report.json 2>/dev/null
	check_equal "$name: each layer is the operator that Mesa compiled" \
		"$(jq '.layers[] | select(.name) | .source_index' report.json | xargs)" "$(compiled)"
	check_equal "$name: no operation is left over" "$(jq '[.layers[].name] | all' report.json)" true
	check_equal "$name: the others are on the CPU" \
		"$(jq '.cpu_operators | length' report.json)" "$(grep -c ' unsupported ' log)"
}

models=/opt/tflite/models
if [ "$1" = all ]; then
	set -- "$models"/*.tflite
else
	set -- "$models"/ad_large_int8.tflite "$models"/movenet_single_pose_lightning_ptq.tflite
fi
for model; do
	check_model "$model"
done
tap_done
