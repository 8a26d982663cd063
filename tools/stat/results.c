// SPDX-License-Identifier: MIT
#include "results.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "cli/message.h"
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
		return tally_busy_time(tally).quality;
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

/*
 * COMMAND's start-up and its exit would dilute loads and rates. What is left runs from
 * the first frame to the last, and takes in the usual pause after that one.
 */
static double find_working_ns(const struct results *results)
{
	const struct options *options = results->m->options;
	const struct period *period = results->period;
	const struct tally *tally = results->tally;
	uint64_t first_ns = period->first_job_ns, last_ns = period->last_job_ns;
	double frames_ns = 0;

	if (!options->command || options->interval_ns || !period->inferences || period->lost ||
	    (tally->active >= 0 && tally->events[tally->active].count != period->job_cycles))
		return results_elapsed_ns(results);

	for (size_t i = 0; i < results->frames->num_sections; i++) {
		const struct section *section = results->frames->sections[i];

		if (!section->frames)
			continue;
		first_ns = MIN(first_ns, section->first_start_ns);
		last_ns = MAX(last_ns, section->last_end_ns);
		frames_ns = fmax(frames_ns,
				 (double)section->frames / section_frame_rate(section) * NS_PER_S);
	}
	return fmin(fmax((double)(last_ns - first_ns), frames_ns), results_elapsed_ns(results));
}

static void compute_metrics(struct results *results)
{
	double totals[ETHOSU_MON_MAX_EVENTS] = { 0 }, means[ETHOSU_MON_MAX_EVENTS] = { 0 };
	const struct period *period = results->period;
	const struct tally *tally = results->tally;
	struct metric_inputs inputs = {
		.product = results->m->info->product,
		.events = tally->list,
		.totals = totals,
		.means = means,
		.bytes_per_beat = results->m->info->bytes_per_beat,
		.elapsed_ns = results->rate_ns,
		.busy_ns = tally_busy_time(tally).ns,
		.inferences = (double)(period->inferences + (tally->pid ? 0 : period->lost)),
		.inference_ns = mean_of(&period->all.times_ns[TIME_ACTIVE]),
		.queued_ns = mean_of(&period->all.times_ns[TIME_QUEUED]),
	};
	size_t count = 0;

	for (size_t i = 0; i < tally->num_events; i++) {
		const struct total *total = &results->totals[i];

		totals[i] = total->quality == QUALITY_NOT_COUNTED ? NAN : (double)total->value;
		means[i] = mean_of(&period->all.counts[i]);
	}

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

static void add_time(struct running_time *sum, const struct distribution *times_ns)
{
	sum->count += times_ns->count;
	sum->sum_ns += times_ns->mean * (double)times_ns->count;
}

static void add_section(struct running_section *sum, const struct section *section)
{
	sum->frames += section->frames;
	sum->missed_deadlines += section->missed_deadlines;
	if (section_is_mixed(section))
		return;
	add_time(&sum->latency, &section->times_ns[FRAME_LATENCY]);
	add_time(&sum->npu, &section->times_ns[FRAME_NPU]);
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
	for (size_t i = 0; i < NUM_TIMES; i++)
		add_time(&running->times[i], &period->all.times_ns[i]);
	for (size_t i = 0; i < results->frames->num_sections; i++)
		add_section(&running->sections[i], results->frames->sections[i]);
	for (size_t i = 0; i < results->num_events; i++)
		add_total(&running->events[i], &results->totals[i], first);
	for (size_t i = 0; i < results->cpu->count; i++)
		add_total(&running->cpu_events[i], &results->cpu->events[i].total, first);
}

void results_compute(struct results *results)
{
	results->period = &results->tally->period;
	set_time_of_day(results);
	for (size_t i = 0; i < results->tally->num_events; i++)
		results->totals[i] = tally_total(results->tally, i);
	results->rate_ns = find_working_ns(results);
	compute_metrics(results);
	add_to_running(results);
}

void results_forget_sections(struct results *results)
{
	memset(results->running.sections, 0, sizeof(results->running.sections));
}

void results_free(struct results *results)
{
	text_list_free(&results->notes);
	text_list_free(&results->warnings);
	free(results->metrics);
}

double results_cpu_per_inference(const struct results *results, const struct cpu_event *event)
{
	uint64_t inferences = results->period->inferences + results->period->lost;

	if (!inferences || event->total.quality == QUALITY_NOT_COUNTED)
		return NAN;
	return (double)event->total.value / (double)inferences;
}
