#!/bin/sh
# SPDX-License-Identifier: MIT
# The NPU's device-tree node loads the module, as it does through udev at boot.
# board: --npu u55 --icount
# board: --npu u85 --icount
# board: --owner direct --icount
# board: --owner firmware --icount

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator

PMU=/sys/bus/event_source/devices/ethosu_0
alias=$(sed -n 's/^MODALIAS=//p' "$PMU/device/uevent")

check "the module unloads" rmmod ethosu_pmu
check "the node's alias is known" modprobe "$alias"
check "and brings the PMU back" test -d "$PMU"
tap_done
