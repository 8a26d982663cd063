#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65,u85-1024 --icount
# Two NPUs of different products are counted apart.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd /sys/bus/event_source/devices || exit

check_equal "each has its own product" "$(cat ethosu_[01]/caps/product \
	ethosu_[01]/caps/macs_per_cycle | xargs)" "u65 u85 256 1024"
check "each has its own events" test -e ethosu_0/events/ecc_sb0 -a ! -e ethosu_1/events/ecc_sb0

first=$(npu-truth -d 0 mac_active)
second=$(npu-truth -d 1 mac_active)
perf stat -x, -o /tmp/perf.csv -e ethosu_0/mac_active/,ethosu_1/mac_active/ -- \
	sh -c 'npu-run -d 0 demo -n 20 & npu-run -d 1 demo:2ms -n 7; wait' >/dev/null
check_equal "perf counts both at once" "$(awk -F, '/ethosu/ { print $1 }' /tmp/perf.csv | xargs)" \
	"$(($(npu-truth -d 0 mac_active) - first)) $(($(npu-truth -d 1 mac_active) - second))"

check_equal "one does not see the other's inferences" "$(ethosu-mon stat -d ethosu_1 -f json -- \
	sh -c 'npu-run -d 0 demo -n 20 & npu-run -d 1 demo -n 7; wait' | jq .inferences)" 7

first=$(npu-truth -d 1 mac_active)
perf stat -x, -o /tmp/perf.csv -e ethosu_task_1/mac_active/ -- \
	sh -c 'npu-run -d 0 demo -n 3; npu-run -d 1 demo -n 2' >/dev/null
check_equal "each has its own PMU for one process" "$(awk -F, '/ethosu/ { print $1 }' /tmp/perf.csv)" \
	$(($(npu-truth -d 1 mac_active) - first))

node=$(basename "$(readlink -f ethosu_0/device)")
rmmod ethosu_pmu
echo "$node" >"/sys/bus/platform/devices/$node/driver/unbind"
dmesg -c >/dev/null
modprobe ethosu_pmu
check_equal "a node that no driver binds takes no name" "$(cat ethosu_[0-9]/caps/product)" u85
check_equal "the log has a line for each" "$(dmesg | sed -n 's/.*ethosu_pmu: //p')" \
	"waiting for this NPU's driver
ethosu_0 is an ethos-u85-1024 under the mainline owner"
rmmod ethosu_pmu
echo "$node" >/sys/bus/platform/drivers_probe
modprobe ethosu_pmu

tap_done
