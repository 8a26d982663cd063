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
};

int ethosu_slots_find(const struct ethosu_slots *slots, u32 config);
int ethosu_slots_add(struct ethosu_slots *slots, const struct ethosu_board *board,
		     const struct ethosu_event *event, u32 config);
void ethosu_slots_clear(struct ethosu_slots *slots, unsigned int slot);
u32 ethosu_slots_follow(struct ethosu_slots *slots, const struct ethosu_board *board,
			const struct ethosu_slots *wanted);
u32 ethosu_slots_job_only(const struct ethosu_slots *slots);
u32 ethosu_slots_channel(const struct ethosu_slots *slots);

/* Faster than for_each_set_bit(), which matters at each job. */
#define ethosu_for_each_slot(slot, mask) \
	for (unsigned long left_ = (mask), slot; left_ && (slot = __ffs(left_), true); \
	     left_ &= left_ - 1)

#endif /* ETHOSU_PMU_SLOTS_H */
