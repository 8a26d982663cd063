#!/bin/bash
# SPDX-License-Identifier: MIT
# tests/board/run passes on what the command did, and fails when the board does.
# shellcheck disable=SC2016 # the guest expands these

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
share="$tmp/a, b"
mkdir "$share"
echo from-host >"$share/in"

board() {
	tests/board/run --timeout 120 "$@" >"$tmp/out" 2>"$tmp/err"
	status=$?
}

board --share "$share" -- '
	echo to-stderr >&2
	sleep 1000 &
	echo 0 >/sys/devices/system/cpu/cpu1/online
	nproc >/share/cpus
	su user -c "id -u" >/share/uid
	echo devices >/sys/power/pm_test
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo mem >/sys/power/state && cat /share/in >/share/resumed
	seq 30000
	exit 42'
check_equal "the exit status is the command's" "$status" 42
check "stdout is the command's, complete and unchanged" cmp "$tmp/out" <(seq 30000)
check_equal "stderr stays apart" "$(grep -v '^board: \|^    ' "$tmp/err")" to-stderr
check_equal "a CPU can go offline" "$(cat "$share/cpus")" 1
check_equal "there is an unprivileged user" "$(cat "$share/uid")" 1000
check_equal "the shared folder outlives a suspend" "$(cat "$share/resumed")" from-host

board --icount -- 'npu-fault break-rule'
check_equal "a broken hardware rule fails the run" "$status" 125
check_match "and is named" "$(<"$tmp/err")" "broken rule"

board --no-load -- 'echo l >/proc/sysrq-trigger; echo c >/proc/sysrq-trigger'
check_equal "a kernel crash fails the run" "$status" 125
check_match "and is shown" "$(<"$tmp/err")" "Kernel panic"

board --no-load -- 'echo "<4>WARNING: on purpose" >/dev/kmsg'
check_equal "a kernel warning fails a command that succeeded" "$status" 125

board --timeout 1 -- 'sleep 1000'
check_equal "a hang ends in a timeout" "$status" 124

for options in "--board pi" "--npu u75" "--owner nobody" "--kernel 5.4" "--cpus 0" "--share /no/such"; do
	# shellcheck disable=SC2086 # an option and its value
	board $options -- true
	check_match "$options is refused by name" "$status $(<"$tmp/err")" "^125 .*'${options#* }'"
done

tap_done
