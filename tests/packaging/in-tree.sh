#!/bin/bash
# SPDX-License-Identifier: MIT
# The driver builds inside a kernel tree, as a module and built in, and works built in.
# It starts from the notrace kernel's objects, and leaves the cache as it was.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

need_kernel notrace
fragment=$TOP/packaging/yocto/recipes-kernel/linux/ethosu-pmu.cfg

# with_file OURS THEIRS COMMAND...: COMMAND alone sees OURS in place of THEIRS.
with_file() {
	bwrap --dev-bind / / --bind "$work/$1" "$2" "${@:3}"
}

# kernel_make BUILD_DIR TARGET...
kernel_make() {
	with_file tree/drivers/perf "$KERNEL_SOURCE/drivers/perf" "$BOARD/in-tools" \
		nice -n 3 make -s -C "$KERNEL_SOURCE" -j "$JOBS" "${CROSS[@]}" O="$work/$1" "${@:2}"
}

# build_as m|y TARGET...
build_as() {
	"$KERNEL_SOURCE/scripts/config" --file build/.config --set-val ARM_ETHOSU_PMU "$1"
	kernel_make build olddefconfig && kernel_make build "${@:2}"
}

mkdir -p tree/drivers defconfig
cp -a "$KERNEL_SOURCE/drivers/perf" tree/drivers
cp -a "$KERNEL/build" build
must "add-to-kernel" "$TOP/packaging/add-to-kernel" tree
"$TOP/packaging/add-to-kernel" tree >/dev/null
check_equal "a second run adds no line" "$(cat tree/drivers/perf/{Kconfig,Makefile} | grep -c ethosu/)" 2

must "it builds as a module" build_as m modules
check "with the options that are on by default" grep -x CONFIG_ARM_ETHOSU_PMU_SAMPLER=y build/.config
check "and is in drivers/perf" test -s build/drivers/perf/ethosu/ethosu_pmu.ko
must "it builds in" build_as y Image
check "built in, it runs the main job" with_file build/arch/arm64/boot/Image "$KERNEL/Image" \
	"$BOARD/run" --kernel notrace --icount --no-load --timeout 200 -- "modprobe ethosu
	$MAIN_JOB
	ethosu-mon doctor | grep 'is built in'"

cat "$KERNEL_SOURCE/arch/arm64/configs/defconfig" "$fragment" >defconfig/.config
must "the config fragment merges into arm64's defconfig" kernel_make defconfig olddefconfig
check_equal "and loses no option" "$(grep ^CONFIG_ "$fragment" | grep -vxFf defconfig/.config)" ""
check "it brings in tracepoints" grep -x CONFIG_TRACEPOINTS=y defconfig/.config
tap_done
