#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --npu u65
# The shortest interval on a slow CPU: every sample is delivered, or said not to be.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"

mon -e npu_active -I 10us -t 1s
check_exit "it ends on time" 0
if [ "$(wc -l <out)" -ge 90000 ]; then
	skip "a shortfall is explained" "this CPU keeps up"
else
	check_exit "a shortfall is explained" 0 'throttled from every 10 us|never taken|lost in all'
fi

tap_done
