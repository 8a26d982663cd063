# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# Holds what today's tool prints against what the release's tool, $released_tool, prints.
# The caller has sourced tap.sh, and is in a scratch folder.

# The keys and columns that are gone on purpose. CHANGELOG.md has the upgrade step for each.
given_up='[. ](npu_|base_|new_)?bound(: [a-z]+)?$'

# check_kept NAME OLD NEW: the file OLD has lines, and the file NEW has each of them.
check_kept() {
	if [ ! -s "$2" ]; then
		fail "$1" "the release gave nothing to compare with" "$(cat log)"
	elif lost=$(grep -vxFf "$3" "$2" | grep -Ev "$given_up") || [ ! -s "$3" ]; then
		fail "$1" "the release had these:" "$lost" "$(cat log)"
	else
		pass "$1"
	fi
}

# run_both ARGUMENT...: leaves the files old, new and log.
run_both() {
	"${released_tool:?}" "$@" >old 2>log </dev/null || echo "the release's status: $?" >>log
	ethosu-mon "$@" >new 2>>log </dev/null || echo "today's status: $?" >>log
}

# check_filtered NAME FILTER...: what FILTER makes of the file old, it also makes of new.
check_filtered() {
	name=$1
	shift
	"$@" <old >old.kept
	"$@" <new >new.kept
	check_kept "$name" old.kept new.kept
}

# A line for each key, and one with its type unless it is null. Arrays count as one element.
json_keys() {
	jq -rn 'def keys_below($path):
			$path, (values | "\($path): \(type)"),
			(objects | to_entries[] | .key as $key | .value | keys_below("\($path).\($key)")),
			(arrays[] | keys_below("\($path)[]"));
		[inputs | keys_below("")] | unique[]'
}

# Scripts take columns by number too, so new ones go at the end.
csv_columns() {
	head -n 1 | tr -d '\r' | tr , '\n' | awk '{ print NR, $0 }'
}

# Whether there is any advice or ranking may change. release.sh compares those on a slow model.
keys_but_findings() {
	json_keys | grep -Ev '\.(advice|costliest)\[\]'
}

check_json_keys() {
	run_both "$@"
	check_filtered "JSON keys of: $*" keys_but_findings
}

check_csv_columns() {
	run_both "$@"
	check_filtered "CSV columns of: $*" csv_columns
}
