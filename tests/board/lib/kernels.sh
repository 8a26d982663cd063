# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2153 # variables are shared through all.sh
# The board's kernels. Each is a directory in the cache that holds Image, release,
# build (for modules, as KDIR) and modules (a root tree with those the guest needs).

declare -A KERNEL_SUITE=(
	[stock]=trixie-backports [debug]=trixie-backports [notrace]=trixie-backports
	[6.12]=trixie [6.1]=bookworm
)
GUEST_MODULES=(virtio_mmio virtio_console 9p 9pnet_virtio ethosu rpmsg_core gpu-sched drm_dma_helper)
CROSS=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)

# The image package of one kernel version, as the suite's meta-package names it.
current_image_package() {
	dependency_of "linux-image-arm64/$1" '^linux-image-[0-9]'
}

# pick_modules ROOT RELEASE: copy GUEST_MODULES and what they need to ./modules.
pick_modules() {
	local from=$1/lib/modules/$2 to=modules/usr/lib/modules/$2 name
	mkdir -p "$to/kernel"
	cp "$from"/modules.{builtin,builtin.modinfo,order} "$to"
	for name in "${GUEST_MODULES[@]}"; do
		pick_module "$from" "$to/kernel" "$name"
	done
}

pick_module() {
	local file name
	file=$(find "$1" -name "${3//[-_]/[-_]}.ko*")
	# No file: built in, or newer than this kernel.
	[[ -n $file ]] || return 0
	xz -dcf "$file" >"$2/$3.ko"
	# Checking a signature or BTF costs the emulated CPU time at every boot.
	in_tools aarch64-linux-gnu-objcopy --strip-debug -R .BTF "$2/$3.ko"
	for name in $(in_tools modinfo -F depends "$2/$3.ko" | tr , ' '); do
		[[ -e $2/$name.ko ]] || pick_module "$1" "$2" "$name"
	done
}

fetch_debian_kernel() {
	local image release headers parts
	use_archive "$1"
	image=$(current_image_package "$1")
	release=${image#linux-image-}
	headers=linux-headers-$release
	# Newer releases split the image package.
	mapfile -t parts < <(dependencies_of "$image" "^linux-(base|binary|modules)-[0-9]")
	unpack image "$image" "${parts[@]}"
	unpack headers "$headers" "$(dependency_of "$headers" '^linux-headers-.*-common')" \
		"$(dependency_of "$headers" '^linux-kbuild-' | cut -d: -f1):$HOST_ARCH"
	[[ -e image/lib ]] || ln -s usr/lib image/lib
	cp "$(find image -name 'vmlinuz*' -type f -print -quit)" Image
	pick_modules image "$release"
	sed -i "s|/usr/src/|${PWD%.part}/headers&|" "headers/usr/src/$headers/Makefile"
	# Without this file kbuild skips BTF, and so needs no pahole.
	rm -f "headers/usr/src/$headers/vmlinux"
	ln -s "headers/usr/src/$headers" build
	echo "$release" >release
	rm -r image apt
}

fetch_kernel_source() {
	local image version package
	use_archive "${KERNEL_SUITE[stock]}"
	image=$(current_image_package "${KERNEL_SUITE[stock]}")
	version=$(versions_of "$image" | sed -n 1p)
	package=linux-source-$(grep -o '^[0-9]*\.[0-9]*' <<<"$version")
	# The source may have moved on while the signed image has not.
	if grep -qxF "$version" <<<"$(versions_of "$package")"; then
		package+="=$version"
	fi
	unpack deb "$package"
	in_tools tar -xf deb/usr/src/linux-source-*.tar.xz --strip-components=1 \
		--no-same-owner --checkpoint=10000
	rm -r deb apt
}

copy_kselftest_headers() {
	cp "$KERNEL_SOURCE"/tools/testing/selftests/kselftest{,_harness}.h .
}

# Sets KERNEL_SOURCE and KSELFTEST_DIR.
need_kernel_source() {
	KERNEL_SOURCE=$CACHE/linux-source
	KSELFTEST_DIR=$CACHE/kselftest
	cached linux-source "fetching the kernel source" fetch_kernel_source
	cached kselftest "copying the kselftest headers" copy_kselftest_headers
}

kernel_options() {
	grep -h ^CONFIG_ "$BOARD/configs/common.config" "$BOARD/configs/$1.config"
}

# Kconfig drops an option whose dependencies are unmet, and says nothing.
check_options() {
	local option lost=()
	while read -r option; do
		case $option in
		*=n) ! grep -q "^${option%n}" build/.config ;;
		*) grep -qxF "$option" build/.config ;;
		esac || lost+=("$option")
	done <wanted.config
	((${#lost[@]} == 0)) || die "options lost in configuration: ${lost[*]}"
}

build_kernel() {
	local make=(in_tools nice make -C "$KERNEL_SOURCE" O="$PWD/build" "${CROSS[@]}" -j "$JOBS")
	kernel_options "$1" >wanted.config
	"${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	check_options
	"${make[@]}" Image modules
	"${make[@]}" INSTALL_MOD_PATH="$PWD/image" DEPMOD=true modules_install
	cp build/arch/arm64/boot/Image Image
	cp build/include/config/kernel.release release
	pick_modules image "$(<release)"
	sed -i "s|$PWD|${PWD%.part}|" build/Makefile
	rm -r image
}

# need_kernel NAME: sets KERNEL to its directory.
need_kernel() {
	local name
	[[ -n ${KERNEL_SUITE[$1]-} ]] ||
		die "unknown kernel '$1': choose stock, debug, notrace, 6.12 or 6.1"
	if [[ -e $BOARD/configs/$1.config ]]; then
		need_tools kernel
		need_kernel_source
		name=linux-$1-$(kernel_options "$1" | sort | digest)
		cached "$name" "building the $1 kernel" build_kernel "$1"
	else
		[[ ! -e $BOARD/packages/linux-$1 ]] || need_tools "linux-$1"
		name=linux-$1-$(digest <<<"${KERNEL_SUITE[$1]} ${GUEST_MODULES[*]}")
		cached "$name" "fetching the $1 kernel" fetch_debian_kernel "${KERNEL_SUITE[$1]}"
	fi
	KERNEL=$CACHE/$name
}
