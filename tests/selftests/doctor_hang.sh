#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount
# board: --owner direct --icount
# On no stack does doctor pass an NPU that has hung, and with no module the job still shows.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

# check_fails NAME ARGUMENT...
check_fails() {
	name=$1
	shift
	ethosu-mon doctor "$@" >report 2>log
	check_match "$name" "status $? $(tr -s '\n ' ' ' <report)" '^status [1-9].*FAIL .{0,90}hung'
}

recover() {
	[ "$BOARD_OWNER" != firmware ] || npu-fault restart
	npu-run demo.tflite --keep-going >out 2>&1
}

check_doctor() {
	check_fails "$1: a COMMAND whose job hangs" -t 3s -- \
		sh -c 'npu-run demo.tflite -n 30 --gap 1ms; npu-fault hang; npu-run demo.tflite'
	recover

	npu-fault hang
	npu-run demo.tflite 2>app.log &
	until [ "$(npu-truth running)" = 1 ]; do usleep 10000; done
	check_fails "$1: another program's job has hung"
	check_equal "$1: and the firmware is not to be restarted" "$(grep -c -i restart report)" 0
	kill $! 2>log
	wait 2>log
	recover
	check "$1: afterwards it passes" ethosu-mon doctor
}

npu-run demo:300us --save demo.tflite
check_doctor "with the module"
[ "$BOARD_OWNER" != mainline ] || tap_done

rmmod ethosu_pmu
check_doctor "no module"
ethosu-mon stat --strict -t 3s -f json -o stat.json -- \
	sh -c 'npu-run demo.tflite -n 5; npu-fault hang; npu-run demo.tflite' 2>log
check_equal "stat shows the job as begun and not ended" \
	"$? $(jq -r '[.inferences, .unfinished_jobs] | join(" ")' stat.json)" "3 5 1"
recover
modprobe ethosu_pmu
tap_done
