/* SPDX-License-Identifier: MIT */
#ifndef LIB_PMU_EVENTS_H
#define LIB_PMU_EVENTS_H

#include "catalog.h"
#include "npu.h"

struct ethosu_event {
	struct ethosu_mon_event public;
	enum ethosu_kind kind;
	bool takes_counter;
};

struct ethosu_mon_events {
	char pmu_name[32]; /* if the list named one */
	size_t count;
	struct ethosu_event *items;
};

#define ETHOSU_MAX_ALIAS_MEMBERS 32

/* How to read a list. */
struct ethosu_list_rules {
	const char *product;
	const struct ethosu_abilities *can; /* NULL for all that the product has */
	/* Optional: gives the events that @word stands for and their number, or 0 if it is no alias. */
	size_t (*expand_alias)(const struct ethosu_list_rules *rules, const char *word,
			       const char *members[ETHOSU_MAX_ALIAS_MEMBERS]);
	bool only_wishes; /* leave out what the board cannot count, even if it is named */
};

/* The one reader of event lists. */
int ethosu_events_parse(const struct ethosu_list_rules *rules, const char *list,
			struct ethosu_mon_events **events, struct ethosu_mon_error *error);
/* Whether @list names an NPU, as "ethosu_1/npu_active/" does. If so, @name is the first. */
bool ethosu_events_find_pmu(const char *list, char name[32]);
/* Parses @list for this PMU, and refuses one that names another. */
int ethosu_events_resolve(const struct ethosu_pmu *pmu, const char *list,
			  struct ethosu_mon_events **events, struct ethosu_mon_error *error);

#endif /* LIB_PMU_EVENTS_H */
