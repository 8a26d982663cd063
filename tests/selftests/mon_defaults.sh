#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93 --icount; tier: extra
# board: --board imx93-nxp --kernel stock --icount
# board: --board imx93-nxp-old --icount
# board: --board rzg3e --kernel stock --icount
# board: --board rzg3e --icount
# board: --board corstone1000 --icount; tier: extra
# board: --board corstone1000-direct --kernel stock --icount
# stat and top need no option on any board.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

frames="npu-run demo:500us -n 20 --gap 1ms"
$frames >log

mark npu_active
# shellcheck disable=SC2086 # a command and its options
mon stat --strict -f json -- $frames
check_exit "stat meets no gap" 0
check_json "its totals are exact, and have the DRAM port" ".events.npu_active == $(truth) and
	([.quality[.events | keys[]]] | unique) == [\"exact\"] and .metrics.axi1_read_bytes > 0"
check_json "it finds the frames" '(.models | map(.frames)) == [20]'
if [ "$BOARD_OWNER" = direct ]; then
	# Its device-tree node has no clock. A polled job can seem two polls longer than it is.
	load='~[0-9]'
	check_json "their time is from begin to end, and the load is called an estimate" '
		.clock_hz == null and (.models[0].npu_ms.mean | . > 0.45 and . < 0.75) and
		.quality.npu_load == "estimate" and
		(.models[0].npu_ms.mean * 20 / 1000 / .rates_over_s / .metrics.npu_load - 1 | fabs) < 1e-4'
else
	load='[0-9]'
	check_json "their time is exact, and so is the load" '.quality.npu_load == "exact" and
		(.models[0].npu_ms.mean * 20 / 1000 * .clock_hz / .events.npu_active - 1 | fabs) < 1e-4'
fi

# shellcheck disable=SC2086
mon top -I 1h -- $frames
# shellcheck disable=SC2016 # awk's
check "top has a load, a latency and every flow, and no gap" awk -v load="^$load" '
	END { print; exit !(NR == 2 && $2 ~ load && $2 != "0.0" && $10 == "-" && $4 $6 $7 $8 $9 !~ /-/) }' out
# shellcheck disable=SC2086
mon top --frames -I 1h -- $frames
check_equal "and the frames" "$(awk 'NR > 1 { print $2 }' out)" 20

tap_done
