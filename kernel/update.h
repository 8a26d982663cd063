/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking a reading, and passing on what it found. All need the NPU's lock. */
#ifndef ETHOSU_PMU_UPDATE_H
#define ETHOSU_PMU_UPDATE_H

#include "owner/owner.h"
#include "sampler/polling.h"
#include "state.h"

int ethosu_state_create(struct ethosu_npu *npu);
void ethosu_update(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check);
void ethosu_update_if_active(struct ethosu_npu *npu);
void ethosu_update_for_job(struct ethosu_npu *npu, enum ethosu_check check);
void ethosu_update_setup(struct ethosu_npu *npu);
void ethosu_report_gap(struct ethosu_npu *npu, u32 cause);
void ethosu_deactivate(struct ethosu_npu *npu);
void ethosu_block(struct ethosu_npu *npu, u32 reason);
void ethosu_unblock(struct ethosu_npu *npu, u32 reason);

u32 ethosu_update_blocked(struct ethosu_state *state);
void ethosu_update_report(struct ethosu_npu *npu, u32 lost, bool boundary);

/* Brings the snapshot up to date. This is ethosu_update(), inline for the timer. */
static __always_inline void __ethosu_update(struct ethosu_npu *npu, struct ethosu_state *state,
					    u64 now_ns, enum ethosu_check check)
{
	bool polled = state->poll_ns, boundary;
	u32 lost;

	lockdep_assert_held(&npu->lock);
	if (polled)
		state->before = state->now;
	state->read_ns = state->now.time_ns;
	state->now.time_ns = now_ns;
	lost = unlikely(state->blocked) ? ethosu_update_blocked(state) :
					  npu->owner->read(npu, check);

	boundary = polled && !ethosu_job_goes_on(state, &state->before);
	if (unlikely(boundary || lost || state->gap || state->setup_changed))
		ethosu_update_report(npu, lost, boundary);
	if (check != ETHOSU_CHECK_QUICK)
		state->checked_ns = now_ns;
}

#endif /* ETHOSU_PMU_UPDATE_H */
