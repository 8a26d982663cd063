# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# For the tests of one vendor's stack. Set $here first.

# shellcheck source=tap.sh
. "${here:?}/tap.sh"
need_emulator
cd "$(mktemp -d)" || exit

BEATS=axi1_rd_data_beat_received
[ "${BOARD_NPU%-*}" != u85 ] || BEATS=ext_rd_data_beat_received

# field FILTER [OPTION...]
field() {
	filter=$1
	shift
	ethosu-mon report -f json "$@" 2>report.log | jq -r "$filter"
}

# check_accuracy NAME: profile.json against what has run since npu-truth --reset.
check_accuracy() {
	npu-truth --operations >truth.csv
	jq -c --rawfile truth truth.csv -f "$here/profile_accuracy.jq" profile.json >errors.json
	diag "$1 $(cat errors.json)"
	check "$1: shares are within a point" jq -e '.share_error < 1' errors.json
}

# check_totals NAME ARGUMENT...: stat's totals for npu-run are the NPU's own.
check_totals() {
	name=$1
	shift
	# shellcheck disable=SC2046 # two numbers
	set -- $(npu-truth npu_active "$BEATS") "$@"
	active=$1 beats=$2
	shift 2
	ethosu-mon stat --strict -e "npu_active,$BEATS" -f json -o stat.json -- npu-run "$@" >out 2>log
	check_equal "$name" "$(jq -r '[.events[], .quality[.events | keys[]]] | join(" ")' stat.json)" \
		"$(($(npu-truth npu_active) - active)) $(($(npu-truth "$BEATS") - beats)) exact exact"
}
