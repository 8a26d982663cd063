#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# Whatever befalls ethosu-mon, it ends, keeps what it sampled and lets the NPU sleep.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

# shellcheck disable=SC2317,SC2329 # called through check
is_suspended() {
	[ "$(cat "$PMU"/device/power/runtime_status)" = suspended ]
}

# COMMAND's parent is ethosu-mon.
for signal in INT TERM HUP; do
	mark npu_active
	mon -e npu_active -I 1h -- sh -c "npu-run demo; kill -$signal \$PPID; exec sleep 1000"
	check_equal "SIG$signal ends it with a last sample" "$status $(last_sample 1)" "0 $(truth)"
done

# shellcheck disable=SC2016 # for the inner shell
mon stat -f json -- sh -c 'npu-run demo -n 2; kill -INT $PPID; exec sleep 1000'
check_json "stat reports after SIGINT" '.inferences == 2'

mon -t 100ms -- sh -c 'trap "" TERM; exec sleep 1000'
check_exit "a COMMAND that will not end is killed" 0 'did not end within'

mon -- sh -c 'exit 7'
check_exit "COMMAND's status is passed on" 7

mark npu_active
mon -e npu_active -- sh -c 'npu-run demo; kill -SEGV $$'
check_exit "a crash is reported" 139 'killed by signal 11'
check_equal "and its counts are kept" "$(last_sample 1)" "$(truth)"

echo precious >results
mon -o results -- no-such-program
check_exit "a missing COMMAND is named" 127 "cannot run 'no-such-program'"
check_equal "and the old results are kept" "$(cat results)" precious

for format in text csv; do
	mon -f "$format" -I 1ms -o /dev/full
	check_exit "a full disk ends $format output" 1 'cannot write to /dev/full: No space left'

	{
		ethosu-mon -f "$format" -I 1ms -- sleep 1000 2>err
		echo $? >ended
	} | head -n 1 >out
	check_equal "a closed pipe ends it quietly" "$(cat ended) $(grep -c ethosu-mon: err)" "0 0"
done
mon stat -t 1ms -o /dev/full
check_exit "a full disk fails stat" 1 'No space left'

# The pipe fills at once, and the ring after 0.82 s.
mark npu_active
{
	ethosu-mon --strict -e npu_active -I 50us -- sh -c 'sleep 1.2; npu-run demo; sleep 0.4' 2>err
	echo $? >ended
} | {
	sleep 1.4
	tail -n 1 >out
}
status=$(cat ended)
check_exit "a stalled reader costs samples, which are counted" 3 '[1-9][0-9]* samples .* lost in all'
check_equal "but no counts" "$(last_sample 1)" "$(truth)"

mkfifo stuck
exec 3<>stuck
# shellcheck disable=SC2016 # for the inner shell
mon -I 100us -o stuck -- sh -c 'sleep 0.4; kill $PPID'
exec 3>&-
check_exit "SIGTERM ends it though the reader never returns" 1 'reader has stalled'

mark npu_active
mon -e npu_active -I 2ms -- ethosu-mon -e npu_active -I 3ms -o inner -- npu-run demo -n 3
check_equal "two samplers work at once" "$(last_sample 1) $(sed -n '$s/.* //p' inner)" \
	"$(truth) $(truth)"

mon -e 'ao_stalled_by_o*,ao_active' -- ethosu-mon -e mac_active -n 1
check_exit "counters that are in use are refused, and their holder is named" 1 \
	"another program holds the NPU's counters.* now: ethosu-mon \(pid [0-9]+\)$"

# shellcheck disable=SC2016 # for the inner shell
mon -- sh -c 'kill -KILL $PPID'
check "after all that, and SIGKILL, the NPU suspends" wait_until is_suspended

tap_done
