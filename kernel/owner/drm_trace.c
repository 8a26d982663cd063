// SPDX-License-Identifier: GPL-2.0-only
/*
 * Probes on the DRM scheduler, through which accel/ethosu runs its jobs. So do other devices.
 * While nothing counts they only note who submitted each job, and when it began and ended.
 */

#include <drm/gpu_scheduler.h>

#include "../accounts.h"
#include "../compat.h"
#include "../events.h"
#include "../jobs.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "drm_trace.h"
#include "probes.h"

#define QUEUED_JOBS	128

struct ethosu_drm_job {
	u64 context;		/* of its fence, with seqno */
	u64 seqno;
	struct ethosu_pmu_inference info;
	struct ethosu_payees payees;
};

struct ethosu_drm_trace {
	struct ethosu_npu *npu;
	struct ethosu_probes probes;

	/* Under the NPU's lock. */
	struct ethosu_drm_job running;
	struct ethosu_job_counts at_begin;	/* if it has payees */
	unsigned int nr_queued;
	struct ethosu_drm_job queued[QUEUED_JOBS];
};

/* The owner woke the NPU just before it queued the job, in the same thread. */
static void ethosu_drm_note_wake(struct ethosu_state *state, struct ethosu_pmu_inference *info)
{
	if (READ_ONCE(state->waker) != current)
		return;

	info->queued_ns = state->waking_ns;
	info->wake_ns = min_t(u64, state->awake_ns - state->waking_ns, U32_MAX);
}

/* Runs in the thread that submits the job. */
static void ethosu_drm_job_queued(void *data, struct drm_sched_job *sched_job,
				  struct drm_sched_entity *entity)
{
	static const struct ethosu_job_counts unknown = { .gap = true };
	struct ethosu_drm_trace *trace = data;
	struct ethosu_npu *npu = trace->npu;
	struct ethosu_drm_job *job;
	unsigned long flags;

	if (sched_job->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	job = &trace->queued[trace->nr_queued++ % QUEUED_JOBS];
	/* The job that had this place may not have run yet. */
	ethosu_accounts_credit(npu, &job->payees, &unknown);

	job->context = sched_job->s_fence->finished.context;
	job->seqno = sched_job->s_fence->finished.seqno;
	ethosu_job_note_submitter(&job->info, ktime_get_ns());
	ethosu_drm_note_wake(npu->state, &job->info);
	ethosu_accounts_find_payees(npu, &job->payees);
	ethosu_unlock(npu, flags);
}

/* If it has been pushed out of the table, a later job of its queue still names the process. */
static void ethosu_drm_take_queued(struct ethosu_drm_trace *trace, const struct dma_fence *fence)
{
	struct ethosu_drm_job *job = &trace->running;

	job->context = fence->context;
	job->seqno = fence->seqno;
	memset(&job->info, 0, sizeof(job->info));

	for (unsigned int age = 1; age <= QUEUED_JOBS; age++) {
		struct ethosu_drm_job *queued =
			&trace->queued[(trace->nr_queued - age) % QUEUED_JOBS];

		if (queued->context != fence->context || queued->seqno < fence->seqno)
			continue;
		if (queued->seqno == fence->seqno) {
			*job = *queued;
			queued->payees.last_serial = 0;
			return;
		}
		job->info = queued->info;
		job->info.queued_ns = 0;
		job->info.wake_ns = 0;
	}
}

static void ethosu_drm_note_totals(const struct ethosu_state *state, struct ethosu_job_counts *job)
{
	memcpy(job->config, state->counted, sizeof(job->config));
	memcpy(job->counts, state->now.counts, sizeof(job->counts));
	job->cycles = state->now.cycles;
}

static void ethosu_drm_credit_job(struct ethosu_drm_trace *trace)
{
	const struct ethosu_state *state = trace->npu->state;
	struct ethosu_job_counts *job = &trace->at_begin;

	for (int slot = 0; slot < ETHOSU_PMU_MAX_COUNTERS; slot++) {
		if (job->config[slot] != state->counted[slot])
			job->config[slot] = 0;
		job->counts[slot] = state->now.counts[slot] - job->counts[slot];
	}
	job->cycles = state->now.cycles - job->cycles;
	job->busy_ns = state->now.time_ns - state->job.begin_ns;
	job->gap = state->job.flags & ETHOSU_PMU_INFERENCE_GAP;
	ethosu_accounts_credit(trace->npu, &trace->running.payees, job);
}

static void ethosu_drm_end_job(struct ethosu_drm_trace *trace, bool has_run)
{
	struct ethosu_npu *npu = trace->npu;
	struct ethosu_snapshot *now = &npu->state->now;
	u32 status = now->status & (STATUS_RUNNING | STATUS_END_REACHED | STATUS_FAULTS);

	if (trace->running.payees.last_serial)
		ethosu_drm_credit_job(trace);
	if (!has_run || status != STATUS_END_REACHED) {
		ethosu_job_end(npu, ETHOSU_PMU_INFERENCE_FAILED, 0, now);
		return;
	}

	/* Perhaps unsafe during a job; the next cannot start until its probe has had our lock. */
	ethosu_job_end(npu, 0,
		       ethosu_read(npu, NPU_QBASE_LO) | (u64)ethosu_read(npu, NPU_QBASE_HI) << 32,
		       now);
	ethosu_events_next_turn(npu);
}

/* Runs before the owner writes any register for the job. */
static void ethosu_drm_job_run(void *data, struct drm_sched_job *sched_job,
			       struct drm_sched_entity *entity)
{
	struct dma_fence *fence = &sched_job->s_fence->finished;
	struct ethosu_drm_trace *trace = data;
	struct ethosu_npu *npu = trace->npu;
	struct ethosu_state *state = npu->state;
	unsigned long flags;

	if (sched_job->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	ethosu_update_for_job(npu, ETHOSU_CHECK_JOB_START);
	/* This can overtake the last job's "done". */
	if (state->in_job)
		ethosu_drm_end_job(trace, true);

	ethosu_drm_take_queued(trace, fence);
	if (trace->running.payees.last_serial)
		ethosu_drm_note_totals(state, &trace->at_begin);
	ethosu_job_begin(npu, &trace->running.info, &state->now);
	if (fence->error)
		ethosu_drm_end_job(trace, false);
	ethosu_unlock_and_kick(npu, flags);
}

static void ethosu_drm_job_done(void *data, struct drm_sched_fence *fence)
{
	struct ethosu_drm_trace *trace = data;
	struct ethosu_npu *npu = trace->npu;
	unsigned long flags;

	if (fence->sched->dev != npu->dev)
		return;

	flags = ethosu_lock(npu);
	if (npu->state->in_job && trace->running.context == fence->finished.context &&
	    trace->running.seqno == fence->finished.seqno) {
		ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);
		ethosu_drm_end_job(trace, true);
	}
	ethosu_unlock_and_kick(npu, flags);
}

static const struct ethosu_probe probe_table[ETHOSU_MAX_PROBES] = {
	{ ETHOSU_TRACE_QUEUE, ethosu_drm_job_queued },
	{ ETHOSU_TRACE_RUN, ethosu_drm_job_run },
	{ ETHOSU_TRACE_DONE, ethosu_drm_job_done },
};

struct ethosu_drm_trace *ethosu_drm_trace_start(struct ethosu_npu *npu)
{
	struct ethosu_drm_trace *trace = kzalloc_obj(*trace, GFP_KERNEL);

	if (!trace)
		return NULL;

	trace->npu = npu;
	if (ethosu_probes_add(&trace->probes, probe_table, trace))
		return trace;
	kfree(trace);
	return NULL;
}

void ethosu_drm_trace_stop(struct ethosu_drm_trace *trace)
{
	struct ethosu_npu *npu = trace->npu;
	unsigned long flags;

	ethosu_probes_remove(&trace->probes);
	flags = ethosu_lock(npu);
	if (npu->state->in_job) {
		ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);
		ethosu_drm_end_job(trace, false);
	}
	ethosu_unlock_and_kick(npu, flags);
	kfree(trace);
}
