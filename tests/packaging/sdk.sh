#!/bin/bash
# SPDX-License-Identifier: MIT
# The cross build under a Yocto SDK's variables, and the commands that the recipes give
# BitBake, run on only the files that they fetch. BitBake itself is not run.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

recipes=$TOP/packaging/yocto/recipes-ethosu/ethosu-pmu
target=aarch64-linux-gnu-
sysroot=$work/sysroot

# It holds libc and json-c. The tool root has the other libraries too, which must not be used.
make_sysroot() {
	use_archive "$TOOLS_SUITE"
	unpack_with_dependencies "$sysroot" libc6-dev libjson-c-dev
	ln -s usr/lib "$sysroot/lib"
}

fetch_as_recipes_do() {
	mkdir source
	sed -n 's|.*file://\([A-Za-z]*\);subdir.*|\1|p' "$recipes"/* |
		while read -r name; do cp -R "$TOP/$name" source; done
}

in_sdk() {
	in_tools env ARCH=arm64 CROSS_COMPILE="$target" KERNEL_SRC="$KERNEL/build" \
		CC="${target}gcc -mcpu=cortex-a55 -mbranch-protection=standard -fstack-protector-strong \
-O2 -D_FORTIFY_SOURCE=2 -Wformat -Wformat-security -Werror=format-security --sysroot=$sysroot" \
		LD="${target}ld --sysroot=$sysroot" AR="${target}"ar CPPFLAGS= \
		CFLAGS=" -O2 -pipe -feliminate-unused-debug-types" \
		LDFLAGS="-Wl,-O1 -Wl,--hash-style=gnu -Wl,--as-needed -Wl,-z,relro,-z,now" "$@"
}

must "a sysroot is made" make_sysroot
fetch_as_recipes_do
check "the recipes have the checksums of the licences" sh -c 'cd source && md5sum --check' < <(
	sed -n 's|.*_SOURCE}/\(.*\);md5=\([0-9a-f]*\).*|\2  \1|p' "$recipes"/*)
must "make install under the SDK's variables" \
	in_sdk make -C source -j "$JOBS" PREFIX=/usr DESTDIR="$work/root" install
dynamic=$(in_tools readelf -d root/usr/bin/ethosu-mon)
check_match "LDFLAGS are obeyed" "$dynamic" BIND_NOW
check_equal "the sysroot's libraries are used, and no others" \
	"$(grep -Eo 'lib(ncurses|json-c|csv|expat|pfm)' <<<"$dynamic")" libjson-c
check "the result runs the main job" run_main_job root

# As module.bbclass calls make, for a kernel whose source and build folders differ.
need_kernel notrace
kbuild=(in_tools make -j "$JOBS" "${CROSS[@]}" -C "$KERNEL_SOURCE" M="$work/source/kernel"
	CONFIG_ARM_ETHOSU_PMU=m O="$KERNEL/build" CC="${target}gcc -fuse-ld=bfd" LD="${target}ld.bfd")
check "the module recipe's commands build it" "${kbuild[@]}" modules
check "and install it" "${kbuild[@]}" DEPMOD=echo MODLIB="$work/image" modules_install
check_match "where they were told to" "$(find image -type f)" '/ethosu_pmu\.ko'
tap_done
