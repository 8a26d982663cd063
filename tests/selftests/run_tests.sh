#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: run_tests.sh [TEST...]
# Run the installed selftests, by default all in the file "list". Prints TAP in
# kselftest's nested form: each test's own output is a comment.

cd "$(dirname "$0")" || exit 1
# shellcheck disable=SC2046 # names hold no spaces
[ $# -gt 0 ] || set -- $(cat list)

status_file=$(mktemp) || exit 1
trap 'rm -f "$status_file"' EXIT
number=0
failed=0

echo "TAP version 13"
echo "1..$#"
for test; do
	number=$((number + 1))
	echo "# selftests: ethosu: $test"
	{
		"./$test" 2>&1 </dev/null
		echo $? >"$status_file"
	} | awk '{ print "# " $0; fflush() }'
	read -r status <"$status_file"
	case $status in
	0) echo "ok $number selftests: ethosu: $test" ;;
	4) echo "ok $number selftests: ethosu: $test # SKIP" ;;
	*)
		echo "not ok $number selftests: ethosu: $test # exit=$status"
		failed=1
		;;
	esac
done
exit "$failed"
