/* SPDX-License-Identifier: MIT */
/* A pinned perf group: events that count together or not at all. */
#ifndef LIB_PMU_GROUP_H
#define LIB_PMU_GROUP_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "events.h"
#include "uapi/ethosu_pmu.h"

/* Every counter, "gaps", "cycle", and "npu_active" where it takes none. */
#define ETHOSU_GROUP_SIZE (ETHOSU_PMU_MAX_COUNTERS + 3)

/* Starts out zeroed. */
struct ethosu_group {
	const struct ethosu_event *members[ETHOSU_GROUP_SIZE];
	int fds[ETHOSU_GROUP_SIZE];
	size_t num_members;
	size_t num_open;
	size_t num_counters;
	pid_t opener; /* 0 under another leader */
};

/* Fills in the rest of @attr. Returns a descriptor, or a negative errno. */
int ethosu_perf_open(const struct ethosu_pmu *pmu, struct perf_event_attr *attr, int leader,
		     const char *name, struct ethosu_mon_error *error);

/* The position of the member with this event's config, or -1. */
int ethosu_group_find(const struct ethosu_group *group, const struct ethosu_event *event);
/* Makes it a member, unless it needs another filter or more than @max_counters. */
bool ethosu_group_add(struct ethosu_group *group, const struct ethosu_event *event,
		      size_t max_counters);
/* Adds the whole list, or explains -ENOSPC. */
int ethosu_group_add_all(struct ethosu_group *group, const struct ethosu_mon_events *events,
			 const struct ethosu_pmu *pmu, struct ethosu_mon_error *error);

/*
 * It opens disabled, or under @leader unless that is -1. The rest do nothing to a group
 * that is not open, and only closing applies to one under another leader.
 */
int ethosu_group_open(struct ethosu_group *group, const struct ethosu_pmu *pmu, int leader,
		      struct ethosu_mon_error *error);
void ethosu_group_close(struct ethosu_group *group);
int ethosu_group_switch(const struct ethosu_group *group, bool on, struct ethosu_mon_error *error);
/* One system call. -EBUSY if it has lost its counters; switching it on tries again. */
int ethosu_group_read(const struct ethosu_group *group, uint64_t values[ETHOSU_GROUP_SIZE],
		      struct ethosu_mon_error *error);

#endif /* LIB_PMU_GROUP_H */
