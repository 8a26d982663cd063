/* SPDX-License-Identifier: GPL-2.0-only */
/* Where jobs begin and end. All but create need the NPU's lock, and follow an update. */
#ifndef ETHOSU_PMU_SAMPLER_JOBS_H
#define ETHOSU_PMU_SAMPLER_JOBS_H

#include <linux/sched.h>
#include <linux/string.h>
#include <linux/ktime.h>

#include "../state.h"

/* After this many polls' time, one job may have ended and another begun unseen. */
#define ETHOSU_LATE_POLLS	4

/* Whether a poll has surely found the same job running as the one before it did. */
static inline bool ethosu_job_goes_on(const struct ethosu_state *state,
				      const struct ethosu_snapshot *before)
{
	return (state->now.status & before->status & STATUS_RUNNING) &&
	       state->now.qread >= before->qread && !state->job_started &&
	       state->now.time_ns - before->time_ns <= (u64)ETHOSU_LATE_POLLS * state->poll_ns;
}

/* For the process that is submitting @job. */
static inline void ethosu_job_note_submitter(struct ethosu_pmu_inference *job)
{
	job->queued_ns = ktime_get_ns();
	job->pid = task_tgid_nr(current);
	job->tid = task_pid_nr(current);
	strscpy_pad(job->comm, current->group_leader->comm, sizeof(job->comm));
}

#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

int ethosu_jobs_create(struct ethosu_npu *npu);

/* For an owner that reports them. */
void ethosu_job_begin(struct ethosu_npu *npu, const struct ethosu_pmu_inference *job);
void ethosu_job_end(struct ethosu_npu *npu, u32 flags, u64 qbase);
void ethosu_job_add_flags(struct ethosu_npu *npu, u32 flags);
bool ethosu_job_is_open(struct ethosu_npu *npu);

/* For polling. */
void ethosu_jobs_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before, bool lost);
void ethosu_jobs_find_end(struct ethosu_npu *npu);

#else

static inline int ethosu_jobs_create(struct ethosu_npu *npu) { return 0; }
static inline void ethosu_job_begin(struct ethosu_npu *npu,
				    const struct ethosu_pmu_inference *job) {}
static inline void ethosu_job_end(struct ethosu_npu *npu, u32 flags, u64 qbase) {}
static inline void ethosu_job_add_flags(struct ethosu_npu *npu, u32 flags) {}
static inline bool ethosu_job_is_open(struct ethosu_npu *npu) { return false; }
static inline void ethosu_jobs_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before,
					  bool lost) {}
static inline void ethosu_jobs_find_end(struct ethosu_npu *npu) {}

#endif

#endif /* ETHOSU_PMU_SAMPLER_JOBS_H */
