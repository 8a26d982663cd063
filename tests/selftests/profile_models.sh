#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55-64 --icount; tier: extra
# board: --board imx93 --icount; tier: extra
# board: --board imx93-nxp --kernel stock --icount
# board: --board imx93-nxp-old --kernel stock --icount
# board: --board rzg3e --kernel stock --icount
# board: --board corstone1000 --icount; tier: extra
# board: --board corstone1000-direct --kernel stock --icount
# The defaults of record and profile on each board, and models that are hard to run there.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

HAS_LAYERS='[.layers[].cycles | numbers] | add > 0'

# check_profile NAME FILTER MODEL [OPTION...]
check_profile() {
	name=$1 filter=$2
	shift 2
	[ -e "$1" ] || { skip "$name" "MODELS_DIR lacks the model" && return; }
	rm -f profile.json
	ethosu-mon profile "$@" -f json -o profile.json 2>log || diag "$(cat log)"
	check "$name" jq -e "$filter" profile.json
}

npu-run demo:1ms --save demo.tflite
check "record's defaults work" ethosu-mon record --strict -- npu-run demo.tflite -n 12 --gap 300us
ethosu-mon report -f json -o report.json
check "and give the layers of the model that COMMAND opened" \
	jq -e ".model == \"demo.tflite\" and ($HAS_LAYERS)" report.json

check_profile "profile works" ".inferences == 6 and ($HAS_LAYERS)" demo.tflite --inferences 6

case $BOARD_NAME in
imx93 | imx93-nxp)
	check_profile "streams with no operation are run" ".inferences == 1 and ($HAS_LAYERS)" \
		"$MODELS_DIR"/cases/empty-streams/*_vela.tflite --inferences 1
	;;
virt)
	check_profile "an ExecuTorch program is run" "$HAS_LAYERS" \
		"$MODELS_DIR"/executorch/mbv2*.pte --inferences 1
	refused=$MODELS_DIR/cases/refused-stream-u55-64.tflite
	[ ! -e "$refused" ] || check_match "a refused stream is explained" \
		"$(ethosu-mon profile "$refused" --inferences 1 2>&1)" 'refused command stream .*max_pool'
	;;
esac

two_streams=$MODELS_DIR/older/vela3.7/kws_ref_model_vela.tflite
if [ "$BOARD_NAME" = imx93 ] && [ -e "$two_streams" ]; then
	check "fast scratch that does not fit is noted" \
		jq -e 'any(.notes[]; test("do not fit"))' profile.json

	# The driver refuses a STOP before the end. Commands start 32 bytes into a payload.
	cp "$two_streams" spoilt.tflite
	payload=$(strings -t d spoilt.tflite | awk '/COP1/ { print $1 + index($2, "COP1") - 1; exit }')
	dd if=/dev/zero of=spoilt.tflite bs=1 count=4 seek=$((payload + 32)) conv=notrunc 2>log
	status=0
	ethosu-mon profile spoilt.tflite --inferences 20 -I 10us -f json -o profile.json 2>log ||
		status=$?
	check_equal "a model with a refused stream fails" "$status" 1
	check_match "and that is said first" "$(head -n 1 log)" 'the driver refuses'
	check "but its other stream has a profile" jq -e "$HAS_LAYERS" profile.json
fi
tap_done
