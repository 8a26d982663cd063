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

# holds NAME FILTER
holds() {
	check "$1" jq -e "$2" errors.json
}

# overflows_firmware MODEL: by Vela's own summary, in KiB. Only the firmware has no way round that.
overflows_firmware() {
	[ "$BOARD_OWNER" = firmware ] && [ "${1#"$MODELS_DIR"}" != "$1" ] &&
		awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
			NR == 2 { exit $column["sram_memory_used"] <= 384 }' "${1%_vela.tflite}"_summary_*.csv
}

# check_model NAME MODEL [SAMPLES]: bytes need more samples than a fixed number gives.
check_model() {
	rm -f profile.json
	npu-truth --reset
	ethosu-mon profile "$2" ${3:+-n "$3"} -f json -o profile.json >log 2>&1
	if overflows_firmware "$2"; then
		check_match "$1 is refused for its size" "$(cat log)" 'needs [0-9]+ bytes of fast scratch'
		return
	fi
	check "$1 is profiled" sh -c 'cat log; test -s profile.json'
	npu-truth --operations >truth.csv
	jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
	diag "$1 $(cat errors.json)"
	holds "$1: shares are within a point" '.share_error < 1'
	cat errors.json >>all.json
	last=$2
	[ -z "$3" ] || return 0
	holds "$1: mac_active is within 2% of the time" '.mac_error < 2'
	holds "$1: every main layer has bytes" '.counted_layers == .main_layers'
	if [ "$BOARD_OWNER" = firmware ]; then
		# The firmware sees each edge a few microseconds late, so it cannot tell what moved
		# while a short layer ran. That also limits what the commands can correct.
		holds "$1: those that it causes are within 20%" '.own_bytes_error < 20'
		return
	fi
	holds "$1: those that moved while it ran are within 5%" '.bytes_error < 5'
	holds "$1: on each port too" '.port_error < 5'
	holds "$1: those that it causes are within 10%" '.own_bytes_error < 10'
}

# With no number of samples, profile decides when to stop. The firmware's trace is short anyway.
case $BOARD_OWNER,$1 in
firmware,*) samples='' ;;
*,all) samples='' ;;
*) samples=2000 ;;
esac

quick_samples=2000
[ "$BOARD_OWNER" != firmware ] || quick_samples=''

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
*,u85-* | *,imx93-nxp-old,*) prefix=kws ;;
*) prefix=mobilenet ;;
esac

for model in "${MODELS_DIR:-/none}"/vela*/"$npu"*/"$prefix"*_vela.tflite; do
	[ ! -e "$model" ] || check_model "${model#"$MODELS_DIR"/}" "$model" "$samples"
done
short=$MODELS_DIR/cases/short-jobs/svdf_vela.tflite
if [ "$BOARD_NAME,$npu" = virt,u65-256 ] && [ -e "$short" ]; then
	npu-truth --reset
	ethosu-mon profile "$short" --inferences 100 -I 10ms -f json -o profile.json 2>log
	npu-truth --operations >truth.csv
	jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
	holds "jobs far shorter than the interval are profiled" '.layers == 6 and .share_error < 0.1'
	check "and get a verdict" jq -e '.verdict.npu_limited_by' profile.json
fi
[ "$tap_count" -gt 0 ] || skip_all "MODELS_DIR has no model for $npu"

# Of 95% margins, one in twenty may miss. Misses come in pairs, since an edge that is misplaced
# moves two layers. The limit is what chance then exceeds once in 1,000 runs: 16 of 120 layers.
while [ "$(jq -s 'map(.layers) | add' all.json)" -lt 120 ] && [ "$tap_failures" = 0 ]; do
	check_model "${last##*/} again" "$last" "$quick_samples"
done
check "margins hold the truth" jq -es '[(map(.layers) | add), (map(.within_margin) | add)] |
	.[0] - .[1] <= 0.05 * .[0] + 3.1 * (0.095 * .[0] | sqrt)' all.json
diag "layers, and those within their margins: $(jq -sc '[(map(.layers) | add), (map(.within_margin) | add)]' all.json)"
tap_done
