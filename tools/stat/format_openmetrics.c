// SPDX-License-Identifier: MIT
/* Counters cover the whole run, and the rest the latest period. Streams are left out. */
#include <inttypes.h>
#include <math.h>

#include "results.h"
#include "common/text.h"
#include "units.h"

struct exposition {
	FILE *out;
	const char *npu;
	char family[64];
};

static void start_family(struct exposition *to, const char *name, const char *type,
			 const char *help)
{
	snprintf(to->family, sizeof(to->family), "ethosu_%s", name);
	fprintf(to->out, "# TYPE %s %s\n# HELP %s %s\n", to->family, type, to->family, help);
}

/* Up to the value. @label may be NULL. */
static void start_sample(const struct exposition *to, const char *suffix, const char *label,
			 const char *text)
{
	fprintf(to->out, "%s%s{npu=", to->family, suffix);
	put_label_text(to->out, to->npu);
	if (label) {
		fprintf(to->out, ",%s=", label);
		put_label_text(to->out, text);
	}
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

static void put_times(struct exposition *to, const struct population *population)
{
	for (size_t i = 0; i < NUM_TIMES; i++) {
		struct summary summary = distribution_summarize(&population->times_ns[i], NS_PER_S);
		char name[48];

		if (!summary.count)
			continue;

		snprintf(name, sizeof(name), "inference_%s_seconds", time_names[i]);
		start_family(to, name, "summary", "Times of the inferences in the latest period");
		put_value(to, "quantile", "0.0", summary.min);
		put_value(to, "quantile", "0.5", summary.median);
		put_value(to, "quantile", "0.99", summary.p99);
		put_value(to, "quantile", "1.0", summary.max);
	}
}

void stat_openmetrics(FILE *out, const struct results *results)
{
	struct exposition to = { .out = out, .npu = results->m->info->name };
	const struct running_totals *running = &results->running;
	uint64_t clock_hz = results->tally->clock_hz;

	put_counter(&to, "inferences", "Inferences that ended",
		    running->inferences + running->lost);
	put_counter(&to, "failed_inferences", "Inferences that failed", running->failed);
	put_counter(&to, "gaps", "Times that counts were lost", running->gaps);
	put_events(&to, results);

	put_gauge(&to, "period_seconds", "Length of the latest period",
		  results_elapsed_ns(results) / NS_PER_S);
	put_gauge(&to, "clock_hertz", "Clock rate of the NPU", clock_hz ? (double)clock_hz : NAN);
	put_gauge(&to, "exact_boundaries", "1 unless inferences are found by polling",
		  !results->period->approximate);
	put_times(&to, &results->period->all);
	for (size_t i = 0; metrics[i].name; i++)
		put_gauge(&to, metrics[i].name, metrics[i].description, results->metrics[i].value);
	fputs("# EOF\n", out);
}
