/* SPDX-License-Identifier: GPL-2.0-only */
/* Where jobs begin and end. All need the NPU's lock, and follow an update. */
#ifndef ETHOSU_PMU_JOBS_H
#define ETHOSU_PMU_JOBS_H

#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "state.h"

/* For the thread that is submitting @job. */
static inline void ethosu_job_note_submitter(struct ethosu_pmu_inference *job, u64 now_ns)
{
	*job = (struct ethosu_pmu_inference) {
		.queued_ns = now_ns,
		.pid = task_tgid_nr(current),
		.tid = task_pid_nr(current),
	};
	/* The kernel pads it with NULs. Our own last one serves while it is being renamed. */
	memcpy(job->comm, current->group_leader->comm, sizeof(job->comm) - 1);
}

void ethosu_job_begin(struct ethosu_npu *npu, const struct ethosu_pmu_inference *job,
		      struct ethosu_snapshot *at);
void ethosu_job_end(struct ethosu_npu *npu, u32 flags, u64 qbase, struct ethosu_snapshot *at);

/* The time that jobs have taken up to @now_ns, where the owner reports them. */
static inline u64 ethosu_jobs_busy_ns(const struct ethosu_state *state, u64 now_ns)
{
	return state->busy_ns + (state->in_job ? now_ns - state->job.begin_ns : 0);
}

#endif /* ETHOSU_PMU_JOBS_H */
