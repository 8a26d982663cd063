// SPDX-License-Identifier: MIT
#include "totals.h"

#include <string.h>

#include "array.h"
#include "units.h"

/* The NPU's clock and the CPU's never agree exactly. More than this is a wrong rate. */
#define MOST_LOAD 1.02

static struct value with_quality(struct value value, enum quality quality, const char *reason)
{
	return value_resting_on(value, (struct value){ .quality = quality, .reason = reason });
}

/* Each stream's mean stands for all its runs; streams that have none go by their cycles. */
static double estimate_from_jobs(const struct tally *tally, size_t index)
{
	const struct period *period = &tally->period;
	double sum = 0, cycles = 0, seen = (double)period->all.jobs;

	if (!period->all.counts[index].count)
		return NAN;

	for (size_t i = 0; i < period->num_streams; i++) {
		const struct population *stream = &period->streams[i].population;

		if (!stream->counts[index].count)
			continue;
		sum += stream->counts[index].mean * (double)stream->jobs;
		cycles += stream->cycles;
	}
	if (cycles > 0)
		sum *= period->all.cycles / cycles;
	return tally->events[index].booked_at_end ? sum :
						    sum * (seen + (double)period->lost) / seen;
}

static double estimate(const struct tally *tally, size_t index)
{
	const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, index);
	const struct tallied_event *events = tally->events;
	double cycles = (double)tally->period.cycles;

	if (!(event->flags & ETHOSU_MON_EVENT_IDLE) || tally->pid)
		return estimate_from_jobs(tally, index);

	/* Turns end with jobs, so they are no fair sample of idle time. */
	if (!strcmp(event->name, "npu_idle") && tally->active >= 0 && !tally->has_warmup)
		return fmax(cycles - (double)events[tally->active].count, 0);
	if (!events[index].counted_cycles)
		return NAN;
	return (double)events[index].count * cycles / (double)events[index].counted_cycles;
}

/* What was counted in the period, whenever the jobs that caused it ran. */
static struct value counted_total(const struct tally *tally, size_t index)
{
	const struct tallied_event *event = &tally->events[index];
	const struct value not_counted = value_unknown(UNIT_COUNT, "not_counted");
	const struct period *period = &tally->period;
	struct value total = value_count(UNIT_COUNT, event->count);
	bool interrupted = event->counted_ns < period->end_ns - period->start_ns;
	/* Nothing says whose jobs were lost. */
	const char *lack = period->disturbed			? "gap" :
			   event->booked_at_end && period->lost ? "lost_jobs" :
								  NULL;
	double scaled;

	if (interrupted && !event->counted_ns)
		return not_counted;

	if (interrupted && tally->status.num_groups > 1 && (int)index != tally->active) {
		scaled = estimate(tally, index);
		if (isnan(scaled))
			return not_counted;
		return with_quality(value_count(UNIT_COUNT, (uint64_t)(scaled + 0.5)),
				    lack ? QUALITY_UNCERTAIN : QUALITY_ESTIMATE, lack ?: "turns");
	}

	/* After a gap, nothing says that a zero was ever counted. */
	if (period->disturbed && !event->count && !period->all.counts[index].count)
		return not_counted;
	return lack || interrupted ? with_quality(total, QUALITY_AT_LEAST, lack ?: "gap") : total;
}

static bool is_late(const struct tally *tally, size_t index)
{
	return tally->counts_come_late || tally->events[index].booked_at_end;
}

struct value tally_total(const struct tally *tally, size_t index)
{
	const struct job_spans *spans = &tally->period.spans;
	struct value total = counted_total(tally, index);

	if (is_late(tally, index) && spans->earlier_ns)
		return with_quality(total, QUALITY_ESTIMATE, "spread_job");
	if (is_late(tally, index) && spans->open_ns)
		return with_quality(total, QUALITY_AT_LEAST, "unfinished_job");
	return total;
}

double tally_coverage(const struct tally *tally, size_t index)
{
	double elapsed_ns = tally_elapsed_ns(tally);

	if (!elapsed_ns)
		return 1;
	return (double)tally->events[index].counted_ns / elapsed_ns *
	       fmax(1 - (double)tally->period.gap_ns / elapsed_ns, 0);
}

static struct value busy_time_of_jobs(const struct period *period)
{
	uint64_t jobs_ns = period->spans.ended_ns + period->spans.open_ns;

	if (!jobs_ns || period->disturbed || period->lost)
		return value_unknown(UNIT_NS, "no_clock");
	return with_quality(value_exact(UNIT_NS, (double)jobs_ns), QUALITY_ESTIMATE, "no_clock");
}

struct value tally_busy_time(const struct tally *tally)
{
	const struct period *period = &tally->period;
	const struct job_spans *spans = &period->spans;
	bool is_spread = tally_books_late(tally) && (spans->open_ns || spans->earlier_ns);
	double ns = fmax(period->busy_ns, 0) + (is_spread ? (double)spans->open_ns : 0);
	struct value busy = value_exact(UNIT_NS, fmin(ns, tally_elapsed_ns(tally)));

	if (tally->active < 0)
		return value_unknown(UNIT_NS, "not_counted");
	if (period->unclocked_cycles)
		return busy_time_of_jobs(period);
	if (ns > MOST_LOAD * tally_elapsed_ns(tally))
		return value_unknown(UNIT_NS, "too_many_cycles");

	if (is_spread)
		busy = with_quality(busy, QUALITY_ESTIMATE, "spread_job");
	if (period->clock_is_bound)
		busy = with_quality(busy, QUALITY_AT_LEAST, "clock_at_most");
	return value_resting_on(busy, counted_total(tally, tally->active));
}

static bool stream_is_mixed(const struct stream *stream)
{
	return !stream->track ||
	       (stream->track->section && section_is_mixed(stream->track->section));
}

bool tally_is_mixed(const struct tally *tally, const struct stream *stream)
{
	const struct period *period = &tally->period;

	if (stream)
		return stream_is_mixed(stream);
	for (size_t i = 0; i < period->num_streams; i++) {
		const struct network_stream *first, *other;

		if (stream_is_mixed(&period->streams[i]))
			return true;
		first = commands_of(period->streams[0].track);
		other = commands_of(period->streams[i].track);
		if (i && (!first || !other || !network_streams_equal(first, other)))
			return true;
	}
	return false;
}

enum quality tally_time_quality(const struct tally *tally, enum job_time time)
{
	if (time == TIME_ACTIVE)
		return tally->period.clock_is_bound ? QUALITY_AT_LEAST : QUALITY_EXACT;
	return tally->period.approximate ? QUALITY_ESTIMATE : QUALITY_EXACT;
}

struct summary tally_summarize(const struct distribution *distribution, bool is_mixed, double unit)
{
	struct summary all = distribution_summarize(distribution, unit);

	if (!is_mixed)
		return all;
	return (struct summary){ .count = all.count,
				 .mean = NAN,
				 .stddev = NAN,
				 .min = all.min,
				 .median = NAN,
				 .p99 = NAN,
				 .p999 = NAN,
				 .max = all.max,
				 .quantile_error = all.quantile_error };
}

static struct value mean_of_jobs(const struct tally *tally, const struct distribution *jobs,
				 double factor, enum value_unit unit)
{
	struct value mean = value_exact(unit, jobs->count ? jobs->mean * factor : NAN);

	if (jobs->count && tally_is_mixed(tally, NULL))
		return value_unknown(unit, "mixed_jobs");
	if (tally->period.unseparated)
		return with_quality(mean, QUALITY_ESTIMATE, "unseparated_jobs");
	return mean;
}

struct value tally_per_job(const struct tally *tally, size_t index)
{
	return mean_of_jobs(tally, &tally->period.all.counts[index], 1, UNIT_COUNT);
}

/* If either may be too low, their ratio may be too low or too high. */
static struct value share_of(struct value part, struct value whole)
{
	struct value share = value_exact(UNIT_SHARE, part.number / whole.number);

	share = value_resting_on(value_resting_on(share, part), whole);
	if (share.quality == QUALITY_AT_LEAST)
		share.quality = QUALITY_UNCERTAIN;
	return share;
}

/* Where counts come at a job's end, the jobs that ended show the rate of the time with a job. */
static struct value spread_total(const struct tally *tally, size_t index)
{
	const struct period *period = &tally->period;
	const struct job_spans *spans = &period->spans;
	struct value total = counted_total(tally, index);
	double within_ns = (double)(spans->ended_ns + (period->hung ? 0 : spans->open_ns));
	double whole_ns = (double)(spans->ended_ns + spans->earlier_ns);

	if (!is_late(tally, index) || (!spans->open_ns && !spans->earlier_ns))
		return total;
	if (!whole_ns)
		return value_unknown(UNIT_COUNT, "unfinished_job");
	return with_quality(value_scaled(total, within_ns / whole_ns, UNIT_COUNT), QUALITY_ESTIMATE,
			    "spread_job");
}

static struct value job_rate(const struct tally *tally, double span_ns)
{
	const struct period *period = &tally->period;
	uint64_t jobs = period->jobs + (tally->pid ? 0 : period->lost);
	struct value rate = value_exact(UNIT_PER_SECOND, (double)jobs * NS_PER_S / span_ns);

	if (period->unwatched || (tally->pid && period->lost))
		return with_quality(rate, QUALITY_AT_LEAST,
				    period->unwatched ? "gap" : "lost_jobs");
	return period->approximate ? with_quality(rate, QUALITY_ESTIMATE, "polling") : rate;
}

static struct value active_time(const struct tally *tally)
{
	struct value mean = mean_of_jobs(tally, &tally->period.all.times_ns[TIME_ACTIVE], 1,
					 UNIT_NS);

	return tally->period.clock_is_bound ?
		       with_quality(mean, QUALITY_AT_LEAST, "clock_at_most") :
		       mean;
}

struct value tally_metric(const struct tally *tally, const struct ethosu_mon_npu_info *info,
			  const struct metric *metric, double span_ns)
{
	struct metric_sources at = metric_find_sources(metric, info->product, tally->list);
	const struct population *all = &tally->period.all;
	double beat = info->bytes_per_beat;

	if ((metric->event && at.event < 0) || (metric->formula == METRIC_SHARE && at.base < 0))
		return value_unknown(UNIT_NUMBER, NULL);

	switch (metric->formula) {
	case METRIC_SHARE:
		return share_of(counted_total(tally, at.event), counted_total(tally, at.base));
	case METRIC_BYTES:
		return value_scaled(tally_total(tally, at.event), beat, UNIT_BYTES);
	case METRIC_BANDWIDTH:
		return value_scaled(spread_total(tally, at.event), beat * NS_PER_S / span_ns,
				    UNIT_BYTES_PER_SECOND);
	case METRIC_BYTES_EACH:
		return mean_of_jobs(tally, &all->counts[at.event], beat, UNIT_BYTES);
	case METRIC_LOAD:
		return value_scaled(tally_busy_time(tally),
				    1 / fmax(span_ns, tally_busy_time(tally).number), UNIT_SHARE);
	case METRIC_RATE:
		return job_rate(tally, span_ns);
	case METRIC_INFERENCE_TIME:
		return active_time(tally);
	case METRIC_QUEUED_TIME:
		return mean_of_jobs(tally, &all->times_ns[TIME_QUEUED], 1, UNIT_NS);
	}
	return value_unknown(UNIT_NUMBER, NULL);
}
