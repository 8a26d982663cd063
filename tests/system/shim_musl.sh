#!/bin/bash
# SPDX-License-Identifier: MIT
# tier: extra
# needs: musl
# The shim's tests, with musl as the C library.

cd "$(dirname "$0")/../.." || exit
headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT

# musl-gcc does not see the kernel's headers.
ln -s /usr/include/{linux,asm-generic,"$(uname -m)-linux-gnu/asm"} "$headers"
tests/board/in-tools --with musl env SHIM_CC="musl-gcc -isystem $headers" tests/unit/shim.sh
