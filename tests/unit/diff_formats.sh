#!/bin/bash
# SPDX-License-Identifier: MIT
# diff's options, exit codes and formats. diff.c tests what it concludes.

# shellcheck source=../selftests/tap.sh
. "$(dirname "$0")/../selftests/tap.sh"
data=$(realpath "$(dirname "$0")/data")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch" || exit
cp "$data/version1.data" a.data
head -c 9000 a.data >cut.data

check "a recording passes a limit against itself" ethosu-mon diff --fail-above ' 0 % ' a.data a.data
for limit in --fail-latency-above=50% --fail-p99-above=50% --budget=1s; do
	check_match "without the frames' edges, $limit cannot pass" \
		"$(ethosu-mon diff "$limit" a.data a.data 2>&1 >out)" 'only a lower bound'
	check_status "and exits with 3" 3 ethosu-mon diff "$limit" a.data a.data
done
check_status "a budget that is too small fails" 3 ethosu-mon diff --budget 10us a.data a.data
check_status "a limit needs its percent sign" 2 ethosu-mon diff --fail-p99-above 5 a.data a.data
check_status "and a budget its unit" 2 ethosu-mon diff --budget 5 a.data a.data

check "a cut recording can be compared" ethosu-mon diff a.data cut.data
check_status "but fails a gate" 3 ethosu-mon diff --fail-above 50% -f json -o out.json a.data cut.data
check_equal "which still writes its file" "$(jq -c '.gate | [.passed, .reason]' out.json)" \
	'[false,"cut.data was cut short"]'
check_match "the table starts with the answer" "$(ethosu-mon diff a.data a.data | head -n 1)" '^B is as fast as A'
check_match "or else with the gate" "$(ethosu-mon diff --fail-above 5% a.data cut.data 2>log | head -n 1)" \
	'^! The gate failed: cut.data was cut short'
check_match "each row of the CSV tells of the cut" "$(ethosu-mon diff -f csv a.data cut.data 2>log | tail -n 1)" \
	',cut_short'
check_status "a recording is not overwritten" 2 ethosu-mon diff -o a.data a.data cut.data

name='<img src=x>|[a](b)*c*.data'
cp a.data "$name"
check_match "Markdown gets no markup from a name" "$(ethosu-mon diff -f markdown a.data "$name")" \
	'^\| Recording \| a.data \| \\<img src=x\\>\\\|\\\[a\\\]\(b\)\\\*c\\\*\.data \|'
check_equal "nor does the page" "$(ethosu-mon diff -f html a.data "$name" | grep -c '<img')" 0
tap_done
