#!/bin/sh
# SPDX-License-Identifier: MIT
# board: --kernel notrace --icount
# board: --owner firmware --icount
# board: --owner direct --icount
# board: --board imx93-nxp-old --icount
# On a vendor's stack, ethosu-mon gives what can be had and says what cannot.

# shellcheck source=mon_common.sh
. "$(dirname "$0")/mon_common.sh"
need_emulator
boundaries=$(cat "$PMU"/boundaries)

mark mac_active
npu-run demo:500us >/dev/null
macs=$(truth)

mark npu_active
mon stat -f json -- npu-run demo:500us -n 100 --gap 1ms
[ "$boundaries" = exact ] ||
	check_exit "the boundaries are said to be approximate" 0 'boundaries are approximate'
check_json "100 jobs of 0.5 ms, 1 ms apart, are counted with their active cycles" "
	.inferences == 100 and .boundaries == \"$boundaries\" and .gaps == 0 and
	.events.npu_active == $(truth) and .per_inference.npu_active.count == 100 and
	(.per_inference.npu_active | .min / .max > 0.9) and
	(.metrics.queued_ms == null) == (.boundaries == \"approximate\")"

mark npu_active
mon --per-inference -I 1h -f csv -e cycle,npu_active,mac_active -- npu-run demo:500us -n 20 --gap 1ms
check_equal "--per-inference gives each one's cycles" "$(awk -F, '
	$10 == 1 && $13 >= $14 { n++; sum += $14 }
	END { printf "%d %.0f", n, sum }' out)" "20 $(truth)"
check_equal "and each one's counts" "$(awk -F, '$10 == 1 { print $15 }' out | uniq)" "$macs"

mon stat -f json -e 'mac_*' -- npu-run demo:500us -n 30 --gap 1ms
check_json "events take turns" "
	([.per_inference[].count] | min) > 0 and .per_inference.mac_active.mean == $macs"

if [ "$(cat "$PMU"/caps/idle_cycles)" = 0 ]; then
	mon -e npu_idle -- true
	check_exit "an event that cannot be counted is refused" 2 npu_idle
	mon stat -f json -e cycle,npu_active,mac_active -- npu-run demo:500us -n 3 --gap 1ms
	check_json "cycle, which stands still between jobs, is no gap and does not give the load" '
		.gaps == 0 and .quality.cycle == "exact" and .metrics.npu_load < 0.6'

	mon stat -f json -e npu_active,mac_active,ao_active -- sh -c 'npu-run demo:500us -n 3 --gap 1ms
		npu-run demo:500us -n 3 --gap 1ms --pmu wd_active,wd_stalled,mac_dpu_active >/dev/null'
	check_json "the events that an application leaves no counter for are marked" '
		[.quality | .npu_active, .mac_active] == ["exact", "incomplete"]'
fi

tap_done
