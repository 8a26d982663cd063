#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# needs: musl
# The shim's tests, with musl as the C library.

cd "$(dirname "$0")/../.." || exit
# shellcheck source=../selftests/tap.sh
. tests/selftests/tap.sh
headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT

# musl-gcc does not see the kernel's headers.
ln -s /usr/include/{linux,asm-generic,"$(uname -m)-linux-gnu/asm"} "$headers"
for compiler in "musl-gcc -isystem $headers" "gcc -O2"; do
	check "a shim from ${compiler%% *} works in programs that use musl" tests/board/in-tools \
		--with musl env SHIM_CC="$compiler" PROGRAM_CC=musl-gcc tests/unit/shim.sh
done
tap_done
