#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u55 --icount
# board: --npu u65 --icount
# board: --npu u85 --icount
# On each product, perf, ethosu-mon and stat agree with the device's own totals.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

case $(cat "$PMU"/caps/product) in
u55) beats=axi1_rd_data_beat_received real=vela3/u55-256/vww_96_int8_vela.tflite ;;
u65) beats=axi1_rd_data_beat_received real=vela3/u65-256/mobilenet_v1_0.25_128_quant_vela.tflite ;;
u85) beats=ext_rd_data_beat_received real=vela5/u85-256/kws_ref_model_vela.tflite ;;
esac
network=$(model "$real" demo)
[ "$network" != demo ] || skip "a real model" "MODELS_DIR has none, so the demo network stands in"

# The owner suspends the NPU after 50 ms.
mark npu_active mac_active "$beats"
perf stat -x, -o counts -e ethosu_0/npu_active/,ethosu_0/mac_active/,ethosu_0/"$beats"/ \
	-- npu-run "$network" -n 4 --gap 80ms >/dev/null
check_equal "perf stat equals the truth" "$(grep ethosu_0 counts | cut -d, -f1 | xargs)" "$(truth)"
check_match "and the truth is not zero" "$(truth)" '^([1-9][0-9]+ ?){3}$'

mark npu_active mac_active "$beats"
mon --strict -e npu_active,mac_active,"$beats" -I 10ms -- npu-run "$network" -n 4 --gap 80ms
check_exit "sampling has no gap" 0
check_equal "the last sample equals the truth" "$(last_sample 3)" "$(truth)"

mark npu_active mac_active "$beats"
mon stat -f json -- npu-run "$network" -n 4 --gap 80ms
check_json "stat equals the truth" "
	\"\\(.events | [.npu_active, .mac_active, .$beats] | join(\" \"))\" == \"$(truth)\" and
	.inferences == 4 and .gaps == 0 and .boundaries == \"exact\" and
	.metrics.axi1_read_bytes == .events.$beats * $(cat "$PMU"/caps/bytes_per_beat) and
	([.quality[]] | unique) == [\"exact\"]"

# Events that move between inferences have no truth per inference.
events=$(ethosu-mon list -f names | sed '/^compute$/,$d' | grep -Ev '^cycle|npu_idle|enabled_cycles')
truths() {
	echo "$events" | xargs -n 8 npu-truth
}
truths >before
mon stat -e all -f csv -- npu-run "$network" -n 300
truths | paste before - >after
# The range that was seen holds the jitter, given a dozen turns. One count can be off by one.
strays=$(echo "$events" | paste - after | awk -F'[\t,]' '
	NR == FNR { truth[$1] = ($3 - $2) / 300; wanted++; next }
	$2 == "event" && $3 in truth {
		seen++
		limit = ($12 - $9) + 0.03 * truth[$3] + 1
		if ($6 < 2 || $7 - truth[$3] > limit || truth[$3] - $7 > limit)
			print $3, "has mean", $7, "from", $6, "inferences, not", truth[$3]
	}
	END { if (seen != wanted || seen < 60) print seen, "of", wanted, "events were seen" }' - out 2>&1)
check_equal "stat -e all gives every event's mean" "$strays" ""
check_match "a total from turns is marked" "$(cat out)" ',event,mac_active,[0-9]+,estimate,'
check_match "npu_active is in every turn" "$(cat out)" ',event,npu_active,[0-9]+,exact,300,'

tap_done
