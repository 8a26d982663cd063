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
check_equal "monitoring one lets the other suspend" "$(perf stat -o /dev/null -e ethosu_1/cycle/ -- \
	sh -c 'sleep 0.2; npu-truth -d 0 clock_on; npu-truth -d 1 clock_on' | xargs)" "0 1"

tap_done
