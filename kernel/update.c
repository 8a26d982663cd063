// SPDX-License-Identifier: GPL-2.0-only
/* Taking a reading through the owner, and telling the sampler of gaps and polled jobs. */

#include <linux/ktime.h>

#include "compat.h"
#include "sampler/samplers.h"
#include "update.h"

int ethosu_state_create(struct ethosu_npu *npu)
{
	npu->state = kzalloc_obj(*npu->state, GFP_KERNEL);
	if (!npu->state)
		return -ENOMEM;

	npu->state->blocked = ETHOSU_BLOCK_UNHELD;
	npu->state->now.flags = ETHOSU_PMU_RECORD_UNREADABLE;
	return 0;
}

static u32 ethosu_blocked_cause(const struct ethosu_state *state)
{
	if (state->blocked & ETHOSU_BLOCK_UNHELD)
		return ETHOSU_PMU_GAP_ABSENT;
	if (state->blocked & ETHOSU_BLOCK_SLEEP)
		return ETHOSU_PMU_GAP_SLEEP;
	return ETHOSU_PMU_GAP_GATED;
}

void ethosu_report_gap(struct ethosu_npu *npu, u32 cause)
{
	struct ethosu_state *state = npu->state;

	state->gaps++;
	if (cause != ETHOSU_PMU_GAP_OWNER) {
		state->lost_ns += max(state->now.time_ns - state->checked_ns, 1ULL);
		state->job.flags |= ETHOSU_PMU_INFERENCE_GAP;
	}
	ethosu_samplers_gap(npu, cause);
}

/* Call after changing anything that a SETUP record tells, straight after an update. */
void ethosu_update_setup(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;

	state->setup_changed = false;
	ethosu_samplers_refresh(npu);
	if (state->displaced && !state->displaced_reported)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_OWNER);
	state->displaced_reported = state->displaced;
}

u32 ethosu_update_blocked(struct ethosu_state *state)
{
	u32 cause = ethosu_state_unreadable(state, ethosu_blocked_cause(state));

	/* Its power domain may sleep with it. */
	if ((state->blocked & ~ETHOSU_BLOCK_DOMAIN) != ETHOSU_BLOCK_ASLEEP)
		return cause;

	state->use = ETHOSU_ASLEEP;
	state->now.flags = ETHOSU_PMU_RECORD_UNREADABLE;
	return 0;
}

/* What follows a reading that found a gap, a change or, if @boundary, perhaps a new job. */
void ethosu_update_report(struct ethosu_npu *npu, u32 lost, bool boundary)
{
	struct ethosu_state *state = npu->state;

	if (state->gap)
		state->lost_ns += state->now.time_ns - state->read_ns;
	if (boundary)
		ethosu_polling_find_begin(npu, &state->before, lost);
	if (lost && lost != state->gap)
		ethosu_report_gap(npu, lost);
	state->gap = state->use == ETHOSU_OURS ? 0 : lost;
	if (state->setup_changed)
		ethosu_update_setup(npu);
	if (boundary)
		ethosu_polling_find_end(npu);
}

void ethosu_update(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check)
{
	__ethosu_update(npu, npu->state, now_ns, check);
}

void ethosu_update_if_active(struct ethosu_npu *npu)
{
	if (npu->state->active)
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
}

/* For a job's begin or end, which needs the time even if nothing counts. */
void ethosu_update_for_job(struct ethosu_npu *npu, enum ethosu_check check)
{
	if (npu->state->active)
		ethosu_update(npu, ktime_get_ns(), check);
	else
		npu->state->now.time_ns = ktime_get_ns();
}

/* Call straight after an update, so that the state can be trusted. */
static void ethosu_leave_pmu(struct ethosu_npu *npu)
{
	if (npu->state->use == ETHOSU_OURS && npu->owner->leave)
		npu->owner->leave(npu);
}

/* Likewise. */
void ethosu_deactivate(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;

	ethosu_leave_pmu(npu);
	state->active = false;
	/* A job may still end, and by then the NPU may be off. */
	state->now.flags = ETHOSU_PMU_RECORD_UNREADABLE;
	state->now.status = 0;
	state->use = ETHOSU_UNUSED;
	state->gap = 0;
	state->displaced = false;
	state->displaced_reported = false;
}

/* Saves the counts so far. Once the lock is dropped, no register is being touched. */
void ethosu_block(struct ethosu_npu *npu, u32 reason)
{
	ethosu_update_if_active(npu);
	ethosu_leave_pmu(npu);
	npu->state->blocked |= reason;
	/* Samplers that poll stop their clocks, and start them again below. */
	npu->state->setup_changed |= npu->state->poll_ns != 0;
	ethosu_update_if_active(npu);
}

void ethosu_unblock(struct ethosu_npu *npu, u32 reason)
{
	struct ethosu_state *state = npu->state;

	state->blocked &= ~reason;
	state->setup_changed |= state->poll_ns != 0;
	/* Whatever is still in the way belongs to the gap that is already open. */
	if (state->gap)
		state->gap = ethosu_blocked_cause(state);
	ethosu_update_if_active(npu);
}
