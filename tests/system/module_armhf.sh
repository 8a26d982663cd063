#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# needs: armhf
# The module builds for 32-bit Arm.

# shellcheck source=../board/lib/all.sh
. "$(dirname "$0")/../board/lib/all.sh"
# shellcheck source=../selftests/tap.sh
. "$TOP/tests/selftests/tap.sh"

# Debian's headers list the kernel's symbols, which shows up a 64-bit division.
fetch_armhf_headers() {
	local suite=$TOOLS_SUITE headers
	use_archive "$suite"
	echo 'APT::Architectures:: "armhf";' >>apt/apt.conf
	in_tools apt-get update --error-on=any
	headers=$(dependency_of "linux-headers-armmp:armhf/$suite" '^linux-headers-[0-9]')
	unpack . "$headers" "$(dependency_of "$headers" '^<?linux-headers-.*-common' | tr -d '<>' | cut -d: -f1)" \
		"$(dependency_of "$headers" '^linux-kbuild-' | cut -d: -f1):$HOST_ARCH"
	ln -s "usr/src/${headers%:*}" build
	sed -i "s|/usr/src/|${PWD%.part}&|" build/Makefile
	rm -rf apt build/vmlinux
}

cached linux-armhf "fetching the headers for 32-bit Arm" fetch_armhf_headers
out=$BUILD/armhf/kernel kdir=$CACHE/linux-armhf/build
mkdir -p "$out"
cp -pR "$TOP/kernel/." "$out"

# The host's modpost cannot read a 32-bit table of devices, so stop before it.
check "it compiles" in_tools make -s -j "$JOBS" -C "$kdir" M="$out" CONFIG_ARM_ETHOSU_PMU=m \
	ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf- KCFLAGS=-Werror ethosu_pmu.o
check_equal "the kernel exports every symbol that it needs" \
	"$(in_tools arm-linux-gnueabihf-nm -u "$out/ethosu_pmu.o" | awk '{ print $2 }' |
		grep -vxFf <(cut -f2 "$kdir/Module.symvers"))" __this_module
tap_done
