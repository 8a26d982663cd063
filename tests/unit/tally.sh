#!/bin/sh
# SPDX-License-Identifier: MIT
# The test runner takes no crash, lost result or failed boot for a pass.

here=$(dirname "$0")
# shellcheck source=../selftests/tap.sh
. "$here/../selftests/tap.sh"

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cp "$here/../selftests/run_tests.sh" "$tmp"

# tally BOARD_STATUS: prints passed, failed and skipped for the log on stdin.
tally() {
	: >"$tmp/totals"
	awk -f "$here/../tally.awk" -v status="$1" -v expected=test -v totals="$tmp/totals" >/dev/null
	awk '{ ok += $1; bad += $2; skipped += $3 } END { print ok, bad, skipped }' "$tmp/totals"
}

# expect NAME TOTALS SCRIPT [BOARD_STATUS]
expect() {
	printf '#!/bin/sh\n%s\n' "$3" >"$tmp/test"
	chmod +x "$tmp/test"
	"$tmp/run_tests.sh" test >"$tmp/log" 2>&1
	status=${4:-$?}
	check_equal "$1" "$(tally "$status" <"$tmp/log")" "$2"
}

expect "each kind of result is counted" "1 1 1" \
	'echo 1..3; echo ok 1; echo not ok 2; echo "ok 3 # SKIP why"; exit 1'
expect "a comment is no result" "1 0 0" 'echo "# not ok 1"; echo ok 1; echo 1..1'
expect "a skipped test counts once" "0 0 1" 'echo "1..0 # SKIP why"; exit 4'
expect "a missing plan fails" "1 1 0" 'echo ok 1'
expect "an unfinished plan fails" "1 1 0" 'echo 1..2; echo ok 1'
expect "an empty plan fails" "0 1 0" 'echo 1..0'
expect "a crash after the last check fails" "1 1 0" 'echo 1..1; echo ok 1; kill -KILL $$'
expect "an unfinished last line is read" "1 0 0" 'printf "1..1\nok 1"'
expect "a kernel report fails passing tests" "1 1 0" 'echo 1..1; echo ok 1' 125
check_equal "a failed boot fails the board and its test" "$(tally 125 </dev/null)" "0 2 0"
check_equal "a log cut short fails" \
	"$(printf '# selftests: ethosu: test\n# 1..1\n# ok 1\n' | tally 0)" "1 1 0"

tap_done
