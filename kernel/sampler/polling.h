/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding jobs by polling. All need the NPU's lock, and follow an update. */
#ifndef ETHOSU_PMU_SAMPLER_POLLING_H
#define ETHOSU_PMU_SAMPLER_POLLING_H

#include <linux/time64.h>

#include "../state.h"

/* After this many polls' time, one job may have ended and another begun unseen. */
#define ETHOSU_LATE_POLLS	4

/* Polls rest once the NPU has been idle for this long. */
#define ETHOSU_REST_AFTER_NS	(2 * NSEC_PER_MSEC)

/* They can if the owner tells of each job's end, and its cycles then tell when it began. */
static inline bool ethosu_polling_may_rest(const struct ethosu_state *state, u64 now_ns)
{
	return state->hears_job_ends && state->clock_hz &&
	       now_ns - state->job_seen_ns > ETHOSU_REST_AFTER_NS;
}

/* Whether a poll has surely found the same job running as the one before it did. */
static inline bool ethosu_job_goes_on(const struct ethosu_state *state,
				      const struct ethosu_snapshot *before)
{
	return (state->now.status & before->status & STATUS_RUNNING) &&
	       state->now.qread >= before->qread && !state->job_started &&
	       state->now.time_ns - before->time_ns <= (u64)ETHOSU_LATE_POLLS * state->poll_ns;
}

#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

void ethosu_polling_find_running(struct ethosu_npu *npu);
void ethosu_polling_find_begin(struct ethosu_npu *npu, struct ethosu_snapshot *before, bool lost);
void ethosu_polling_find_end(struct ethosu_npu *npu);

#else

static inline void ethosu_polling_find_running(struct ethosu_npu *npu) {}
static inline void ethosu_polling_find_begin(struct ethosu_npu *npu,
					     struct ethosu_snapshot *before, bool lost) {}
static inline void ethosu_polling_find_end(struct ethosu_npu *npu) {}

#endif

#endif /* ETHOSU_PMU_SAMPLER_POLLING_H */
