# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Paths, messages and the cache protocol that all the board's scripts share.

shopt -s inherit_errexit nullglob

BOARD=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
TOP=$(realpath "$BOARD/../..")
CACHE=$(realpath -m "${ETHOSU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ethosu-pmu}")
# Not $O: what the tool root builds must not mix with native objects.
BUILD=$TOP/build/board
JOBS=$(nproc)
export ETHOSU_CACHE=$CACHE JOBS
mkdir -p "$CACHE/locks" "$CACHE/logs" "$BUILD"

say() {
	printf 'board: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 125
}

# A short hash of standard input.
digest() {
	sha256sum | cut -c1-12
}

# locked NAME COMMAND...: run COMMAND while no other checkout works on NAME.
locked() {
	local name=$1
	shift
	(
		flock -n 9 || {
			say "waiting for another process to finish $name"
			flock 9
		}
		"$@"
	) 9>"$CACHE/locks/$name"
}

# logged TITLE LOG COMMAND...: show progress, and the log only on failure.
logged() {
	local title=$1 log=$2 start=$SECONDS status
	shift 2
	say "$title (log: $log)"
	# A condition or a || list would switch errexit off inside COMMAND.
	set +e
	(
		set -e
		"$@"
	) </dev/null 2>&1 | tee "$log" | show_progress
	status=${PIPESTATUS[0]}
	set -e
	if ((status)); then
		tail -n 40 "$log" >&2
		die "failed: $title"
	fi
	say "done in $((SECONDS - start)) s"
}

show_progress() {
	local line next=$((SECONDS + 20))
	while IFS= read -r line; do
		((SECONDS >= next)) || continue
		printf '    %.72s\n' "$line" >&2
		next=$((SECONDS + 20))
	done
}

# cached NAME TITLE FUNCTION [ARG...]: make $CACHE/NAME unless it is there.
# FUNCTION fills the current directory, which gets its name only when complete.
cached() {
	[[ -d $CACHE/$1 ]] || locked "$1" fill_cache "$@"
}

fill_cache() {
	local name=$1 title=$2
	shift 2
	[[ ! -d $CACHE/$name ]] || return 0
	rm -rf "$CACHE/$name.part"
	mkdir "$CACHE/$name.part"
	cd "$CACHE/$name.part"
	logged "$title" "$CACHE/logs/$name.log" "$@"
	mv "$CACHE/$name.part" "$CACHE/$name"
}
