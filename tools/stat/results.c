// SPDX-License-Identifier: MIT
#include "results.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "common/message.h"
#include "units.h"

const char *const quality_names[] = { "exact", "estimate", "incomplete", "not_counted" };
const char *const time_names[NUM_TIMES] = { "active", "elapsed", "queued" };

static enum quality worse(enum quality a, enum quality b)
{
	return a > b ? a : b;
}

static void set_time_of_day(struct results *results)
{
	uint64_t age_ns = monotonic_ns() - results->period->end_ns, wall_ns;
	struct timespec now;
	char date[24], zone[8];
	struct tm local;
	time_t seconds;

	clock_gettime(CLOCK_REALTIME, &now);
	wall_ns = now.tv_sec * NS_PER_S + now.tv_nsec - age_ns;
	seconds = (time_t)(wall_ns / NS_PER_S);
	localtime_r(&seconds, &local);
	strftime(date, sizeof(date), "%FT%T", &local);
	strftime(zone, sizeof(zone), "%z", &local);
	snprintf(results->time, sizeof(results->time), "%s.%03u%.3s:%.2s", date,
		 (unsigned int)(wall_ns % NS_PER_S / NS_PER_MS), zone, zone + 3);
}

static enum quality metric_quality(const struct results *results, const struct metric *metric)
{
	const struct tally *tally = results->tally;
	const struct period *period = results->period;
	struct metric_sources at = metric_find_sources(metric, results->m->info->product,
						       tally->list);

	switch (metric->formula) {
	case METRIC_RATE:
		if (period->unwatched)
			return QUALITY_INCOMPLETE;
		return period->approximate ? QUALITY_ESTIMATE : QUALITY_EXACT;
	case METRIC_BYTES_EACH:
	case METRIC_INFERENCE_TIME:
	case METRIC_QUEUED_TIME:
		return period->unseparated ? QUALITY_ESTIMATE : QUALITY_EXACT;
	case METRIC_LOAD:
		if (!isnan(period->busy_ns))
			return results->totals[at.event].quality;
		break;
	default:
		break;
	}
	return worse(results->totals[at.event].quality,
		     at.base < 0 ? QUALITY_EXACT : results->totals[at.base].quality);
}

static double mean_of(const struct distribution *distribution)
{
	return distribution->count ? distribution->mean : NAN;
}

static void compute_metrics(struct results *results)
{
	double totals[ETHOSU_MON_MAX_EVENTS] = { 0 }, means[ETHOSU_MON_MAX_EVENTS] = { 0 };
	const struct period *period = results->period;
	const struct tally *tally = results->tally;
	int cycle = find_event(tally->list, "cycle");
	struct metric_inputs inputs = {
		.product = results->m->info->product,
		.events = tally->list,
		.totals = totals,
		.means = means,
		.bytes_per_beat = results->m->info->bytes_per_beat,
		.elapsed_ns = results_elapsed_ns(results),
		.busy_ns = period->busy_ns,
		.inferences = (double)(period->inferences + period->lost),
		.inference_ns = mean_of(&period->all.times_ns[TIME_ACTIVE]),
		.queued_ns = mean_of(&period->all.times_ns[TIME_QUEUED]),
	};
	size_t count = 0;

	for (size_t i = 0; i < tally->num_events; i++) {
		const struct total *total = &results->totals[i];

		totals[i] = total->quality == QUALITY_NOT_COUNTED ? NAN : (double)total->value;
		means[i] = mean_of(&period->all.counts[i]);
	}
	if (tally->active >= 0 && isnan(totals[tally->active]))
		inputs.busy_ns = NAN;
	/* Cycles that leave out a gap or idle time would make the load look too high. */
	if (cycle >= 0 && results->totals[cycle].quality != QUALITY_EXACT)
		totals[cycle] = NAN;

	while (metrics[count].name)
		count++;
	results->metrics =
		must(reallocarray(results->metrics, count + 1, sizeof(*results->metrics)));
	for (size_t i = 0; i < count; i++) {
		double value = metric_value(&metrics[i], &inputs);

		results->metrics[i] = (struct metric_result){
			value,
			isnan(value) ? QUALITY_NOT_COUNTED : metric_quality(results, &metrics[i]),
		};
	}
}

static PRINTF_LIKE(2) void add_note(struct results *results, const char *format, ...)
{
	va_list args;

	if (results->num_notes == MAX_NOTES)
		return;

	va_start(args, format);
	if (vasprintf(&results->notes[results->num_notes++], format, args) < 0)
		must(NULL);
	va_end(args);
}

static const char *why_no_inference(const struct results *results)
{
	const struct tally *tally = results->tally;

	if (results->period->unwatched)
		return "was seen";

	for (size_t i = 0; i < tally->num_events; i++) {
		uint32_t flags = ethosu_mon_events_get(tally->list, i)->flags;

		if (tally->events[i].count &&
		    !(flags & (ETHOSU_MON_EVENT_IDLE | ETHOSU_MON_EVENT_FREE)))
			return "both began and ended";
	}
	return results->warmup ? "ran after the warm-up" : "ran";
}

static void explain_inferences(struct results *results)
{
	const struct period *period = results->period;

	if (results->warmup)
		add_note(results, "The first %" PRIu64 " inferences are left out, as warm-up.",
			 results->warmup);
	if (!period->inferences && !period->lost)
		add_note(results, "No inference %s.", why_no_inference(results));
	if (period->failed)
		add_note(results, "%" PRIu64 " inferences failed: they are in the totals only.",
			 period->failed);
	if (period->lost)
		add_note(results,
			 "%" PRIu64 " more inferences ran but their records were lost: they are "
			 "in the totals only.",
			 period->lost);
	if (period->unseparated)
		add_note(results,
			 "%" PRIu64 " inferences may share counts with another: a poll was late, "
			 "or none fell between them. A shorter --poll helps with the latter.",
			 period->unseparated);
	if (period->num_streams > MAX_STREAMS)
		add_note(results, "Streams after the first %d are taken together.", MAX_STREAMS);
}

static double worst_quantile_error(const struct results *results,
				   const struct population *population)
{
	double worst = 0;

	for (size_t i = 0; i < NUM_TIMES; i++)
		worst = fmax(worst, distribution_quantile_error(&population->times_ns[i]));
	for (size_t i = 0; i < results->num_events; i++)
		worst = fmax(worst, distribution_quantile_error(&population->counts[i]));
	return worst;
}

static void explain_quantiles(struct results *results)
{
	const struct period *period = results->period;
	double worst = worst_quantile_error(results, &period->all);

	for (size_t i = 0; i < period->num_streams; i++)
		worst = fmax(worst, worst_quantile_error(results, &period->streams[i].population));
	if (worst > 0)
		add_note(results, "To bound memory, medians and p99 are rounded by up to %.2g%%.",
			 100 * worst);
}

static void explain_counts(struct results *results)
{
	const struct period *period = results->period;
	const struct tally *tally = results->tally;
	size_t num_groups = tally->status->num_groups, missing = 0;
	bool default_channel = false;

	for (size_t i = 0; i < results->num_events; i++) {
		const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, i);

		missing += results->totals[i].quality == QUALITY_NOT_COUNTED;
		default_channel |= event->flags & ETHOSU_MON_EVENT_FILTERED &&
				   event->config == event->code;
	}

	for (size_t i = 0; i < period->num_gap_causes; i++)
		add_note(results, "Gap (%s): %s.", ethosu_mon_gap_get_name(period->gap_causes[i]),
			 ethosu_mon_gap_get_description(period->gap_causes[i]));
	if (num_groups > 1)
		add_note(results,
			 "The events took turns in %zu groups: their totals are estimates, and "
			 "their values per inference come from whole inferences. Changing groups "
			 "can lengthen the time queued.",
			 num_groups);

	if (missing && !strcmp(results->m->info->owner, "direct"))
		add_note(results, "Not counted: this owner leaves a counter for npu_active only.");
	else if (missing && num_groups > 1)
		add_note(results,
			 "Not counted: %zu events had no whole inference. A round of turns takes "
			 "about %zu inferences.",
			 missing, 2 * num_groups);
	else if (missing)
		add_note(results, "Not counted: %zu events had no counter, or were in a gap.",
			 missing);

	if (default_channel)
		add_note(results,
			 "With no axi_channel and axi_port, latency events see only command "
			 "fetches on the first port.");
	if (!tally->clock_hz)
		add_note(results, "The NPU's clock rate is not known: give --clock to turn cycles "
				  "into time.");
	else if (period->clock_changed)
		add_note(results, "The clock rate changed; each inference is timed at its own.");
}

static void add_total(struct total *sum, const struct total *total, bool first)
{
	bool was_counted = !first && sum->quality != QUALITY_NOT_COUNTED;
	bool is_counted = total->quality != QUALITY_NOT_COUNTED;

	sum->value += total->value;
	if (first)
		sum->quality = total->quality;
	else if (was_counted != is_counted)
		sum->quality = QUALITY_INCOMPLETE;
	else
		sum->quality = worse(sum->quality, total->quality);
}

static void add_to_running(struct results *results)
{
	struct running_totals *running = &results->running;
	const struct period *period = results->period;
	bool first = !running->periods++;

	running->inferences += period->inferences;
	running->failed += period->failed;
	running->lost += period->lost;
	running->gaps = results->tally->status->gaps;
	for (size_t i = 0; i < results->num_events; i++)
		add_total(&running->events[i], &results->totals[i], first);
	for (size_t i = 0; i < results->cpu->count; i++)
		add_total(&running->cpu_events[i], &results->cpu->events[i].total, first);
}

static void clear_notes(struct results *results)
{
	while (results->num_notes)
		free(results->notes[--results->num_notes]);
}

void results_compute(struct results *results)
{
	results->period = &results->tally->period;
	set_time_of_day(results);
	for (size_t i = 0; i < results->tally->num_events; i++)
		results->totals[i] = tally_total(results->tally, i);
	compute_metrics(results);
	add_to_running(results);

	clear_notes(results);
	explain_inferences(results);
	explain_quantiles(results);
	explain_counts(results);
}

void results_free(struct results *results)
{
	clear_notes(results);
	free(results->metrics);
}

double results_cpu_per_inference(const struct results *results, const struct cpu_event *event)
{
	uint64_t inferences = results->period->inferences + results->period->lost;

	if (!inferences || event->total.quality == QUALITY_NOT_COUNTED)
		return NAN;
	return (double)event->total.value / (double)inferences;
}
