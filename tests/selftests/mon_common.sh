# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# What the tests of ethosu-mon's sampling and stat share. They run in a scratch folder.

# shellcheck source=tap.sh
. "$(dirname "$0")/tap.sh"

scratch=$(mktemp -d) || exit 1
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1

PMU=/sys/bus/event_source/devices/ethosu_0
[ -d "$PMU" ] || skip_all "no NPU"

# mon ARGUMENT...: leaves the files out and err, and sets status.
mon() {
	status=0
	ethosu-mon "$@" >out 2>err || status=$?
}

# check_exit NAME STATUS [REGEX]: how the last mon ended, and a line of its stderr.
check_exit() {
	if [ "$status" -eq "$2" ] && { [ $# -lt 3 ] || grep -Eq -e "$3" err; }; then
		pass "$1"
	else
		fail "$1" "status $status; wanted $2 and ${3-any message}, in:" "$(cat err)"
	fi
}

# check_json NAME CONDITION: a jq condition holds for the JSON in the file out.
check_json() {
	if [ -s out ] && jq -e "$2" out >/dev/null; then
		pass "$1"
	else
		fail "$1" "false: $2" "$(tr -d ' \n' <out | cut -c1-4000)" "$(cat err)"
	fi
}

# mark EVENT...: remembers the device's totals. truth then prints how they have grown.
mark() {
	marked_events=$*
	npu-truth "$@" >marked
}

truth() {
	# shellcheck disable=SC2086 # a list of names
	npu-truth $marked_events | paste marked - | while read -r before after; do
		echo $((after - before))
	done | xargs
}

# last_sample N: the last N values of the text format in the file out.
last_sample() {
	tail -n "$1" out | sed 's/.* : //' | xargs
}

# wait_until COMMAND...: for at most 10 s.
wait_until() {
	tries=200
	until "$@"; do
		[ $((tries -= 1)) -gt 0 ] || return 1
		sleep 0.05
	done
}

# model PATH FALLBACK: a real model if there are any, else the demo network.
model() {
	if [ -f "${MODELS_DIR-}/$1" ]; then
		cp "$MODELS_DIR/$1" . && echo "./${1##*/}"
	else
		echo "$2"
	fi
}
