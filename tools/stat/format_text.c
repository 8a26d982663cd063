// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/text.h"
#include "report/frames_output.h"
#include "results.h"
#include "units.h"

#define MIN_NAME_WIDTH 17
/* More streams than this get a line each, in place of a table. */
#define MAX_STREAM_TABLES 4

static const char *const marks[] = { "", "  (estimate)", "  (incomplete)", "" };

struct table {
	FILE *out;
	const struct results *results;
	int name_width;
};

static void put_heading(FILE *out, const struct results *results)
{
	const struct ethosu_mon_npu_info *info = results->m->info;
	const struct period *period = results->period;

	if (results->running.periods == 1) {
		fprintf(out, "%s: Ethos-U%s-%u", info->name, info->product + 1,
			info->macs_per_cycle);
		if (results->tally->clock_hz)
			fprintf(out, " at %s",
				format_frequency((double)results->tally->clock_hz).text);
		fputs(results->m->monitor ? ", autosuspend held off\n" : "\n", out);
	}
	if (results->m->options->interval_ns)
		fprintf(out, "\n%s: ", results->time);

	fprintf(out, "%s in %s, %s boundaries, %s\n",
		format_counted(period->inferences, "job").text,
		format_time(results_elapsed_ns(results)).text,
		period->approximate ? "approximate" : "exact",
		period->gaps ? format_counted(period->gaps, "gap").text : "no gaps");
}

static void put_total(const struct table *table, const char *name, const struct total *total)
{
	fprintf(table->out, "  %-*s %17s%s", table->name_width, name,
		total->quality == QUALITY_NOT_COUNTED ? "not counted" :
							format_count(total->value).text,
		marks[total->quality]);
}

static void put_totals(const struct table *table)
{
	const struct results *results = table->results;

	fputs("\nTotals\n", table->out);
	for (size_t i = 0; i < results->num_events; i++) {
		put_total(table, results_event_name(results, i), &results->totals[i]);
		fputc('\n', table->out);
	}

	if (results->cpu->count)
		fprintf(table->out, "\nCPU events, of %s\n",
			results->m->options->command ? "COMMAND" : "all CPUs");
	for (size_t i = 0; i < results->cpu->count; i++) {
		const struct cpu_event *event = &results->cpu->events[i];
		double each = results_cpu_per_inference(results, event);
		bool is_time = cpu_event_is_time(event) && event->total.quality == QUALITY_EXACT;

		if (is_time)
			fprintf(table->out, "  %-*s %17s", table->name_width, event->name,
				format_time((double)event->total.value).text);
		else
			put_total(table, event->name, &event->total);
		if (!isnan(each) && is_time)
			fprintf(table->out, "  %s per job", format_time(each).text);
		else if (!isnan(each))
			fprintf(table->out, "  %.1f per job", each);
		fputc('\n', table->out);
	}
}

static void put_row(const struct table *table, const char *name, struct summary summary, bool is_ms)
{
	const double values[] = { summary.mean,	  summary.stddev, summary.min,
				  summary.median, summary.p99,	  summary.max };

	if (!summary.count)
		return;

	fprintf(table->out, "  %-*s %6" PRIu64, table->name_width, name, summary.count);
	for (size_t i = 0; i < sizeof(values) / sizeof(values[0]); i++) {
		if (isnan(values[i]))
			fprintf(table->out, " %8s", "-");
		else
			fprintf(table->out, " %8.*f", is_ms ? 4 : i < 2 && values[i] < 100,
				values[i]);
	}
	fputc('\n', table->out);
}

static void put_population(const struct table *table, const struct population *population)
{
	char name[32];

	fprintf(table->out, "  %*s %6s %8s %8s %8s %8s %8s %8s\n", table->name_width, "", "count",
		"mean", "std dev", "min", "median", "p99", "max");
	for (size_t i = 0; i < NUM_TIMES; i++) {
		snprintf(name, sizeof(name), "%s time (ms)", time_names[i]);
		put_row(table, name, distribution_summarize(&population->times_ns[i], NS_PER_MS),
			true);
	}
	for (size_t i = 0; i < table->results->num_events; i++)
		put_row(table, results_event_name(table->results, i),
			distribution_summarize(&population->counts[i], 1), false);
}

static void put_stream_name(FILE *out, const struct period *period, size_t index)
{
	const struct stream *stream = &period->streams[index];

	if (index == MAX_STREAMS)
		fputs("all other streams", out);
	else
		fprintf(out, "stream %zu", index);
	if (stream->length)
		fprintf(out, ", %s bytes", format_count(stream->length).text);
	if (stream->qbase)
		fprintf(out, " at %#" PRIx64, stream->qbase);
	if (stream->pid) {
		fputs(", from ", out);
		put_terminal_text(out, stream->comm);
		fprintf(out, " (pid %u)", stream->pid);
	}
	fputc('\n', out);
}

static void put_stream_list(FILE *out, const struct period *period)
{
	fprintf(out,
		"\nMedian time of each stream's jobs (-f json has their counts)\n"
		"  %8s %12s\n",
		"jobs", "active (ms)");
	for (size_t i = 0; i < period->num_streams; i++) {
		const struct population *jobs = &period->streams[i].population;
		double ms = distribution_summarize(&jobs->times_ns[TIME_ACTIVE], NS_PER_MS).median;

		fprintf(out, "  %8" PRIu64, jobs->inferences);
		if (isnan(ms) || i == MAX_STREAMS)
			fprintf(out, " %12s  ", "-");
		else
			fprintf(out, " %12.4f  ", ms);
		put_stream_name(out, period, i);
	}
}

static bool has_mixed_section(const struct frame_totals *frames)
{
	for (size_t i = 0; i < frames->num_sections; i++)
		if (section_is_mixed(frames->sections[i]))
			return true;
	return false;
}

static void put_jobs(const struct table *table)
{
	const struct period *period = table->results->period;

	if (has_mixed_section(table->results->frames))
		return;
	if (period->num_streams > MAX_STREAM_TABLES) {
		put_stream_list(table->out, period);
		return;
	}
	for (size_t i = 0; i < period->num_streams; i++) {
		fputs(period->num_streams > 1 ? "\nPer job of " : "\nPer job\n", table->out);
		if (period->num_streams > 1)
			put_stream_name(table->out, period, i);
		put_population(table, &period->streams[i].population);
	}
}

static struct quantity metric_text(const struct metric *metric, double value)
{
	struct quantity text;

	switch (metric->formula) {
	case METRIC_BYTES:
	case METRIC_BYTES_EACH:
		return format_bytes(value);
	case METRIC_BANDWIDTH:
		snprintf(text.text, sizeof(text.text), "%.24s/s", format_bytes(value).text);
		return text;
	case METRIC_SHARE:
	case METRIC_LOAD:
		snprintf(text.text, sizeof(text.text), "%.1f%%", 100 * value);
		return text;
	default:
		snprintf(text.text, sizeof(text.text), "%.*f",
			 metric->formula == METRIC_RATE ? 1 : 4, value);
		return text;
	}
}

static bool is_mean_of_jobs(const struct metric *metric)
{
	return metric->formula == METRIC_BYTES_EACH || metric->formula == METRIC_INFERENCE_TIME ||
	       metric->formula == METRIC_QUEUED_TIME;
}

static void put_metrics(FILE *out, const struct results *results)
{
	bool jobs_differ = results->period->num_streams > 1 || has_mixed_section(results->frames);

	fputs("\nMetrics\n", out);
	for (size_t i = 0; metrics[i].name; i++) {
		const struct metric_result *result = &results->metrics[i];

		if (!isnan(result->value) && !(jobs_differ && is_mean_of_jobs(&metrics[i])))
			fprintf(out, "  %-31s %11s%s\n", metrics[i].name,
				metric_text(&metrics[i], result->value).text,
				marks[result->quality]);
	}
}

void stat_text(FILE *out, const struct results *results)
{
	struct table table = { out, results, MIN_NAME_WIDTH };
	const struct frame_totals *frames = results->frames;

	for (size_t i = 0; i < results->num_events; i++) {
		int width = (int)strlen(results_event_name(results, i));

		if (width > table.name_width)
			table.name_width = width;
	}

	put_heading(out, results);
	for (size_t i = 0; i < frames->num_sections; i++) {
		if (!section_is_active(frames->sections[i]))
			continue;
		fputc('\n', out);
		frames_put_section(out, frames->sections[i], frames);
	}
	put_totals(&table);
	put_jobs(&table);
	put_metrics(out, results);

	for (size_t i = 0; i < results->notes.count; i++) {
		fputs(i ? "" : "\n", out);
		put_terminal_text(out, results->notes.lines[i]);
		fputc('\n', out);
	}
}
