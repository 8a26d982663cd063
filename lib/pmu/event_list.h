/* SPDX-License-Identifier: MIT */
/* Event lists that may hold presets and metrics, for the NPU that @info describes. */
#ifndef LIB_PMU_EVENT_LIST_H
#define LIB_PMU_EVENT_LIST_H

#include <ethosu-mon.h>

/* Stands for an NPU of this product that can count everything. It keeps the pointer. */
struct ethosu_mon_npu_info event_list_ideal_npu(const char *product);

/*
 * As ethosu_mon_npu_parse_events(), but what the board cannot count is -EINVAL too.
 * A preset or metric adds only the events that are new.
 */
int event_list_resolve(const struct ethosu_mon_npu_info *info, const char *list,
		       struct ethosu_mon_events **events, struct ethosu_mon_error *error);
/* The same, as a list of plain events for a monitor. Free @text. */
int event_list_expand(const struct ethosu_mon_npu_info *info, const char *list, char **text,
		      struct ethosu_mon_error *error);

/* Whether @events, resolved for @info, all count at once and need not take turns. */
bool event_list_fits(const struct ethosu_mon_npu_info *info,
		     const struct ethosu_mon_events *events);

enum event_choice {
	CHOOSE_COUNTABLE, /* all that the board can count, in turns if need be */
	CHOOSE_TOGETHER, /* as many of them as count at once, in order of preference */
};

/*
 * A command's default list: what the board can count of @wishes, which must include
 * npu_active. "cycle" is left out where it would stop between jobs. Free it. NULL if
 * memory has run out.
 */
char *event_list_choose(const struct ethosu_mon_npu_info *info, const char *wishes,
			enum event_choice choice);

/* Whether @list, which may be NULL, names an NPU, as "ethosu_1/npu_active/" does. */
bool event_list_names_npu(const char *list, char name[32]);

#endif /* LIB_PMU_EVENT_LIST_H */
