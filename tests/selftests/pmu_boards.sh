#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --owner firmware --icount
# board: --board imx93 --icount; tier: extra
# board: --board imx93-nxp --icount
# board: --board imx93-nxp-old --icount
# board: --board rzg3e --icount
# board: --board rzg3e --kernel 6.1 --icount
# board: --board corstone1000 --icount; tier: extra
# board: --board corstone1000-direct --icount
# On each real board's stack, a thousand frames of a real model are counted exactly.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

beats=axi1_rd_data_beat_received
case $(cat "$PMU"/caps/product) in
u55) real=vela3/u55-256/vww_96_int8_vela.tflite ;;
u65) real=vela3/u65-256/kws_ref_model_vela.tflite ;;
u85) real=vela5/u85-256/kws_ref_model_vela.tflite beats=ext_rd_data_beat_received ;;
esac
network=$(model "$real" demo)
[ "$network" != demo ] || skip "a real model" "MODELS_DIR has none, so the demo network stands in"
events="npu_active mac_active ao_active $beats"
list=$(echo "$events" | tr ' ' ,)

case $BOARD_OWNER in
direct) abilities='1 0' ;;
firmware) abilities='0 1' ;;
*) abilities='0 0' ;;
esac
check_equal "the driver says what this owner offers" \
	"$(cat "$PMU"/caps/free_active "$PMU"/caps/firmware_trace | xargs)" "$abilities"
check_equal "the size of the SRAM is known" "$(cat "$PMU"/caps/sram_bytes)" "$(npu-truth sram_bytes)"

# shellcheck disable=SC2086 # a list of names
mark $events
perf stat -x, -o counts -e "$(echo "$list,gaps" | sed 's|[^,]*|ethosu_0/&/|g')" -- \
	npu-run "$network" -n 1000 >/dev/null
check_equal "perf stat equals the truth, with no gap" \
	"$(grep ethosu_0 counts | cut -d, -f1 | xargs)" "$(truth) 0"
check_match "and the truth is not zero" "$(truth)" '^([1-9][0-9]+ ?){4}$'

# shellcheck disable=SC2086
mark $events
mon --strict -e "$list" -I 10ms -- npu-run "$network" -n 1000
check_exit "sampling has no gap" 0
check_equal "the last sample equals the truth" "$(last_sample 4)" "$(truth)"

mon stat -- npu-run demo:1ms -n 20
check_equal "the clock rate is known, or has been measured" "$(cat "$PMU"/caps/clock_hz)" "$(npu-truth clock_hz)"

if [ "$BOARD_NAME" = rzg3e ]; then
	resets=$(npu-truth resets)
	npu-run demo -n 100 --gap 2ms
	check "Renesas' driver lets even a busy NPU sleep" test $(($(npu-truth resets) - resets)) -ge 4
fi

if [ "$BOARD_NAME:$BOARD_KERNEL" = rzg3e:6.1 ]; then
	mon stat -f json -- npu-run "$network" -n 20
	check_json "the tracepoints of Linux 6.1 give each job" \
		'.inferences == 20 and .boundaries == "exact" and .metrics.queued_ms > 0'
fi

tap_done
