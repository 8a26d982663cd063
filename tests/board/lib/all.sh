# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# The one file that the board's scripts source.

. "${BASH_SOURCE[0]%/*}/common.sh"
. "$BOARD/lib/tools.sh"
. "$BOARD/lib/debian.sh"
. "$BOARD/lib/qemu.sh"
. "$BOARD/lib/kernels.sh"
. "$BOARD/lib/guest.sh"
