// SPDX-License-Identifier: MIT
#include "time_series.h"

#include <inttypes.h>

#include "cli/alloc.h"
#include "render/prometheus.h"
#include "units.h"

#define MAX_LABELS 5

/* With room for a quantile after them. */
struct section_labels {
	struct label list[MAX_LABELS + 1];
	char index[24], pid[16];
};

/* "event_exact" gives the quality of each increase, so the sum has none of its own. */
static void add_total(struct value *sum, struct value value)
{
	if (value_is_known(value))
		*sum = value_count(UNIT_COUNT,
				   sum->count + (value.has_count ? value.count :
								   (uint64_t)value.number));
}

static void add_time(struct running_time *sum, const struct distribution *times_ns)
{
	sum->count += times_ns->count;
	sum->sum_ns += times_ns->mean * (double)times_ns->count;
}

static struct running_section add_section(const struct time_series *series,
					  const struct section *section)
{
	struct running_section sum = { .serial = section->serial };

	for (size_t i = 0; i < series->num_sections; i++)
		if (series->sections[i].serial == section->serial)
			sum = series->sections[i];

	sum.frames += section->frames;
	sum.missed_deadlines += section->missed_deadlines;
	sum.is_unproven |= section->frames &&
			   section_missed_deadlines(section).quality != QUALITY_EXACT;
	if (!section_is_mixed(section)) {
		add_time(&sum.latency, &section->times_ns[FRAME_LATENCY]);
		add_time(&sum.npu, &section->times_ns[FRAME_NPU]);
	}
	return sum;
}

void time_series_add(struct time_series *series, const struct figures *figures)
{
	const struct frame_totals *frames = figures->frames;
	struct running_section *sections = must_new(frames->num_sections, sizeof(*sections));

	if (!series->totals)
		series->totals = must_new(figures->count, sizeof(*series->totals));
	for (size_t i = RUN_JOBS; &figures->all[i] < figures->metrics; i++)
		add_total(&series->totals[i], figures->all[i].value);
	for (size_t i = 0; i < NUM_TIMES; i++)
		add_time(&series->times[i], &figures->tally->period.all.times_ns[i]);

	for (size_t i = 0; i < frames->num_sections; i++)
		sections[i] = add_section(series, frames->sections[i]);
	free(series->sections);
	series->sections = sections;
	series->num_sections = frames->num_sections;
}

void time_series_free(struct time_series *series)
{
	free(series->totals);
	free(series->sections);
}

static void put_single(struct prometheus *to, const char *name, const char *type, const char *help,
		       struct value value)
{
	prometheus_family(to, name, type, help);
	prometheus_sample(to, "", NULL, value);
}

static void put_run(struct prometheus *to, const struct time_series *series,
		    const struct figures *figures)
{
	const struct tally *tally = figures->tally;
	const struct value *totals = series->totals;

	put_single(to, "inferences", "counter", "Jobs that ended",
		   value_count(UNIT_COUNT, totals[RUN_JOBS].count + totals[RUN_LOST].count));
	put_single(to, "failed_inferences", "counter", "Jobs that failed", totals[RUN_FAILED]);
	put_single(to, "lost_inferences", "counter", "Jobs whose records were lost",
		   totals[RUN_LOST]);
	put_single(to, "gaps", "counter", "Times that counts were lost",
		   value_count(UNIT_COUNT, tally->status.gaps));
	put_single(to, "unfinished_jobs", "gauge", "Jobs that have begun and not ended",
		   figures->run[RUN_UNFINISHED].value);
	put_single(to, "hung_jobs", "gauge", "Jobs that have run far longer than usual",
		   figures->run[RUN_HUNG].value);
	put_single(to, "period_seconds", "gauge", "Length of the latest period",
		   figures->run[RUN_ELAPSED].value);
	put_single(to, "clock_hertz", "gauge", "Clock rate of the NPU",
		   value_exact(UNIT_HZ, tally->clock_hz ? (double)tally->clock_hz : NAN));
	put_single(to, "exact_boundaries", "gauge", "1 unless jobs are found by polling",
		   value_bool(!tally->period.approximate));
}

static void put_event(struct prometheus *to, const struct figure *event, struct value value)
{
	prometheus_sample(to, "", (struct label[]){ { "event", event->name }, { 0 } }, value);
}

static void put_events(struct prometheus *to, const struct time_series *series,
		       const struct figures *figures)
{
	const struct figure *event;

	prometheus_family(to, "events", "counter", "NPU events");
	for (event = figures->events; event < figures->cpu_events; event++)
		put_event(to, event, series->totals[event - figures->all]);
	prometheus_family(to, "event_exact", "gauge",
			  "1 if the latest increase of the event is exact");
	for (event = figures->events; event < figures->cpu_events; event++)
		put_event(to, event, value_bool(event->value.quality == QUALITY_EXACT));
	prometheus_family(to, "cpu_events", "counter", "CPU events");
	for (event = figures->cpu_events; event < figures->metrics; event++)
		put_event(to, event, series->totals[event - figures->all]);
}

/* @labels has room for one more. */
static void put_summary(struct prometheus *to, struct label *labels, struct summary ns,
			enum quality quality, const struct running_time *running)
{
	const struct {
		const char *quantile;
		double ns;
	} points[] = { { "0.0", ns.min },
		       { "0.5", ns.median },
		       { "0.99", ns.p99 },
		       { "0.999", ns.p999 },
		       { "1.0", ns.max } };
	struct label *last = labels;

	while (last->name)
		last++;
	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		*last = (struct label){ "quantile", points[i].quantile };
		prometheus_sample(to, "", labels, value_exact(UNIT_NS, points[i].ns));
	}
	*last = (struct label){ 0 };
	/* One caveat stands for the whole summary. */
	prometheus_sample(to, "_sum", labels,
			  value_resting_on(value_exact(UNIT_NS, running->sum_ns),
					   (struct value){ .quality = quality ?: QUALITY_EXACT }));
	prometheus_sample(to, "_count", labels, value_count(UNIT_COUNT, running->count));
}

static void put_job_times(struct prometheus *to, const struct time_series *series,
			  const struct tally *tally)
{
	static const char *const names[NUM_TIMES] = { "inference_active_seconds",
						      "inference_elapsed_seconds",
						      "inference_queued_seconds" };
	bool is_mixed = tally_is_mixed(tally, NULL);

	for (size_t i = 0; i < NUM_TIMES; i++) {
		if (!series->times[i].count)
			continue;
		prometheus_family(to, names[i], "summary", "Times of all jobs");
		put_summary(to, (struct label[2]){ 0 },
			    tally_summarize(&tally->period.all.times_ns[i], is_mixed, 1),
			    tally_time_quality(tally, i), &series->times[i]);
	}
}

static struct label *label_section(struct section_labels *labels, const struct section *section)
{
	*labels = (struct section_labels){ .list = { { "model_index", labels->index },
						     { "pid", labels->pid },
						     { "comm", section->process.comm },
						     { "model", section_name(section) ?: "" } } };
	snprintf(labels->index, sizeof(labels->index), "%" PRIu64, (uint64_t)section->serial);
	snprintf(labels->pid, sizeof(labels->pid), "%" PRIu32, section->process.pid);
	return labels->list;
}

static struct value missed_so_far(const struct running_section *sum)
{
	if (!sum->is_unproven)
		return value_count(UNIT_COUNT, sum->missed_deadlines);
	/* A 0 would read as "met by every frame". */
	return value_at_least(UNIT_COUNT,
			      sum->missed_deadlines ? (double)sum->missed_deadlines : NAN, NULL);
}

static void put_frame_times(struct prometheus *to, const struct time_series *series,
			    struct section *const *sections, enum frame_time time)
{
	struct section_labels labels;

	for (size_t i = 0; i < series->num_sections; i++)
		put_summary(to, label_section(&labels, sections[i]),
			    section_summarize(sections[i], time, 1),
			    section_value(sections[i], time, 0).quality,
			    time == FRAME_NPU ? &series->sections[i].npu :
						&series->sections[i].latency);
}

static void put_frames(struct prometheus *to, const struct time_series *series,
		       struct section *const *sections)
{
	struct section_labels labels;

	prometheus_family(to, "frames", "counter", "Whole frames of a model in a process");
	for (size_t i = 0; i < series->num_sections; i++)
		prometheus_sample(to, "", label_section(&labels, sections[i]),
				  value_count(UNIT_COUNT, series->sections[i].frames));

	prometheus_family(to, "missed_deadlines", "counter",
			  "Frames that took longer than --deadline");
	for (size_t i = 0; i < series->num_sections; i++)
		if (sections[i]->deadline_ns)
			prometheus_sample(to, "", label_section(&labels, sections[i]),
					  missed_so_far(&series->sections[i]));

	prometheus_family(to, "frame_longest_pause_seconds", "gauge",
			  "Longest time from the start of one frame to that of the next");
	for (size_t i = 0; i < series->num_sections; i++)
		if (sections[i]->period_ns.count)
			prometheus_sample(to, "", label_section(&labels, sections[i]),
					  value_count(UNIT_NS, sections[i]->period_ns.max));

	prometheus_family(to, "frame_latency_seconds", "summary", "Latency of a frame");
	put_frame_times(to, series, sections, FRAME_LATENCY);
	prometheus_family(to, "frame_npu_seconds", "summary", "NPU time of a frame");
	put_frame_times(to, series, sections, FRAME_NPU);
}

/* Prometheus wants units spelt out, and no milliseconds: the summaries hold those times. */
static void put_metric(struct prometheus *to, const struct metric *metric, struct value value,
		       bool is_openmetrics)
{
	bool is_rate = value.unit == UNIT_PER_SECOND || value.unit == UNIT_BYTES_PER_SECOND;
	char name[56];

	if (value.unit == UNIT_NS && !is_openmetrics)
		return;
	if (value.unit == UNIT_NS)
		value = value_scaled(value, 1.0 / NS_PER_MS, UNIT_NUMBER);
	if (is_rate && !is_openmetrics)
		snprintf(name, sizeof(name), "%.*s_second",
			 (int)(strlen(metric->name) - strlen("_s")), metric->name);
	else
		snprintf(name, sizeof(name), "%s", metric->name);
	put_single(to, name, "gauge", metric->description, value);
}

void time_series_write(const struct time_series *series, const struct figures *figures, FILE *out,
		       bool is_openmetrics)
{
	struct prometheus *to = prometheus_open(out, is_openmetrics,
						(struct label){ "npu", figures->info->name });

	put_run(to, series, figures);
	put_events(to, series, figures);
	put_frames(to, series, figures->frames->sections);
	put_job_times(to, series, figures->tally);
	for (size_t i = 0; metrics[i].name; i++)
		put_metric(to, &metrics[i], figures->metrics[i].value, is_openmetrics);
	prometheus_close(to);
}
