/* SPDX-License-Identifier: MIT */
#ifndef LIB_PMU_EVENTS_H
#define LIB_PMU_EVENTS_H

#include "catalog.h"
#include "npu.h"

struct ethosu_event {
	struct ethosu_mon_event public;
	enum ethosu_kind kind;
};

struct ethosu_mon_events {
	char pmu_name[32]; /* if the list named one */
	size_t count;
	struct ethosu_event *items;
};

/* Parses @list for this PMU, and refuses one that names another. */
int ethosu_events_resolve(const struct ethosu_pmu *pmu, const char *list,
			  struct ethosu_mon_events **events, struct ethosu_mon_error *error);

#endif /* LIB_PMU_EVENTS_H */
