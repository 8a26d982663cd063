// SPDX-License-Identifier: MIT
/* Usage: perf_json PRODUCT. Prints its events and metrics in the JSON that is built into perf. */
#include <stdio.h>
#include <string.h>

#include "pmu/catalog.h"
#include "pmu/metrics.h"

/* A metric must name one PMU, or perf would add the counts of ethosu_task_0 to it. */
#define COUNT(event) "ethosu_0@" event "@"

static const char *product_name;

/* Our descriptions have no character that JSON would need to escape. */
static void begin_entry(const char *description)
{
	static const char *separator = "[";

	printf("%s\n    {\n", separator);
	printf("        \"BriefDescription\": \"%s\",\n", description);
	separator = ",";
}

static void end_entry(void)
{
	printf("        \"Unit\": \"ethosu\",\n");
	printf("        \"Compat\": \"ethos-%s\"\n    }", product_name);
}

static void put_event(const struct ethosu_row *row)
{
	begin_entry(row->description);
	printf("        \"EventName\": \"%s\",\n", row->name);
	printf("        \"EventCode\": \"%#x\",\n", row->code);
	end_entry();
}

/* Returns perf's ScaleUnit, or NULL if perf has no events for this formula. */
static const char *write_formula(const struct metric *metric, char *text, size_t size)
{
	const char *event = metric_event(metric, product_name);
	int beat = strcmp(product_name, "u55") ? 16 : 8;

	switch (metric->formula) {
	case METRIC_SHARE:
		snprintf(text, size, COUNT("%s") " / " COUNT("%s"), event, metric->base);
		return "100%";
	case METRIC_BYTES:
		snprintf(text, size, COUNT("%s") " * %d", event, beat);
		return "1B";
	case METRIC_BANDWIDTH:
		snprintf(text, size, COUNT("%s") " * %d / duration_time", event, beat);
		return "1e-6MB/s";
	case METRIC_BYTES_EACH:
		snprintf(text, size, COUNT("%s") " * %d / " COUNT("jobs"), event, beat);
		return "1B";
	case METRIC_LOAD:
		snprintf(text, size, COUNT("busy_time") " / 1e9 / duration_time");
		return "100%";
	case METRIC_RATE:
		snprintf(text, size, COUNT("jobs") " / duration_time");
		return "1jobs/s";
	case METRIC_INFERENCE_TIME:
		snprintf(text, size, COUNT("busy_time") " / " COUNT("jobs"));
		return "1e-6ms";
	default:
		return NULL;
	}
}

static void put_groups(const struct metric *metric)
{
	printf("        \"MetricGroup\": \"ethosu");
	for (const struct preset *preset = presets; preset->name; preset++)
		for (const char *const *member = preset->members; *member; member++)
			if (!strcmp(*member, metric->name))
				printf(";ethosu_%s", preset->name);
	printf("\",\n");
}

static void put_metric(const struct metric *metric)
{
	char formula[256];
	const char *unit = write_formula(metric, formula, sizeof(formula));

	if (!unit)
		return;
	begin_entry(metric->description);
	printf("        \"MetricName\": \"ethosu_%s\",\n", metric->name);
	printf("        \"MetricExpr\": \"%s\",\n", formula);
	printf("        \"ScaleUnit\": \"%s\",\n", unit);
	put_groups(metric);
	end_entry();
}

int main(int argc, char **argv)
{
	const struct ethosu_product *product = argc == 2 ? ethosu_catalog_product(argv[1]) : NULL;

	if (!product) {
		fputs("usage: perf_json u55|u65|u85\n", stderr);
		return 2;
	}
	product_name = product->name;
	for (const struct ethosu_row *row = NULL; (row = ethosu_catalog_next(product, row));)
		put_event(row);
	for (const struct metric *metric = metrics; metric->name; metric++)
		put_metric(metric);
	puts("\n]");
	return fclose(stdout) != 0;
}
