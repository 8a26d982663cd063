#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65,u85 --icount --with release
# The release's tool and examples work with today's module and library, and today's
# module and tool offer all that the release's did.

# shellcheck source=release_common.sh
. "$(dirname "$0")/release_common.sh"
# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator
[ -d /opt/release ] || skip_all "needs --with release, and git history to build the release from"

released_tool=/opt/release/bin/ethosu-mon
examples=/opt/release/examples
frames="npu-run demo.tflite -n 20 --gap 500us"

sysfs() {
	cd /sys/bus/event_source/devices || return
	grep -r '' ethosu_*/events ethosu_*/format ethosu_*/caps
	for name in cpumask identifier owner state boundaries; do
		grep '' ethosu_*/"$name"
	done
	stat -c '%n %A' ethosu_*/* /sys/module/ethosu_pmu/parameters/*
}

keys_of_findings() {
	json_keys | grep -E '^\.(advice|verdict)'
}

profile_keys() {
	keys_but_findings |
		grep -Ev 'cpu_between_ms[.:]|events\.(axi.*stall|ao_stalled_by_ob|mac_stalled_by_acc)'
}

# beside_frames COMMAND...
beside_frames() {
	npu-run demo.tflite -n 100000 --gap 500us &
	"$@"
	kill $!
	wait
}

npu-run demo:300us --save demo.tflite
: >log

(sysfs) >new
rmmod ethosu_pmu
check "the release's module loads" insmod /opt/release/ethosu_pmu.ko
(sysfs) >old
check_kept "sysfs files, events and terms are as they were" old new

rmmod ethosu_pmu
modprobe ethosu_pmu

mark npu_active mac_active
# shellcheck disable=SC2086
run_both -e npu_active,mac_active -I 1ms -- $frames
check_equal "both tools sample the truth with today's module" \
	"$(tail -qn 2 old new | awk '{ sum[$1] += $3 } END { print sum["ethosu_pmu_cntr0"], sum["ethosu_pmu_cntr1"] }')" \
	"$(truth)"

mark npu_active
# shellcheck disable=SC2086
"$released_tool" stat -f json -- $frames >out 2>err
check_json "the release's stat counts exactly, and knows the process" \
	".inferences == 20 and .gaps == 0 and .events.npu_active == $(truth) and .streams[0].comm == \"npu-run\""

mark npu_active
# shellcheck disable=SC2086
check "the release records" "$released_tool" record -- $frames
recorded=$(truth)
check_json_keys report -f json
check_filtered "today's report finds the same inferences and operations" \
	jq -c '.inferences, (.operations | length)'
check_equal "and all the cycles" "$(jq '.total.cycles * .inferences | round' new)" "$recorded"

# shellcheck disable=SC2086
for options in "-I 1ms" "-I 100us --per-inference" stat; do
	check_json_keys $options -f json -- $frames
	check_csv_columns $options -f csv -- $frames
done
check_filtered "the rows of stat's CSV" sed -E 's/^[^,]*,([^,]*,[^,]*),.*/\1/'
# shellcheck disable=SC2086
run_both stat -f openmetrics -- $frames
check_filtered "OpenMetrics' families and types" grep '^# TYPE'
check_json_keys stat -f json --cpu-events task-clock -- npu-run demo.tflite
check_json_keys list -d ethosu_0 -f json
# It no longer counts the ports' stalls by default, or reports its own pauses as the CPU's time.
# A verdict needs about 100 frames, and is null with fewer.
run_both profile -f json --inferences 500 demo.tflite
check_filtered "JSON keys of profile" profile_keys

slow=$MODELS_DIR/options/size/mobilenet_v1_0.25_128_quant_vela.tflite
if [ -e "$slow" ]; then
	"$released_tool" profile "$slow" -n 3000 --save slow.data >out 2>err
	run_both report -f json --model "$slow" slow.data
	check_filtered "JSON keys of advice and of a ranking" keys_of_findings
	check "which it has" jq -e '.advice[0].saves_at_most and .verdict.costliest[0]' old
else
	skip "JSON keys of a report with advice and a ranking" "MODELS_DIR is not set"
fi

npu-run demo:5ms --save long.tflite
"$released_tool" profile long.tflite --save baseline.data >out 2>err
check "a profile that the release saved still serves as a baseline" \
	ethosu-mon diff --fail-above 5% baseline.data baseline.data

# shellcheck disable=SC2086
check "the release's top runs" "$released_tool" top -I 10ms -- $frames
check "the release's doctor passes" "$released_tool" doctor -d ethosu_0 demo.tflite

check_match "slowest_layers reads a recording of today" \
	"$(ethosu-mon profile demo.tflite --inferences 300 --save today.data >out 2>err &&
		"$examples/slowest_layers" today.data)" 'demo.tflite'
check_equal "the release's monitor_printf takes ten samples" \
	"$("$examples/monitor_printf" | grep -c '^ethosu_pmu_cntr1 : ')" 10
check "monitor_eventrecorder logs" test "$("$examples/monitor_eventrecorder" | wc -c)" -gt 2000
beside_frames "$examples/monitor_callback" >out 2>err
check_equal "monitor_callback sees five inferences" "$(grep -Ec '^pid [1-9][0-9]*: [1-9][0-9]* active' out)" 5
mark npu_active mac_active
{ sleep 0.1 && npu-run demo.tflite && echo && echo; } | "$examples/region_counters" >out
check_equal "region_counters counts the truth" "$(sed 's/.* //' out | xargs)" "$(truth) exact"
tap_done
