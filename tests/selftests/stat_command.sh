#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# stat's deadlines, models, repeats and formats.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

npu-run demo:200us --save fast.tflite
npu-run demo:2ms --save slow.tflite
cat >both <<-'END'
	npu-run fast.tflite -n 20 --gap 1ms "$@" &
	npu-run slow.tflite -n 10 --gap 1ms "$@"
	wait
END

mon stat --strict --deadline 1ms -- npu-run slow.tflite -n 3
check_exit "a missed deadline fails --strict" 3 'missed deadlines: 3'
mon stat --strict --deadline 1ms -I 5ms -- sh -c 'npu-run slow.tflite; sleep 0.05'
check_exit "also if it is in an early interval" 3 'missed deadlines: 1'
mon record --strict --deadline 1ms -- npu-run slow.tflite -n 3
check_exit "and in record" 3 'missed deadlines: 3'

mon stat -f json --deadline slow=1ms --deadline ./fast.tflite=50ms -- sh both --marks
check_json "each model has its own deadline" '
	(.models | map([.name, .missed_deadlines]) | sort) == [["fast.tflite", 0], ["slow.tflite", 10]]'
mon stat --deadline 1ms --deadline 2ms -- true
check_exit "two deadlines for the same models are refused" 2 'MODEL=TIME'

mon stat --strict -I 5ms --deadline 50ms -- sh -c 'npu-run fast.tflite -n 5 --marks; sleep 0.05'
check_exit "a deadline that is met passes --strict" 0
mon stat --strict -f json --deadline 50ms -- npu-run fast.tflite -n 5
check_exit "one that cannot be shown to be met does not" 3 'only a lower bound'
check_json "with no edges, a deadline is never met" '.models[0].missed_deadlines == null'
mon stat -f prometheus --deadline 50ms -- npu-run fast.tflite -n 5
check_equal "nor in Prometheus, which marks the latency" "$(grep -c '^ethosu_missed' out) $(
	grep -c '^ethosu_caveat.*frame_latency.*at_least' out)" "0 1"

mon stat -f prometheus -o npu.prom -- npu-run fast.tflite -n 5
mon stat -f prometheus -o npu.prom -- false
check "a run that fails keeps the totals before it" grep -q '^ethosu_inferences_total.* 5$' npu.prom.old

mon stat -f json --model fast.tflite --model slow.tflite -- env -u LD_PRELOAD sh both
check_json "--model can be repeated" '
	(.models | map([.name, .frames]) | sort) == [["fast.tflite", 20], ["slow.tflite", 10]]'
check_json "JSON has no average of different streams" '
	[.times.active_ms.mean, .per_inference.npu_active.median, .metrics.inference_ms] ==
	[null, null, null] and .times.active_ms.count == 30 and all(.streams[]; .times.active_ms.mean)'
mon stat -f csv -- sh both
check_equal "nor has CSV" \
	"$(awk -F, '$3 == "active_ms" && $13 == "" { print $6, $7 $10 } $3 == "inference_ms"' out)" "30 "
mon stat -f openmetrics -- sh both
check_equal "nor has OpenMetrics" \
	"$(grep -Ec '^ethosu_inference_(ms|active_seconds.*"0\.5")|_per_inference' out)" 0

mon stat -- sh -c 'npu-run demo -n 20 & sh both; wait'
check "three programs take at most 45 lines" test "$(wc -l <out)" -le 45
check_equal "which have each event once" "$(grep -c 'mac_active' out)" 1

npu-run slow.tflite -n 100000 --gap 1ms >/dev/null &
other=$!
sleep 0.05
# shellcheck disable=SC2016 # for the inner shell
sh -c 'sleep 0.3; exec npu-run fast.tflite -n 10' &
mon stat -f json --pid $! --warmup 3 -t 600ms
check_json "other processes do not use up the warm-up" '
	.warmup_inferences == 3 and .inferences == 7 and .models[0].frames == 7'

sh -c 'exec npu-run fast.tflite -n 100000 --gap 1ms' >/dev/null &
mon record -p $! -t 100ms -o one.data
check_equal "record -p gives a report of that process" \
	"$(ethosu-mon report -f json one.data | jq -c '[.models[] | .pid, .name]')" "[$!,\"fast.tflite\"]"
kill $! "$other" && wait

npu-run fast.tflite -n 100000 --gap 5ms >/dev/null &
# shellcheck disable=SC2016 # for the inner shell
mon stat -I 20ms -f prometheus -- sh -c 'for _ in $(seq 80); do npu-run fast.tflite; done'
check_equal "a program's counter never restarts while 80 others come and go" "$(grep "^ethosu_frames_total.*pid=\"$!\"" out |
	awk '{ series[$1]; falls += $2 < last; last = $2 } END { print length(series), falls, (last > 10) }')" \
	"1 0 1"
kill $! && wait

mark npu_active
mon stat -r 4 -f json -e npu_active -- npu-run fast.tflite -n 5
check_json "-r gives the mean of the runs, and its spread" "
	.runs == 4 and .inferences == 5 and (.events.npu_active * 4 - $(truth) | fabs) < 1 and
	(.spread.npu_active | . > 0 and . < 0.02) and (.models | map(.frames)) == [5]"
mon stat -r 3 -- sh -c 'echo >>runs; exit 7'
check_equal "a run that fails is the last" "$status $(wc -l <runs)" "7 1"
# shellcheck disable=SC2016 # for the inner shell
mon stat -r 2 -- sh -c 'cut -d" " -f19 /proc/$$/stat >>niceness'
check_equal "every run has the same priority" "$(xargs <niceness)" "0 0"

# The fields of an event's line, with every number as N.
shape() {
	grep npu_active "$1" | sed 's|ethosu_0/npu_active/|npu_active|; s/^ *//; s/[0-9][0-9.]*/N/g' |
		cut -d';' -f"1-$2" | uniq
}
for options in '5' '6 -r 2' '6 -I 100'; do
	# shellcheck disable=SC2086 # the number of fields before the metric, and the options
	set -- $options
	fields=$1
	shift
	perf stat "$@" -x ';' -o perf.out -e ethosu_0/npu_active/ -- npu-run fast.tflite -n 5
	mon stat "$@" -x ';' -e npu_active -- npu-run fast.tflite -n 5
	check_equal "-x $* has perf's fields" "$(shape out "$fields")" "$(shape perf.out "$fields")"
done
mon stat -x, -e npu_active -- sh -c 'npu-run demo; npu-fault reset; sleep 0.3; npu-run demo'
check_equal "-x shows a gap as perf shows a count that lacks time" \
	"$(awk -F, '$3 == "npu_active" { print ($5 < 100) } $3 == "gaps" { print $1 }' out | xargs)" "1 1"

mon stat -f json -- npu-run fast.tflite -n 3 --gap 100ms
check_json "the NPU sleeps between frames" '
	.autosuspend_held_off == false and .gaps == 0 and .models[0].wake_ms.max > 0'
mon stat -f json --keep-awake -- npu-run fast.tflite -n 3 --gap 100ms
check_json "unless --keep-awake is given" '.autosuspend_held_off and (.models[0].wake_ms.max // 0) == 0'

# The module's buffer overflows while ethosu-mon is stopped.
# shellcheck disable=SC2016 # for the inner shell
overflow='kill -STOP $PPID; npu-run demo:20us -n 2500; kill -CONT $PPID; sleep 0.1; npu-run demo'
for format in 'text ^! Jobs whose records were lost' 'csv ,run,lost_inferences,[1-9]' \
	'json "lost_inferences": [1-9]' 'prometheus ^ethosu_lost_inferences_total.* [1-9]'; do
	mon stat -f "${format%% *}" -- sh -c "$overflow"
	check_match "${format%% *} says when jobs were lost" "$(cat out)" "${format#* }"
done

# Both see the same jobs at the same time.
mon stat -f json --warmup 2 --deadline 2ms -- \
	ethosu-mon record -e npu_active --warmup 2 -o both.data -- sh both
ethosu-mon report -f json --deadline 2ms both.data >report.json
same='[.models[] | [.pid, .frames, .missed_deadlines, .npu_ms.mean, .npu_ms.max]] | sort'
check_equal "stat and record + report agree" "$(jq -c "$same" out)" "$(jq -c "$same" report.json)"

tap_done
