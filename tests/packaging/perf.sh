#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's perf and libpfm4, built with our tables, know the NPU's events and metrics.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

need_tools kernel
need_tools perf
need_kernel_source
mkdir -p linux share perf-build

# It is only run for a moment, so -O0 and no optional library will do.
build_perf() {
	in_tools make -s -C linux/tools/perf -j "$JOBS" "${CROSS[@]}" O="$work/perf-build" DEBUG=1 \
		WERROR=0 EXTRA_CFLAGS=-g0 LDFLAGS=-static PYTHON=python3 PYTHON_CONFIG=false \
		NO_{LIBDW,LIBELF,LIBTRACEEVENT}=1 \
		NO_{LIBPYTHON,LIBPFM4,LIBBPF,LIBLLVM,DEMANGLE,SHELLCHECK,RUST}=1 "$work/perf-build/perf" &&
		cp perf-build/perf share
}

build_libpfm4() {
	in_tools make -s -C libpfm4/lib -j "$JOBS" ARCH=arm64 CC=aarch64-linux-gnu-gcc libpfm.a &&
		in_tools aarch64-linux-gnu-gcc -Ilibpfm4/include -o share/count_by_name \
			"$TOP/tests/packaging/count_by_name.c" libpfm4/lib/libpfm.a
}

fetch_libpfm4() (
	ARCHIVE_TYPE=deb-src use_archive "$TOOLS_SUITE" &&
		in_tools apt-get source --download-only libpfm4 &&
		in_tools dpkg-source --no-check -x libpfm4_*.dsc libpfm4
)

must "libpfm4's source is fetched" fetch_libpfm4
must "add-to-libpfm4" "$TOP/packaging/add-to-libpfm4" libpfm4
"$TOP/packaging/add-to-libpfm4" libpfm4 >/dev/null
check_equal "a second run adds no line" "$(grep -c ethosu libpfm4/lib/Makefile)" 1
must "libpfm4 builds" build_libpfm4

ln -s "$KERNEL_SOURCE"/{Makefile,arch,include,kernel,lib,scripts} linux
cp -a "$KERNEL_SOURCE/tools" linux
must "add-to-perf" in_tools "$TOP/packaging/add-to-perf" linux
must "perf builds" build_perf

cp "$TOP"/tests/{packaging/perf.guest,selftests/tap.sh} share
for npu in u55 u85; do
	check "perf and libpfm4 agree with the $npu" env MODELS_DIR=/none \
		"$BOARD/run" --npu "$npu" --icount --timeout 300 --share share -- 'sh /share/perf.guest'
done
tap_done
