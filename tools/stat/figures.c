// SPDX-License-Identifier: MIT
#include "figures.h"

#include <time.h>

#include "cli/alloc.h"
#include "units.h"

const char *const job_time_keys[NUM_TIMES] = { "active_ms", "elapsed_ms", "queued_ms" };

const char *figure_quality(struct value value)
{
	static const char *const names[] = {
		[QUALITY_UNKNOWN] = "not_counted",  [QUALITY_AT_LEAST] = "incomplete",
		[QUALITY_UNCERTAIN] = "incomplete", [QUALITY_ESTIMATE] = "estimate",
		[QUALITY_EXACT] = "exact",
	};

	return names[value.quality];
}

double figure_unit(const struct figure *metric)
{
	return metric->value.unit == UNIT_NS ? NS_PER_MS : 0;
}

static void set_time_of_day(struct figures *figures)
{
	uint64_t age_ns = monotonic_ns() - figures->tally->period.end_ns, wall_ns;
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
	snprintf(figures->time, sizeof(figures->time), "%s.%03u%.3s:%.2s", date,
		 (unsigned int)(wall_ns % NS_PER_S / NS_PER_MS), zone, zone + 3);
}

/*
 * COMMAND's start-up and its exit would dilute loads and rates. What is left runs from
 * the first frame to the last, and takes in the usual pause after that one.
 */
static double find_working_ns(const struct figures *figures)
{
	const struct tally *tally = figures->tally;
	const struct period *period = &tally->period;
	uint64_t first_ns = period->first_job_ns, last_ns = period->last_job_ns;
	double frames_ns = 0;

	if (!figures->is_whole_command || !period->jobs || period->lost || period->unfinished ||
	    (tally->active >= 0 && tally->events[tally->active].count != period->job_cycles))
		return tally_elapsed_ns(tally);

	for (size_t i = 0; i < figures->frames->num_sections; i++) {
		const struct section *section = figures->frames->sections[i];

		if (!section->frames)
			continue;
		first_ns = MIN(first_ns, section->first_start_ns);
		last_ns = MAX(last_ns, section->last_end_ns);
		frames_ns = fmax(frames_ns,
				 (double)section->frames / section_frame_rate(section) * NS_PER_S);
	}
	return fmin(fmax((double)(last_ns - first_ns), frames_ns), tally_elapsed_ns(tally));
}

static struct figure make_figure(const char *name, struct value value)
{
	return (struct figure){ name, value, .spread = NAN };
}

static struct figure make_count(const char *name, uint64_t count)
{
	return make_figure(name, value_count(UNIT_COUNT, count));
}

static void compute_run(struct figures *figures)
{
	const struct period *period = &figures->tally->period;
	struct figure *run = figures->run;

	run[RUN_ELAPSED] = make_figure("elapsed_s",
				       value_exact(UNIT_NS, tally_elapsed_ns(figures->tally)));
	run[RUN_RATES_OVER] = make_figure("rates_over_s",
					  value_exact(UNIT_NS, find_working_ns(figures)));
	run[RUN_JOBS] = make_count("inferences", period->jobs);
	run[RUN_FAILED] = make_count("failed_inferences", period->failed);
	run[RUN_UNSEPARATED] = make_count("unseparated_inferences", period->unseparated);
	run[RUN_LOST] = make_count("lost_inferences", period->lost);
	run[RUN_WARMUP] = make_count("warmup_inferences", period->warmup);
	run[RUN_UNFINISHED] = make_count("unfinished_jobs", period->unfinished);
	run[RUN_HUNG] = make_count("hung_jobs", period->hung);
	run[RUN_GAPS] = make_count("gaps", period->gaps);
}

static struct figure compute_event(const struct tally *tally, size_t index)
{
	const struct ethosu_mon_event *event = ethosu_mon_events_get(tally->list, index);
	struct figure figure = make_figure(event->name, tally_total(tally, index));

	figure.per_job = tally_per_job(tally, index);
	figure.coverage = tally_coverage(tally, index);
	return figure;
}

static struct figure compute_cpu_event(const struct period *period, const struct cpu_event *event)
{
	struct figure figure = make_figure(event->name, event->total);

	figure.per_job = value_scaled(event->total, 1 / (double)(period->jobs + period->lost),
				      event->total.unit);
	figure.coverage = event->coverage;
	return figure;
}

static void allocate(struct figures *figures)
{
	size_t num_metrics = 0;

	while (metrics[num_metrics].name)
		num_metrics++;
	figures->count = NUM_RUN_FIGURES + figures->num_events + figures->cpu->count + num_metrics;
	figures->all = must_new(figures->count, sizeof(*figures->all));
	figures->run = figures->all;
	figures->events = figures->run + NUM_RUN_FIGURES;
	figures->cpu_events = figures->events + figures->num_events;
	figures->metrics = figures->cpu_events + figures->cpu->count;
}

void figures_compute(struct figures *figures)
{
	const struct tally *tally = figures->tally;

	if (!figures->all)
		allocate(figures);
	note_list_free(&figures->notes);
	set_time_of_day(figures);
	compute_run(figures);
	for (size_t i = 0; i < figures->num_events; i++)
		figures->events[i] = compute_event(tally, i);
	for (size_t i = 0; i < figures->cpu->count; i++)
		figures->cpu_events[i] = compute_cpu_event(&tally->period,
							   &figures->cpu->events[i]);
	for (size_t i = 0; metrics[i].name; i++)
		figures->metrics[i] = make_figure(
			metrics[i].name, tally_metric(tally, figures->info, &metrics[i],
						      figures->run[RUN_RATES_OVER].value.number));
}

void figures_free(struct figures *figures)
{
	note_list_free(&figures->notes);
	free(figures->all);
}
