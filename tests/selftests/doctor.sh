#!/bin/sh
# SPDX-License-Identifier: MIT
# On each stack: doctor passes a healthy board, its self-check sees what the device
# does, and list and sampling offer what the board can count.
# board: --npu u85 --icount
# board: --board imx93-nxp --kernel stock --icount
# board: --board corstone1000-direct --kernel stock --icount
# board: --board rzg3e --icount
# board: --board imx93-nxp-old --icount

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

npu-run demo:300us --save model.tflite
usleep 100000
check "the self-check passes with a model" ethosu-mon doctor model.tflite -o report
report=$(cat report)

check_match "it names the owner" "$report" "^ok +owner .*($BOARD_OWNER|accel/ethosu:|direct driver)"
check_match "inference times repeat" "$report" '^ok +time repeats'
check_match "counts repeat" "$report" '^ok +counts repeat'
check_match "an undocumented event counts" "$report" '\?mac_stalled_by_ib +[1-9]'
check_match "an event that never fires is 0" "$report" ' ecc_dma +0( |$)'
check_equal "every event is measured" "$(grep -E '[a-z0-9] +-( |$)' report)" ""
check_match "it says what it cannot observe" "$report" '^ +overflow IRQ'
check_equal "the report fits 80 columns" "$(awk 'length > 80' report)" ""

if [ "$BOARD_OWNER" != mainline ]; then
	check_match "the clock will be measured" "$report" '^ +clock +measured while jobs run'
	check_equal "so nobody is told to give it" "$(grep -c -e --clock report)" 0
fi
if [ "$BOARD_OWNER" != firmware ]; then
	check_match "it confirms the clock" "$report" '^ok +clock .*Hz measured'
	check_match "it gives the raw ID" "$report" "ID $(cat "$PMU"/caps/id)"
	check_match "QREAD never falls" "$report" 'rose [1-9][0-9]* times and fell 0$'
fi
if [ "$BOARD_OWNER" = mainline ]; then
	check_match "active and idle add up" "$report" '^ok +active \+ idle'
	check_match "idle cycles are seen before the first job" "$report" 'before the first job: [1-9]'
	check_match "it says where QREAD rests" "$report" 'QREAD rests +[0-9.]+% '
else
	check_equal "it gives no advice on tracepoints" "$(grep -c -i trace report)" 0
	mon -e npu_idle -n 1
	check_exit "an event that cannot be counted is refused" 2 'this board cannot count npu_idle'
	mon list npu_idle
	check_exit "also by list" 1 'this board cannot count npu_idle'
fi
if [ "$BOARD_KERNEL" = notrace ]; then
	check_match "it says how to get exact boundaries" "$report" CONFIG_FTRACE
fi

check_equal "list shows the events that the driver offers" \
	"$(ethosu-mon list -f json | jq -r '.npus[0].events[].name, "cycle", "gaps"' | sort -u)" \
	"$(cd "$PMU/events" && printf '%s\n' cycle ./* | sed 's|^./||' |
		grep -Ev '^(cycles|jobs)$|^(busy|npu_active)_time|_(read|write)_bytes' | sort -u)"

mark npu_active
mon --strict -I 1ms -- npu-run demo:300us -n 10 --gap 1ms
check_equal "sampling's defaults are exact" "$status $(last_sample 1)" "0 $(truth)"

mark npu_active mac_active ao_active
mon --strict --per-inference -f json -e npu_active,mac_active,ao_active -- npu-run demo:300us -n 10 --gap 1ms
check_equal "so are the counts of each job" \
	"$status $(jq -s 'map(select(.inference.ended).events | map(.)) | transpose[] | add' out | xargs)" \
	"0 $(truth)"
tap_done
