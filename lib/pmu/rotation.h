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
};

int ethosu_rotation_plan(struct ethosu_rotation *rotation, const struct ethosu_mon_events *events,
			 const struct ethosu_pmu *pmu, bool may_rotate,
			 struct ethosu_mon_error *error);
/* Starts the resident group, and opens the others under the sampler, which gives them turns. */
int ethosu_rotation_start(struct ethosu_rotation *rotation, const struct ethosu_pmu *pmu,
			  int sampler_fd, struct ethosu_mon_error *error);
/* Switches the resident group on again. */
int ethosu_rotation_restore(struct ethosu_rotation *rotation, struct ethosu_mon_error *error);
/* Whether the resident group has lost its counters. */
bool ethosu_rotation_is_evicted(const struct ethosu_rotation *rotation);
void ethosu_rotation_close(struct ethosu_rotation *rotation);

#endif /* LIB_PMU_ROTATION_H */
