// SPDX-License-Identifier: GPL-2.0-only
/*
 * The enabled perf events: their slots and their counts.
 *
 * To change one event, perf removes them all and adds them again, while the NPU
 * runs on. So add and del only note what is wanted, and a commit applies the
 * difference: an event that stays loses no count, and a sampler no record.
 */

#include "compat.h"
#include "events.h"
#include "sampler/samplers.h"
#include "sampler/turns.h"
#include "slots.h"
#include "update.h"

struct ethosu_events {
	struct list_head list;
	struct ethosu_slots wanted;	/* by the added events, in no lasting order */
	unsigned int users[ETHOSU_PMU_MAX_COUNTERS];
	struct ethosu_slots assigned;	/* as the owner has them */
	struct ethosu_turns turns;
	bool changing;			/* a commit is due */
};

int ethosu_events_create(struct ethosu_npu *npu)
{
	npu->events = kzalloc_obj(*npu->events);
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

/* Returns -EAGAIN if it does not fit beside the others. */
int ethosu_events_add(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_events *events = npu->events;

	if (event->hw.flags & ETHOSU_EVENT_IN_TURNS) {
		ethosu_turns_add(&events->turns, event);
	} else if (ethosu_event_needs_slot(event)) {
		int slot = ethosu_slots_add(&events->wanted, &npu->board, ethosu_event_info(event),
					    event->attr.config);

		if (slot < 0)
			return -EAGAIN;
		events->users[slot]++;
	}
	if (list_empty(&event->active_entry))
		list_add_tail(&event->active_entry, &events->list);
	event->hw.flags |= ETHOSU_EVENT_ADDED;
	events->changing = true;
	return 0;
}

void ethosu_events_del(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_events *events = npu->events;
	int slot = ethosu_slots_find(&events->wanted, event->attr.config);

	if (slot >= 0 && !(event->hw.flags & ETHOSU_EVENT_IN_TURNS) && !--events->users[slot])
		ethosu_slots_clear(&events->wanted, slot);
	event->hw.flags &= ~ETHOSU_EVENT_ADDED;
	events->changing = true;
}

static u64 ethosu_event_total(struct ethosu_npu *npu, struct perf_event *event)
{
	const struct ethosu_state *state = npu->state;

	if (event->attr.config == ETHOSU_PMU_EVENT_GAPS)
		return state->gaps;
	if (ethosu_event_is_sampler(event))
		return ethosu_sampler_count(event);
	if (npu->owner->forget_event)
		return 0;
	return event->hw.idx < 0 ? state->now.cycles : state->now.counts[event->hw.idx];
}

static void ethosu_event_note_gaps(const struct ethosu_state *state, struct perf_event *event)
{
	u32 concerns = ethosu_event_needs_slot(event) ? ETHOSU_UNCOUNTED_DISPLACED : U32_MAX;

	event->hw.flags &= ~ETHOSU_EVENT_IN_GAP;
	if (ethosu_state_open_gap(state) || (state->uncounted & concerns))
		event->hw.flags |= ETHOSU_EVENT_IN_GAP;
	event->hw.config = state->gaps;
}

static void ethosu_event_accumulate(struct ethosu_npu *npu, struct perf_event *event)
{
	u64 total = ethosu_event_total(npu, event);
	u64 delta = total - local64_xchg(&event->hw.prev_count, total);
	bool was_in_gap = event->hw.flags & ETHOSU_EVENT_IN_GAP;

	/* A gap that outlasts a read counts again, so that every interval it touches shows it. */
	if (event->attr.config == ETHOSU_PMU_EVENT_GAPS)
		delta += was_in_gap;
	local64_add(delta, &event->count);

	if (was_in_gap || event->hw.config != npu->state->gaps)
		event->hw.flags |= ETHOSU_EVENT_HAD_GAP;
	ethosu_event_note_gaps(npu->state, event);
}

void ethosu_event_begin_counting(struct ethosu_npu *npu, struct perf_event *event)
{
	event->hw.idx = ethosu_slots_find(&npu->events->assigned, event->attr.config);
	local64_set(&event->hw.prev_count, ethosu_event_total(npu, event));
	ethosu_event_note_gaps(npu->state, event);
	if (ethosu_event_is_sampler(event))
		ethosu_sampler_start(npu, event);
	event->hw.flags |= ETHOSU_EVENT_COUNTING;
}

void ethosu_event_end_counting(struct ethosu_npu *npu, struct perf_event *event)
{
	if (ethosu_event_is_sampler(event))
		ethosu_sampler_stop(npu, event);
	ethosu_event_accumulate(npu, event);
	event->hw.flags &= ~ETHOSU_EVENT_COUNTING;
}

void ethosu_event_read_count(struct ethosu_npu *npu, struct perf_event *event)
{
	if (ethosu_event_is_sampler(event))
		ethosu_sampler_read(npu, event);
	ethosu_event_accumulate(npu, event);
}

/* Gives the counters to @wanted. Follows an update, unless counting has not begun. */
static void ethosu_events_assign(struct ethosu_npu *npu, const struct ethosu_slots *wanted)
{
	struct ethosu_slots *assigned = &npu->events->assigned;
	u32 changed = ethosu_slots_follow(assigned, &npu->board, wanted);
	struct ethosu_state *state = npu->state;

	if (!changed && state->active)
		return;

	state->job_only = ethosu_slots_job_only(assigned);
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
	struct ethosu_slots wanted;

	npu->state->job_ended = false;
	/* In the middle of perf's changes, this turn lasts one job longer. */
	if (events->changing || !ethosu_turns_advance(&events->turns))
		return;

	wanted = events->wanted;
	ethosu_turns_fill(&events->turns, &npu->board, &wanted);
	ethosu_events_assign(npu, &wanted);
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

static void ethosu_events_mark_watched(struct ethosu_npu *npu, const struct perf_event *watcher)
{
	struct perf_event *event;

	ethosu_for_each_event(event, npu)
		if (READ_ONCE(event->owner) == READ_ONCE(watcher->owner))
			event->hw.flags |= ETHOSU_EVENT_WATCHED;
}

static void ethosu_events_begin_started(struct ethosu_npu *npu)
{
	struct perf_event *event;
	bool wants_cycles = false;

	ethosu_for_each_event(event, npu) {
		if (event->attr.config == EVENT_CYCLE)
			wants_cycles = true;
		else if (!ethosu_event_needs_slot(event))
			ethosu_events_mark_watched(npu, event);
	}
	ethosu_set_uncounted(npu, ETHOSU_UNCOUNTED_IDLE_CYCLES,
			     wants_cycles && !npu->board.idle_cycles);

	ethosu_for_each_event(event, npu)
		if (!event->hw.state && !(event->hw.flags & ETHOSU_EVENT_COUNTING))
			ethosu_event_begin_counting(npu, event);
}

/* Applies what add, del, start and stop have noted. */
void ethosu_events_commit(struct ethosu_npu *npu)
{
	struct ethosu_events *events = npu->events;
	struct ethosu_slots wanted = events->wanted;
	struct ethosu_state *state = npu->state;

	events->changing = false;
	ethosu_update_if_active(npu);
	ethosu_events_drop_stopped(npu);
	ethosu_turns_drop_removed(&events->turns);
	if (list_empty(&events->list) && !events->turns.count) {
		ethosu_deactivate(npu);
		return;
	}

	ethosu_turns_fill(&events->turns, &npu->board, &wanted);
	ethosu_events_assign(npu, &wanted);
	if (!state->active) {
		state->active = true;
		ethosu_update_if_active(npu);
	}
	ethosu_update_setup(npu);
	ethosu_events_begin_started(npu);
}
