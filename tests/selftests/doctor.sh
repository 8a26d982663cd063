#!/bin/sh
# SPDX-License-Identifier: MIT
# doctor passes a healthy board, and its self-check sees what the device does.
# board: --npu u55 --icount
# board: --npu u85 --icount
# board: --kernel notrace --icount
# board: --owner firmware --icount
# board: --owner direct --icount

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

npu-run demo:300us --save model.tflite
if [ "$BOARD_OWNER" = mainline ]; then
	usleep 100000
	check "the self-check passes with a model" ethosu-mon doctor model.tflite -o report
else
	check_match "a model is refused, with the way round" "$(ethosu-mon doctor model.tflite)" \
		'doctor -- COMMAND'
	check "the self-check passes with a command" \
		ethosu-mon doctor -o report -- npu-run demo:300us -n 2000 --gap 1ms
fi
report=$(cat report)

check_match "it names the owner" "$report" "^(ok|WARN) +owner .*($BOARD_OWNER|accel/ethosu:|direct driver)"
check_match "it gives the raw ID" "$report" "ID $(cat /sys/bus/event_source/devices/ethosu_0/caps/id)"
check_match "it measures the clock" "$report" 'clock +(1|1\.00[0-9]*|999[.0-9]*) [GM]Hz measured'
check_match "inference times repeat" "$report" '^ok +time repeats'
check_match "QREAD never falls" "$report" 'rose [1-9][0-9]* times and fell 0$'
check_match "it says what it cannot observe" "$report" '^ +overflow IRQ'
check_equal "the report fits 80 columns" "$(awk 'length > 80' report)" ""

if [ "$BOARD_OWNER" != direct ]; then
	check_match "counts repeat" "$report" '^ok +counts repeat'
	check_match "an undocumented event counts" "$report" '\?mac_stalled_by_ib +[1-9]'
	check_match "an event that never fires is 0" "$report" ' ecc_dma +0( |$)'
fi
if [ "$BOARD_OWNER" = mainline ]; then
	check_match "active and idle add up" "$report" '^ok +active \+ idle'
	check_match "idle cycles are seen before the first job" "$report" 'before the first job: [1-9]'
	check_match "it says where QREAD rests" "$report" 'QREAD rests +[0-9.]+% '
	check_equal "every event is measured" "$(grep -E '[a-z0-9] +-( |$)' report)" ""
fi
if [ "$BOARD_KERNEL" = notrace ]; then
	check_match "it says how to get exact boundaries" "$report" CONFIG_FTRACE
fi
tap_done
