/* SPDX-License-Identifier: GPL-2.0-only */
/* The enabled perf events: their slots and their counts. All but create need the NPU's lock. */
#ifndef ETHOSU_PMU_EVENTS_H
#define ETHOSU_PMU_EVENTS_H

#include <linux/perf_event.h>

#include "products.h"

/* In hw.flags. */
#define ETHOSU_EVENT_ADDED	BIT(0)	/* between add and del */
#define ETHOSU_EVENT_COUNTING	BIT(1)	/* its count follows the NPU */
#define ETHOSU_EVENT_IN_GAP	BIT(2)	/* when its count was last brought up to date */
#define ETHOSU_EVENT_HAD_GAP	BIT(3)	/* at any time */
#define ETHOSU_EVENT_WATCHED	BIT(4)	/* its user has asked to hear of gaps */
#define ETHOSU_EVENT_IN_TURNS	BIT(5)	/* only its sampler counts it, when it has a turn */

static inline bool ethosu_event_is_sampler(const struct perf_event *event)
{
	return event->attr.config == ETHOSU_PMU_EVENT_SAMPLER;
}

static inline bool ethosu_event_needs_slot(const struct perf_event *event)
{
	return event->attr.config != EVENT_CYCLE && event->attr.config != ETHOSU_PMU_EVENT_GAPS &&
	       !ethosu_event_is_sampler(event);
}

/* Of an event that needs a slot. */
static inline const struct ethosu_event *ethosu_event_info(const struct perf_event *event)
{
	return &ethosu_event_table[event->hw.config_base];
}

/* Of an event that takes turns. Its leader may be closed before it is. */
static inline unsigned int ethosu_event_turn_jobs(const struct perf_event *event)
{
	return event->hw.event_base;
}

int ethosu_events_create(struct ethosu_npu *npu);
int ethosu_events_add(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_events_del(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_events_commit(struct ethosu_npu *npu);
void ethosu_events_next_turn(struct ethosu_npu *npu);
struct list_head *ethosu_events_list(struct ethosu_npu *npu);

/* These three follow an update. */
void ethosu_event_begin_counting(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_event_end_counting(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_event_read_count(struct ethosu_npu *npu, struct perf_event *event);

/* Those that do not take turns. */
#define ethosu_for_each_event(event, npu) \
	list_for_each_entry(event, ethosu_events_list(npu), active_entry)

#endif /* ETHOSU_PMU_EVENTS_H */
