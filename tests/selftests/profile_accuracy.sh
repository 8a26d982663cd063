#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55 --icount
# board: --npu u65 --icount
# board: --npu u85 --icount
# board: --board imx93-nxp --kernel stock --icount
# board: --board corstone1000-direct --kernel stock --icount
# board: --board imx93 --icount; tier: extra
# board: --board imx93-nxp-old --icount
# board: --board rzg3e --icount
# board: --board corstone1000 --icount; tier: extra
# Holds each layer of a profile against the emulated NPU's own figures.
# With the argument "all" it takes every model that suits the NPU, and not just a quick one.

here=$(realpath "$(dirname "$0")")
# shellcheck source=tap.sh
. "$here/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

npu=$(cat /sys/bus/event_source/devices/ethosu_0/caps/product)-$((1 << ($(npu-truth config) & 15)))

# record MODEL [SAMPLES]: at the default interval. Without SAMPLES, profile decides when to stop.
record() {
	if [ "$BOARD_OWNER" = direct ]; then
		ethosu-mon record --model "$1" -n "$2" -- npu-run "$1" -n 1000000 --gap 150us &&
			ethosu-mon report -f json -o profile.json
	else
		ethosu-mon profile "$1" ${2:+-n "$2"} -f json -o profile.json
	fi
}

# holds NAME FILTER
holds() {
	check "$1" jq -e "$2" errors.json
}

# check_model NAME MODEL [SAMPLES]: bytes need more samples than a fixed number gives.
check_model() {
	rm -f profile.json
	npu-truth --reset
	if ! record "$2" "$3" >log 2>&1 && [ "$BOARD_OWNER" = firmware ] && grep -q SRAM log; then
		skip "$1" "it needs more SRAM than the firmware has"
		return
	fi
	check "$1 is profiled" sh -c 'cat log; test -s profile.json'
	npu-truth --operations >truth.csv
	jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
	diag "$1 $(cat errors.json)"
	holds "$1: shares are within a point" '.share_error < 1'
	# One in twenty may lie outside a 95% margin. They come in pairs, since an edge that is
	# misplaced moves two layers. So chance alone exceeds this limit once in 1,000 runs.
	holds "$1: and within their margins" '.layers - .within_margin <= 5 + .layers / 8'
	[ -z "$3" ] || return 0
	holds "$1: every main layer has bytes" '.counted_layers == .main_layers'
	if [ "$BOARD_OWNER" = firmware ]; then
		# The firmware sees each edge a few microseconds late, so it cannot tell what moved
		# while a short layer ran. That also limits what the commands can correct: MobileNet's
		# worst layer is off by 5 to 16%, from one run to the next.
		holds "$1: those that it causes are within 20%" '.own_bytes_error < 20'
		return
	fi
	holds "$1: those that moved while it ran are within 5%" '.bytes_error < 5'
	holds "$1: on each port too" '.port_error < 5'
	holds "$1: those that it causes are within 10%" '.own_bytes_error < 10'
}

# The firmware's trace is short anyway, and record has no way to decide when to stop.
case $BOARD_OWNER,$1 in
firmware,*) samples='' ;;
direct,all) samples=6000 ;;
*,all) samples='' ;;
*) samples=2000 ;;
esac

# The emulator spends its time on each job, so long models are the quickest to sample.
case $1,$BOARD_NAME,$npu in
all,*) prefix='' ;;
*,virt,*)
	npu-run demo:500us --save demo.tflite
	check_model demo demo.tflite "$samples"
	prefix=mobilenet_v2 samples=''
	# Its softmax needs a table, which is copied several operations early.
	[ "$npu" != u65-256 ] || prefix=kws
	;;
*,u85-*) prefix=kws ;;
*) prefix=mobilenet ;;
esac

for model in "${MODELS_DIR:-/none}"/vela*/"$npu"*/"$prefix"*_vela.tflite; do
	[ ! -e "$model" ] || check_model "${model#"$MODELS_DIR"/}" "$model" "$samples"
done
[ "$tap_count" -gt 0 ] || skip_all "MODELS_DIR has no model for $npu"
tap_done
