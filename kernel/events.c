// SPDX-License-Identifier: GPL-2.0-only
/*
 * The enabled perf events: their slots and their counts.
 *
 * To change one event, perf removes them all and adds them again, while the NPU
 * runs on. So add and del only note what is wanted, and a commit applies the
 * difference: an event that stays loses no count, and a sampler no record.
 */

#include "accounts.h"
#include "compat.h"
#include "events.h"
#include "jobs.h"
#include "sampler/samplers.h"
#include "sampler/turns.h"
#include "slots.h"
#include "update.h"

/* perf prints a share of the time with two decimals. */
#define VISIBLE_SHARE	10000

struct ethosu_events {
	struct list_head list;
	struct ethosu_slots wanted;	/* by the added events, in no lasting order */
	unsigned int users[ETHOSU_PMU_MAX_COUNTERS];
	struct ethosu_slots assigned;	/* as the owner has them */
	struct ethosu_slots steady;	/* the same, less those that only have a turn */
	struct ethosu_turns turns;
	unsigned int reservations;	/* by the events of tasks */
	bool changing;			/* a commit is due */
};

int ethosu_events_create(struct ethosu_npu *npu)
{
	npu->events = kzalloc_obj(*npu->events, GFP_KERNEL);
	if (!npu->events)
		return -ENOMEM;

	INIT_LIST_HEAD(&npu->events->list);
	ethosu_turns_init(&npu->events->turns);
	return 0;
}

struct list_head *ethosu_events_list(struct ethosu_npu *npu)
{
	return &npu->events->list;
}

/* Whether no system-wide event is left. */
bool ethosu_events_are_gone(struct ethosu_npu *npu)
{
	return list_empty(&npu->events->list) && !npu->events->turns.count;
}

static bool ethosu_events_want_slot(struct ethosu_npu *npu, const struct ethosu_event *info,
				    u32 config)
{
	int slot = ethosu_slots_add(&npu->events->wanted, &npu->board, info, config);

	if (slot >= 0)
		npu->events->users[slot]++;
	return slot >= 0;
}

static void ethosu_events_drop_slot(struct ethosu_events *events, u32 config)
{
	int slot = ethosu_slots_find(&events->wanted, config);

	if (slot >= 0 && !--events->users[slot])
		ethosu_slots_clear(&events->wanted, slot);
}

/* Returns -EAGAIN if it does not fit beside the others. */
int ethosu_events_add(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_events *events = npu->events;

	if (event->hw.flags & ETHOSU_EVENT_IN_TURNS)
		ethosu_turns_add(&events->turns, event);
	else if (ethosu_event_needs_slot(event) &&
		 !ethosu_events_want_slot(npu, ethosu_count_of(event)->info, event->attr.config))
		return -EAGAIN;

	if (list_empty(&event->active_entry))
		list_add_tail(&event->active_entry, &events->list);
	event->hw.flags |= ETHOSU_EVENT_ADDED;
	events->changing = true;
	return 0;
}

void ethosu_events_del(struct ethosu_npu *npu, struct perf_event *event)
{
	if (!(event->hw.flags & ETHOSU_EVENT_IN_TURNS))
		ethosu_events_drop_slot(npu->events, event->attr.config);
	event->hw.flags &= ~ETHOSU_EVENT_ADDED;
	npu->events->changing = true;
}

static u64 ethosu_event_total(struct ethosu_npu *npu, struct perf_event *event)
{
	const struct ethosu_count *count = ethosu_count_of(event);
	const struct ethosu_state *state = npu->state;

	if (count->account >= 0)
		return 0;

	switch (event->attr.config) {
	case ETHOSU_PMU_EVENT_GAPS:
		return state->gaps;
	case ETHOSU_PMU_EVENT_SAMPLER:
		return ethosu_sampler_count(count->sampler);
	case ETHOSU_PMU_EVENT_JOBS:
		return state->jobs;
	case ETHOSU_PMU_EVENT_BUSY_TIME:
		return ethosu_jobs_busy_ns(state, state->now.time_ns);
	case EVENT_CYCLE:
		return state->now.cycles;
	default:
		return state->now.counts[event->hw.idx];
	}
}

/* Whether a gap makes its count too low. The owner's own reports of jobs go on in a gap. */
static bool ethosu_event_feels_gaps(const struct ethosu_state *state, struct perf_event *event)
{
	return ethosu_event_is_hardware(event) ||
	       (event->attr.config == ETHOSU_PMU_EVENT_JOBS && !state->exact_jobs);
}

static u64 ethosu_event_lost_ns(const struct ethosu_state *state, struct perf_event *event)
{
	return state->lost_ns + (event->hw.idx < 0 ? 0 : state->displaced_ns[event->hw.idx]);
}

static void ethosu_event_note_gaps(const struct ethosu_state *state, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);

	event->hw.flags &= ~ETHOSU_EVENT_IN_GAP;
	if (ethosu_state_open_gap(state) ||
	    (state->displaced_reported && event->attr.config == ETHOSU_PMU_EVENT_GAPS))
		event->hw.flags |= ETHOSU_EVENT_IN_GAP;
	count->lost_ns = ethosu_event_lost_ns(state, event);
	count->running_ns = event->total_time_running;
}

/*
 * Takes the time of gaps out of the event's running time, so that perf marks its count
 * as it does that of an event that had to share a counter. perf changes that time only on
 * this CPU while the event is active. What an earlier read has shown is never taken back.
 */
static void ethosu_event_show_gaps(const struct ethosu_state *state, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);
	u64 lost_ns = ethosu_event_lost_ns(state, event) - count->lost_ns;
	u64 ran_ns = event->total_time_running - count->running_ns;

	if (lost_ns || (event->hw.flags & ETHOSU_EVENT_IN_GAP))
		count->owed_ns += max(lost_ns, div_u64(ran_ns, VISIBLE_SHARE) + 1);

	lost_ns = min(count->owed_ns, ran_ns);
	event->total_time_running -= lost_ns;
	/* If perf has just brought the time up to date, the rest is from before the event began. */
	count->owed_ns = ran_ns ? 0 : count->owed_ns;
}

static void ethosu_event_accumulate(struct ethosu_npu *npu, struct perf_event *event)
{
	u64 total = ethosu_event_total(npu, event);
	u64 delta = total - local64_xchg(&event->hw.prev_count, total);

	/* A gap that outlasts a read counts again, so that every interval it touches shows it. */
	if (event->attr.config == ETHOSU_PMU_EVENT_GAPS)
		delta += !!(event->hw.flags & ETHOSU_EVENT_IN_GAP);
	local64_add(delta, &event->count);

	if (ethosu_event_feels_gaps(npu->state, event))
		ethosu_event_show_gaps(npu->state, event);
	ethosu_event_note_gaps(npu->state, event);
}

void ethosu_event_begin_counting(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);

	event->hw.idx = ethosu_slots_find(&npu->events->assigned, event->attr.config);
	local64_set(&event->hw.prev_count, ethosu_event_total(npu, event));
	ethosu_event_note_gaps(npu->state, event);
	if (count->account >= 0)
		ethosu_account_enable_for_all(npu, count->account, true);
	if (count->sampler) {
		ethosu_polling_find_running(npu);
		ethosu_sampler_start(npu, count->sampler);
	}
	event->hw.flags |= ETHOSU_EVENT_COUNTING;
}

void ethosu_event_end_counting(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);

	if (count->account >= 0)
		ethosu_account_enable_for_all(npu, count->account, false);
	if (count->sampler)
		ethosu_sampler_stop(npu, count->sampler);
	ethosu_event_accumulate(npu, event);
	event->hw.flags &= ~ETHOSU_EVENT_COUNTING;
}

void ethosu_event_read_count(struct ethosu_npu *npu, struct perf_event *event)
{
	if (ethosu_event_is_sampler(event))
		ethosu_sampler_read(npu, ethosu_count_of(event)->sampler);
	ethosu_event_accumulate(npu, event);
}

/* Tells the owner of the slots in @changed. Follows an update, unless counting has not begun. */
static void ethosu_events_assign(struct ethosu_npu *npu, u32 changed)
{
	struct ethosu_slots *assigned = &npu->events->assigned;
	struct ethosu_state *state = npu->state;

	if (!changed && state->active)
		return;

	state->job_only = assigned->job_only;
	npu->owner->assign(npu, assigned, changed);
	if (!state->poll_ns || (state->now.status & STATUS_RUNNING))
		return;

	/* A job may have started before its new counters did. Find it before they are named. */
	state->hidden = changed;
	ethosu_update_setup(npu);
	ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_QUICK);
	state->hidden = 0;
}

/* Call once for each job, between it and the next, straight after an update. */
void ethosu_events_next_turn(struct ethosu_npu *npu)
{
	struct ethosu_events *events = npu->events;
	struct ethosu_slots next;
	u32 changed;

	npu->state->job_ended = false;
	/* In the middle of perf's changes, this turn lasts one job longer. */
	if (events->changing || !ethosu_turns_advance(&events->turns))
		return;

	next = events->steady;
	ethosu_turns_fill(&events->turns, &npu->board, &next);
	changed = ethosu_slots_differ(&events->assigned, &next);
	events->assigned = next;
	ethosu_events_assign(npu, changed);
	ethosu_update_setup(npu);
}

static void ethosu_events_drop_stopped(struct ethosu_npu *npu)
{
	struct perf_event *event, *next;

	list_for_each_entry_safe(event, next, &npu->events->list, active_entry) {
		if ((event->hw.flags & ETHOSU_EVENT_COUNTING) &&
		    (event->hw.state & PERF_HES_UPTODATE))
			ethosu_event_end_counting(npu, event);
		if (!(event->hw.flags & ETHOSU_EVENT_ADDED))
			list_del_init(&event->active_entry);
	}
}

/* Makes the counters follow what is wanted, and starts or stops counting. Follows an update. */
static void ethosu_events_apply(struct ethosu_npu *npu)
{
	struct ethosu_events *events = npu->events;
	struct ethosu_slots wanted = events->wanted;
	struct ethosu_state *state = npu->state;

	if (ethosu_events_are_gone(npu) && !events->reservations) {
		ethosu_deactivate(npu);
		return;
	}

	ethosu_turns_fill(&events->turns, &npu->board, &wanted);
	ethosu_events_assign(npu, ethosu_slots_follow(&events->assigned, &npu->board, &wanted));
	events->steady = events->assigned;
	ethosu_slots_follow(&events->steady, &npu->board, &events->wanted);
	if (!state->active) {
		state->active = true;
		ethosu_update_if_active(npu);
	}
	ethosu_update_setup(npu);
}

/* Applies what add, del, start and stop have noted. */
void ethosu_events_commit(struct ethosu_npu *npu)
{
	struct perf_event *event;

	npu->events->changing = false;
	ethosu_update_if_active(npu);
	ethosu_events_drop_stopped(npu);
	ethosu_turns_drop_removed(&npu->events->turns);
	ethosu_events_apply(npu);

	ethosu_for_each_event(event, npu)
		if (!event->hw.state && !(event->hw.flags & ETHOSU_EVENT_COUNTING))
			ethosu_event_begin_counting(npu, event);
}

bool ethosu_events_are_changing(struct ethosu_npu *npu)
{
	return npu->events->changing;
}

static void ethosu_events_apply_reservation(struct ethosu_npu *npu)
{
	/* In the middle of perf's changes, their commit will do it. */
	if (npu->events->changing)
		return;

	ethosu_update_if_active(npu);
	ethosu_events_apply(npu);
}

/* Counts the event of a task from now on, on any CPU. Returns -EBUSY if it does not fit. */
int ethosu_events_reserve(struct ethosu_npu *npu, const struct perf_event *event)
{
	u32 config = event->attr.config;

	if (ethosu_event_needs_slot(event) &&
	    !ethosu_events_want_slot(npu, ethosu_product_find_event(npu->board.product, config),
				     config))
		return -EBUSY;

	npu->events->reservations++;
	ethosu_events_apply_reservation(npu);
	return 0;
}

void ethosu_events_unreserve(struct ethosu_npu *npu, const struct perf_event *event)
{
	ethosu_events_drop_slot(npu->events, event->attr.config);
	npu->events->reservations--;
	ethosu_events_apply_reservation(npu);
}
