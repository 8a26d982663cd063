// SPDX-License-Identifier: GPL-2.0-only
/* Finding jobs by polling, where the owner does not report them. */

#include "../jobs.h"
#include "polling.h"
#include "schedule.h"

static const struct ethosu_pmu_inference polled_job = {
	.flags = ETHOSU_PMU_INFERENCE_APPROXIMATE,
};

/* Call before a sampler starts: until one does, nothing follows the jobs. */
void ethosu_polling_find_running(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;

	if (state->exact_jobs || state->poll_ns)
		return;

	state->in_job = false;
	state->resting = false;
	if (state->now.status & STATUS_RUNNING)
		ethosu_job_begin(npu, &polled_job, &state->now);
}

/* Whether a job ran from start to end between two readings that found the NPU idle. */
static bool ethosu_job_came_and_went(const struct ethosu_state *state,
				     const struct ethosu_snapshot *before)
{
	const struct ethosu_snapshot *now = &state->now;

	if (state->hears_job_ends && now->cycles != before->cycles)
		return true;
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

/* With no poll before a job, its own cycles tell how long ago it began. */
static void ethosu_catch_up_with_rest(struct ethosu_state *state, struct ethosu_snapshot *before)
{
	u64 ran_ns = mul_u64_u64_div_u64(state->now.cycles - before->cycles, NSEC_PER_SEC,
					 state->clock_hz);

	if (ran_ns && ran_ns < state->now.time_ns - before->time_ns)
		before->time_ns = state->now.time_ns - ran_ns;
	state->resting = false;
}

/* A job begins at the last poll before it, so that all its counts are inside. */
void ethosu_polling_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before, bool lost)
{
	struct ethosu_pmu_inference job = polled_job;
	struct ethosu_state *state = npu->state;
	bool running = state->now.status & STATUS_RUNNING;

	state->resting &= !lost;
	if (!(before->status & STATUS_RUNNING)) {
		if (!running && !ethosu_job_came_and_went(state, before))
			return;
		ethosu_catch_up_with_idle_polls(npu, before);
		if (state->resting)
			ethosu_catch_up_with_rest(state, before);
	} else if (running && (state->now.qread < before->qread || state->job_started)) {
		job.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	} else {
		return;
	}

	if (state->in_job) {
		ethosu_job_end(npu, ETHOSU_PMU_INFERENCE_UNSEPARATED |
				    (lost ? ETHOSU_PMU_INFERENCE_GAP : 0), 0, before);
		state->job_ended = true;
	}
	ethosu_job_begin(npu, &job, before);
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

void ethosu_polling_find_end(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;
	u32 status = state->now.status, flags = 0;

	if (!state->in_job)
		return;
	if (ethosu_poll_was_late(npu))
		state->job.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (status & STATUS_RUNNING)
		return;

	/* The mark of a stream's end is cleared by a reset, and by setting up the next job. */
	if (!(status & STATUS_END_REACHED))
		flags = state->job.flags & ETHOSU_PMU_INFERENCE_GAP ?
			ETHOSU_PMU_INFERENCE_FAILED : ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (status & STATUS_FAULTS)
		flags = ETHOSU_PMU_INFERENCE_FAILED;
	ethosu_job_end(npu, flags, 0, &state->now);
	state->job_seen_ns = state->now.time_ns;
	state->job_ended = true;
}
