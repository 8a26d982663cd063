#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# record, report, profile and diff against the real driver.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

# field FILE FILTER [OPTION...]
field() {
	file=$1 filter=$2
	shift 2
	ethosu-mon report -f json "$@" "$file" | jq -r "$filter"
}

# Beside the recording goes each compute operation's true mean time, one a line.
profile() {
	npu-truth --reset
	ethosu-mon profile demo.tflite --inferences 150 -I 20us --save "$1" >table 2>log
	npu-truth --operations | awk -F, 'NR > 1 && $4 != "stop" { print $6 / $5 }' >"$1.truth"
}

npu-run demo:300us --save demo.tflite
npu-run demo:2ms --save other.tflite

check "record runs an unmodified application" ethosu-mon record -- npu-run demo.tflite -n 20 --gap 2ms
check_equal "report needs no model, and sees every inference" \
	"$(field ethosu.data '[.inferences, (.operations | length), .verdict.limited_by == "cpu"] | join(" ")')" "20 27 false"
check_equal "the model that ran is accepted" "$(field ethosu.data .model --model demo.tflite)" demo.tflite
check_match "another model is refused" "$(ethosu-mon report --model other.tflite 2>&1)" \
	'other.tflite is not the model that ran'
npu-run demo:50ms --save slow.tflite
check_match "a profile that is too short says so" "$(ethosu-mon profile -t 1ms slow.tflite 2>&1)" \
	'ended before the model had run once'
# This waits behind the job that is still running.
npu-run demo.tflite
check_match "the trace names the process" "$(ethosu-mon report -f trace 2>log)" \
	'"process_name","args":."name":"npu-run"'

cp ethosu.data first.data
check_status "a COMMAND that is missing fails" 127 ethosu-mon record -- no-such-program
check "and leaves the recording alone" cmp ethosu.data first.data
check_status "COMMAND's failure is the status" 7 ethosu-mon record -- sh -c 'exit 7'
check "the previous recording is kept" cmp ethosu.data.old first.data
check_status "the gate fails with no inference" 3 ethosu-mon diff --fail-above 5% first.data ethosu.data
check_equal "no temporary file is left" "$(find . /tmp -maxdepth 1 -name '*.new' -o -name 'ethosu-mon.*')" ""

before=$(npu-truth axi0_rd_data_beat_received)
ethosu-mon record -e npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received \
	-- npu-run demo:5ms -n 40 2>log
check_equal "four events all count exactly, with no turns" \
	"$(field ethosu.data '.total.events.axi0_rd_data_beat_received * .inferences | round')" \
	$(($(npu-truth axi0_rd_data_beat_received) - before))
check_match "record ends with its cost" "$(tail -n 1 log)" '^Measuring used [0-9.]+% of one CPU'

# shellcheck disable=SC2016 # for the inner shell
ethosu-mon record -I 10us -e npu_active,mac_active,ao_active,wd_active -- \
	sh -c 'npu-run demo:100ms -n 2 && grep VmHWM /proc/$PPID/status' >memory 2>log
check_equal "100 kHz loses nothing" \
	"$(field ethosu.data '[.samples > 10000, .lost_samples, .gaps, .interval_ns] | join(" ")')" "true 0 0 10000"
diag "$(cat memory log)"
check "in under 4 MB" test "$(awk '{ print $2 }' memory)" -lt 4000

check "--max-size ends the recording" ethosu-mon record --max-size 40K -- npu-run demo:1ms -n 100000
check "within that size" test "$(wc -c <ethosu.data)" -le 40960
check_equal "and cleanly" "$(field ethosu.data .cut_short)" false
check_match "a full disk is an error" "$(ethosu-mon record -o /dev/full -- true 2>&1)" 'No space left'

ethosu-mon record -- sh -c 'npu-run demo -n 3; npu-fault bus-error; npu-run demo -n 3 --keep-going' 2>log
check_equal "a failed inference is left out" "$(field ethosu.data '[([.models[].frames] | add), ([., .other_profiles[] | .failed_runs] | add)] | join(" ")')" "5 1"
check_status "and fails the gate" 3 ethosu-mon diff --fail-above 50% ethosu.data ethosu.data

profile normal.data
check_match "profile gives its verdict" "$(cat table)" 'bound by the MAC array'
profile again.data
check "the gate passes the same model" ethosu-mon diff --fail-above 1% normal.data again.data
check_equal "and all that differs is noise" \
	"$(ethosu-mon diff -f json normal.data again.data | jq '[.layers[] | select(.change != "noise")] | length')" 0

for memory in 0:sram 1:dram; do
	port=${memory%:*}
	npu-fault slow-port "$port" 12
	profile slow.data
	check_equal "slowing port $port changes the verdict" "$(field slow.data .verdict.limited_by)" "${memory#*:}"
	check_status "and fails the gate" 3 ethosu-mon diff --fail-above 5% normal.data slow.data
	npu-fault slow-port "$port" 1
done

worst=$(jq -nr --slurpfile a normal.data.truth --slurpfile b slow.data.truth \
	'[range($a | length)] | sort_by($a[.] - $b[.])[:3] | sort | join(" ")')
check_equal "diff points at the layers that lost most time" "$(ethosu-mon diff -f json normal.data slow.data |
	jq -r '.layers[:3] | map(select(.change == "slower").b_index) | sort | join(" ")')" "$worst"

if [ -d "${MODELS_DIR-}" ]; then
	for config in u65-256 u65-256-shared-sram; do
		ethosu-mon profile "$MODELS_DIR/vela5/$config/vww_96_int8_vela.tflite" \
			--inferences 20 --save "$config.data" >table 2>log
	done
	check_equal "diff matches every layer across Vela configurations" \
		"$(ethosu-mon diff -f json u65-256.data u65-256-shared-sram.data |
			jq '[.layers[] | select(.a_index and .b_index)] | length')" 30
	check_match "a model for another NPU is refused" \
		"$(ethosu-mon profile "$MODELS_DIR/vela5/u85-256/kws_ref_model_vela.tflite" 2>&1)" \
		'is for an ethos-u85-256, but the NPU is an ethos-u65-256'
else
	skip "real models" "MODELS_DIR is not set"
fi
tap_done
