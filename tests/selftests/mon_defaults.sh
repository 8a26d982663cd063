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
# Where the kernel is not told the clock rate, the module measures it on the first jobs.
# shellcheck disable=SC2086 # a command and its options
mon stat -- $frames

mark npu_active
# shellcheck disable=SC2086
mon stat --strict -f json -- $frames
check_exit "stat meets no gap" 0
check_json "its totals are exact, and have the DRAM port" ".events.npu_active == $(truth) and
	([.quality[.events | keys[]]] | unique) == [\"exact\"] and .metrics.axi1_read_bytes > 0"
check_json "it finds the frames" '(.models | map(.frames)) == [20]'
# Under firmware, such short jobs do not show the clock rate, so the highest is assumed.
case $BOARD_OWNER in
firmware) quality=incomplete load='>=[0-9]' ;;
*) quality=exact load='[0-9]' ;;
esac
check_json "their time is that of their cycles, and the load is $quality" "
	.quality.npu_load == \"$quality\" and
	(.models[0].npu_ms.mean * 20 / 1000 * .clock_hz / .events.npu_active - 1 | fabs) < 1e-4"

# shellcheck disable=SC2086
mon top -I 1h -- $frames
# shellcheck disable=SC2016 # awk's
check "top has a load, a latency and every flow, and no gap" awk -v load="^$load" '
	END { print; exit !(NR == 2 && $2 ~ load && $2 != "0.0" && $10 == "-" && $4 $6 $7 $8 $9 !~ /-/) }' out
# shellcheck disable=SC2086
mon top --frames -I 1h -- $frames
check_equal "and the frames" "$(awk 'NR > 1 { print $2 }' out)" 20

tap_done
