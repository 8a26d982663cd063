// SPDX-License-Identifier: GPL-2.0-only
/* An NPU's samplers: their options, and the records that are not timed samples. */

#include <linux/bitfield.h>
#include <linux/pid_namespace.h>

#include "../compat.h"
#include "samplers.h"
#include "schedule.h"

#define DEFAULT_POLL_NS	(100 * NSEC_PER_USEC)

#define NEEDS_INFERENCES (ETHOSU_PMU_SAMPLER_SKIP_IDLE | ETHOSU_PMU_SAMPLER_TURN_JOBS | \
			  ETHOSU_PMU_SAMPLER_EARLY)
#define SAMPLER_FIELDS	(ETHOSU_PMU_SAMPLER_INFERENCES | NEEDS_INFERENCES | \
			 ETHOSU_PMU_SAMPLER_MAY_SLEEP | \
			 ETHOSU_PMU_SAMPLER_POLL_US | ETHOSU_PMU_SAMPLER_LATENCY_US)

int ethosu_samplers_create(struct ethosu_npu *npu)
{
	npu->samplers = kzalloc_obj(*npu->samplers, GFP_KERNEL);
	if (!npu->samplers)
		return -ENOMEM;

	INIT_LIST_HEAD(&npu->samplers->list);
	return 0;
}

struct ethosu_sampler *ethosu_sampler_create(struct perf_event *event)
{
	u64 interval_ns = event->attr.config1, options = event->attr.config2;
	u64 poll_ns = FIELD_GET(ETHOSU_PMU_SAMPLER_POLL_US, options) * NSEC_PER_USEC;
	bool inferences = options & ETHOSU_PMU_SAMPLER_INFERENCES;
	struct ethosu_sampler *sampler;

	/* If perf could multiplex it out, records would be lost with nothing to count them. */
	if (!event->attr.pinned || (options & ~SAMPLER_FIELDS) ||
	    ((options & NEEDS_INFERENCES) && !inferences) ||
	    (poll_ns && poll_ns < ETHOSU_PMU_MIN_INTERVAL_NS) ||
	    (interval_ns && interval_ns < ETHOSU_PMU_MIN_INTERVAL_NS) ||
	    interval_ns > ETHOSU_PMU_MAX_INTERVAL_NS)
		return ERR_PTR(-EINVAL);

	sampler = kzalloc_obj(*sampler, GFP_KERNEL);
	if (!sampler)
		return ERR_PTR(-ENOMEM);

	INIT_LIST_HEAD(&sampler->node);
	sampler->stream.event = event;
	sampler->stream.latency_ns = FIELD_GET(ETHOSU_PMU_SAMPLER_LATENCY_US, options) *
				     NSEC_PER_USEC;
	sampler->interval_ns = interval_ns;
	sampler->poll_ns = poll_ns ?: DEFAULT_POLL_NS;
	sampler->inferences = inferences;
	sampler->early = options & ETHOSU_PMU_SAMPLER_EARLY;
	sampler->skip_idle = options & ETHOSU_PMU_SAMPLER_SKIP_IDLE;
	return sampler;
}

u64 ethosu_sampler_count(const struct ethosu_sampler *sampler)
{
	return sampler->samples;
}

/* Steps of the golden ratio spread any number of jobs' samples evenly over the interval. */
static u64 ethosu_sampler_first_delay_ns(const struct ethosu_sampler *sampler,
					 const struct ethosu_state *state)
{
	u32 phase = state->job.sequence * GOLDEN_RATIO_32;

	return sampler->skip_idle ? mul_u64_u32_shr(sampler->interval_ns, phase, 32) :
				    sampler->interval_ns;
}

/*
 * Starts or stops the sampler's clock. Where jobs are polled for, it runs on between
 * them, as it also serves to find them.
 */
static void ethosu_sampler_set_pace(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	const struct ethosu_state *state = npu->state;

	if (!sampler->interval_ns)
		return;

	if (sampler->skip_idle && !state->exact_jobs)
		sampler->run_on_ns = state->blocked ? 0 : ETHOSU_NEVER;
	sampler->wants_samples = !sampler->skip_idle ||
				 (sampler->in_job && npu->board.samples_in_jobs);
	if (!sampler->wants_samples && state->now.time_ns >= sampler->run_on_ns)
		sampler->sample_ns = ETHOSU_NEVER;
	else if (sampler->sample_ns == ETHOSU_NEVER)
		sampler->sample_ns = state->now.time_ns +
				     ethosu_sampler_first_delay_ns(sampler, state);
}

static void ethosu_sampler_write_setup(struct ethosu_npu *npu, struct ethosu_sampler *sampler,
				       bool force)
{
	struct ethosu_state *state = npu->state;
	struct ethosu_pmu_setup setup = {
		.clock_hz = state->clock_hz,
		.flags = state->clock_flags,
	};
	u64 floor_ns = npu->samplers->floor_ns;

	if (sampler->interval_ns)
		setup.interval_ns = max(sampler->interval_ns, floor_ns);
	if (state->poll_ns)
		setup.poll_ns = clamp_t(u64, floor_ns, state->poll_ns, U32_MAX);
	if (state->exact_jobs)
		setup.flags |= ETHOSU_PMU_SETUP_EXACT_BOUNDARIES;
	setup.flags |= state->kept_awake ? ETHOSU_PMU_SETUP_KEPT_AWAKE :
					   ETHOSU_PMU_SETUP_NO_IDLE_CYCLES;
	memcpy(setup.config, state->counted, sizeof(setup.config));
	for (u32 hidden = state->hidden; hidden; hidden &= hidden - 1)
		setup.config[__ffs(hidden)] = 0;

	ethosu_stream_write_setup(&sampler->stream, &state->now, &setup, force);
}

static void ethosu_samplers_choose_poll(struct ethosu_npu *npu)
{
	struct ethosu_state *state = npu->state;
	struct ethosu_sampler *sampler;

	state->poll_ns = 0;
	ethosu_for_each_sampler(sampler, npu->samplers) {
		if (sampler->inferences && !state->exact_jobs)
			state->poll_ns = min_not_zero(state->poll_ns, sampler->poll_ns);
		ethosu_sampler_set_pace(npu, sampler);
	}
}

/* Tells each sampler of what has changed since its last SETUP. */
void ethosu_samplers_refresh(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;

	ethosu_samplers_choose_poll(npu);
	ethosu_for_each_sampler(sampler, npu->samplers)
		ethosu_sampler_write_setup(npu, sampler, false);
}

static void ethosu_sampler_write_gap(struct ethosu_npu *npu, struct ethosu_sampler *sampler,
				     u32 cause, u64 since_ns)
{
	struct ethosu_pmu_gap gap = { .since_ns = since_ns, .cause = cause };

	ethosu_stream_write_checked(&sampler->stream, &npu->state->now, ETHOSU_PMU_RECORD_GAP,
				    &gap, sizeof(gap));
}

void ethosu_samplers_gap(struct ethosu_npu *npu, u32 cause)
{
	struct ethosu_sampler *sampler;

	ethosu_for_each_sampler(sampler, npu->samplers)
		ethosu_sampler_write_gap(npu, sampler, cause, npu->state->checked_ns);
}

/* 0 if the task has gone, or cannot be seen from @ns. */
static u32 ethosu_pid_in(u32 pid, struct pid_namespace *ns)
{
	rcu_read_lock();
	pid = pid_nr_ns(find_pid_ns(pid, &init_pid_ns), ns);
	rcu_read_unlock();
	return pid;
}

static void ethosu_sampler_write_job(struct ethosu_npu *npu, struct ethosu_sampler *sampler,
				     struct ethosu_snapshot *at, u8 type)
{
	struct pid_namespace *ns = sampler->stream.event->ns;
	struct ethosu_pmu_inference job = npu->state->job;

	job.flags |= sampler->job_flags;
	if (unlikely(ns != &init_pid_ns)) {
		job.pid = ethosu_pid_in(job.pid, ns);
		job.tid = ethosu_pid_in(job.tid, ns);
	}
	ethosu_stream_write(&sampler->stream, at, type, &job, sizeof(job));
}

/* @flags are the job's for this sampler alone. */
static void ethosu_sampler_begin(struct ethosu_npu *npu, struct ethosu_sampler *sampler,
				 struct ethosu_snapshot *at, u32 flags)
{
	bool early = (npu->state->job.flags | flags) & ETHOSU_PMU_INFERENCE_EARLY;

	if (!sampler->inferences || (early && !sampler->early))
		return;

	sampler->job_flags = flags;
	sampler->in_job = true;
	ethosu_sampler_write_job(npu, sampler, at, ETHOSU_PMU_RECORD_BEGIN);
	ethosu_sampler_set_pace(npu, sampler);
}

/* Two samplers can be redirected to one ring, but only one handle to it may be open. */
static bool ethosu_ring_is_in_use(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_sampler *other;

	ethosu_for_each_sampler(other, npu->samplers) {
		const struct ethosu_ring *ring = &other->stream.ring;

		if (ring->pages && ring->handle.rb == READ_ONCE(event->rb))
			return true;
	}
	return false;
}

static u64 ethosu_interrupts(struct ethosu_npu *npu)
{
	return npu->samplers->interrupts + npu->state->watchdog_ticks;
}

void ethosu_sampler_start(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	struct ethosu_samplers *samplers = npu->samplers;
	const struct ethosu_state *state = npu->state;
	u32 gap = ethosu_state_open_gap(state);
	u64 now_ns = state->now.time_ns;

	if (ethosu_ring_is_in_use(npu, sampler->stream.event) ||
	    !ethosu_stream_open(&sampler->stream))
		return;

	list_add_tail(&sampler->node, &samplers->list);
	samplers->idle_sample_ns = 0;
	sampler->in_job = false;
	sampler->sample_ns = ETHOSU_NEVER;
	sampler->cost.missed = 0;
	sampler->cost.interrupts = ethosu_interrupts(npu);
	sampler->cost.busy_ns = samplers->busy_ns;

	ethosu_samplers_choose_poll(npu);
	ethosu_sampler_write_setup(npu, sampler, true);
	if (gap)
		ethosu_sampler_write_gap(npu, sampler, gap,
					 state->migrating ? sampler->stopped_ns ?: now_ns : now_ns);
	if (state->displaced_reported)
		ethosu_sampler_write_gap(npu, sampler, ETHOSU_PMU_GAP_OWNER, now_ns);
	if (state->in_job)
		ethosu_sampler_begin(npu, sampler, &npu->state->now, ETHOSU_PMU_INFERENCE_EARLY);
	ethosu_samplers_refresh(npu);
}

void ethosu_sampler_stop(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	struct ethosu_pmu_stop *cost = &sampler->cost;

	if (list_empty(&sampler->node))
		return;

	cost->interrupts = ethosu_interrupts(npu) - cost->interrupts;
	cost->busy_ns = npu->samplers->busy_ns - cost->busy_ns;
	ethosu_stream_close(&sampler->stream, &npu->state->now, cost);
	list_del_init(&sampler->node);
	sampler->stopped_ns = npu->state->now.time_ns;
	ethosu_samplers_refresh(npu);
}

void ethosu_sampler_read(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	struct ethosu_stream *stream = &sampler->stream;
	struct ethosu_snapshot *now = &npu->state->now;

	if (list_empty(&sampler->node))
		return;

	if (stream->losing)
		ethosu_stream_publish(stream, now, now->time_ns);
	sampler->samples += ethosu_stream_write_checked(stream, now, ETHOSU_PMU_RECORD_SAMPLE,
							NULL, 0);
	ethosu_stream_publish(stream, now, now->time_ns);
}

void ethosu_samplers_begin(struct ethosu_npu *npu, struct ethosu_snapshot *at)
{
	struct ethosu_sampler *sampler;

	ethosu_for_each_sampler(sampler, npu->samplers)
		ethosu_sampler_begin(npu, sampler, at, 0);
}

static void ethosu_sampler_plan_next_job(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	const struct ethosu_state *state = npu->state;
	u64 now_ns = state->now.time_ns, interval_ns = sampler->interval_ns;

	if (state->exact_jobs) {
		/* Starting the timer delays a job, and very short ones would feel that. */
		bool come_fast = now_ns - sampler->job_end_ns < 2 * interval_ns;

		sampler->run_on_ns = come_fast ? now_ns + interval_ns : 0;
		sampler->job_end_ns = now_ns;
	} else if (!(state->now.status & STATUS_RUNNING)) {
		/* A polled job is under way when it is found, so take its phase now. */
		sampler->sample_ns = ETHOSU_NEVER;
	}
}

void ethosu_samplers_end(struct ethosu_npu *npu, struct ethosu_snapshot *at)
{
	struct ethosu_sampler *sampler;

	ethosu_for_each_sampler(sampler, npu->samplers) {
		if (!sampler->in_job)
			continue;
		ethosu_sampler_write_job(npu, sampler, at, ETHOSU_PMU_RECORD_END);
		sampler->in_job = false;
		if (sampler->skip_idle && npu->board.samples_in_jobs)
			ethosu_sampler_plan_next_job(npu, sampler);
		ethosu_sampler_set_pace(npu, sampler);
	}
}

/* Publishes the rings that are due. */
void ethosu_samplers_publish(struct ethosu_npu *npu)
{
	struct ethosu_snapshot *now = &npu->state->now;
	struct ethosu_sampler *sampler;

	ethosu_for_each_sampler(sampler, npu->samplers)
		if (sampler->stream.publish_ns <= now->time_ns)
			ethosu_stream_publish(&sampler->stream, now, now->time_ns);
}
