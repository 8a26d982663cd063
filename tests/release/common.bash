# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# What the host's tests of the release share. They run in a scratch folder.

here=$(dirname "$0")
. "$here/../board/lib/all.sh"
. "$here/../board/with/release.sh"
. "$here/../selftests/tap.sh"
. "$here/../selftests/release_common.sh"

have_release || skip_all "this copy has no git history to build the release from"
need_release_for_host
set +e

released_tool=$RELEASE-host/ethosu-mon
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
: >log
