/* SPDX-License-Identifier: GPL-2.0-only */
/* When each sampler takes a sample. What every tick runs is inline. */
#ifndef ETHOSU_PMU_SAMPLER_SCHEDULE_H
#define ETHOSU_PMU_SAMPLER_SCHEDULE_H

#include <linux/hash.h>
#include <linux/math64.h>

#include "../state.h"
#include "stream.h"

struct ethosu_sampler {
	struct list_head node;
	u64 interval_ns;
	u64 sample_ns;		/* when the next sample is due, or ETHOSU_NEVER */
	u64 run_on_ns;		/* until then, its clock runs between jobs too */
	u64 job_end_ns;
	u64 samples;
	u32 poll_ns;
	u32 job_flags;
	bool inferences;
	bool early;
	bool skip_idle;
	bool wants_samples;	/* now */
	bool in_job;
	struct ethosu_stream stream;
	struct ethosu_pmu_stop cost;
	u64 stopped_ns;
};

struct ethosu_samplers {
	struct list_head list;
	u64 idle_sample_ns;	/* no sample of an idle NPU is due before this time */
	/* Of the timer that serves them. */
	u64 floor_ns;		/* the shortest period that its CPU can afford */
	u64 interrupts;
	u64 busy_ns;
};

#define ethosu_for_each_sampler(sampler, samplers) \
	list_for_each_entry(sampler, &(samplers)->list, node)

void ethosu_samplers_publish(struct ethosu_npu *npu);

static inline u64 ethosu_samplers_deadline(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;
	u64 deadline_ns = ETHOSU_NEVER;

	ethosu_for_each_sampler(sampler, npu->samplers)
		deadline_ns = min3(deadline_ns, sampler->sample_ns, sampler->stream.publish_ns);
	return deadline_ns;
}

/*
 * A tick delays a job that is about to start, so none falls just before a start. At a
 * fixed interval that blind spot would recur all through the job: move it by up to 1/8.
 */
static __always_inline u64 ethosu_dither_ns(u64 interval_ns, u32 tick)
{
	return mul_u64_u32_shr(interval_ns >> 2, tick * GOLDEN_RATIO_32, 32) - (interval_ns >> 3);
}

static __always_inline void ethosu_sampler_tick(struct ethosu_sampler *sampler,
						struct ethosu_snapshot *at, u64 now_ns, u32 tick)
{
	u64 interval_ns = sampler->interval_ns, next_ns = sampler->sample_ns + interval_ns;

	if (unlikely(next_ns <= now_ns)) {
		u64 missed = div64_u64(now_ns - sampler->sample_ns, interval_ns);

		next_ns += missed * interval_ns;
		if (sampler->wants_samples)
			sampler->cost.missed += missed;
	}
	if (sampler->skip_idle)
		next_ns += ethosu_dither_ns(interval_ns, tick);
	sampler->sample_ns = next_ns;

	if (likely(sampler->wants_samples))
		sampler->samples += ethosu_stream_write(&sampler->stream, at,
							ETHOSU_PMU_RECORD_SAMPLE, NULL, 0);
	else if (now_ns >= sampler->run_on_ns)
		sampler->sample_ns = ETHOSU_NEVER;
}

/* Takes the samples that are due. Returns when the samplers next need the timer. */
static __always_inline u64 ethosu_samplers_tick(struct ethosu_samplers *samplers,
						struct ethosu_snapshot *at, u64 now_ns)
{
	u64 deadline_ns = ETHOSU_NEVER, idle_sample_ns = ETHOSU_NEVER;
	struct ethosu_sampler *sampler;

	ethosu_for_each_sampler(sampler, samplers) {
		struct ethosu_stream *stream = &sampler->stream;
		u64 next_ns;

		if (sampler->sample_ns <= now_ns)
			ethosu_sampler_tick(sampler, at, now_ns, samplers->interrupts);
		next_ns = sampler->sample_ns;
		if (!sampler->skip_idle)
			idle_sample_ns = min(idle_sample_ns, next_ns);

		/* A little early, if that saves an interrupt of its own. */
		if (unlikely(stream->publish_ns < next_ns)) {
			if (next_ns != ETHOSU_NEVER || stream->publish_ns <= now_ns)
				ethosu_stream_publish(stream, at, now_ns);
			next_ns = min(next_ns, stream->publish_ns);
		}
		deadline_ns = min(deadline_ns, next_ns);
	}
	samplers->idle_sample_ns = idle_sample_ns;
	return deadline_ns;
}

#endif /* ETHOSU_PMU_SAMPLER_SCHEDULE_H */
