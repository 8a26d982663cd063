#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# needs: armhf
# The module builds for 32-bit Arm.

# shellcheck source=../board/lib/all.sh
. "$(dirname "$0")/../board/lib/all.sh"
# shellcheck source=../selftests/tap.sh
. "$TOP/tests/selftests/tap.sh"

# Debian's headers list the kernel's symbols, so a 64-bit division fails to link.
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
check "it compiles and links" make_checkout -s O="$BUILD/armhf" KDIR="$CACHE/linux-armhf/build" \
	ARCH=arm CROSS_COMPILE=arm-linux-gnueabihf- KCFLAGS=-Werror module
tap_done
