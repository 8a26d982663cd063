/* SPDX-License-Identifier: MIT */
/* Shares out the four counters of NXP's firmware. The preloaded shim uses this too. */
#ifndef LIB_STACK_NXP_NXP_TURNS_H
#define LIB_STACK_NXP_NXP_TURNS_H

#include <string.h>

#include "nxp_abi.h"

#define NXP_ORDINAL_NPU_ACTIVE 5
#define NXP_MAX_WANTED 80

/* Distinct ordinals. */
struct nxp_wanted {
	uint8_t count;
	uint8_t events[NXP_MAX_WANTED];
};

/* The counter that has this event, or -1. The firmware takes the low 8 bits of an ordinal. */
static inline int nxp_find_counter(const struct nxp_counting *counting, uint8_t event)
{
	for (int i = 0; i < NXP_COUNTERS; i++)
		if ((uint8_t)counting->events[i] == event)
			return i;
	return -1;
}

/*
 * Puts wanted events into the counters that @counting leaves free, and returns
 * how many turns it takes to count them all. Most figures are a share of
 * npu_active, so that event is in every turn. @turn may be any number.
 */
static inline unsigned int nxp_fill_turn(struct nxp_counting *counting,
					 const struct nxp_wanted *wanted, unsigned int turn)
{
	unsigned int free_counters[NXP_COUNTERS], num_free = 0, num_waiting = 0, num_turns;
	const struct nxp_counting taken = *counting;
	uint8_t waiting[NXP_MAX_WANTED];

	for (unsigned int i = NXP_COUNTERS; i-- > 0;)
		if (!taken.events[i])
			free_counters[num_free++] = i;
	for (unsigned int i = 0; i < wanted->count && i < NXP_MAX_WANTED; i++) {
		uint8_t event = wanted->events[i];

		if (nxp_find_counter(&taken, event) >= 0)
			continue;
		if (event == NXP_ORDINAL_NPU_ACTIVE && num_free)
			counting->events[free_counters[--num_free]] = event;
		else
			waiting[num_waiting++] = event;
	}
	if (!num_free || !num_waiting)
		return 1;

	num_turns = (num_waiting + num_free - 1) / num_free;
	for (unsigned int i = 0; i < num_free && i < num_waiting; i++)
		counting->events[free_counters[num_free - 1 - i]] =
			waiting[(turn % num_turns * num_free + i) % num_waiting];
	return num_turns;
}

#endif /* LIB_STACK_NXP_NXP_TURNS_H */
