# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Fetch Debian's arm64 packages and sources, without installing them.

# use_archive SUITE...: point apt at fresh indexes of these
# suites, kept in ./apt. The mirror is the one that the tool root came from.
use_archive() {
	local mirror suite
	mirror=$(grep -om1 '[a-z]*://[^ ]*' "$TOOLS/etc/apt/sources.list")
	mkdir -p apt/lists/partial apt/archives/partial
	: >apt/status
	for suite; do
		echo "${ARCHIVE_TYPE:-deb} [signed-by=$DEBIAN_KEYRING] $mirror $suite main"
	done >apt/sources.list
	cat >apt/apt.conf <<-END
		Dir::State "$PWD/apt";
		Dir::State::status "$PWD/apt/status";
		Dir::Cache "$PWD/apt";
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		APT::Architecture "arm64";
		APT::Architectures { "arm64"; "$HOST_ARCH"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
	END
	# A mirror may lag. The host's own settings say whether an expired index is accepted.
	apt-config dump Acquire::Check-Valid-Until >>apt/apt.conf
	export APT_CONFIG=$PWD/apt/apt.conf
	in_tools apt-get update --error-on=any
}

# dependencies_of PACKAGE PATTERN: the dependencies whose names match.
dependencies_of() {
	in_tools apt-cache depends "$1" | awk -v want="$2" '/Depends:/ && $2 ~ want { print $2 }'
}

dependency_of() {
	dependencies_of "$@" | sed -n 1p | grep . || die "$1 depends on nothing like $2"
}

# versions_of PACKAGE [SUITE]: newest first.
versions_of() {
	in_tools apt-cache madison "$1" |
		awk -v suite="${2-}" 'suite == "" || $6 == suite "/main" { print $3 }'
}

# unpack DIR PACKAGE...: the files of just these packages.
unpack() {
	local dir=$1
	shift
	(cd apt/archives && in_tools apt-get download "$@")
	unpack_downloads "$dir"
}

# unpack_with_dependencies DIR PACKAGE...
unpack_with_dependencies() {
	local dir=$1
	shift
	in_tools apt-get install -y --download-only "$@"
	unpack_downloads "$dir"
}

unpack_downloads() {
	local deb
	mkdir -p "$1"
	for deb in apt/archives/*.deb; do
		in_tools dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}
