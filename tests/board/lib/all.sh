# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# The one file that the board's scripts source.

set -euo pipefail
LIB=$(realpath "${BASH_SOURCE[0]%/*}")
. "$LIB/common.sh"
. "$LIB/tools.sh"
. "$LIB/debian.sh"
. "$LIB/qemu.sh"
. "$LIB/kernels.sh"
. "$LIB/guest.sh"
. "$LIB/boards.sh"
. "$LIB/renesas.sh"
