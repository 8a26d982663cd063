// SPDX-License-Identifier: MIT
#include "tally.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "array.h"
#include "pmu/metrics.h"
#include "units.h"

/* Long lists get fewer bins for each stream, to keep the worst case to some tens of MB. */
#define BINS 1024
#define SHORT_LIST 16

enum job_role job_role_of(const struct ethosu_mon_inference *inference, const struct job *job,
			  uint32_t pid)
{
	if (pid && inference->pid != pid)
		return JOB_IS_ANOTHERS;
	if (inference->flags & ETHOSU_MON_INFERENCE_EARLY)
		return JOB_IS_EARLY;
	return job && job->left_out ? JOB_IS_WARMUP : JOB_COUNTS;
}

static void clear_population(struct population *population, size_t num_events)
{
	for (size_t i = 0; i < NUM_TIMES; i++)
		distribution_clear(&population->times_ns[i]);
	for (size_t i = 0; population->counts && i < num_events; i++)
		distribution_clear(&population->counts[i]);
	free(population->counts);
}

static void clear_period(struct tally *tally)
{
	clear_population(&tally->period.all, tally->num_events);
	for (size_t i = 0; i < tally->period.num_streams; i++)
		clear_population(&tally->period.streams[i].population, tally->num_events);
	memset(&tally->period, 0, sizeof(tally->period));
}

void tally_free(struct tally *tally)
{
	clear_period(tally);
	free(tally->events);
	free(tally->counting);
}

static void add_gap_cause(struct period *period, uint32_t cause)
{
	/* That one shows as events that are not counted. */
	period->disturbed |= cause != ETHOSU_MON_GAP_OWNER;
	/* Polling is blind in any gap, and these two can stop the sampler too. */
	period->unwatched |= (period->disturbed && period->approximate) ||
			     cause == ETHOSU_MON_GAP_HOTPLUG || cause == ETHOSU_MON_GAP_TAKEN;

	for (size_t i = 0; i < period->num_gap_causes; i++) {
		if (period->gap_causes[i] == cause)
			return;
	}
	if (period->num_gap_causes < MAX_GAP_CAUSES)
		period->gap_causes[period->num_gap_causes++] = cause;
}

int tally_restart(struct tally *tally)
{
	struct period *period = &tally->period;
	uint64_t now_ns = period->end_ns;

	clear_period(tally);
	period->start_ns = now_ns;
	period->end_ns = now_ns;
	period->approximate = !tally->status.exact_boundaries;
	if (tally->open_gap) {
		period->gaps = 1;
		add_gap_cause(period, tally->open_gap);
	}
	for (size_t i = 0; i < tally->num_events; i++) {
		tally->events[i].count = 0;
		tally->events[i].counted_ns = 0;
		tally->events[i].counted_cycles = 0;
	}
	period->all.counts = array_new(tally->num_events, sizeof(*period->all.counts));
	return period->all.counts ? 0 : -ENOMEM;
}

static void list_counting(struct tally *tally, const struct ethosu_mon_record *record)
{
	const bool *first = record->counting, *end = first + tally->num_events;

	tally->num_counting = 0;
	for (const bool *next = first; (next = memchr(next, true, end - next)); next++)
		tally->counting[tally->num_counting++] = next - first;
}

static int start(struct tally *tally, const struct record *record)
{
	tally->num_events = record->monitor->num_events;
	tally->events = array_new(tally->num_events, sizeof(*tally->events));
	tally->counting = array_new(tally->num_events, sizeof(*tally->counting));
	if (!tally->events || !tally->counting)
		return -ENOMEM;

	for (size_t i = 0; i < tally->num_events; i++) {
		bool moves_when_idle = ethosu_mon_events_get(tally->list, i)->flags &
				       ETHOSU_MON_EVENT_IDLE;

		tally->events[i].last_value = record->monitor->values[i];
		tally->events[i].booked_at_end = tally->pid ||
						 (tally->has_warmup && !moves_when_idle);
	}
	tally->active = find_event(tally->list, "npu_active");
	tally->status.exact_boundaries = record->status->exact_boundaries;
	tally->period.end_ns = record->monitor->time_ns;
	tally->last_cycles = record->monitor->cycles;
	list_counting(tally, record->monitor);
	return tally_restart(tally);
}

static double cycles_to_ns(uint64_t cycles, uint64_t clock_hz)
{
	return (double)cycles * NS_PER_S / (double)clock_hz;
}

static void book(struct tally *tally, size_t index, uint64_t count)
{
	struct period *period = &tally->period;

	tally->events[index].count += count;
	if ((int)index != tally->active || !count)
		return;
	if (tally->clock_hz)
		period->busy_ns += cycles_to_ns(count, tally->clock_hz);
	else
		period->unclocked_cycles += count;
	period->clock_is_bound |= !tally->fixed_clock_hz && tally->status.clock_at_most;
}

static void book_rise(struct tally *tally, const struct ethosu_mon_record *record, size_t index)
{
	struct tallied_event *event = &tally->events[index];

	if (!event->booked_at_end)
		book(tally, index, record->values[index] - event->last_value);
	event->last_value = record->values[index];
}

/* A rate that is measured comes only after the first jobs, and holds for them too. */
static void follow_clock(struct tally *tally, const struct ethosu_mon_status *status)
{
	uint64_t clock_hz = tally->fixed_clock_hz ?: status->clock_hz;
	struct period *period = &tally->period;

	if (clock_hz == tally->clock_hz)
		return;
	period->clock_changed |= tally->clock_hz && period->busy_ns;
	if (clock_hz) {
		period->busy_ns += cycles_to_ns(period->unclocked_cycles, clock_hz);
		period->unclocked_cycles = 0;
	}
	tally->clock_hz = clock_hz;
}

static void follow_gaps(struct tally *tally, const struct record *record)
{
	const struct ethosu_mon_record *monitor = record->monitor;
	struct period *period = &tally->period;

	if (tally->open_gap)
		period->gap_ns += monitor->time_ns - period->end_ns;
	else if (record->kind == RECORD_GAP)
		period->gap_ns += monitor->time_ns -
				  MIN(MAX(monitor->gap_since_ns, period->start_ns),
				      monitor->time_ns);
	if (record->kind == RECORD_GAP)
		add_gap_cause(period, monitor->gap_cause);
	tally->open_gap = monitor->flags & ETHOSU_MON_RECORD_IN_GAP ? monitor->gap_cause : 0;

	period->approximate |= !record->status->exact_boundaries;
	period->unwatched |= period->disturbed && period->approximate;
	period->gaps += record->status->gaps - tally->status.gaps;
	period->lost += record->status->lost_inferences - tally->status.lost_inferences;
}

/* Books the time since the record before to the events and the clock rate of that time. */
static void extend_period(struct tally *tally, const struct record *record)
{
	const struct ethosu_mon_record *monitor = record->monitor;
	uint64_t span_ns = monitor->time_ns - tally->period.end_ns;
	uint64_t cycles = monitor->cycles - tally->last_cycles;
	bool same_events = true;

	/* Of a long list, only the few events that have a counter can have moved. */
	for (size_t i = 0; i < tally->num_counting; i++) {
		size_t index = tally->counting[i];

		tally->events[index].counted_ns += span_ns;
		tally->events[index].counted_cycles += cycles;
		book_rise(tally, monitor, index);
		same_events &= monitor->counting[index];
	}
	if (!same_events || record->kind == RECORD_CHANGE || record->kind == RECORD_LOST)
		list_counting(tally, monitor);

	follow_gaps(tally, record);
	follow_clock(tally, record->status);
	tally->period.end_ns = monitor->time_ns;
	tally->period.cycles += cycles;
	tally->last_cycles = monitor->cycles;
	tally->status = *record->status;
}

static struct population *find_stream(struct tally *tally, const struct job *job)
{
	struct period *period = &tally->period;
	struct stream *stream, *others = NULL, *end = period->streams + period->num_streams;
	const struct track *track = job ? job->track : NULL;

	for (stream = period->streams; stream < end; stream++) {
		if (stream->track == track)
			return &stream->population;
		others = stream->track ? others : stream;
	}
	if (period->num_streams - !!others == MAX_STREAMS) {
		if (others)
			return &others->population;
		track = NULL;
	}

	stream->population.counts = array_new(tally->num_events, sizeof(struct distribution));
	if (!stream->population.counts)
		return NULL;
	stream->track = track;
	if (track)
		stream->process = job->process;
	period->num_streams++;
	return &stream->population;
}

static int add_member(const struct tally *tally, struct population *population,
		      const struct ethosu_mon_inference *inference, uint64_t clock_hz,
		      size_t max_bins)
{
	struct distribution *times = population->times_ns;
	int active = tally->active;

	population->jobs++;
	population->cycles += (double)inference->cycles;
	for (size_t i = 0; i < tally->num_counting; i++) {
		size_t index = tally->counting[i];

		if (inference->whole[index] && distribution_add(&population->counts[index],
								inference->counts[index], max_bins))
			return -ENOMEM;
	}

	if (distribution_add(&times[TIME_ELAPSED], inference->end_ns - inference->begin_ns, BINS))
		return -ENOMEM;
	if (inference->queued_ns && inference->queued_ns <= inference->begin_ns &&
	    distribution_add(&times[TIME_QUEUED], inference->begin_ns - inference->queued_ns, BINS))
		return -ENOMEM;
	if (active < 0 || !inference->whole[active] || !clock_hz)
		return 0;
	return distribution_add(&times[TIME_ACTIVE],
				llround(cycles_to_ns(inference->counts[active], clock_hz)), BINS);
}

/* A job that began in an earlier period was in that one's load already. */
static void add_span(struct tally *tally, const struct ethosu_mon_inference *inference)
{
	struct period *period = &tally->period;
	uint64_t from_ns = MIN(MAX(inference->begin_ns, period->start_ns), inference->end_ns);
	uint64_t earlier_ns = from_ns - inference->begin_ns;

	period->spans.ended_ns += inference->end_ns - from_ns;
	period->spans.earlier_ns += earlier_ns;
	if (earlier_ns && tally_books_late(tally) && tally->active >= 0 && tally->clock_hz)
		period->busy_ns -= cycles_to_ns(inference->counts[tally->active], tally->clock_hz) *
				   (double)earlier_ns /
				   (double)(inference->end_ns - inference->begin_ns);
}

static int add_job(struct tally *tally, const struct ethosu_mon_inference *inference,
		   const struct job *job)
{
	struct period *period = &tally->period;
	uint64_t clock_hz = job ? job->clock_hz : tally->clock_hz;
	struct population *stream;

	tally->past_warmup = true;
	if (!period->jobs++)
		period->first_job_ns = inference->queued_ns ?: inference->begin_ns;
	period->last_job_ns = inference->end_ns;
	period->job_cycles += tally->active < 0 ? 0 : inference->counts[tally->active];
	period->unseparated += !!(inference->flags & ETHOSU_MON_INFERENCE_UNSEPARATED);
	if (inference->flags & ETHOSU_MON_INFERENCE_FAILED) {
		period->failed++;
		return 0;
	}

	stream = find_stream(tally, job);
	if (!stream || add_member(tally, &period->all, inference, clock_hz, BINS))
		return -ENOMEM;
	return add_member(tally, stream, inference, clock_hz,
			  tally->num_events > SHORT_LIST ? MIN_BINS : BINS);
}

/* Until a job counts, the time and the gaps are warm-up too. */
static int add_warmup(struct tally *tally)
{
	uint64_t count = tally->period.warmup + 1;
	int ret = tally->past_warmup ? 0 : tally_restart(tally);

	tally->period.warmup = count;
	return ret;
}

static int add_end(struct tally *tally, const struct ethosu_mon_inference *inference,
		   const struct job *job)
{
	enum job_role role = job_role_of(inference, job, tally->pid);

	if (role == JOB_IS_ANOTHERS)
		return 0;
	if (role == JOB_IS_WARMUP)
		return add_warmup(tally);

	for (size_t i = 0; (tally->pid || tally->has_warmup) && i < tally->num_events; i++)
		if (tally->events[i].booked_at_end)
			book(tally, i, inference->counts[i]);
	add_span(tally, inference);
	return role == JOB_COUNTS ? add_job(tally, inference, job) : 0;
}

int tally_add(struct tally *tally, const struct record *record, const struct frames *frames)
{
	/* A BEGIN changes nothing that the next record does not show. */
	if (!record->monitor || record->kind == RECORD_BEGIN)
		return 0;
	if (!tally->events && start(tally, record))
		return -ENOMEM;

	extend_period(tally, record);
	if (record->kind != RECORD_END)
		return 0;
	return add_end(tally, record->monitor->inference, frames_last_job(frames));
}

void tally_add_unfinished(struct tally *tally, const struct frame_totals *frames)
{
	struct period *period = &tally->period;
	uint64_t from_ns = MAX(frames->unfinished_job.begin_ns, period->start_ns);

	period->unfinished = frames->unfinished_jobs;
	period->hung = frames->hung_jobs;
	/* Another process's job can block the NPU, but is no part of this one's load. */
	if (tally->pid && frames->unfinished_job.process.pid != tally->pid)
		return;
	if (period->unfinished && from_ns < period->end_ns)
		period->spans.open_ns = period->end_ns - from_ns;
}
