// SPDX-License-Identifier: GPL-2.0-only
/* Each sampler's stream of records. uapi/ethosu_pmu.h describes them. */

#include <linux/hash.h>
#include <linux/math64.h>
#include <linux/slab.h>

#include "../ethosu_pmu.h"

static_assert(offsetof(struct ethosu_snapshot, counts) == sizeof(struct ethosu_pmu_record));

/*
 * Holds a LOST, a SETUP and a STOP with some to spare. It is kept free, so that
 * the stream can always be ended, and since perf disables an event whose ring
 * is quite full.
 */
#define RESERVE_BYTES	512

/* How often to see if the reader of a full ring has made room. */
#define RECHECK_NS	(2 * NSEC_PER_MSEC)

#define SAMPLER_FIELDS	(ETHOSU_PMU_SAMPLER_INFERENCES | ETHOSU_PMU_SAMPLER_SKIP_IDLE | \
			 ETHOSU_PMU_SAMPLER_POLL_US | ETHOSU_PMU_SAMPLER_LATENCY_US)

#define for_each_sampler(sampler, npu) list_for_each_entry(sampler, &(npu)->samplers, node)

struct ethosu_sampler *ethosu_sampler_create(struct perf_event *event)
{
	u64 interval_ns = event->attr.config1, options = event->attr.config2;
	u64 poll_ns = FIELD_GET(ETHOSU_PMU_SAMPLER_POLL_US, options) * NSEC_PER_USEC;
	bool inferences = options & ETHOSU_PMU_SAMPLER_INFERENCES;
	bool skip_idle = options & ETHOSU_PMU_SAMPLER_SKIP_IDLE;
	struct ethosu_sampler *sampler;

	/* If perf could multiplex it out, records would be lost with nothing to count them. */
	if (!event->attr.pinned || (options & ~SAMPLER_FIELDS) || (skip_idle && !inferences) ||
	    (poll_ns && poll_ns < ETHOSU_PMU_MIN_INTERVAL_NS) ||
	    (interval_ns && interval_ns < ETHOSU_PMU_MIN_INTERVAL_NS) ||
	    interval_ns > ETHOSU_PMU_MAX_INTERVAL_NS)
		return ERR_PTR(-EINVAL);

	sampler = kzalloc_obj(*sampler);
	if (!sampler)
		return ERR_PTR(-ENOMEM);

	INIT_LIST_HEAD(&sampler->node);
	sampler->event = event;
	sampler->interval_ns = interval_ns;
	sampler->latency_ns = FIELD_GET(ETHOSU_PMU_SAMPLER_LATENCY_US, options) * NSEC_PER_USEC;
	sampler->poll_ns = poll_ns ?: ETHOSU_POLL_NS;
	sampler->inferences = inferences;
	sampler->skip_idle = skip_idle;
	return sampler;
}

static size_t snapshot_size(const struct ethosu_snapshot *at)
{
	return sizeof(struct ethosu_pmu_record) + at->nr_counts * sizeof(at->counts[0]);
}

static void write_record(struct ethosu_sampler *sampler, struct ethosu_snapshot *at, u8 type,
			 const void *payload, size_t size)
{
	if (!sampler->ring.written)
		sampler->publish_ns = at->time_ns + sampler->latency_ns;

	at->type = type;
	at->size = snapshot_size(at) + size;
	ethosu_ring_write(&sampler->ring, at, snapshot_size(at));
	if (size)
		ethosu_ring_write(&sampler->ring, payload, size);

	if (ethosu_ring_until_due(&sampler->ring) <= 0)
		sampler->publish_ns = 0;
}

static void write_losses(struct ethosu_sampler *sampler, struct ethosu_snapshot *at)
{
	write_record(sampler, at, ETHOSU_PMU_RECORD_LOST, &sampler->lost, sizeof(sampler->lost));
	if (sampler->lost.setups)
		write_record(sampler, at, ETHOSU_PMU_RECORD_SETUP, &sampler->setup,
			     sizeof(sampler->setup));
	memset(&sampler->lost, 0, sizeof(sampler->lost));
	sampler->losing = false;
}

static void count_loss(struct ethosu_sampler *sampler, u8 type)
{
	if (!sampler->losing)
		sampler->publish_ns = 0;
	sampler->losing = true;
	sampler->lost.samples += type == ETHOSU_PMU_RECORD_SAMPLE;
	sampler->lost.inferences += type == ETHOSU_PMU_RECORD_END;
	sampler->lost.gaps += type == ETHOSU_PMU_RECORD_GAP;
	sampler->lost.setups += type == ETHOSU_PMU_RECORD_SETUP;
}

static bool emit(struct ethosu_sampler *sampler, struct ethosu_snapshot *at, u8 type,
		 const void *payload, size_t size)
{
	size_t needed = snapshot_size(at) + size + RESERVE_BYTES * (1 + sampler->losing);

	if (unlikely(ethosu_ring_room(&sampler->ring) < needed)) {
		count_loss(sampler, type);
		return false;
	}
	if (unlikely(sampler->losing))
		write_losses(sampler, at);
	write_record(sampler, at, type, payload, size);
	return true;
}

static void emit_sample(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	sampler->samples += emit(sampler, &npu->now, ETHOSU_PMU_RECORD_SAMPLE, NULL, 0);
}

static void emit_gap(struct ethosu_npu *npu, struct ethosu_sampler *sampler, u32 cause,
		     u64 since_ns)
{
	struct ethosu_pmu_gap gap = { .since_ns = since_ns, .cause = cause };

	emit(sampler, &npu->now, ETHOSU_PMU_RECORD_GAP, &gap, sizeof(gap));
}

/* Opening the ring again is also how we learn that the reader has made room. */
static void publish(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	sampler->publish_ns = ETHOSU_NEVER;
	if (!sampler->ring.pages)
		return;

	ethosu_ring_close(&sampler->ring);
	ethosu_ring_open(&sampler->ring, sampler->event);
	if (!sampler->losing)
		return;
	if (ethosu_ring_room(&sampler->ring) > 2 * RESERVE_BYTES)
		write_losses(sampler, &npu->now);
	else
		sampler->publish_ns = npu->now.time_ns + RECHECK_NS;
}

static void refresh(struct ethosu_npu *npu, struct ethosu_sampler *sampler, bool force)
{
	struct ethosu_pmu_setup setup = { .clock_hz = npu->clock_hz };

	if (sampler->interval_ns)
		setup.interval_ns = max(sampler->interval_ns, npu->timer.floor_ns);
	if (npu->poll_ns)
		setup.poll_ns = clamp_t(u64, npu->timer.floor_ns, npu->poll_ns, U32_MAX);
	if (npu->traced)
		setup.flags |= ETHOSU_PMU_SETUP_EXACT_BOUNDARIES;
	if (npu->owner->leaves_only_job_timer)
		setup.flags |= ETHOSU_PMU_SETUP_NO_IDLE_CYCLES;
	memcpy(setup.config, npu->counters.config, sizeof(setup.config));

	if (!force && !memcmp(&setup, &sampler->setup, sizeof(setup)))
		return;
	/* In this order, since a pending LOST repeats the set-up that it was counted under. */
	emit(sampler, &npu->now, ETHOSU_PMU_RECORD_SETUP, &setup, sizeof(setup));
	sampler->setup = setup;
}

static void choose_poll(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;

	npu->poll_ns = npu->active && npu->owner->runs_on_firmware ? ETHOSU_POLL_NS : 0;
	for_each_sampler(sampler, npu)
		if (sampler->inferences && !npu->traced)
			npu->poll_ns = min_not_zero(npu->poll_ns, sampler->poll_ns);

	/* Nothing would ever end it. */
	if (!npu->poll_ns && !npu->traced)
		npu->in_job = false;
}

/* Call after changing anything that a SETUP record tells, straight after an update. */
void ethosu_samplers_refresh(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;

	choose_poll(npu);
	for_each_sampler(sampler, npu)
		refresh(npu, sampler, false);
}

/* Two samplers can be redirected to one ring, but only one handle to it may be open. */
static bool ring_in_use(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_sampler *other;

	for_each_sampler(other, npu)
		if (other->ring.pages && other->ring.handle.rb == READ_ONCE(event->rb))
			return true;
	return false;
}

void ethosu_sampler_start(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	u64 now_ns = npu->now.time_ns;

	if (!list_empty(&sampler->node) || ring_in_use(npu, sampler->event) ||
	    !ethosu_ring_open(&sampler->ring, sampler->event))
		return;

	list_add_tail(&sampler->node, &npu->samplers);
	sampler->in_job = false;
	sampler->sample_ns = now_ns + sampler->interval_ns;
	sampler->publish_ns = ETHOSU_NEVER;
	sampler->cost.missed = 0;
	sampler->cost.interrupts = npu->timer.interrupts;
	sampler->cost.busy_ns = npu->timer.busy_ns;

	choose_poll(npu);
	refresh(npu, sampler, true);
	if (ethosu_open_gap(npu))
		emit_gap(npu, sampler, ethosu_open_gap(npu),
			 npu->migrating && sampler->stopped_ns ? sampler->stopped_ns : now_ns);
	if (npu->uncounted)
		emit_gap(npu, sampler, ETHOSU_PMU_GAP_OWNER, now_ns);
	ethosu_samplers_refresh(npu);
}

void ethosu_sampler_stop(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	struct ethosu_pmu_stop *cost = &sampler->cost;

	if (list_empty(&sampler->node))
		return;

	cost->interrupts = npu->timer.interrupts - cost->interrupts;
	cost->busy_ns = npu->timer.busy_ns - cost->busy_ns;
	if (ethosu_ring_room(&sampler->ring) >= RESERVE_BYTES) {
		if (sampler->losing)
			write_losses(sampler, &npu->now);
		write_record(sampler, &npu->now, ETHOSU_PMU_RECORD_STOP, cost, sizeof(*cost));
	}
	ethosu_ring_close(&sampler->ring);
	list_del_init(&sampler->node);
	sampler->stopped_ns = npu->now.time_ns;
	ethosu_samplers_refresh(npu);
}

void ethosu_sampler_read(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	if (list_empty(&sampler->node))
		return;

	if (sampler->losing)
		publish(npu, sampler);
	emit_sample(npu, sampler);
	publish(npu, sampler);
}

void ethosu_samplers_gap(struct ethosu_npu *npu, u32 cause)
{
	struct ethosu_sampler *sampler;

	for_each_sampler(sampler, npu)
		emit_gap(npu, sampler, cause, npu->checked_ns);
}

/* Steps of the golden ratio spread any number of jobs' samples evenly over the interval. */
static void shift_phase(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	u32 phase = (u32)npu->job.info.sequence * GOLDEN_RATIO_32;

	if (sampler->skip_idle)
		sampler->sample_ns = npu->now.time_ns +
				     mul_u64_u32_shr(sampler->interval_ns, phase, 32);
}

void ethosu_samplers_begin(struct ethosu_npu *npu, struct ethosu_snapshot *at)
{
	struct ethosu_pmu_inference *info = &npu->job.info;
	struct ethosu_sampler *sampler;

	for_each_sampler(sampler, npu) {
		if (!sampler->inferences)
			continue;
		emit(sampler, at, ETHOSU_PMU_RECORD_BEGIN, info, sizeof(*info));
		sampler->in_job = true;
		if (npu->traced)
			shift_phase(npu, sampler);
	}
}

void ethosu_samplers_end(struct ethosu_npu *npu, struct ethosu_snapshot *at)
{
	struct ethosu_pmu_inference *info = &npu->job.info;
	struct ethosu_sampler *sampler;

	for_each_sampler(sampler, npu) {
		if (!sampler->in_job)
			continue;
		emit(sampler, at, ETHOSU_PMU_RECORD_END, info, sizeof(*info));
		sampler->in_job = false;
		/* A polled job is already under way when it is found, so shift before the next. */
		if (!npu->traced && !(npu->now.status & STATUS_RUNNING))
			shift_phase(npu, sampler);
	}
}

static bool wants_sample(const struct ethosu_sampler *sampler)
{
	return sampler->in_job || !sampler->skip_idle;
}

/* Without exact boundaries the clock runs on between jobs, as it also serves to find them. */
static u64 next_sample_ns(struct ethosu_npu *npu, const struct ethosu_sampler *sampler)
{
	if (sampler->interval_ns && (wants_sample(sampler) || !npu->traced))
		return sampler->sample_ns;
	return ETHOSU_NEVER;
}

/*
 * A tick delays a job that is about to start, so none falls just before a start. At a
 * fixed interval that blind spot would recur all through the job: move it by up to 1/8.
 */
static bool dithers(struct ethosu_npu *npu, const struct ethosu_sampler *sampler)
{
	return !npu->traced && sampler->skip_idle;
}

static void dither(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	u32 step = (u32)npu->timer.interrupts * GOLDEN_RATIO_32;

	sampler->sample_ns += mul_u64_u32_shr(sampler->interval_ns / 4, step, 32) -
			      sampler->interval_ns / 8;
}

static void take_due_sample(struct ethosu_npu *npu, struct ethosu_sampler *sampler)
{
	u64 late_ns = npu->now.time_ns - sampler->sample_ns;
	u64 missed = 0;

	if (unlikely(late_ns >= sampler->interval_ns))
		missed = div64_u64(late_ns, sampler->interval_ns);
	sampler->sample_ns += (missed + 1) * sampler->interval_ns;
	if (dithers(npu, sampler))
		dither(npu, sampler);

	if (wants_sample(sampler)) {
		sampler->cost.missed += missed;
		emit_sample(npu, sampler);
	}
}

/* Takes the samples that are due. Returns when the samplers next need the timer. */
u64 ethosu_samplers_tick(struct ethosu_npu *npu)
{
	u64 now_ns = npu->now.time_ns, deadline_ns = ETHOSU_NEVER;
	struct ethosu_sampler *sampler;

	for_each_sampler(sampler, npu) {
		u64 next_ns = next_sample_ns(npu, sampler);

		if (next_ns <= now_ns) {
			take_due_sample(npu, sampler);
			next_ns = sampler->sample_ns;
		}
		/* A little early, if that saves an interrupt of its own. */
		if (sampler->publish_ns <= (next_ns == ETHOSU_NEVER ? now_ns : next_ns))
			publish(npu, sampler);
		deadline_ns = min3(deadline_ns, next_ns, sampler->publish_ns);
	}
	return deadline_ns;
}

/* Lets the timer write the next samples by itself, if nothing else is due before @until_ns. */
void ethosu_samplers_plan_burst(struct ethosu_npu *npu, u64 until_ns)
{
	struct ethosu_sampler *sampler = list_first_entry(&npu->samplers, typeof(*sampler), node);
	size_t size = snapshot_size(&npu->now), span;

	if (!list_is_singular(&npu->samplers) || !wants_sample(sampler) || sampler->losing ||
	    !sampler->ring.written || sampler->sample_ns != npu->timer.deadline_ns ||
	    sampler->interval_ns < npu->timer.floor_ns || !sampler->interval_ns ||
	    (npu->poll_ns && sampler->interval_ns > npu->poll_ns) || dithers(npu, sampler))
		return;

	npu->burst.cursor = ethosu_ring_span(&sampler->ring, &span);
	span = clamp_t(long, ethosu_ring_until_due(&sampler->ring), 0, span);
	until_ns = min(until_ns, sampler->publish_ns);
	/* A burst copies the whole snapshot, which may be longer than the record. */
	if (span < sizeof(npu->now) || ethosu_ring_room(&sampler->ring) < span + RESERVE_BYTES ||
	    until_ns <= sampler->sample_ns)
		return;

	npu->now.type = ETHOSU_PMU_RECORD_SAMPLE;
	npu->now.size = size;
	npu->burst.sampler = sampler;
	npu->burst.left = min_t(u64, (span - sizeof(npu->now)) / size + 1,
				div64_u64(until_ns - sampler->sample_ns, sampler->interval_ns));
}

/* Publishes the rings that are due. */
void ethosu_samplers_publish(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;

	for_each_sampler(sampler, npu)
		if (sampler->publish_ns <= npu->now.time_ns)
			publish(npu, sampler);
}

u64 ethosu_samplers_deadline(struct ethosu_npu *npu)
{
	struct ethosu_sampler *sampler;
	u64 deadline_ns = ETHOSU_NEVER;

	for_each_sampler(sampler, npu)
		deadline_ns = min3(deadline_ns, next_sample_ns(npu, sampler), sampler->publish_ns);
	return deadline_ns;
}
