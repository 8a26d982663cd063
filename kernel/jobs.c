// SPDX-License-Identifier: GPL-2.0-only
/* The job that is under way. Where the owner reports jobs, it is known even if nothing counts. */

#include "jobs.h"
#include "sampler/samplers.h"

void ethosu_job_begin(struct ethosu_npu *npu, const struct ethosu_pmu_inference *job,
		      struct ethosu_snapshot *at)
{
	struct ethosu_state *state = npu->state;
	u64 sequence = state->job.sequence + 1;

	state->job = *job;
	state->job.sequence = sequence;
	state->job.begin_ns = at->time_ns;
	state->in_job = true;
	if (!state->active)
		return;

	ethosu_samplers_begin(npu, at);
	if (at->flags & ETHOSU_PMU_RECORD_IN_GAP)
		state->job.flags |= ETHOSU_PMU_INFERENCE_GAP;
}

void ethosu_job_end(struct ethosu_npu *npu, u32 flags, u64 qbase, struct ethosu_snapshot *at)
{
	struct ethosu_state *state = npu->state;

	if (state->exact_jobs) {
		state->busy_ns += at->time_ns - state->job.begin_ns;
		state->jobs++;
	}
	state->in_job = false;
	if (!state->active)
		return;

	if (!(state->now.flags & ETHOSU_PMU_RECORD_UNREADABLE))
		state->job.regioncfg = ethosu_read(npu, NPU_REGIONCFG);
	/* These hide the NPU from us, and do nothing to the job. */
	if (state->gap == ETHOSU_PMU_GAP_SLEEP || state->gap == ETHOSU_PMU_GAP_ABSENT)
		flags &= ~ETHOSU_PMU_INFERENCE_FAILED;
	state->job.flags |= flags;
	state->job.qbase = qbase;
	ethosu_samplers_end(npu, at);
}
