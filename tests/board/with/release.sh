# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2153 # variables are shared through all.sh
# The last release, built from git's history. The guest gets its tool, examples and
# module in /opt/release. The examples use the checkout's library.

RELEASE_COMMIT=2d56289721ce58f72bc39f307b75608a2a9f7d7d
RELEASE=$CACHE/release-${RELEASE_COMMIT:0:7}

# A source tarball and a shallow clone lack it.
have_release() {
	[[ -d $RELEASE-source ]] || git -C "$TOP" cat-file -e "$RELEASE_COMMIT" 2>/dev/null
}

export_release() {
	git -C "$TOP" archive "$RELEASE_COMMIT" | tar -x
}

# make_release ARGUMENT...: builds into the current directory. It is never timed, so -O0 will do.
make_release() {
	in_tools make -C "$RELEASE-source" -j "$JOBS" O="$PWD" CFLAGS='-O0 -g' "$@"
}

build_release_for_guest() {
	local source examples=()
	for source in "$RELEASE-source"/examples/*.c; do
		examples+=("$PWD/examples/$(basename "$source" .c)")
	done
	make_release "${CROSS[@]}" PREFIX=/opt/release user "${examples[@]}"
	install_built root/bin ethosu-mon
	install_built root/lib/ethosu-mon libethosu-mon-preload.so
	install_built root/examples "${examples[@]}"
}

# need_release PART FUNCTION [ARG...]: makes $RELEASE-PART.
need_release() {
	cached "${RELEASE##*/}-source" "exporting the release" export_release
	cached "${RELEASE##*/}-$1" "building the release: $1" "${@:2}"
}

need_release_for_host() {
	need_release host make_release user
}

stage_release() {
	local kernel=${KERNEL##*/}
	have_release || return 0
	need_release guest build_release_for_guest
	need_release "$kernel" make_release "${CROSS[@]}" KDIR="$KERNEL/build" module
	mkdir -p "$1/opt"
	cp -R "$RELEASE-guest/root" "$1/opt/release"
	install_built "$1/opt/release" "$RELEASE-$kernel/kernel/ethosu_pmu.ko"
}
