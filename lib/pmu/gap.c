// SPDX-License-Identifier: MIT
#include <ethosu-mon.h>

static const struct cause {
	enum ethosu_mon_gap_cause cause;
	const char *name;
	const char *description;
} causes[] = {
	{ ETHOSU_MON_GAP_RESET, "reset", "the NPU or its counters were reset" },
	{ ETHOSU_MON_GAP_FOREIGN, "foreign", "somebody else was using the counters" },
	{ ETHOSU_MON_GAP_GATED, "gated", "the NPU was off, or its firmware was not running" },
	{ ETHOSU_MON_GAP_ABSENT, "absent", "no driver was bound to the NPU" },
	{ ETHOSU_MON_GAP_SLEEP, "sleep", "the system slept" },
	{ ETHOSU_MON_GAP_HOTPLUG, "hotplug", "the CPU that read the counters went offline" },
	{ ETHOSU_MON_GAP_ZEROED, "zeroed", "the NPU driver zeroed counts before they were read" },
	{ ETHOSU_MON_GAP_LATE, "late", "a counter may have wrapped before it was read" },
	{ ETHOSU_MON_GAP_OWNER, "owner",
	  "the NPU driver or the application left no counter for an event" },
	{ ETHOSU_MON_GAP_OVERRUN, "overrun", "records were not read in time" },
	{ ETHOSU_MON_GAP_TAKEN, "taken", "other perf users took the counters" },
	{ 0, "unknown", "the driver gave a cause that this version does not know" },
};

static const struct cause *find_cause(enum ethosu_mon_gap_cause cause)
{
	const struct cause *entry = causes;

	while (entry->cause && entry->cause != cause)
		entry++;
	return entry;
}

const char *ethosu_mon_gap_get_name(enum ethosu_mon_gap_cause cause)
{
	return find_cause(cause)->name;
}

const char *ethosu_mon_gap_get_description(enum ethosu_mon_gap_cause cause)
{
	return find_cause(cause)->description;
}
