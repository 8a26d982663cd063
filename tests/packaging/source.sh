#!/bin/bash
# SPDX-License-Identifier: MIT
# git clone, make, make install, the main job, and make uninstall.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

make=(in_tools make -C clone -j "$JOBS" "${CROSS[@]}" KDIR="$KERNEL/build" PREFIX=/usr
	DESTDIR="$work/root")

must "the checkout clones" clone_checkout clone
must "make" "${make[@]}"
must "make install" "${make[@]}" install
check_equal "the build leaves the clone clean" "$(git -C clone status --porcelain)" ""
for file in share/man/man1/ethosu-mon.1 share/man/man3/libethosu-mon.3 \
	share/bash-completion/completions/ethosu-mon include/ethosu-mon/ethosu_pmu.h \
	include/ethosu-profile.h; do
	check "$file is installed" test -s "root/usr/$file"
done

read -ra flags < <(in_tools env PKG_CONFIG_SYSROOT_DIR="$work/root" \
	PKG_CONFIG_LIBDIR="$work/root/usr/lib/pkgconfig" pkgconf --cflags --libs ethosu-profile)
for example in "$TOP"/examples/*.c; do
	check "${example##*/} builds with pkg-config's flags" \
		in_tools aarch64-linux-gnu-gcc -o example "$example" "${flags[@]}"
done
check "the installed files run the main job" run_main_job root

must "make uninstall" "${make[@]}" uninstall
check_equal "no file is left" "$(find root ! -type d)" ""
tap_done
