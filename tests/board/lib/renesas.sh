# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2153 # variables are shared through all.sh
# The RZ/G3E's driver: accel/ethosu from Debian's kernel source, with Renesas' changes.

# apply_edits SCRIPT FILE...: a line that no longer matches would leave the driver too kind.
apply_edits() {
	local script=$1 edit before
	shift
	while IFS= read -r edit; do
		[[ $edit != '#'* ]] || continue
		before=$(cat "$@" | digest)
		sed -i -e "$edit" "$@"
		[[ $(cat "$@" | digest) != "$before" ]] || die "accel/ethosu has nothing for: $edit"
	done <"$script"
}

build_renesas_driver() {
	local dir=ethosu header
	mkdir -p "$dir"/include/{uapi/,}drm
	cp "$BOARD"/modules/rzg3e/* "$KERNEL_SOURCE"/drivers/accel/ethosu/*.[ch] "$dir"
	apply_edits "$dir/differences.sed" "$dir"/ethosu_*.c
	if ! grep -q ^CONFIG_DRM_ACCEL= "$KERNEL/build/.config"; then
		apply_edits "$dir/backport.sed" "$dir"/ethosu_*.c
		cp "$KERNEL_SOURCE/include/uapi/drm/ethosu_accel.h" "$dir/include/uapi/drm"
		sed -i 's|"drm.h"|<uapi/drm/drm.h>|' "$dir/include/uapi/drm/ethosu_accel.h"
		# An empty file stands in for each header that the kernel lacks. backport.h does the rest.
		sed -n 's|^#include <\(drm/.*\)>|\1|p' "$dir"/ethosu_*.[ch] | while read -r header; do
			[[ $header == */ethosu_* ]] || : >"$dir/include/$header"
		done
	fi
	build_modules "$dir"
}

# stage_renesas_driver STAGE KERNEL_NAME
stage_renesas_driver() {
	[[ $2 != 6.12 ]] || die "Renesas' driver does not build for Linux 6.12: choose another kernel"
	rm -f "$1"/usr/lib/modules/*/kernel/ethosu.ko
	stage_modules "$1" rzg3e build_renesas_driver "$BOARD"/modules/rzg3e/*
	in_tools depmod -b "$1" "$(<"$KERNEL/release")"
}
