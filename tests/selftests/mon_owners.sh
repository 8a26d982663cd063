#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --kernel notrace --icount
# board: --owner firmware --icount
# board: --owner direct --icount
# board: --kernel 6.1 --owner firmware --icount
# Where inferences are found by polling, ethosu-mon gives what can be had and says what cannot.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator
owner=$(cat "$PMU"/owner)

# This also starts the firmware.
mark mac_active
npu-run demo:500us >/dev/null
macs=$(truth)

runs=50
[ "$owner" != mainline ] || runs=1000
mark npu_active
mon stat -f json -- npu-run demo:500us -n "$runs" --gap 1ms
check_exit "the boundaries are said to be approximate" 0 'boundaries are approximate'
check_json "$runs inferences of 0.5 ms, 1 ms apart, are counted with their active cycles" "
	.inferences == $runs and .boundaries == \"approximate\" and .gaps == 0 and
	.events.npu_active == $(truth) and .per_inference.npu_active.count == $runs and
	(.per_inference.npu_active | .min / .max > 0.9) and .metrics.queued_ms == null"

mark npu_active
mon --per-inference -I 1h -f csv -e cycle,npu_active,mac_active -- npu-run demo:500us -n 20 --gap 1ms
check_equal "--per-inference gives each one's cycles" "$(awk -F, '
	$10 == 1 && $9 == "approximate" && $13 >= $14 { n++; sum += $14 }
	END { printf "%d %.0f", n, sum }' out)" "20 $(truth)"

if [ "$owner" = direct ]; then
	check_equal "an event with no counter is empty in csv" "$(sed 1d out | cut -d, -f15 | xargs)" ""
	mon -e npu_active,mac_active -- npu-run demo:500us
	check_exit "it is warned of" 0 'warning: gap \(owner\)'
	check_equal "and is not 0 in text" "$(last_sample 1)" "<not counted>"
	mon stat -f json -e cycle,npu_active,mac_active -- npu-run demo:500us -n 3 --gap 1ms
	check_json "stat gives null for it, and marks cycle" '
		.events.mac_active == null and .metrics.mac_activity == null and
		[.quality | .cycle, .npu_active, .mac_active] == ["incomplete", "exact", "not_counted"]'
else
	check_equal "and each one's counts" "$(awk -F, '$10 == 1 { print $15 }' out | uniq)" "$macs"
	mon stat -f json -e 'mac_*' -- npu-run demo:500us -n 30 --gap 1ms
	check_json "events take turns" "
		([.per_inference[].count] | min) > 0 and .per_inference.mac_active.mean == $macs"
fi

tap_done
