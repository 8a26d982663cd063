# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# TAP for tests written in shell. Source it, make checks, and end with tap_done.

tap_count=0
tap_failures=0

# pass NAME
pass() {
	tap_count=$((tap_count + 1))
	printf 'ok %d %s\n' "$tap_count" "$1"
}

# fail NAME [DETAIL...]
fail() {
	tap_count=$((tap_count + 1))
	tap_failures=$((tap_failures + 1))
	printf 'not ok %d %s\n' "$tap_count" "$1"
	shift
	[ $# -eq 0 ] || diag "$@"
}

# skip NAME REASON
skip() {
	pass "$1 # SKIP $2"
}

# skip_all REASON: before any check; ends the test.
skip_all() {
	printf '1..0 # SKIP %s\n' "$1"
	exit 4
}

# diag LINE...
diag() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# check NAME COMMAND...: COMMAND, run in a subshell, succeeds. Its output is shown if not.
check() {
	tap_name=$1
	shift
	if tap_output=$("$@" 2>&1); then
		pass "$tap_name"
	else
		fail "$tap_name" "status $? from: $*" "$tap_output"
	fi
}

# check_status NAME STATUS COMMAND...
check_status() {
	tap_name=$1 tap_wanted=$2 tap_status=0
	shift 2
	tap_output=$("$@" 2>&1) || tap_status=$?
	if [ "$tap_status" -eq "$tap_wanted" ]; then
		pass "$tap_name"
	else
		fail "$tap_name" "status $tap_status, not $tap_wanted, from: $*" "$tap_output"
	fi
}

# check_equal NAME ACTUAL EXPECTED
check_equal() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected: $3"
	fi
}

# check_match NAME TEXT REGEX: some line of TEXT matches the extended REGEX.
check_match() {
	if printf '%s\n' "$2" | grep -E -e "$3" >/dev/null; then
		pass "$1"
	else
		fail "$1" "nothing matches $3 in:" "$2"
	fi
}

# Skip the whole test on a real board.
need_emulator() {
	command -v npu-truth >/dev/null || skip_all "needs the virtual board"
}

tap_done() {
	printf '1..%d\n' "$tap_count"
	exit $((tap_failures > 0))
}
