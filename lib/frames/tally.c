// SPDX-License-Identifier: MIT
#include "tally.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "array.h"
#include "pmu/metrics.h"
#include "units.h"

/* Long lists get fewer bins for each stream, to keep the worst case to some tens of MB. */
#define BINS 1024
#define SHORT_LIST 16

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

static void list_counting(struct tally *tally, const struct ethosu_mon_record *record)
{
	const bool *first = record->counting, *end = first + tally->num_events;

	tally->num_counting = 0;
	for (const bool *next = first; (next = memchr(next, true, end - next)); next++)
		tally->counting[tally->num_counting++] = next - first;
}

int tally_restart(struct tally *tally, const struct ethosu_mon_record *record)
{
	struct period *period = &tally->period;

	clear_period(tally);
	period->start_ns = record->time_ns;
	period->end_ns = record->time_ns;
	period->approximate = !tally->status->exact_boundaries;
	period->busy_ns = tally->active < 0 || !tally->clock_hz ? NAN : 0;
	period->all.counts = array_new(tally->num_events, sizeof(*period->all.counts));
	if (!period->all.counts)
		return -ENOMEM;
	if (record->flags & ETHOSU_MON_RECORD_IN_GAP && record->gap_cause) {
		period->gaps = 1;
		add_gap_cause(period, record->gap_cause);
	}

	for (size_t i = 0; i < tally->num_events; i++)
		tally->events[i] = (struct tallied_event){ .last_value = record->values[i] };
	list_counting(tally, record);
	return 0;
}

static void follow_clock(struct tally *tally, const struct ethosu_mon_record *record)
{
	uint64_t clock_hz = tally->fixed_clock_hz ?: tally->status->clock_hz;

	if (clock_hz == tally->clock_hz)
		return;

	tally->period.clock_changed = true;
	tally->clock_hz = clock_hz;
	tally->clock_since_ns = record->time_ns;
}

static double cycles_to_ns(const struct tally *tally, uint64_t cycles)
{
	return tally->clock_hz ? (double)cycles * NS_PER_S / (double)tally->clock_hz : NAN;
}

static bool is_wanted_end(const struct tally *tally, const struct ethosu_mon_record *record)
{
	return record->type == ETHOSU_MON_RECORD_END &&
	       (!tally->pid || record->inference->pid == tally->pid);
}

static void book_rise(struct tally *tally, const struct ethosu_mon_record *record, size_t index)
{
	struct tallied_event *event = &tally->events[index];
	uint64_t rise = record->values[index] - event->last_value;

	if (tally->pid)
		rise = is_wanted_end(tally, record) ? record->inference->counts[index] : 0;
	if ((int)index == tally->active)
		tally->period.busy_ns += cycles_to_ns(tally, rise);
	event->last_value = record->values[index];
	event->count += rise;
}

/* Books the time since the record before to the events and the clock rate of that time. */
static void extend_period(struct tally *tally, const struct ethosu_mon_record *record)
{
	const struct ethosu_mon_status *status = tally->status;
	struct period *period = &tally->period;
	uint64_t span_ns = record->time_ns - period->end_ns;

	/* Of a long list, only the few events that have a counter can have moved. */
	for (size_t i = 0; i < tally->num_counting; i++) {
		size_t index = tally->counting[i];

		tally->events[index].counted_ns += span_ns;
		if (!record->counting[index])
			book_rise(tally, record, index);
	}
	list_counting(tally, record);
	for (size_t i = 0; i < tally->num_counting; i++)
		book_rise(tally, record, tally->counting[i]);

	period->end_ns = record->time_ns;
	period->approximate |= !status->exact_boundaries;
	period->unwatched |= period->disturbed && period->approximate;
	period->gaps += status->gaps - tally->gaps_seen;
	period->lost += status->lost_inferences - tally->lost_seen;
	tally->gaps_seen = status->gaps;
	tally->lost_seen = status->lost_inferences;
	follow_clock(tally, record);
}

static struct population *find_stream(struct tally *tally,
				      const struct ethosu_mon_inference *inference)
{
	struct period *period = &tally->period;
	struct stream *stream = period->streams;

	for (; stream < period->streams + period->num_streams; stream++) {
		if (stream == period->streams + MAX_STREAMS ||
		    (stream->pid == inference->pid && stream->qbase == inference->qbase &&
		     stream->length == inference->length))
			return &stream->population;
	}

	stream->population.counts = array_new(tally->num_events, sizeof(struct distribution));
	if (!stream->population.counts)
		return NULL;
	if (period->num_streams++ < MAX_STREAMS) {
		stream->pid = inference->pid;
		stream->qbase = inference->qbase;
		stream->length = inference->length;
		snprintf(stream->comm, sizeof(stream->comm), "%s", inference->comm);
	}
	return &stream->population;
}

static int add_member(const struct tally *tally, struct population *population,
		      const struct ethosu_mon_inference *inference, size_t max_bins)
{
	struct distribution *times = population->times_ns;
	int active = tally->active;

	population->inferences++;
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
	if (active >= 0 && inference->whole[active] && tally->clock_hz &&
	    tally->clock_since_ns <= inference->begin_ns)
		return distribution_add(&times[TIME_ACTIVE],
					llround(cycles_to_ns(tally, inference->counts[active])),
					BINS);
	return 0;
}

static int add_inference(struct tally *tally, const struct ethosu_mon_inference *inference)
{
	struct period *period = &tally->period;
	struct population *stream;

	if (!period->inferences++)
		period->first_job_ns = inference->queued_ns ?: inference->begin_ns;
	period->last_job_ns = inference->end_ns;
	period->jobs_ns += inference->end_ns - MAX(inference->begin_ns, period->start_ns);
	period->job_cycles += tally->active < 0 ? 0 : inference->counts[tally->active];
	period->unseparated += !!(inference->flags & ETHOSU_MON_INFERENCE_UNSEPARATED);
	if (inference->flags & ETHOSU_MON_INFERENCE_FAILED) {
		period->failed++;
		return 0;
	}

	stream = find_stream(tally, inference);
	if (!stream || add_member(tally, &period->all, inference, BINS))
		return -ENOMEM;
	return add_member(tally, stream, inference,
			  tally->num_events > SHORT_LIST ? MIN_BINS : BINS);
}

int tally_add(struct tally *tally, const struct ethosu_mon_record *record)
{
	if (!tally->events) {
		tally->num_events = record->num_events;
		tally->events = array_new(tally->num_events, sizeof(*tally->events));
		tally->counting = array_new(tally->num_events, sizeof(*tally->counting));
		if (!tally->events || !tally->counting)
			return -ENOMEM;
		tally->active = find_event(tally->list, "npu_active");
		follow_clock(tally, record);
		if (tally_restart(tally, record))
			return -ENOMEM;
	}

	extend_period(tally, record);
	if (record->type == ETHOSU_MON_RECORD_GAP)
		add_gap_cause(&tally->period, record->gap_cause);
	if (is_wanted_end(tally, record))
		return add_inference(tally, record->inference);
	return 0;
}

/* Each stream's mean stands for all its runs; streams that have none go by their cycles. */
static double estimate_from_jobs(const struct tally *tally, size_t index)
{
	const struct period *period = &tally->period;
	double sum = 0, cycles = 0, seen = (double)period->all.inferences;

	if (!period->all.counts[index].count)
		return NAN;

	for (size_t i = 0; i < period->num_streams; i++) {
		const struct population *stream = &period->streams[i].population;

		if (!stream->counts[index].count)
			continue;
		sum += stream->counts[index].mean * (double)stream->inferences;
		cycles += stream->cycles;
	}
	if (cycles > 0)
		sum *= period->all.cycles / cycles;
	return tally->pid ? sum : sum * (seen + (double)period->lost) / seen;
}

static double estimate(const struct tally *tally, size_t index)
{
	const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, index);
	const struct tallied_event *events = tally->events;
	const struct period *period = &tally->period;
	int cycle = find_event(tally->list, "cycle");

	if (!(event->flags & ETHOSU_MON_EVENT_IDLE) || tally->pid)
		return estimate_from_jobs(tally, index);

	/* Turns end with jobs, so they are no fair sample of idle time. */
	if (!strcmp(event->name, "npu_idle") && cycle >= 0 && tally->active >= 0)
		return fmax((double)events[cycle].count - (double)events[tally->active].count, 0);
	return (double)events[index].count * (double)(period->end_ns - period->start_ns) /
	       (double)events[index].counted_ns;
}

struct total tally_total(const struct tally *tally, size_t index)
{
	const struct tallied_event *event = &tally->events[index];
	bool is_cycle = !strcmp(ethosu_mon_events_get(tally->list, index)->name, "cycle");
	const struct total not_counted = { 0, QUALITY_NOT_COUNTED };
	const struct period *period = &tally->period;
	/* Nothing says whose jobs were lost. */
	bool may_lack = period->disturbed || (tally->pid && period->lost);
	bool interrupted = event->counted_ns < period->end_ns - period->start_ns;
	double scaled;

	if (interrupted && !event->counted_ns)
		return not_counted;

	if (interrupted && tally->status->num_groups > 1 && (int)index != tally->active) {
		scaled = estimate(tally, index);
		if (isnan(scaled))
			return not_counted;
		return (struct total){ (uint64_t)(scaled + 0.5),
				       may_lack ? QUALITY_INCOMPLETE : QUALITY_ESTIMATE };
	}

	/* After a gap, nothing says that a zero was ever counted. */
	if (period->disturbed && !event->count && !period->all.counts[index].count)
		return not_counted;
	if (may_lack || interrupted || (is_cycle && !tally->status->idle_cycles))
		return (struct total){ event->count, QUALITY_INCOMPLETE };
	return (struct total){ event->count, QUALITY_EXACT };
}

struct busy_time tally_busy_time(const struct tally *tally)
{
	const struct period *period = &tally->period;
	int cycle = find_event(tally->list, "cycle");
	struct total active = { 0, QUALITY_NOT_COUNTED }, cycles = active;

	if (tally->active >= 0)
		active = tally_total(tally, tally->active);
	if (active.quality == QUALITY_NOT_COUNTED)
		return (struct busy_time){ NAN, QUALITY_NOT_COUNTED };
	if (!active.value)
		return (struct busy_time){ 0, active.quality };
	/* The cycle counter may pause with an idle NPU, so the clock rate is the better means. */
	if (!isnan(period->busy_ns))
		return (struct busy_time){ period->busy_ns, active.quality };

	/* Cycles that leave out a gap, idle time or other processes would give too high a share. */
	if (cycle >= 0 && !tally->pid)
		cycles = tally_total(tally, cycle);
	if (cycles.value && cycles.quality == QUALITY_EXACT)
		return (struct busy_time){ (double)(period->end_ns - period->start_ns) *
						   (double)active.value / (double)cycles.value,
					   active.quality };

	if (!period->inferences || period->disturbed || period->lost)
		return (struct busy_time){ NAN, QUALITY_NOT_COUNTED };
	return (struct busy_time){ (double)period->jobs_ns, QUALITY_ESTIMATE };
}
