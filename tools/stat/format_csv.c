// SPDX-License-Identifier: MIT
/* One row for each figure, with the same columns whatever the events. */
#include <inttypes.h>
#include <math.h>

#include "cli/text.h"
#include "report/frames_output.h"
#include "results.h"
#include "units.h"

#define HEADER                                                                                    \
	"time,kind,name,value,quality,count,mean,stddev,min,median,p99,max,stream,pid,comm,p999," \
	"model_index,model\n"

struct row {
	const char *kind;
	const char *name;
	const char *value; /* NULL if there is none */
	const char *quality;
	const struct summary *summary;
	const struct stream *stream;
	const struct section *section;
};

static void put_number(FILE *out, double number)
{
	fputc(',', out);
	if (isfinite(number))
		fprintf(out, "%.15g", number);
}

static void put_row(FILE *out, const struct results *results, struct row row)
{
	const struct summary *summary = row.summary;
	const struct stream *stream = row.stream;
	const struct section *section = row.section;
	uint32_t pid = section ? section->process.pid : stream ? stream->pid : 0;

	fprintf(out, "%s,%s,", results->time, row.kind);
	put_csv_text(out, row.name);
	fputc(',', out);
	put_csv_text(out, row.value ?: "");
	fprintf(out, ",%s,", row.quality ?: "");

	if (summary) {
		fprintf(out, "%" PRIu64, summary->count);
		put_number(out, summary->mean);
		put_number(out, summary->stddev);
		put_number(out, summary->min);
		put_number(out, summary->median);
		put_number(out, summary->p99);
		put_number(out, summary->max);
	} else {
		fputs(",,,,,,", out);
	}

	put_number(out, stream ? (double)(stream - results->period->streams) : NAN);
	put_number(out, pid ? (double)pid : NAN);
	fputc(',', out);
	put_csv_text(out, section ? section->process.comm : stream ? stream->comm : "");
	put_number(out, summary ? summary->p999 : NAN);
	put_number(out, section ? (double)section->index : NAN);
	fputc(',', out);
	put_csv_text(out, section ? section_name(section) ?: "" : "");
	fputc('\n', out);
}

static void put_total(FILE *out, const struct results *results, struct row row,
		      const struct total *total)
{
	char value[24];

	if (total) {
		snprintf(value, sizeof(value), "%" PRIu64, total->value);
		row.value = total->quality == QUALITY_NOT_COUNTED ? NULL : value;
		row.quality = quality_names[total->quality];
	}
	put_row(out, results, row);
}

static void put_figure(FILE *out, const struct results *results, struct row row, double figure)
{
	char value[32];

	snprintf(value, sizeof(value), "%.15g", figure);
	row.value = isnan(figure) ? NULL : value;
	put_row(out, results, row);
}

static void put_population(FILE *out, const struct results *results, const struct stream *stream)
{
	const struct population *population = stream ? &stream->population : &results->period->all;
	struct summary summary;
	struct row row = { .kind = "event", .summary = &summary, .stream = stream };
	char name[32];

	for (size_t i = 0; i < results->num_events; i++) {
		summary = distribution_summarize(&population->counts[i], 1);
		row.name = results_event_name(results, i);
		put_total(out, results, row, stream ? NULL : &results->totals[i]);
	}

	row.kind = "time";
	row.name = name;
	for (size_t i = 0; i < NUM_TIMES; i++) {
		summary = distribution_summarize(&population->times_ns[i], NS_PER_MS);
		snprintf(name, sizeof(name), "%s_ms", time_names[i]);
		put_row(out, results, row);
	}
}

static void put_section(FILE *out, const struct results *results, const struct section *section)
{
	struct row row = { .kind = "frame", .section = section };
	struct summary summary;

	row.name = "frames";
	put_figure(out, results, row, (double)section->frames);
	row.name = "jobs_per_frame";
	put_figure(out, results, row, (double)section->jobs_per_frame);
	row.name = "missed_deadlines";
	if (results->frames->deadline_ns)
		put_figure(out, results, row, (double)section->missed_deadlines);

	row.summary = &summary;
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++) {
		summary = section_summarize(section, time, NS_PER_MS);
		row.name = frame_time_keys[time];
		if (summary.count)
			put_row(out, results, row);
	}
}

static void put_run(FILE *out, const struct results *results)
{
	const struct period *period = results->period;
	const struct {
		const char *name;
		double value;
	} figures[] = {
		{ "elapsed_s", results_elapsed_ns(results) / NS_PER_S },
		{ "clock_hz", results->tally->clock_hz ? (double)results->tally->clock_hz : NAN },
		{ "inferences", (double)period->inferences },
		{ "failed_inferences", (double)period->failed },
		{ "lost_inferences", (double)period->lost },
		{ "gaps", (double)period->gaps },
	};
	struct row row = { .kind = "run" };

	for (size_t i = 0; i < sizeof(figures) / sizeof(figures[0]); i++) {
		row.name = figures[i].name;
		put_figure(out, results, row, figures[i].value);
	}

	row.name = "boundaries";
	row.value = period->approximate ? "approximate" : "exact";
	put_row(out, results, row);
	row.name = "autosuspend";
	row.value = results->m->monitor ? "held off" : "not held off";
	put_row(out, results, row);

	row.name = "note";
	for (size_t i = 0; i < results->notes.count; i++) {
		row.value = results->notes.lines[i];
		put_row(out, results, row);
	}
}

void stat_csv(FILE *out, const struct results *results)
{
	const struct period *period = results->period;

	if (results->running.periods == 1)
		fputs(HEADER, out);

	put_run(out, results);
	for (size_t i = 0; i < results->frames->num_sections; i++)
		if (section_is_active(results->frames->sections[i]))
			put_section(out, results, results->frames->sections[i]);
	put_population(out, results, NULL);
	for (size_t i = 0; period->num_streams > 1 && i < period->num_streams; i++)
		put_population(out, results, &period->streams[i]);

	for (size_t i = 0; i < results->cpu->count; i++) {
		const struct cpu_event *event = &results->cpu->events[i];

		put_total(out, results, (struct row){ .kind = "cpu_event", .name = event->name },
			  &event->total);
	}

	for (size_t i = 0; metrics[i].name; i++) {
		const struct metric_result *result = &results->metrics[i];
		struct row row = {
			.kind = "metric",
			.name = metrics[i].name,
			.quality = quality_names[result->quality],
		};

		if (!isnan(result->value))
			put_figure(out, results, row, result->value);
	}
}
