#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --board imx93-nxp --kernel stock --icount
# board: --board imx93-nxp-old --kernel stock --icount
# profile, record and stat on NXP's BSP, through the firmware's own counts and trace.

here=$(realpath "$(dirname "$0")")
# shellcheck source=stack_common.sh
. "$here/stack_common.sh"

check_profile() {
	npu-truth --reset
	jobs=$(npu-truth jobs)
	check "$1: profile works" ethosu-mon profile "$2" -f json -o profile.json
	check_accuracy "$1"
	check "$1: in at most 100 runs" test $(($(npu-truth jobs) - jobs)) -le 100
	check "$1: with every event" jq -e '[.total.events[]] | length >= 10 and all' profile.json
}

check_record() {
	npu-truth --reset
	check "$1: record works" ethosu-mon record --strict -- npu-run demo.tflite -n 12
	ethosu-mon report -f json -o profile.json
	check_accuracy "$1"
	check_equal "$1: with every frame, the model and every event" \
		"$(jq -r '[.inferences, .model, ([.total.events[]] | all)] | join(" ")' profile.json)" \
		"12 demo.tflite true"
}

# The cycles include the firmware's own time, which differs from run to run.
steady() {
	sed -E 's/(ycle counter: |cycle count:)[1-9][0-9]*/\1N/' | grep -v '^index:[1-9]'
}

check_unchanged() {
	npu-run demo.tflite -n 3 "$@" 2>alone.log | steady >alone
	for command in record stat; do
		ethosu-mon "$command" -o "$command.out" -- npu-run demo.tflite -n 3 "$@" 2>log |
			steady >measured
		check "$command leaves the output of npu-run $* unchanged" diff alone measured
	done
}

npu-run demo:500us --save demo.tflite
npu-run demo.tflite 2>log

check_profile "with the module" demo.tflite
check_record "with the module"

rmmod ethosu_pmu
check_profile "no module" demo.tflite
check_record "no module"
check_totals "stat's totals are exact" demo.tflite -n 50
check_totals "also with several threads" demo.tflite -n 10 --queue 3
check_totals "also for whole models" demo.tflite -n 5 --whole-model
check_totals "also beside the application's own events" demo.tflite -n 5 --pmu "mac_active,$BEATS"
check_unchanged --pmu mac_active --cycle-counter
check_unchanged --pmu "mac_active,ao_active,wd_active,$BEATS"
check_unchanged --whole-model --pmu ao_active
check_unchanged --profiling

check_equal "the application's own trace gives layers too" \
	"$(field '[.inferences, ([.layers[].cycles > 0] | all)] | join(" ")' record.out)" "3 true"
ethosu-mon stat -e "npu_active,$BEATS" -f json -o stat.json -- \
	npu-run demo.tflite --pmu npu_active,ao_active,wd_active,mac_active >out 2>log
check_match "stat says when the application leaves no counter" "$(cat log)" \
	"application's own events have the counters"
check_equal "and shows no count for that event" \
	"$(jq -r "[.quality.npu_active, .quality.$BEATS] | join(\" \")" stat.json)" "exact not_counted"
ethosu-mon stat -e stalls,memory -f json -o stat.json -- npu-run demo.tflite -n 20 2>log
check "events take turns" jq -e '.events | length > 8 and all(. != null)' stat.json
ethosu-mon stat --inferences 7 -f json -o stat.json -- npu-run demo.tflite -n 1000000 2>log
check_equal "--inferences ends COMMAND" "$(jq .inferences stat.json)" 7

ethosu-mon record -- npu-run demo -n 4 --whole-model 2>log
check_match "whole models have no trace, and record says what to do" "$(cat log)" 'ethosu-mon profile'
check_equal "they still have frames" "$(field '.models[0].frames')" 4
for length in 40us 5ms; do
	ethosu-mon record -- npu-run "demo:$length" -n 5 2>log
	ethosu-mon report 2>&1 | tr '\n' ' ' | grep -c 'driver takes most of each frame'
done >notes
check_equal "the driver's time is explained where the model is tiny" "$(xargs <notes)" "1 0"
check_match "with no COMMAND it says what to type" "$(ethosu-mon stat -t 1ms 2>&1)" 'add .-- COMMAND'
check_status "an event between jobs is refused" 2 ethosu-mon stat -e npu_idle -- true

npu-truth --reset
npu-run demo.tflite -n 4 --profiling >delegate.log 2>&1
check "the delegate's log passes --strict" \
	ethosu-mon report --strict --model demo.tflite -f json -o profile.json delegate.log
check_accuracy "the delegate's log"
diag "$(jq -c '[.inferences, .layers[-1].cycles]' profile.json)" "$(tail -n 2 delegate.log)"
check "its last layer has time" jq -e '.inferences == 4 and .layers[-1].cycles > 0' profile.json

if [ -d "${MODELS_DIR-}" ]; then
	check_profile MobileNet "$MODELS_DIR/vela3/u65-256/mobilenet_v1_0.25_128_quant_vela.tflite"
	check_equal "a model that Vela left on the CPU gets the list of its operators" \
		"$(ethosu-mon profile "$MODELS_DIR"/cases/all-on-cpu/*_vela.tflite -f json 2>log |
			jq '.cpu_operators | length')" 13
	check_match "a model that would hang the firmware is refused" \
		"$(ethosu-mon profile "$MODELS_DIR"/vela5/u65-256/movenet*_vela.tflite 2>&1)" \
		'compile it with --arena-cache-size 393216'
else
	skip "real models" "MODELS_DIR is not set"
fi
modprobe ethosu_pmu
tap_done
