# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The tool root: a Debian tree with the compilers, the same on every host.

TOOLS=$CACHE/tools
TOOLS_SUITE=trixie
HOST_ARCH=$(dpkg --print-architecture)
DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_host_packages() {
	as_root apt-get update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y \
		--no-install-recommends mmdebstrap bubblewrap debian-archive-keyring
}

bootstrap_tools() {
	as_root rm -rf "$TOOLS.part"
	as_root mmdebstrap --variant=apt --architectures="$HOST_ARCH,arm64" \
		--skip=check/qemu --keyring="$DEBIAN_KEYRING" --include=ca-certificates \
		--aptopt='APT::Install-Recommends "false"' \
		"$TOOLS_SUITE" "$TOOLS.part" ${ETHOSU_MIRROR:+"$ETHOSU_MIRROR"}
	as_root mv "$TOOLS.part" "$TOOLS"
}

create_tools() {
	if ! hash mmdebstrap bwrap 2>/dev/null || [[ ! -e $DEBIAN_KEYRING ]]; then
		logged "installing mmdebstrap and bubblewrap" "$CACHE/logs/host.log" \
			install_host_packages
	fi
	bwrap --ro-bind / / true ||
		die "bubblewrap cannot make a namespace here: run this as root, or let" \
			"bwrap use user namespaces (Ubuntu's AppArmor forbids it by default)"
	[[ -d $TOOLS ]] || logged "creating the tool root" "$CACHE/logs/tools.log" bootstrap_tools
}

install_packages() {
	as_root bwrap --bind "$TOOLS" / --dev /dev --proc /proc --chdir / \
		--ro-bind /etc/resolv.conf /etc/resolv.conf \
		--setenv DEBIAN_FRONTEND noninteractive --setenv LC_ALL C.UTF-8 \
		--setenv PATH /usr/sbin:/usr/bin --unsetenv TMPDIR \
		sh -ec 'case $* in *:armhf*) dpkg --add-architecture armhf ;; esac
			apt-get update; apt-get install -y "$@"; apt-get clean' sh "$@"
}

add_package_group() {
	local group=$1 stamp=$2
	shift 2
	create_tools
	[[ ! -e $stamp ]] || return 0
	logged "installing the $group tools" "$CACHE/logs/tools-$group.log" install_packages "$@"
	as_root touch "$stamp"
}

# need_tools GROUP: install the packages that packages/GROUP lists.
need_tools() {
	local packages stamp
	mapfile -t packages < <(grep -v '^#' "$BOARD/packages/$1" | grep .)
	stamp=$TOOLS/var/lib/installed-$1-$(digest <<<"${packages[*]}")
	if [[ ! -e $stamp ]] || ! hash bwrap 2>/dev/null; then
		locked tools add_package_group "$1" "$stamp" "${packages[@]}"
	fi
}

# Sets IN_TOOLS to the words that put a command in the tool root. The programs are
# the tool root's; other paths are the host's, so a file has one name in and out.
tools_command() {
	local dir
	IN_TOOLS=()
	[[ -z ${ETHOSU_IN_TOOLS-} ]] || return 0
	IN_TOOLS=(bwrap --die-with-parent)
	for dir in /*; do
		case ${dir#/} in
		usr | etc | bin | sbin | lib | lib32 | lib64 | libx32 | dev) ;;
		*) [[ ! -d $dir || ! -x $dir ]] || IN_TOOLS+=(--bind "$dir" "$dir") ;;
		esac
	done
	for dir in usr etc bin sbin lib lib64 var/lib/dpkg; do
		IN_TOOLS+=(--ro-bind-try "$TOOLS/$dir" "/$dir")
	done
	IN_TOOLS+=(--dev-bind /dev /dev --ro-bind /etc/resolv.conf /etc/resolv.conf
		--bind-try /usr/src /usr/src --chdir "$PWD"
		env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u CC -u CXX -u AR -u CFLAGS -u CPPFLAGS
		-u LDFLAGS -u ARCH -u CROSS_COMPILE -u O -u DESTDIR -u LD_LIBRARY_PATH
		ETHOSU_IN_TOOLS=1 LC_ALL=C.UTF-8 PATH=/usr/bin:/usr/sbin)
}

in_tools() {
	tools_command
	"${IN_TOOLS[@]}" "$@"
}
