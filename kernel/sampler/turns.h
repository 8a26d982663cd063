/* SPDX-License-Identifier: GPL-2.0-only */
/* Events that take turns on the free counters, job by job. All need the NPU's lock. */
#ifndef ETHOSU_PMU_SAMPLER_TURNS_H
#define ETHOSU_PMU_SAMPLER_TURNS_H

#include <linux/perf_event.h>

#include "../slots.h"

struct ethosu_turns {
	struct list_head list;	/* starts with the events of this turn */
	unsigned int count;
	unsigned int left;	/* in this round, with those of this turn */
	unsigned int taken;	/* by this turn */
	unsigned int jobs;	/* in this turn so far */
	u32 random;
};

static inline void ethosu_turns_init(struct ethosu_turns *turns)
{
	INIT_LIST_HEAD(&turns->list);
}

#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

void ethosu_turns_add(struct ethosu_turns *turns, struct perf_event *event);
void ethosu_turns_drop_removed(struct ethosu_turns *turns);
void ethosu_turns_fill(struct ethosu_turns *turns, const struct ethosu_board *board,
		       struct ethosu_slots *slots);
bool ethosu_turns_advance(struct ethosu_turns *turns);

#else

static inline void ethosu_turns_add(struct ethosu_turns *turns, struct perf_event *event) {}
static inline void ethosu_turns_drop_removed(struct ethosu_turns *turns) {}
static inline void ethosu_turns_fill(struct ethosu_turns *turns, const struct ethosu_board *board,
				     struct ethosu_slots *slots) {}
static inline bool ethosu_turns_advance(struct ethosu_turns *turns) { return false; }

#endif

#endif /* ETHOSU_PMU_SAMPLER_TURNS_H */
