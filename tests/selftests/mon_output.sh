#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# The formats and options of sampling and stat, their errors, and the library's examples.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"

mon -n 3 -I 1 --cycles
check_equal "stdout has a line for each event and sample" "$(sed 's/ : [0-9][0-9]*$//' out | xargs)" \
	"$(for _ in 1 2 3; do echo ethosu_pmu_cycle_cntr ethosu_pmu_cntr0 ethosu_pmu_cntr1; done | xargs)"

mon -e 'ETHOSU_PMU_NPU_ACTIVE,0x30' -e ethosu_0/cycle/ -- echo hello
check_exit "the legend shows what each event resolved to" 0 'cntr1 = mac_active'
check_equal "COMMAND's output keeps out of the samples" "$(grep -c hello out err | xargs)" "out:0 err:1"
check_equal "a short COMMAND still gets a last sample" "$(wc -l <out)" 3

mon -f csv -I 10ms -t 35ms
check_equal "-t ends with a last sample, and time rises" \
	"$(awk -F, 'NR > 1 && $1 > time { n++; time = $1 } END { print n }' out)" 4

ethosu-mon -I 200ms -t 5s 2>err | {
	read -r _ && cut -d' ' -f1 /proc/uptime >first
	cat >/dev/null
}
# shellcheck disable=SC2016 # for awk
check "lines come through a pipe as they happen" \
	awk -v first="$(cat first)" '{ exit $1 - first < 4 }' /proc/uptime

mon -f eventrecorder --record-ids 0x0102,7 -n 2 -I 1ms -o npu.log
check_equal "the log has a start, a record for each counter, and a stop" \
	"$(od -An -v -tx2 -w24 npu.log | awk '{ print $7 }' | xargs)" "ff00 ff01 0102 0007 0102 0007 ff02"
check "the SCVD file is beside it" grep -q 'id="0x0007".*property="npu_active"' npu.scvd

mon -f eventrecorder-ring -n 2 -I 1ms
check_equal "a sample is six ring records" "$(wc -c <out)" $((2 * 6 * 16))

mon stat -f openmetrics --keep-awake -I 50ms -o npu.prom -- \
	sh -c 'until [ -f npu.prom ]; do sleep 0.02; done; ln npu.prom early; sleep 0.2'
check "openmetrics replaces its file, and never writes into it" sh -c '! cmp npu.prom early'
check_equal "both versions are whole, and no other is left" \
	"$(tail -qn 1 early npu.prom* | xargs)" "# EOF # EOF"
# shellcheck disable=SC2016 # for awk
check "its counters cover the whole run" awk '/^ethosu_events_total.*"cycle"/ { count[n++] = $2 }
	END { exit !(count[1] > 3 * count[0] && count[0] > 0) }' early npu.prom

mon -e "$(ethosu-mon list -f names stalled_by | head -n 9 | xargs)"
check_exit "more events than counters are refused" 2 'more events than counters.*ethosu-mon stat'
mon -d 9
check_exit "a missing NPU is named" 1 "no NPU is called 'ethosu_9'; this board has ethosu_0"

if ! command -v npu-truth >/dev/null; then
	skip "inferences and examples" "need the virtual board"
	tap_done
fi

check_match "an unprivileged user is told the cure" "$(su user -c 'ethosu-mon -n 1' 2>&1)" \
	'no permission.*CAP_PERFMON.*perf_event_paranoid'

mark npu_active
mon --per-inference -I 100us -f json -- npu-run demo -n 3 --gap 20ms
check "--per-inference samples only inferences, each from zero" jq -se "
	length > 24 and length < 40 and all(.inference and .events.npu_active < 1200000) and
	(map(select(.inference.ended).events.npu_active) | length == 3 and add == $(truth))" out

mon --merge -I 100us -f csv -- sh -c 'npu-run demo; sleep 0.1'
check_equal "--merge drops samples that repeat QREAD and STATUS" \
	"$(sed '1d;$d' out | cut -d, -f3,4 | uniq -d)" ""
check "and keeps the others" test "$(wc -l <out)" -gt 8

hostile=$(printf '=a,"b\033[2J')
cp "$(command -v npu-run)" "./$hostile"
# shellcheck disable=SC2016 # for the inner shell
mon stat -- sh -c '"$0" demo; npu-run demo' "./$hostile"
check_match "a process name cannot drive the terminal" "$(cat out)" ' in =a,"b\\x1b\[2J \(pid'

check_equal "the printf example prints ten samples" "$(/examples/monitor_printf | wc -l)" 20
check "the EventRecorder example logs 100 samples" \
	test "$(/examples/monitor_eventrecorder | wc -c)" -ge $((203 * 24))

npu-run demo -n 10000 --gap 1ms >/dev/null &
check_equal "the callback example sees five inferences" \
	"$(/examples/monitor_callback | grep -c "^pid $!: [1-9][0-9]* active cycles")" 5
kill $! && wait $! 2>/dev/null
sleep 0.01

mark npu_active mac_active
{ sleep 0.2 && for _ in 1 2; do npu-run demo >/dev/null && echo && sleep 0.1; done; } |
	/examples/region_counters >out
check_equal "the region example equals the truth" "$(awk '{ print $NF }' out | xargs)" "$(truth) exact"

rmmod ethosu_pmu
mon -n 1
check_exit "a missing module is named" 1 "module is not loaded.*modprobe ethosu_pmu"
insmod /root/ethosu_pmu.ko
wait_until test -d "$PMU"

tap_done
