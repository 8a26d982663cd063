/* SPDX-License-Identifier: MIT */
/* Keeps a monitor's events in the counters, in turns if they do not all fit. */
#ifndef LIB_PMU_ROTATION_H
#define LIB_PMU_ROTATION_H

#include "group.h"

/* Starts out zeroed. */
struct ethosu_rotation {
	struct ethosu_group resident; /* always counts */
	struct ethosu_group *groups; /* take turns; none if all events are resident */
	size_t num_groups;
	size_t current;
	unsigned int seed;
	bool by_driver; /* the groups are under the sampler, and the driver gives the turns */
};

int ethosu_rotation_plan(struct ethosu_rotation *rotation, const struct ethosu_mon_events *events,
			 const struct ethosu_pmu *pmu, bool may_rotate,
			 struct ethosu_mon_error *error);
/* Opens every group, and starts the resident one and the first turn. */
int ethosu_rotation_start(struct ethosu_rotation *rotation, const struct ethosu_pmu *pmu,
			  int sampler_fd, struct ethosu_mon_error *error);
/* Whether turns end only when ethosu_rotation_advance() is called. */
static inline bool ethosu_rotation_is_manual(const struct ethosu_rotation *rotation)
{
	return rotation->num_groups && !rotation->by_driver;
}

int ethosu_rotation_advance(struct ethosu_rotation *rotation, struct ethosu_mon_error *error);
/* Switches on the groups that should count, and the others off. */
int ethosu_rotation_restore(struct ethosu_rotation *rotation, struct ethosu_mon_error *error);
/* Whether the resident group has lost its counters. */
bool ethosu_rotation_is_evicted(const struct ethosu_rotation *rotation);
void ethosu_rotation_close(struct ethosu_rotation *rotation);

#endif /* LIB_PMU_ROTATION_H */
