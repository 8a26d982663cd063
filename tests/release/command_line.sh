#!/bin/bash
# SPDX-License-Identifier: MIT
# A script written for the release's tool keeps working, as far as a host with no NPU can tell.
# selftests/release.sh has the rest.

# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# A line for each long option, for its letter and for each format. "=" marks an argument.
options() {
	sed -En '/^  -f, --format/ { h; s/.*one of //; s/[a-z-]+/format &/g; s/, /\n/g; p; g; }
		s/^  (-., |    )(--[a-z-]+)( [A-Z[])?.*/\2\3\n\1\2/p' | sed -E 's/ [A-Z[]$/=/M; /^ /d'
}

for subcommand in "" list stat record report profile diff top doctor; do
	run_both ${subcommand:+"$subcommand"} --help
	check_filtered "options and formats of ${subcommand:-sampling}" options
done

for npu in u55 u65 u85; do
	run_both list -d "$npu" -f names
	check_kept "events, presets and metrics of $npu" old new
	check_json_keys list -d "$npu" -f json
done

check_recording() {
	cp "$1" ethosu.data
	check "the tests keep ${1##*/}" cmp ethosu.data "$TOP/tests/unit/data/${1##*/}"
	for options in "" --operations --no-names; do
		check_json_keys report -f json ${options:+"$options"}
		check_csv_columns report -f csv ${options:+"$options"}
	done
	check_csv_columns report -f frames
	check_json_keys diff -f json ethosu.data ethosu.data
	check_csv_columns diff -f csv ethosu.data ethosu.data

	run_both report -f json --operations
	check_filtered "${1##*/} opens whole" jq -c '.npu, .model, .inferences, .cut_short,
		(.total.cycles | round), (.layers[] | [.index, .operator, .name]), (.operations[] | [.offset, .layer])
		| if type == "object" then to_entries[] else . end'
	check "and its layers have the same shares, within half a point" jq -es \
		'map(.layers | map(.share)) | transpose | length > 0 and all(.[0] - .[1] | fabs < 0.005)' old new
}

for recording in "$RELEASE-source"/tests/unit/data/version*.data; do
	check_recording "$recording"
done

for key in order time excess mac bytes name operator; do
	check "report sorts by $key" ethosu-mon report --sort "$key"
done
tap_done
