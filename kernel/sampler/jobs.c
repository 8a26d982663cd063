// SPDX-License-Identifier: GPL-2.0-only
/* Where jobs begin and end: exactly, as the owner reports it, or by polling. */

#include "../compat.h"
#include "jobs.h"
#include "schedule.h"

struct ethosu_jobs {
	struct ethosu_pmu_inference job;	/* the one that is open, or else the last */
	bool open;
};

int ethosu_jobs_create(struct ethosu_npu *npu)
{
	npu->jobs = kzalloc_obj(*npu->jobs);
	return npu->jobs ? 0 : -ENOMEM;
}

static void ethosu_job_begin_at(struct ethosu_npu *npu, const struct ethosu_pmu_inference *job,
				struct ethosu_snapshot *at)
{
	struct ethosu_jobs *jobs = npu->jobs;
	u64 sequence = jobs->job.sequence + 1;

	jobs->job = *job;
	jobs->job.sequence = sequence;
	jobs->job.begin_ns = at->time_ns;
	jobs->open = true;
	ethosu_samplers_begin(npu, at, &jobs->job);
	if (at->flags & ETHOSU_PMU_RECORD_IN_GAP)
		jobs->job.flags |= ETHOSU_PMU_INFERENCE_GAP;
}

static void ethosu_job_end_at(struct ethosu_npu *npu, u32 flags, struct ethosu_snapshot *at)
{
	const struct ethosu_state *state = npu->state;
	struct ethosu_jobs *jobs = npu->jobs;

	if (!(state->now.flags & ETHOSU_PMU_RECORD_UNREADABLE))
		jobs->job.regioncfg = ethosu_read(npu, NPU_REGIONCFG);
	/* These hide the NPU from us, and do nothing to the job. */
	if (state->gap == ETHOSU_PMU_GAP_SLEEP || state->gap == ETHOSU_PMU_GAP_ABSENT)
		flags &= ~ETHOSU_PMU_INFERENCE_FAILED;
	jobs->job.flags |= flags;
	jobs->open = false;
	ethosu_samplers_end(npu, at, &jobs->job);
}

void ethosu_job_begin(struct ethosu_npu *npu, const struct ethosu_pmu_inference *job)
{
	ethosu_job_begin_at(npu, job, &npu->state->now);
}

void ethosu_job_end(struct ethosu_npu *npu, u32 flags, u64 qbase)
{
	npu->jobs->job.qbase = qbase;
	ethosu_job_end_at(npu, flags, &npu->state->now);
}

void ethosu_job_add_flags(struct ethosu_npu *npu, u32 flags)
{
	npu->jobs->job.flags |= flags;
}

bool ethosu_job_is_open(struct ethosu_npu *npu)
{
	return npu->jobs->open;
}

/* Whether a job ran from start to end between two readings that found the NPU idle. */
static bool ethosu_job_came_and_went(const struct ethosu_state *state,
				     const struct ethosu_snapshot *before)
{
	const struct ethosu_snapshot *now = &state->now;

	for (u32 left = state->job_only; left; left &= left - 1)
		if (now->counts[__ffs(left)] != before->counts[__ffs(left)])
			return true;

	return !(before->flags & ETHOSU_PMU_RECORD_UNREADABLE) &&
	       (now->status & STATUS_END_REACHED) && now->qread != before->qread;
}

/*
 * Moves a reading of an idle NPU up to the last poll that found it still idle. Only
 * the cycles have changed by then, and they are placed between the two readings.
 */
static void ethosu_catch_up_with_idle_polls(struct ethosu_npu *npu, struct ethosu_snapshot *before)
{
	const struct ethosu_state *state = npu->state;

	if (state->idle_ns <= before->time_ns)
		return;

	if (npu->board.idle_cycles)
		before->cycles += mul_u64_u64_div_u64(state->now.cycles - before->cycles,
						      state->idle_ns - before->time_ns,
						      state->now.time_ns - before->time_ns);
	before->time_ns = state->idle_ns;
}

/* A job begins at the last poll before it, so that all its counts are inside. */
void ethosu_jobs_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before, bool lost)
{
	struct ethosu_pmu_inference job = { .flags = ETHOSU_PMU_INFERENCE_APPROXIMATE };
	struct ethosu_state *state = npu->state;
	bool running = state->now.status & STATUS_RUNNING;

	if (!(before->status & STATUS_RUNNING)) {
		if (!running && !ethosu_job_came_and_went(state, before))
			return;
		ethosu_catch_up_with_idle_polls(npu, before);
	} else if (running && (state->now.qread < before->qread || state->job_started)) {
		job.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	} else {
		return;
	}

	if (npu->jobs->open) {
		ethosu_job_end_at(npu, ETHOSU_PMU_INFERENCE_UNSEPARATED |
				       (lost ? ETHOSU_PMU_INFERENCE_GAP : 0), before);
		state->job_ended = true;
	}
	ethosu_job_begin_at(npu, &job, before);
}

/* If the timer was held up, one job may have ended and another begun unseen. */
static bool ethosu_poll_was_late(struct ethosu_npu *npu)
{
	const struct ethosu_state *state = npu->state;
	u64 poll_ns = max_t(u64, state->poll_ns, npu->samplers->floor_ns);

	return !state->hears_job_ends &&
	       state->now.time_ns - max(state->read_ns, state->idle_ns) >
	       ETHOSU_LATE_POLLS * poll_ns;
}

void ethosu_jobs_find_end(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;
	struct ethosu_jobs *jobs = npu->jobs;
	u32 status = state->now.status, flags = 0;

	if (!jobs->open)
		return;
	if (ethosu_poll_was_late(npu))
		jobs->job.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (status & STATUS_RUNNING)
		return;

	/* The mark of a stream's end is cleared by a reset, and by setting up the next job. */
	if (!(status & STATUS_END_REACHED))
		flags = jobs->job.flags & ETHOSU_PMU_INFERENCE_GAP ?
			ETHOSU_PMU_INFERENCE_FAILED : ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (status & STATUS_FAULTS)
		flags = ETHOSU_PMU_INFERENCE_FAILED;
	ethosu_job_end_at(npu, flags, &state->now);
	state->job_ended = true;
}
