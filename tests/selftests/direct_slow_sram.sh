#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --board alif-e8 --kernel stock --icount
# Alif's "sram" is a part of the external memory, and its REGIONCFG really is 0.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

npu-run demo:2ms --save demo.tflite
npu-truth --reset
check "profile works" ethosu-mon profile demo.tflite -f json -o profile.json
check_accuracy "profile"
check "the model has a fast scratch, but all of its traffic is DRAM's" jq -e '.memory.sram_bytes > 0 and
	.traffic.sram.bytes == 0 and .traffic.dram.bytes == .total.bytes and .total.bytes > 0' profile.json
check "its REGIONCFG is known" jq -e '.npu.regioncfg == 0' profile.json

rmmod ethosu_pmu
ethosu-mon profile demo.tflite -f json -o profile.json 2>log
check "with no module, nobody reads it" jq -e '.npu | has("regioncfg") and .regioncfg == null' profile.json
modprobe ethosu_pmu
tap_done
