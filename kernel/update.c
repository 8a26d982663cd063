// SPDX-License-Identifier: GPL-2.0-only
/* Taking a reading through the owner, and telling the sampler of gaps and polled jobs. */

#include <linux/ktime.h>

#include "compat.h"
#include "sampler/jobs.h"
#include "sampler/samplers.h"
#include "update.h"

int ethosu_state_create(struct ethosu_npu *npu)
{
	npu->state = kzalloc_obj(*npu->state);
	if (!npu->state)
		return -ENOMEM;

	npu->state->blocked = ETHOSU_BLOCK_UNHELD;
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
	npu->state->gaps++;
	if (cause != ETHOSU_PMU_GAP_OWNER)
		ethosu_job_add_flags(npu, ETHOSU_PMU_INFERENCE_GAP);
	ethosu_samplers_gap(npu, cause);
}

void ethosu_set_uncounted(struct ethosu_npu *npu, u32 reason, bool uncounted)
{
	struct ethosu_state *state = npu->state;
	bool is_new = uncounted && !(state->uncounted & reason);

	state->uncounted = uncounted ? state->uncounted | reason : state->uncounted & ~reason;
	if (is_new)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_OWNER);
}

/* Call after changing anything that a SETUP record tells, straight after an update. */
void ethosu_update_setup(struct ethosu_npu *npu)
{
	npu->state->setup_changed = false;
	ethosu_samplers_refresh(npu);
	ethosu_set_uncounted(npu, ETHOSU_UNCOUNTED_DISPLACED, npu->state->displaced);
}

u32 ethosu_update_blocked(struct ethosu_state *state)
{
	return ethosu_state_unreadable(state, ethosu_blocked_cause(state));
}

/* What follows a reading that found a gap, a change or, if @boundary, perhaps a new job. */
void ethosu_update_report(struct ethosu_npu *npu, u32 lost, bool boundary)
{
	struct ethosu_state *state = npu->state;

	if (boundary)
		ethosu_jobs_find_begin(npu, &state->before, lost);
	if (lost && lost != state->gap)
		ethosu_report_gap(npu, lost);
	state->gap = state->use == ETHOSU_OURS ? 0 : lost;
	if (state->setup_changed)
		ethosu_update_setup(npu);
	if (boundary)
		ethosu_jobs_find_end(npu);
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
	state->now.flags |= ETHOSU_PMU_RECORD_UNREADABLE;
	state->use = ETHOSU_UNUSED;
	state->gap = 0;
	state->uncounted = 0;
	state->displaced = false;
}

/* Saves the counts so far. Once the lock is dropped, no register is being touched. */
void ethosu_block(struct ethosu_npu *npu, u32 reason)
{
	ethosu_update_if_active(npu);
	ethosu_leave_pmu(npu);
	npu->state->blocked |= reason;
	ethosu_update_if_active(npu);
}

void ethosu_unblock(struct ethosu_npu *npu, u32 reason)
{
	struct ethosu_state *state = npu->state;

	state->blocked &= ~reason;
	/* Whatever is still in the way belongs to the gap that is already open. */
	if (state->gap)
		state->gap = ethosu_blocked_cause(state);
	ethosu_update_if_active(npu);
}
