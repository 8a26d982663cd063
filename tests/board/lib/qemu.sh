# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2153 # variables are shared through all.sh
# QEMU, from Debian's source package plus the device in qemu/.

QEMU_OPTIONS=(
	--target-list=aarch64-softmmu --without-default-features --without-default-devices
	--with-devices-aarch64=board --enable-tcg --enable-fdt=system --enable-virtfs
	--enable-attr --disable-download --disable-debug-info --disable-werror
	--disable-install-blobs --disable-qom-cast-debug --disable-stack-protector
)
QEMU_DEVICES=(ARM_VIRT VIRTIO_SERIAL VIRTIO_9P GENERIC_LOADER)

configure_qemu() {
	ARCHIVE_TYPE=deb-src use_archive "$TOOLS_SUITE"
	rm -rf src obj qemu-*
	in_tools apt-get source --download-only qemu
	in_tools dpkg-source --no-check -x qemu_*.dsc src
	rm -r qemu_* apt
	# Debian strips the firmware blobs that these two need.
	sed -i "/subdir('pc-bios')/d; /subdir('tests')/d" src/meson.build
	printf 'CONFIG_%s=y\n' "${QEMU_DEVICES[@]}" >src/configs/devices/aarch64-softmmu/board.mak
	echo "subdir('ethosu')" >>src/hw/misc/meson.build
	mkdir src/hw/misc/ethosu obj
	: >src/hw/misc/ethosu/meson.build
	(cd obj && in_tools ../src/configure "${QEMU_OPTIONS[@]}")
}

# Rewrite only the files that differ, so that ninja rebuilds only those.
sync_device_sources() {
	local dest=$1 file
	for file in "$BOARD"/qemu/*.[ch]; do
		cmp -s "$file" "$dest/${file##*/}" || cp "$file" "$dest"
	done
	for file in "$BOARD"/qemu/*.c; do
		echo "system_ss.add(files('${file##*/}'))"
	done >meson.new
	cmp -s meson.new "$dest/meson.build" || cp meson.new "$dest/meson.build"
}

# The build tree outlives each binary: a change to the device costs seconds.
build_qemu() {
	local out=$PWD
	mkdir -p "$1"
	cd -P "$1" || return
	[[ -e obj/build.ninja ]] || configure_qemu
	sync_device_sources src/hw/misc/ethosu
	in_tools ninja -C obj -j "$JOBS" qemu-system-aarch64
	cp obj/qemu-system-aarch64 "$out"
}

# Sets QEMU and QEMU_TREE.
need_qemu() {
	local tree name
	tree=qemu-tree-$(digest <<<"${QEMU_OPTIONS[*]} ${QEMU_DEVICES[*]}")
	name=qemu-$(cat - "$BOARD"/qemu/*.[ch] <<<"$tree" | digest)
	QEMU_TREE=$CACHE/$tree
	cached "$name" "building QEMU" locked "$tree" build_qemu "$QEMU_TREE"
	QEMU=$CACHE/$name/qemu-system-aarch64
}
