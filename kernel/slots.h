/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which events fit together. A slot is one of the NPU's event counters, and events
 * with equal configs share one.
 */
#ifndef ETHOSU_PMU_SLOTS_H
#define ETHOSU_PMU_SLOTS_H

#include "products.h"

/* A set of configs, each in a slot. It starts as zeroes. */
struct ethosu_slots {
	u32 config[ETHOSU_PMU_MAX_COUNTERS];
	const struct ethosu_event *event[ETHOSU_PMU_MAX_COUNTERS];
	u32 used;		/* a bit for each slot with a config */
	u32 job_only;		/* those whose counts stand still between jobs */
	u32 filter_terms;	/* the terms of the NPU's one channel filter that they depend on */
	u32 filter;		/* and their values */
};

int ethosu_slots_find(const struct ethosu_slots *slots, u32 config);
int ethosu_slots_add(struct ethosu_slots *slots, const struct ethosu_board *board,
		     const struct ethosu_event *event, u32 config);
void ethosu_slots_clear(struct ethosu_slots *slots, unsigned int slot);
u32 ethosu_slots_follow(struct ethosu_slots *slots, const struct ethosu_board *board,
			const struct ethosu_slots *wanted);
u32 ethosu_slots_differ(const struct ethosu_slots *a, const struct ethosu_slots *b);
u32 ethosu_slots_channel(const struct ethosu_slots *slots);

#define ethosu_with(name, value) for (unsigned int name = (value), once_ = 1; once_; once_ = 0)

/* Declares @slot, and takes any expression as @mask. "break" does not end it. */
#define ethosu_for_each_slot(slot, mask) \
	for (u32 left_ = (mask); left_; left_ &= left_ - 1) \
		ethosu_with(slot, __ffs(left_))

#endif /* ETHOSU_PMU_SLOTS_H */
