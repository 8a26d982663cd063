#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93 --icount; tier: extra
# board: --board imx93-nxp --kernel stock --icount
# board: --board imx93-nxp-old --kernel stock --icount
# board: --board rzg3e --kernel stock --icount
# board: --board rzg3e --kernel 6.1 --icount
# board: --board corstone1000 --icount; tier: extra
# board: --board corstone1000-direct --kernel stock --icount
# Each board has the real one's parts. Its owner counts its own jobs, and recovers from faults.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator

model=demo:100us

case $BOARD_NAME in
imx93) parts='0x4a900000 0x10003008 800000000 98304' ;;
imx93-nxp*) parts='0x4a900000 0x10003008 1000000000 393216' ;;
rzg3e) parts='0x19c80000 0x3008 1000000000 249856' ;;
corstone1000*) parts='0x1a050000 0x20000118 100000000 2097152' ;;
*) parts='0xc000000 0x10003008 1000000000 393216' ;;
esac
check_equal "the NPU has its address, size, clock and SRAM" \
	"$(npu-truth base config clock_hz sram_bytes | xargs printf '%#x %#x %d %d')" "$parts"

if [ "$BOARD_NAME" = rzg3e ]; then
	check_equal "the core clock is the last of three" \
		"$(tr '\0' ' ' </proc/device-tree/npu@19c80000/clock-names)" "aclk pclk mclk "
	check_status "the driver refuses the event with the highest code" 1 \
		npu-run "$model" --perfmon ecc_sb1
fi

if [ "$BOARD_OWNER" = firmware ]; then
	state=/sys/class/remoteproc/remoteproc0/state
	[ "$(cat "$state")" = offline ] || echo stop >"$state"
	sleep 0.1
	check_equal "a stopped firmware leaves the NPU gated" "$(npu-truth firmware_on clock_on | xargs)" "0 0"
	npu-run "$model"
	check_equal "opening the device boots the firmware" "$(cat "$state")" running

	accesses=$(npu-truth reads writes)
	before=$(npu-truth npu_active)
	log=$(npu-run "$model" --pmu npu_active --profiling 2>&1)
	check_equal "the firmware's accesses are not Linux's" "$(npu-truth reads writes)" "$accesses"
	for line in 'INFO: Ethosu delegate: profiling_buffer_size set to 2048\.' \
		"Ethos_u PMUs : \[ $(($(npu-truth npu_active) - before)) 0 0 0 \]" \
		'Ethos-u cycle counter: [0-9]+' 'Ethos_u qread profiling data\.' \
		'index:0,qread:0x0,status:0x0,cycle count:0' \
		'index:2,qread:0x[0-9a-f]+,status:0xffff0001,cycle count:[0-9]+'; do
		check_match "the delegate's log has its line '${line%%:*}'" "$log" "^$line\$"
	done
	check_match "a full trace is not printed" "$(npu-run "$model" --profiling=2 2>&1)" 'too small'

	before=$(npu-truth npu_active)
	check_equal "whole models queue, and each has its own counts" \
		"$(npu-run "$model" --whole-model --queue 3 --pmu npu_active |
			awk '{ sum += $4 } END { print NR, sum }')" \
		"3 $(($(npu-truth npu_active) - before))"
fi

before=$(npu-truth mac_active)
counted=$(npu-run "$model" -n 3 --queue 2 --perfmon mac_active | head -n 1)
check_equal "the owner's own counts are true" "$counted" "mac_active $(($(npu-truth mac_active) - before))"

for fault in hang bus-error; do
	jobs=$(npu-truth jobs) resets=$(npu-truth resets)
	npu-fault "$fault"
	npu-run "$model" -n 2 --keep-going 2>/dev/null
	check_equal "a $fault costs one job, and the next runs" $(($(npu-truth jobs) - jobs)) 1
	check "the NPU is reset after a $fault" test "$(npu-truth resets)" -gt "$resets"
done

tap_done
