#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Exact boundaries, and the statistics that rest on them.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

first=$(model vela3/u65-256/kws_ref_model_vela.tflite demo:100us)
second=$(model vela3/u65-256/ad01_int8_vela.tflite demo:200us)

macs_of() {
	mark mac_active
	npu-run "$1" >/dev/null
	truth
}
first_macs=$(macs_of "$first")
second_macs=$(macs_of "$second")
check "the two models differ" test "$first_macs" != "$second_macs"

# pair RUNS OPTION...: both models at once.
cat >pair <<-END
	runs=\$1 && shift
	npu-run $first -n \$runs "\$@" & echo \$! >first.pid
	npu-run $second -n \$runs "\$@" & echo \$! >second.pid
	wait
END

for pace in "" "--gap 700us"; do
	mark npu_active
	# shellcheck disable=SC2086 # an option and its value
	mon --strict --per-inference -I 1h -f csv -e npu_active,mac_active -- sh pair 500 $pace
	check_equal "1,000 inferences ${pace:-back to back} have their process and counts" \
		"$(awk -F, '$10 == 1 { print $11, $12, $9, $14 }' out | sort -n | uniq -c | xargs)" \
		"500 $(cat first.pid) npu-run exact $first_macs 500 $(cat second.pid) npu-run exact $second_macs"
	check_equal "their active cycles add up to the truth" \
		"$(awk -F, '$10 == 1 { sum += $13 } END { printf "%.0f", sum }' out)" "$(truth)"
done

mon stat -f json -- sh pair 20
check_json "stat tells the streams apart" "
	.inferences == 40 and .per_inference.mac_active.count == 40 and .times.queued_ms.min > 0 and
	([.streams[] | [.pid, .inferences, .per_inference.mac_active.median]] | sort) ==
	[[$(cat first.pid), 20, $first_macs], [$(cat second.pid), 20, $second_macs]]"

mon stat -f json -e all -- sh pair 150 --gap 300us
check_json "models that alternate meet every group" "
	([.streams[].per_inference[].count] | min) > 0 and
	.events.mac_active == 150 * ($first_macs + $second_macs)"

# Each speed of the memory gives the jobs another count.
# shellcheck disable=SC2016 # for the inner shell
mon stat -f json -e 'cycle,npu_active,*latency*,ao_*' -- sh -c 'npu-run demo:20us -n 100000 --gap 1ms &
	for factor in $(seq 200) 1; do npu-fault slow-port 1 $factor; usleep 1000; done; kill $!'
check_json "a note says when percentiles are rounded" 'any(.note_details[]; .id == "rounded_quantiles")'

mon stat -f json --warmup 3 -- sh -c "npu-run $second -n 4; npu-run $first -n 5"
check_json "--warmup leaves out the first frames of each model" "
	.inferences == 3 and .warmup_inferences == 6 and (.models | map(.frames)) == [1, 2] and
	.events.mac_active == $second_macs + 2 * $first_macs"

mon stat -f json --warmup 2 --inferences 7 -- npu-run "$first" -n 100000
check_exit "--inferences ends COMMAND" 0
check_json "and counts just that many" ".inferences == 7 and .events.mac_active == 7 * $first_macs"

mark npu_active
mon stat -f json -I 20ms -- npu-run demo -n 30 --gap 2ms
check "each interval has its own figures and the time of day" jq -se "
	length > 3 and (map(.inferences) | add) == 30 and (map(.events.npu_active) | add) == $(truth) and
	all(.time | test(\"^[0-9-]{10}T[0-9:.]{12}[+-]\"))" out

for hz in 400000000 1000000000; do
	npu-fault clock "$hz"
	mark npu_active
	mon stat -f json -- npu-run demo -n 10
	check_json "milliseconds are right at $hz Hz" "
		.clock_hz == $hz and (.metrics.inference_ms - $(truth) / 10 / $hz * 1000 | fabs) < 1e-6 and
		(.times.elapsed_ms.mean / .times.active_ms.mean | . > 1 and . < 1.05)"
done

mon stat -f json -- sh -c 'npu-run demo; npu-fault clock 500000000; npu-run demo'
npu-fault clock 1000000000
check_json "each inference is timed at its own clock rate" '
	(.times.active_ms | .max / .min - 2 | fabs) < 0.05 and any(.notes[]; test("clock rate changed"))'

mon stat -f json --clock 250MHz -- npu-run demo
check_json "--clock sets the rate" \
	'(.metrics.inference_ms - .events.npu_active / 250000 | fabs) < 1e-6'

mon stat -f json -e stalls,memory,latency -- npu-run demo -n 30
# shellcheck disable=SC2016 # for jq
check_json "presets give their metrics" '.metrics |
	[.mac_input_stall, .axi1_read_stall, .read_latency_64, .npu_load] as $shares |
	all($shares[]; . != null and . >= 0 and . <= 1) and .axi0_write_bytes_per_s > 0'

mon stat -f json -t 10ms
check_json "zeros are explained" '
	.events.npu_active == 0 and .per_inference.npu_active.mean == null and
	.notes == ["No job ran."]'
check_exit "stat ends with its cost" 0 '^Measuring used [0-9.]+% of one CPU'

mon stat -f json --cpu-events task-clock,context-switches -- npu-run demo -n 10
if grep -q "without libpfm4" err; then
	skip "CPU events are counted" "built without libpfm4"
else
	check_json "CPU events are counted" '.cpu_events |
		.["task-clock"].total > 0 and .["context-switches"].per_inference >= 1'
fi

tap_done
