#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --owner direct --icount
# board: --owner firmware --icount
# Each owner counts its own jobs, and recovers from faults.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator

model=demo:100us

if [ "$BOARD_OWNER" = firmware ]; then
	state=/sys/class/remoteproc/remoteproc0/state
	[ "$(cat "$state")" = offline ] || echo stop >"$state"
	sleep 0.1
	check_equal "a stopped firmware leaves the NPU gated" "$(npu-truth firmware_on clock_on | xargs)" "0 0"
	npu-run "$model"
	check_equal "the first inference boots the firmware" "$(cat "$state")" running

	accesses=$(npu-truth reads writes)
	npu-run "$model"
	check_equal "the firmware's accesses are not Linux's" "$(npu-truth reads writes)" "$accesses"
fi

before=$(npu-truth mac_active)
counted=$(npu-run "$model" -n 3 --perfmon mac_active | head -n 1)
check_equal "the owner's own counts are true" "$counted" "mac_active $(($(npu-truth mac_active) - before))"

for fault in hang bus-error; do
	jobs=$(npu-truth jobs) resets=$(npu-truth resets)
	npu-fault "$fault"
	npu-run "$model" -n 2 --keep-going 2>/dev/null
	check_equal "a $fault costs one job, and the next runs" $(($(npu-truth jobs) - jobs)) 1
	check "the owner resets the NPU after a $fault" test "$(npu-truth resets)" -gt "$resets"
done

tap_done
