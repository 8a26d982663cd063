#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --board imx93-nxp --kernel stock --icount
# board: --board imx93-nxp-old --kernel stock --icount
# NXP's BSP when the board is not as usual: other firmware, a slower clock, a suspend.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

FIRMWARE=/lib/firmware/ethosu_firmware
MODE=/sys/devices/platform/imx93-lpm/mode
WRITE_BACK=/sys/module/npu_firmware/parameters/late_write_back

# check_refused CASE REGEX. A message to the driver would break a rule, and so fail the board.
check_refused() {
	for command in 'profile demo.tflite' 'record -- true' doctor 'doctor demo.tflite'; do
		# shellcheck disable=SC2086 # a command line
		ethosu-mon $command >out 2>&1
		check_match "$1: $command is refused" "status $? $(tr -s '\n ' ' ' <out)" "^status 1 .*$2"
	done
}

clock_of() {
	ethosu-mon stat -f json -o stat.json -- "$@" >out 2>log
	jq .clock_hz stat.json
}

npu-run demo:300us --save demo.tflite
npu-run demo:5ms --save long.tflite

npu-fault other-firmware
check_refused "other firmware" 'runs other firmware.*Reboot'
rmmod ethosu_pmu
check_refused "other firmware, no module" 'runs other firmware.*Reboot'

echo stop >/sys/class/remoteproc/remoteproc0/state
mv "$FIRMWARE" .
check_refused "no firmware file" 'ethosu_firmware is missing'
mv ethosu_firmware "$FIRMWARE"

echo 1 >"$MODE"
check_equal "a mode that the firmware's boot has overridden does not count" \
	"$(clock_of npu-run demo.tflite -n 20)" 1000000000
for mode in 1:800000000 2:500000000; do
	echo "${mode%:*}" >"$MODE"
	check_equal "stat measures ${mode#*:} Hz" "$(clock_of npu-run demo.tflite -n 20)" "${mode#*:}"
	check_equal "so does profile" \
		"$(ethosu-mon profile demo.tflite -f json 2>log | jq .npu.clock_hz)" "${mode#*:}"
done
check_equal "whole models show no rate, and none is made up" \
	"$(clock_of npu-run demo.tflite -n 20 --whole-model)" null
echo 0 >"$MODE"
check_equal "the fastest mode leaves no doubt" \
	"$(clock_of npu-run demo.tflite --whole-model)" 1000000000
ethosu-mon stat -I 100ms -f json -o stat.json -- \
	sh -c "(usleep 250000; echo 2 >$MODE) & npu-run demo.tflite -n 400 --gap 500us" 2>log
check_equal "a change of the clock is noticed" \
	"$(jq -s -c 'map(.clock_hz // empty) | [first, last]' stat.json)" '[1000000000,500000000]'
echo 0 >"$MODE"

ethosu-mon stat --strict -f json -o stat.json -- sh -c '(usleep 100000
	echo +2 >/sys/class/rtc/rtc0/wakealarm; echo mem >/sys/power/state) &
	npu-run long.tflite -n 60' 2>log
check_match "a suspend is a gap" "status $? $(xargs -0 <log | tr '\n' ' ')" '^status 3 .*sleep'
check "and no job is blamed for it" jq -e '.models[0].latency_ms.max < 100' stat.json

echo 1 >"$WRITE_BACK"
ethosu-mon record -- npu-run demo.tflite 2>log
check_equal "the first trace of a new buffer is whole" "$(field '.samples > 0')" true
check_equal "also for profile" \
	"$(ethosu-mon profile demo.tflite --inferences 1 -f json 2>log | jq '.samples > 0')" true
echo 0 >"$WRITE_BACK"

modprobe ethosu_pmu
npu-run long.tflite -n 100000 &
ethosu-mon record -- npu-run demo.tflite -n 20 --gap 1ms 2>log
kill $!
wait 2>/dev/null
check "with the module, waiting for another process is time in the queue" \
	test "$(field '.models[0] | .queued_ms.median > 2 and .driver_ms.median < 0.5')" = true

if [ -d "${MODELS_DIR-}" ] && [ "$(npu-truth old_nxp_abi)" = 0 ]; then
	ethosu-mon profile "$MODELS_DIR"/cases/empty-streams/movenet*_vela.tflite -f json -o profile.json 2>log
	diag "$(jq -c '.models[0] | [.driver_ms.median, .npu_ms.median]' profile.json)" "$(cat log)"
	check "profile's own set-up is not the driver's time" \
		jq -e '.models[0] | .driver_ms.median / .jobs_per_frame < 0.4' profile.json
fi
tap_done
