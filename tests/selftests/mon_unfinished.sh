#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65 --icount
# board: --board imx93-nxp --kernel stock --icount
# board: --board corstone1000-direct --kernel stock --icount
# Jobs that outlast an interval or the measurement: long ones, and ones that hang.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator

# Linux's own driver ends a hung job after 500 ms.
cat >hang <<-'END'
	npu-run demo:500us -n 1000000 --gap 1ms &
	sleep 0.05
	npu-fault hang
	wait
END

recover() {
	[ "$BOARD_OWNER" != firmware ] || npu-fault restart
	sleep 1
	npu-run demo >/dev/null
}

# hung ARGUMENT...: measures a program whose last job hangs.
hung() {
	mon "$@" -t 400ms -- sh hang
	recover
}

check_long_jobs() {
	long='npu-run demo:110ms -n 3 --gap 20ms'

	mark npu_active
	# shellcheck disable=SC2086 # a command and its options
	mon stat -I 50ms -f json -- $long
	check "$1: stat -I has no load above 100%, and none of 0 while a job runs" jq -se '
		map(.metrics.npu_load) | max <= 1 and (.[1:-1] | min > 0.3)' out
	check "$1: the intervals' loads and counts add up" jq -se "
		(map(.events.npu_active) | add) == $(truth) and
		((map(.metrics.npu_load * .elapsed_s) | add) / ($(truth) / $hz) - 1 | fabs) < 0.03" out

	# shellcheck disable=SC2086
	mon stat -I 50ms -f prometheus -- $long
	check_equal "$1: nor has Prometheus" \
		"$(awk '/^ethosu_npu_load/ { n++; over += $2 > 1 } END { print (n > 6), over }' out)" "1 0"
	# shellcheck disable=SC2086
	mon top -I 50ms -- $long
	check_equal "$1: nor has top" "$(tr -d '~>=' <out |
		awk 'NR > 1 { over += $2 > 100; full += $2 > 90 } END { print (full > 2), over }')" "1 0"

	mon stat --strict -t 300ms -f json -- npu-run demo:200ms -n 5
	check_exit "$1: a healthy job that is cut off fails nothing" 0
	check_json "$1: and is shown" '.unfinished_jobs == 1 and .inferences == 1'
	sleep 0.3
}

check_hung_job() {
	hung stat --strict -f json
	check_exit "$1: a hung job fails stat --strict" 3 'hung jobs: 1'
	check_json "$1: it is in the JSON, and in the load" '
		.unfinished_jobs == 1 and .inferences > 0 and .metrics.npu_load > 0.8'

	hung record --strict -o hung.data
	check_exit "$1: it fails record --strict" 3 '1 unfinished job'
}

npu-run demo >/dev/null
case $BOARD_OWNER in
direct) hz=100000000 ;;
*) hz=1000000000 ;;
esac

check_long_jobs "with the module"
check_hung_job "with the module"

hung stat
check_match "stat's text has it" "$(cat out)" '^! .*(hung|hang)'
hung stat -f csv
check_match "so has CSV" "$(cat out)" ',run,unfinished_jobs,1,'
hung stat -x,
check_match "and -x" "$(cat out)" '^1,,hung_jobs,'
hung stat -f frames
check_exit "-f frames warns of it" 0 'seems to hang'
hung stat -I 100ms -f prometheus -o npu.prom
check_equal "Prometheus has it, and a full load" "$(awk '
	/^ethosu_(unfinished|hung)_jobs/ { print $2 } /^ethosu_npu_load/ { print ($2 > 0.9) }' npu.prom |
	xargs)" "1 1 1"
hung top -I 100ms
check_match "top has it" "$(cat out)" ' hung .*unfinished:1$'
hung --strict
check_exit "it fails sampling under --strict" 3 'hung jobs: 1'

if [ "$BOARD_OWNER" = firmware ]; then
	npu-fault hang
	npu-run demo >/dev/null 2>&1 &
	sleep 2.5
	mon stat --strict -t 100ms -f json
	check_exit "a job that hangs already fails --strict" 3
	check_json "and its load of 0 is not called exact" '
		.unfinished_jobs == 1 and .quality.npu_load != "exact" and .quality.npu_active != "exact"'
	kill $! && wait $! 2>/dev/null
	recover

	# The program gives up, and closes the job.
	npu-fault hang
	mon record -o hung.data -- npu-run demo -n 2 --keep-going
	check "record does not blame slow writing for it" sh -c 'grep Recorded err && ! grep "fast enough" err'
	recover

	rmmod ethosu_pmu
	check_long_jobs "with no module"
	check_hung_job "with no module"
	modprobe ethosu_pmu
	wait_until test -d "$PMU"
fi

tap_done
