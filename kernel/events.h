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
#define ETHOSU_EVENT_IN_TURNS	BIT(3)	/* only its sampler counts it, when it has a turn */

/**
 * struct ethosu_count - what a system-wide event has in pmu_private
 * @info: the hardware's event, or NULL for one of the driver's
 * @sampler: the sampler that it is, or NULL
 * @turn_jobs: the length of its turns. Its leader may be closed before it is
 * @account: its account, or -1 if its count follows the snapshot
 * @lost_ns: the time for which it could not have counted, at its last read
 * @running_ns: and its running time
 * @owed_ns: time that it has lost, and that is still in its running time
 */
struct ethosu_count {
	const struct ethosu_event *info;
	struct ethosu_sampler *sampler;
	unsigned int turn_jobs;
	int account;
	u64 lost_ns;
	u64 running_ns;
	u64 owed_ns;
};

static inline struct ethosu_count *ethosu_count_of(const struct perf_event *event)
{
	return event->pmu_private;
}

static inline bool ethosu_event_is_sampler(const struct perf_event *event)
{
	return event->attr.config == ETHOSU_PMU_EVENT_SAMPLER;
}

/* The driver's own events have codes above the hardware's. */
static inline bool ethosu_event_is_hardware(const struct perf_event *event)
{
	return (event->attr.config & ETHOSU_PMU_CONFIG_EVENT) < ETHOSU_PMU_EVENT_GAPS;
}

static inline bool ethosu_event_needs_slot(const struct perf_event *event)
{
	return ethosu_event_is_hardware(event) && event->attr.config != EVENT_CYCLE;
}

int ethosu_events_create(struct ethosu_npu *npu);
int ethosu_events_add(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_events_del(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_events_commit(struct ethosu_npu *npu);
void ethosu_events_next_turn(struct ethosu_npu *npu);
bool ethosu_events_are_gone(struct ethosu_npu *npu);
bool ethosu_events_are_changing(struct ethosu_npu *npu);
int ethosu_events_reserve(struct ethosu_npu *npu, const struct perf_event *event);
void ethosu_events_unreserve(struct ethosu_npu *npu, const struct perf_event *event);
struct list_head *ethosu_events_list(struct ethosu_npu *npu);

/* These three follow an update. */
void ethosu_event_begin_counting(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_event_end_counting(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_event_read_count(struct ethosu_npu *npu, struct perf_event *event);

/* Those that do not take turns. */
#define ethosu_for_each_event(event, npu) \
	list_for_each_entry(event, ethosu_events_list(npu), active_entry)

#endif /* ETHOSU_PMU_EVENTS_H */
