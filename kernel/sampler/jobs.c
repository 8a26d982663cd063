// SPDX-License-Identifier: GPL-2.0-only
/* Where inferences begin and end: exactly, from the owner's scheduler, or by polling. */

#include <linux/sched.h>
#include <linux/string.h>

#include "../ethosu_pmu.h"

#define LATE_POLLS	4

static void begin(struct ethosu_npu *npu, const struct ethosu_job *job, struct ethosu_snapshot *at)
{
	u64 sequence = npu->job.info.sequence + 1;

	npu->job = *job;
	npu->job.info.sequence = sequence;
	npu->in_job = true;
	ethosu_samplers_begin(npu, at);
	if (at->flags & ETHOSU_PMU_RECORD_IN_GAP)
		npu->job.info.flags |= ETHOSU_PMU_INFERENCE_GAP;
}

static void end(struct ethosu_npu *npu, struct ethosu_snapshot *at, u32 flags)
{
	if (!(npu->now.flags & ETHOSU_PMU_RECORD_UNREADABLE))
		npu->job.info.regioncfg = ethosu_read(npu, NPU_REGIONCFG);
	/* These hide the NPU from us, and do nothing to the job. */
	if (npu->gap == ETHOSU_PMU_GAP_SLEEP || npu->gap == ETHOSU_PMU_GAP_ABSENT)
		flags &= ~ETHOSU_PMU_INFERENCE_FAILED;
	npu->job.info.flags |= flags;
	npu->in_job = false;
	ethosu_samplers_end(npu, at);
}

/* Runs in the process that submits the job. */
void ethosu_inference_queued(struct ethosu_npu *npu, u64 context, u64 seqno)
{
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_job *job = &npu->queued[npu->nr_queued++ % ETHOSU_QUEUED_JOBS];

	job->context = context;
	job->seqno = seqno;
	job->info.queued_ns = ktime_get_ns();
	job->info.pid = task_tgid_nr(current);
	strscpy_pad(job->info.comm, current->group_leader->comm, sizeof(job->info.comm));
	ethosu_unlock(npu, flags);
}

/* If it has been pushed out of the table, a later job of its queue still names the process. */
static void find_queued(struct ethosu_npu *npu, struct ethosu_job *job)
{
	for (unsigned int age = 1; age <= ETHOSU_QUEUED_JOBS; age++) {
		const struct ethosu_job *queued =
			&npu->queued[(npu->nr_queued - age) % ETHOSU_QUEUED_JOBS];

		if (queued->context != job->context || queued->seqno < job->seqno)
			continue;
		job->info = queued->info;
		if (queued->seqno == job->seqno)
			return;
		job->info.queued_ns = 0;
	}
}

static void end_scheduled_job(struct ethosu_npu *npu)
{
	u32 status = npu->now.status & (STATUS_RUNNING | STATUS_END_REACHED | STATUS_FAULTS);

	if (status != STATUS_END_REACHED) {
		end(npu, &npu->now, ETHOSU_PMU_INFERENCE_FAILED);
		return;
	}

	/* Perhaps unsafe during a job; the next cannot start until its probe has had our lock. */
	npu->job.info.qbase = ethosu_read(npu, NPU_QBASE_LO) |
			      (u64)ethosu_read(npu, NPU_QBASE_HI) << 32;
	end(npu, &npu->now, 0);
}

/* Runs before the owner writes any register for the job. */
void ethosu_inference_run(struct ethosu_npu *npu, u64 context, u64 seqno, bool cancelled)
{
	struct ethosu_job job = { .context = context, .seqno = seqno };
	unsigned long flags = ethosu_lock(npu);

	if (npu->active && npu->traced) {
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_JOB_START);
		/* This can overtake the last job's "done". */
		if (npu->in_job)
			end_scheduled_job(npu);
		find_queued(npu, &job);
		begin(npu, &job, &npu->now);
		if (cancelled)
			end(npu, &npu->now, ETHOSU_PMU_INFERENCE_FAILED);
	}
	ethosu_unlock_and_kick(npu, flags);
}

void ethosu_inference_done(struct ethosu_npu *npu, u64 context, u64 seqno)
{
	unsigned long flags = ethosu_lock(npu);

	if (npu->traced && npu->in_job && npu->job.context == context && npu->job.seqno == seqno) {
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
		end_scheduled_job(npu);
	}
	ethosu_unlock_and_kick(npu, flags);
}

/* Whether a job ran from start to end between two reads that found the NPU idle. */
static bool job_came_and_went(struct ethosu_npu *npu, const struct ethosu_snapshot *before)
{
	for (unsigned long left = npu->counters.job_only; left; left &= left - 1)
		if (npu->now.counts[__ffs(left)] != before->counts[__ffs(left)])
			return true;

	return !(before->flags & ETHOSU_PMU_RECORD_UNREADABLE) &&
	       (npu->now.status & STATUS_END_REACHED) && npu->now.qread != before->qread;
}

/* A job begins at the last read before it, so that all its counts are inside. */
void ethosu_inference_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before,
				 bool lost)
{
	struct ethosu_job job = { .info.flags = ETHOSU_PMU_INFERENCE_APPROXIMATE };
	bool running = npu->now.status & STATUS_RUNNING;

	if (!npu->was_running) {
		if (!running && !job_came_and_went(npu, before))
			return;
	} else if (running && (npu->now.qread < before->qread || npu->zeroed)) {
		job.info.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	} else {
		return;
	}

	if (npu->in_job)
		end(npu, before, ETHOSU_PMU_INFERENCE_UNSEPARATED |
				 (lost ? ETHOSU_PMU_INFERENCE_GAP : 0));
	begin(npu, &job, before);
}

/* If the timer was held up, one job may have ended and another begun unseen. */
static bool poll_was_late(struct ethosu_npu *npu)
{
	u64 poll_ns = max_t(u64, npu->poll_ns, npu->timer.floor_ns);

	return !npu->irq && npu->now.time_ns - npu->read_ns > LATE_POLLS * poll_ns;
}

void ethosu_inference_find_end(struct ethosu_npu *npu)
{
	u32 status = npu->now.status;
	u32 flags = 0;

	if (npu->in_job && poll_was_late(npu))
		npu->job.info.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (!npu->in_job || (status & STATUS_RUNNING))
		return;

	/* The mark of a stream's end is cleared by a reset, and by setting up the next job. */
	if (!(status & STATUS_END_REACHED))
		flags = npu->job.info.flags & ETHOSU_PMU_INFERENCE_GAP ?
			ETHOSU_PMU_INFERENCE_FAILED : ETHOSU_PMU_INFERENCE_UNSEPARATED;
	if (status & STATUS_FAULTS)
		flags = ETHOSU_PMU_INFERENCE_FAILED;
	end(npu, &npu->now, flags);
}
