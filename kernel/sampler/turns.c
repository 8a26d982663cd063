// SPDX-License-Identifier: GPL-2.0-only
/* Events that take turns on the free counters. Each has one turn in each round. */

#include "../events.h"
#include "turns.h"

void ethosu_turns_add(struct ethosu_turns *turns, struct perf_event *event)
{
	if (!list_empty(&event->active_entry))
		return;

	list_add_tail(&event->active_entry, &turns->list);
	turns->left = ++turns->count;
	turns->jobs = 0;
}

void ethosu_turns_drop_removed(struct ethosu_turns *turns)
{
	struct perf_event *event, *next;

	list_for_each_entry_safe(event, next, &turns->list, active_entry) {
		if (event->hw.flags & ETHOSU_EVENT_ADDED)
			continue;
		list_del_init(&event->active_entry);
		turns->left = --turns->count;
	}
}

/* Adds as many events to @slots as fit, in order. */
void ethosu_turns_fill(struct ethosu_turns *turns, const struct ethosu_board *board,
		       struct ethosu_slots *slots)
{
	struct perf_event *event;
	unsigned int taken = 0;

	list_for_each_entry(event, &turns->list, active_entry) {
		if (ethosu_slots_add(slots, board, ethosu_count_of(event)->info,
				     event->attr.config) < 0)
			break;
		taken++;
	}
	turns->taken = taken;
}

/* Counts a job. Returns whether that was the last of its turn. */
bool ethosu_turns_advance(struct ethosu_turns *turns)
{
	struct perf_event *first;
	unsigned int steps;

	first = list_first_entry_or_null(&turns->list, struct perf_event, active_entry);
	if (!first || turns->taken == turns->count ||
	    ++turns->jobs < ethosu_count_of(first)->turn_jobs)
		return false;

	/* An event whose filter does not suit the ordinary events misses its turn. */
	steps = clamp(turns->taken, 1U, turns->left);
	turns->left -= steps;
	turns->jobs = 0;
	if (!turns->left) {
		/* In a fixed order, models that alternate could each meet only some events. */
		turns->random = turns->random * 1664525 + 1013904223;
		steps = reciprocal_scale(turns->random, turns->count);
		turns->left = turns->count;
	}
	while (steps--)
		first = list_next_entry(first, active_entry);
	if (!list_entry_is_head(first, &turns->list, active_entry))
		list_rotate_to_front(&first->active_entry, &turns->list);
	return true;
}
