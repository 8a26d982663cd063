#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --board corstone1000-direct --kernel stock --icount
# board: --owner direct --icount
# profile, record, stat and doctor under Arm's direct driver, with the module and without.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

npu-run demo:2ms --save demo.tflite

npu-truth --reset
check "profile works" ethosu-mon profile demo.tflite -f json -o profile.json
check_accuracy "profile"
check "with every event, and so a bound for each layer" \
	jq -e '([.total.events[]] | all) and ([.layers[].limited_by] | all)' profile.json

check "record works" ethosu-mon record -- npu-run demo -n 40 --gap 1ms
check_equal "and finds the stream with no model" \
	"$(field '[.inferences, (.layers | length > 3)] | join(" ")')" "40 true"
ethosu-mon record -- npu-run demo.tflite -n 5 --queue 2 2>log
check_equal "the shim adds the process and the queue" \
	"$(field '.models[0] | [.comm, .queued_ms.max > .npu_ms.median / 2] | join(" ")')" "npu-run true"

rmmod ethosu_pmu
check_totals "with no module, stat's totals are exact" demo.tflite -n 20
check_totals "also with several threads" demo.tflite -n 10 --queue 3
check_totals "also beside the application's own events" demo.tflite -n 5 --pmu "mac_active,$BEATS"
for own in '--pmu no_event,mac_active' --cycle-counter; do
	# shellcheck disable=SC2086 # options
	check_equal "the application's results with $own stay as they are" \
		"$(ethosu-mon stat -o stat.out -- npu-run demo.tflite $own 2>log | sed 's/[1-9][0-9]*/N/g')" \
		"$(npu-run demo.tflite $own 2>log | sed 's/[1-9][0-9]*/N/g')"
done

active=$(npu-truth npu_active) jobs=$(npu-truth jobs)
check "profile works with no module" ethosu-mon profile demo.tflite -f json -o profile.json
check "and gives the totals of a job" jq -e "([.total.events[]] | all) and (.total.events.npu_active /
	($(($(npu-truth npu_active) - active)) / $(($(npu-truth jobs) - jobs))) - 1 | fabs < 0.01)" profile.json
check_match "with no clock rate, the NPU's time is marked" "$(ethosu-mon profile demo.tflite 2>log)" 'NPU +~'
ethosu-mon profile demo.tflite --clock "$(npu-truth clock_hz)Hz" -f json -o profile.json 2>log
check "with one, it is that of the cycles" jq -e \
	'.models[0].npu_ms.median / 1000 * .npu.clock_hz / .median_cycles - 1 | fabs < 0.01' profile.json
check "the self-check passes with no module" ethosu-mon doctor demo.tflite

# As on Alif's Ensemble E8.
check_match "stat needs no sysfs" "$(unshare -m sh -c 'umount -l /sys &&
	ethosu-mon stat -f json -- npu-run demo.tflite -n 3' 2>&1)" '"inferences": ?3'
check "nor does doctor" unshare -m sh -c 'umount -l /sys && ethosu-mon doctor demo.tflite'

npu-fault bus-error
ethosu-mon stat --strict -- npu-run demo.tflite -n 3 --keep-going >out 2>&1
check_match "a job that fails is a gap" "$(cat out)" 'gap'
modprobe ethosu_pmu
tap_done
