// SPDX-License-Identifier: MIT
/*
 * OpenMetrics, and the older text format that Prometheus' node exporter reads. Counters,
 * sums and counts cover the whole run, and the rest the latest period.
 */
#include <inttypes.h>
#include <math.h>

#include "cli/text.h"
#include "results.h"
#include "units.h"

struct exposition {
	FILE *out;
	bool is_prometheus;
	const char *npu;
	const struct section *section; /* for the labels, or NULL */
	char family[64];
};

static void start_family(struct exposition *to, const char *name, const char *type,
			 const char *help)
{
	const char *suffix = to->is_prometheus && !strcmp(type, "counter") ? "_total" : "";

	snprintf(to->family, sizeof(to->family), "ethosu_%s", name);
	fprintf(to->out, "# TYPE %s%s %s\n# HELP %s%s %s\n", to->family, suffix, type, to->family,
		suffix, help);
}

static void put_label(FILE *out, const char *label, const char *text)
{
	fprintf(out, ",%s=", label);
	put_label_text(out, text);
}

/* Up to the value. @label may be NULL. */
static void start_sample(const struct exposition *to, const char *suffix, const char *label,
			 const char *text)
{
	const struct section *section = to->section;

	fprintf(to->out, "%s%s{npu=", to->family, suffix);
	put_label_text(to->out, to->npu);
	if (section) {
		fprintf(to->out, ",model_index=\"%zu\",pid=\"%" PRIu32 "\"", section->index,
			section->process.pid);
		put_label(to->out, "comm", section->process.comm);
		put_label(to->out, "model", section_name(section) ?: "");
	}
	if (label)
		put_label(to->out, label, text);
	fputs("} ", to->out);
}

static void put_counter(struct exposition *to, const char *name, const char *help, uint64_t count)
{
	start_family(to, name, "counter", help);
	start_sample(to, "_total", NULL, NULL);
	fprintf(to->out, "%" PRIu64 "\n", count);
}

static void put_value(const struct exposition *to, const char *label, const char *text,
		      double value)
{
	if (isnan(value))
		return;

	start_sample(to, "", label, text);
	fprintf(to->out, "%.15g\n", value);
}

static void put_gauge(struct exposition *to, const char *name, const char *help, double value)
{
	if (isnan(value))
		return;

	start_family(to, name, "gauge", help);
	put_value(to, NULL, NULL, value);
}

static void put_total(const struct exposition *to, const char *event, const struct total *total)
{
	if (total->quality == QUALITY_NOT_COUNTED)
		return;

	start_sample(to, "_total", "event", event);
	fprintf(to->out, "%" PRIu64 "\n", total->value);
}

static void put_events(struct exposition *to, const struct results *results)
{
	start_family(to, "events", "counter", "NPU events");
	for (size_t i = 0; i < results->num_events; i++)
		put_total(to, results_event_name(results, i), &results->running.events[i]);

	start_family(to, "event_exact", "gauge", "1 if the latest increase of the event is exact");
	for (size_t i = 0; i < results->num_events; i++)
		put_value(to, "event", results_event_name(results, i),
			  results->totals[i].quality == QUALITY_EXACT);

	if (results->cpu->count)
		start_family(to, "cpu_events", "counter", "CPU events");
	for (size_t i = 0; i < results->cpu->count; i++)
		put_total(to, results->cpu->events[i].name, &results->running.cpu_events[i]);
}

static void put_summary(const struct exposition *to, struct summary summary,
			const struct running_time *running)
{
	put_value(to, "quantile", "0.0", summary.min);
	put_value(to, "quantile", "0.5", summary.median);
	put_value(to, "quantile", "0.99", summary.p99);
	put_value(to, "quantile", "0.999", summary.p999);
	put_value(to, "quantile", "1.0", summary.max);
	start_sample(to, "_sum", NULL, NULL);
	fprintf(to->out, "%.15g\n", running->sum_ns / NS_PER_S);
	start_sample(to, "_count", NULL, NULL);
	fprintf(to->out, "%" PRIu64 "\n", running->count);
}

static void put_job_times(struct exposition *to, const struct results *results)
{
	for (size_t i = 0; i < NUM_TIMES; i++) {
		const struct running_time *running = &results->running.times[i];
		char name[48];

		if (!running->count)
			continue;
		snprintf(name, sizeof(name), "inference_%s_seconds", time_names[i]);
		start_family(to, name, "summary", "Times of all jobs");
		put_summary(to, distribution_summarize(&results->period->all.times_ns[i], NS_PER_S),
			    running);
	}
}

static void put_frame_counts(struct exposition *to, const struct results *results, bool missed)
{
	for (size_t i = 0; i < results->frames->num_sections; i++) {
		const struct running_section *running = &results->running.sections[i];

		to->section = results->frames->sections[i];
		start_sample(to, "_total", NULL, NULL);
		fprintf(to->out, "%" PRIu64 "\n",
			missed ? running->missed_deadlines : running->frames);
	}
}

static void put_frame_times(struct exposition *to, const struct results *results,
			    enum frame_time time)
{
	for (size_t i = 0; i < results->frames->num_sections; i++) {
		const struct running_section *running = &results->running.sections[i];

		to->section = results->frames->sections[i];
		put_summary(to, section_summarize(to->section, time, NS_PER_S),
			    time == FRAME_NPU ? &running->npu : &running->latency);
	}
}

static void put_frames(struct exposition *to, const struct results *results)
{
	if (!results->frames->num_sections)
		return;

	start_family(to, "frames", "counter", "Whole frames of a model in a process");
	put_frame_counts(to, results, false);
	if (results->frames->deadline_ns) {
		start_family(to, "missed_deadlines", "counter",
			     "Frames that took longer than --deadline");
		put_frame_counts(to, results, true);
	}
	start_family(to, "frame_latency_seconds", "summary", "Latency of a frame");
	put_frame_times(to, results, FRAME_LATENCY);
	start_family(to, "frame_npu_seconds", "summary", "NPU time of a frame");
	put_frame_times(to, results, FRAME_NPU);
	to->section = NULL;
}

/* Prometheus wants units spelt out, and no milliseconds: the summaries hold those times. */
static void put_metric(struct exposition *to, const struct metric *metric, double value)
{
	bool is_rate = metric->formula == METRIC_RATE || metric->formula == METRIC_BANDWIDTH;
	char name[56];

	if (to->is_prometheus &&
	    (metric->formula == METRIC_INFERENCE_TIME || metric->formula == METRIC_QUEUED_TIME))
		return;
	if (to->is_prometheus && is_rate)
		snprintf(name, sizeof(name), "%.*s_second",
			 (int)(strlen(metric->name) - strlen("_s")), metric->name);
	else
		snprintf(name, sizeof(name), "%s", metric->name);
	put_gauge(to, name, metric->description, value);
}

static void put_all(FILE *out, const struct results *results, bool is_prometheus)
{
	struct exposition to = { .out = out,
				 .is_prometheus = is_prometheus,
				 .npu = results->m->info->name };
	const struct running_totals *running = &results->running;
	uint64_t clock_hz = results->tally->clock_hz;

	put_counter(&to, "inferences", "Jobs that ended", running->inferences + running->lost);
	put_counter(&to, "failed_inferences", "Jobs that failed", running->failed);
	put_counter(&to, "gaps", "Times that counts were lost", running->gaps);
	put_events(&to, results);

	put_gauge(&to, "period_seconds", "Length of the latest period",
		  results_elapsed_ns(results) / NS_PER_S);
	put_gauge(&to, "clock_hertz", "Clock rate of the NPU", clock_hz ? (double)clock_hz : NAN);
	put_gauge(&to, "exact_boundaries", "1 unless jobs are found by polling",
		  !results->period->approximate);
	put_frames(&to, results);
	put_job_times(&to, results);
	for (size_t i = 0; metrics[i].name; i++)
		put_metric(&to, &metrics[i], results->metrics[i].value);
}

void stat_prometheus(FILE *out, const struct results *results)
{
	put_all(out, results, true);
}

void stat_openmetrics(FILE *out, const struct results *results)
{
	put_all(out, results, false);
	fputs("# EOF\n", out);
}
