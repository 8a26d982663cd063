# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2153 # variables are shared through all.sh
# The guest's root file system, as two cpio archives: a cached base of Debian's
# programs, and what this run adds. All of it is in RAM, because under --icount
# the guest's clock leaps whenever it waits for the host.

GUEST_PACKAGES=(busybox-static jq libc-bin ncurses-base libcsv3 libexpat1 libjson-c5
	libncurses6 libncursesw6 libpfm4 libstdc++6)
GUEST_LIBRARIES=(ld-linux-aarch64.so.1 libm.so.6 libdl.so.2 libpthread.so.0 librt.so.1
	libcsv.so.3 libexpat.so.1 libjson-c.so.5 libncurses.so.6 libncursesw.so.6 libpfm.so.4
	libstdc++.so.6)
GUEST_LIBDIR=usr/lib/aarch64-linux-gnu
GUEST_KCFLAGS='KCFLAGS=-Werror -g0'

archive() {
	(cd "$1" && find . | in_tools cpio --quiet -o -H newc -R 0:0)
}

make_skeleton() {
	mkdir -p "$1"/usr/{bin,sbin,lib}
	ln -s usr/bin usr/sbin usr/lib "$1"
}

# copy_tree FROM TO: without replacing the skeleton's links.
copy_tree() {
	tar -C "$1" -c --mode=u+w . | tar -C "$2" -x --keep-directory-symlink --no-same-owner
}

pick_library() {
	local file
	[[ ! -e root/$GUEST_LIBDIR/$1 ]] || return 0
	file=$(find debs -path "*/aarch64-linux-gnu/$1" -print -quit)
	cp -L "${file:?no package holds $1}" "root/$GUEST_LIBDIR/$1"
	pick_libraries_of "$file"
}

pick_libraries_of() {
	local name
	for name in $(in_tools readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		pick_library "$name"
	done
}

# build_guest_base SUITE: perf comes from SUITE, the C library from the tool root's.
build_guest_base() {
	local name
	# shellcheck disable=SC2046 # a list of suite names
	use_archive $(printf '%s\n' "$TOOLS_SUITE" "$1" | uniq)
	unpack_with_dependencies debs "${GUEST_PACKAGES[@]}" \
		"linux-perf=$(versions_of linux-perf "$1" | sed -n 1p)"
	make_skeleton root
	mkdir -p "root/$GUEST_LIBDIR" root/usr/share root/{dev,etc,proc,root,run,share,sys,tmp}
	for name in busybox jq perf; do
		cp "debs/usr/bin/$name" root/usr/bin
		pick_libraries_of "root/usr/bin/$name"
	done
	for name in "${GUEST_LIBRARIES[@]}"; do
		pick_library "$name"
	done
	ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 root/usr/lib
	ln -s busybox root/usr/bin/sh
	cp -a debs/usr/share/terminfo root/usr/share
	cp -a debs/usr/lib/locale root/usr/lib
	archive root >base.cpio
	rm -rf apt debs root
}

# need_guest_base KERNEL_NAME: sets GUEST_BASE.
need_guest_base() {
	local suite=${KERNEL_SUITE[$1]} name
	name=guest-$suite-$({
		declare -p GUEST_PACKAGES GUEST_LIBRARIES
		declare -f build_guest_base
	} | digest)
	cached "$name" "making the guest's root file system" build_guest_base "$suite"
	GUEST_BASE=$CACHE/$name/base.cpio
}

# build_once NAME FUNCTION SOURCE...: run FUNCTION for $BUILD/NAME unless the
# sources are as they were last time. Asking make would cost a second or two.
build_once() {
	local out=$BUILD/$1 build=$2 state
	shift 2
	state=$(cd "$TOP" && find "$@" Makefile mk -type f -printf '%p %s %T@\n' | digest)
	[[ ! -e $out/state || $(<"$out/state") != "$state" ]] || return 0
	mkdir -p "$out"
	rm -rf "$out/state" "$out/root"
	logged "building ${out##*/}" "$out/log" "$build" "$out"
	echo "$state" >"$out/state"
}

make_checkout() {
	in_tools make -C "$TOP" -j "$JOBS" --no-print-directory "$@"
}

# install_built DEST FILE...: the guest has no use for debug information.
install_built() {
	local dest=$1
	shift
	mkdir -p "$dest"
	(($#)) || return 0
	cp "$@" "$dest"
	(cd "$dest" && in_tools aarch64-linux-gnu-strip --strip-debug "${@##*/}")
}

# install_programs OUT SOURCE_DIR DEST: by source, so that none is a leftover.
install_programs() {
	local source programs=()
	for source in "$TOP/$2"/*.c; do
		programs+=("$1/$2/$(basename "$source" .c)")
	done
	install_built "$1/root/$3" "${programs[@]}"
}

build_user_space() {
	local args=(O="$1" "${CROSS[@]}" CFLAGS=-O2 PREFIX=/usr KSELFTEST_DIR="$KSELFTEST_DIR")
	make_checkout "${args[@]}" guest-programs
	install_built "$1/root/usr/bin" "$1"/ethosu-mo[n]
	install_built "$1/root/usr/lib" "$1"/libethosu-*.so.*
	install_built "$1/root/usr/lib/ethosu-mon" "$1"/libethosu-mon-*.so
	install_programs "$1" tests/board/guest usr/bin
	install_programs "$1" tests/bench usr/bin
	install_programs "$1" examples examples
	make_checkout "${args[@]}" SELFTEST_DIR="$1/root/selftests" install-selftests
}

module_dir() {
	echo "$1/usr/lib/modules/$(<"$KERNEL/release")/extra"
}

build_driver() {
	make_checkout O="$1" "${CROSS[@]}" KDIR="$KERNEL/build" "$GUEST_KCFLAGS" module
	install_built "$(module_dir "$1/root")" "$1/kernel/ethosu_pmu.ko"
	mkdir "$1/root/root"
	ln -s "$(module_dir "")/ethosu_pmu.ko" "$1/root/root"
}

# build_modules DIR: into ./root, leaving nothing else.
build_modules() {
	in_tools make -C "$KERNEL/build" -j "$JOBS" "${CROSS[@]}" M="$PWD/$1" "$GUEST_KCFLAGS" modules
	install_built "$(module_dir root)" "$1"/*.ko
	find . -mindepth 1 -maxdepth 1 ! -name root -exec rm -r {} +
}

build_stand_ins() {
	cp -R "$BOARD"/{modules,qemu} .
	build_modules modules
}

# stage_modules STAGE NAME FUNCTION SOURCE...: these seldom change, so checkouts share them.
stage_modules() {
	local name
	name=$2-${KERNEL##*/}-$(cat "${@:4}" | digest)
	cached "$name" "building the $2 modules" "$3"
	copy_tree "$CACHE/$name/root" "$1"
}

# stage_part STAGE NAME FUNCTION SOURCE...
stage_part() {
	local stage=$1
	shift
	(
		flock 9
		build_once "$@"
		copy_tree "$BUILD/$1/root" "$stage"
	) 9>"$BUILD/$1.lock"
}

# stage_guest STAGE [ROOT]: the checkout's build, or ROOT in the product's place.
stage_guest() {
	local stage=$1 root=${2-} kernel=${KERNEL##*/}
	make_skeleton "$stage"
	copy_tree "$BOARD/rootfs" "$stage"
	copy_tree "$KERNEL/modules" "$stage"
	stage_modules "$stage" stand-in build_stand_ins "$BOARD"/modules/{Kbuild,*.[ch]} \
		"$BOARD"/qemu/ethosu-{control,nxp}.h
	stage_part "$stage" arm64 build_user_space kernel lib tools \
		"$TOP"/{example[s],tests/benc[h]} tests/{selftests,board/guest,board/qemu,board/modules}
	if [[ -n $root ]]; then
		rm -rf "$stage"/usr/{bin/ethosu-mon,lib/*ethosu-{mon,profile}*} "${stage:?}/examples"
		copy_tree "$root" "$stage"
	else
		stage_part "$stage" "driver-$kernel" build_driver kernel
	fi
	in_tools depmod -b "$stage" "$(<"$KERNEL/release")"
}
