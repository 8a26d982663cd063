#!/bin/bash
# SPDX-License-Identifier: MIT
# The Debian packages install, build the module, run the main job and go away again.
# dpkg and DKMS run in a copy of the tool root, which has arm64's libraries and compiler.

# shellcheck source=setup.sh
. "$(dirname "$0")/setup.sh"

packages=(ethosu-pmu-dkms ethosu-mon libethosu-mon1 libethosu-profile1 libethosu-mon-dev)
release=$(<"$KERNEL/release")

in_system() {
	as_root bwrap --bind "$system" / --dev /dev --proc /proc --tmpfs /tmp --chdir / \
		--ro-bind "$KERNEL" "$KERNEL" --ro-bind "$work" "$work" \
		env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin "${CROSS[@]}" "$@"
}

# dpkg replaces a file and never writes into it, so /usr can be hard links.
make_system() {
	as_root cp -al "$TOOLS/usr" "$system"
	as_root cp -a "$TOOLS"/{bin,sbin,lib,lib6[4],etc,var} "$system"
	as_root mkdir -p "$system/boot" "$system/usr/lib/modules/$release"
	as_root ln -s "$KERNEL/build" "$system/usr/lib/modules/$release/build"
	as_root ln -s /usr/bin/aarch64-linux-gnu-strip "$system/usr/local/bin/strip"
}

copy_installed_files() {
	mkdir root
	{
		in_system dpkg --listfiles "${packages[@]}" | grep ^/usr/
		in_system find "/usr/lib/modules/$release" -name 'ethosu_pmu.ko*'
	} | cut -c2- | tar -C "$system" -c --no-recursion -T - | tar -C root -x
}

must "make deb, with no complaint from lintian" make -C "$TOP" O="$work" deb

system=$(mktemp -d "$CACHE/system.XXXXXX")
trap 'rm -rf "$work"; as_root rm -rf "$system"' EXIT
make_system
must "dpkg installs them" in_system dpkg --install "$work"/deb/*.deb
check_match "DKMS has built the module" "$(in_system dkms status -k "$release")" '^ethosu-pmu/.*: installed'
# shellcheck disable=SC2016 # for the shell in the system
check "the examples build against the -dev package" in_system sh -ec '
	for example in /usr/share/doc/libethosu-mon-dev/examples/*.c; do
		aarch64-linux-gnu-gcc -o /tmp/example "$example" \
			$(aarch64-linux-gnu-pkgconf --cflags --libs ethosu-profile)
	done'

copy_installed_files
check "the installed files run the main job" run_main_job root

must "dpkg purges them" in_system dpkg --purge "${packages[@]}"
check_equal "no file is left" "$(in_system find /usr /var/lib/dkms -name '*ethosu[-_][mp]*')" ""
tap_done
