// SPDX-License-Identifier: MIT
/* A line for each event, with the metric that says most about it: for people, and for -x. */
#include <ctype.h>
#include <string.h>

#include "array.h"
#include "tables.h"
#include "tables/frames_tables.h"

/* Either may be NULL. */
typedef void line_writer(struct result *result, const struct stat_view *view,
			 const struct figure *event, const struct figure *metric);

static bool is_named(const char *list, const char *name)
{
	for (const char *at = list; at && (at = strcasestr(at, name)); at++) {
		char next = at[strlen(name)];

		if ((at == list || strchr(", ", at[-1])) && next != '_' && !isalnum(next))
			return true;
	}
	return false;
}

/* The others repeat a total, a column or the frames in another unit. */
static bool is_shown(const struct stat_view *view, size_t index)
{
	enum metric_formula formula = metrics[index].formula;

	return value_is_known(view->figures->metrics[index].value) &&
	       (formula == METRIC_SHARE || formula == METRIC_BANDWIDTH || formula == METRIC_LOAD ||
		is_named(view->named, metrics[index].name));
}

/* The event that a metric stands beside, or NULL. */
static const struct figure *event_of(const struct figures *figures, size_t index)
{
	int at = metric_find_sources(&metrics[index], figures->info->product, figures->tally->list)
			 .event;

	return at >= 0 && (size_t)at < figures->num_events ? &figures->events[at] : NULL;
}

static void put_lines_of(struct result *result, const struct stat_view *view,
			 const struct figure *event, line_writer *put_line)
{
	const struct figures *figures = view->figures;
	const struct figure *unwritten = event;

	for (size_t i = 0; metrics[i].name; i++) {
		if (!is_shown(view, i) || event_of(figures, i) != event)
			continue;
		put_line(result, view, unwritten, &figures->metrics[i]);
		unwritten = NULL;
	}
	if (unwritten)
		put_line(result, view, unwritten, NULL);
}

static void put_lines(struct result *result, const struct stat_view *view, line_writer *put_line)
{
	const struct figures *figures = view->figures;

	for (size_t i = 0; i < figures->num_events; i++)
		put_lines_of(result, view, &figures->events[i], put_line);
	put_lines_of(result, view, NULL, put_line);
	for (size_t i = 0; i < figures->cpu->count; i++)
		put_line(result, view, &figures->cpu_events[i], NULL);
}

static void put_spread(struct result *result, const char *key, double spread)
{
	result_put(result, key, "+-", value_exact(UNIT_SHARE, spread), .shown_per = 0.01,
		   .decimals = 2, .shown_unit = "%");
}

static void put_text_line(struct result *result, const struct stat_view *view,
			  const struct figure *event, const struct figure *metric)
{
	result_row(result, .heading = event ? event->name : "");
	if (event) {
		result_put(result, NULL, "Total",
			   value_is_known(event->value) ? value_marked(event->value) :
							  value_text("not counted"));
		if (view->repeats)
			put_spread(result, NULL, event->spread);
		result_put(result, NULL, "Per job", value_marked(event->per_job));
	}
	if (metric) {
		result_put(result, NULL, "Metric", value_text(metric->name));
		result_put(result, NULL, "Value", value_marked(metric->value));
	}
	result_end(result);
}

static void put_title(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;
	const struct ethosu_mon_npu_info *info = figures->info;
	const struct tally *tally = figures->tally;
	struct quantity elapsed = format_value(figures->run[RUN_ELAPSED].value);
	bool is_bound = !tally->fixed_clock_hz && tally->status.clock_at_most;
	char jobs[64], npu[96];

	snprintf(jobs, sizeof(jobs), "%s%s",
		 format_counted(llround(figures->run[RUN_JOBS].value.number), "job").text,
		 tally->period.unfinished ? ", and 1 unfinished," : "");
	snprintf(npu, sizeof(npu), "%s (Ethos-U%s-%u%s%s%s)", info->name, info->product + 1,
		 info->macs_per_cycle,
		 !tally->clock_hz ? "" :
		 is_bound	  ? ", at most " :
				    ", ",
		 tally->clock_hz ? format_frequency((double)tally->clock_hz).text : "",
		 tally->status.kept_awake ? ", kept awake" : "");

	if (view->has_intervals)
		result_say(result, SAY_TITLE, "%s: %s in %s on %s", figures->time, jobs,
			   elapsed.text, npu);
	else if (view->repeats)
		result_say(result, SAY_TITLE, "%s in %s on %s, as the mean of %s", jobs,
			   elapsed.text, npu, format_counted(view->repeats->runs, "run").text);
	else
		result_say(result, SAY_TITLE, "%s in %s on %s", jobs, elapsed.text, npu);
}

void stat_put_repeated_models(struct result *result, const struct repeats *repeats)
{
	result_table(result, .key = "models");
	for (size_t i = 0; i < repeats->num_models; i++) {
		const struct repeated_model *model = &repeats->models[i];
		struct figure latency = mean_figure(&model->latency_ns);

		result_row(result);
		result_put(result, "name", "Model", value_text(model->name), .is_name = true);
		result_put(result, "comm", "Program",
			   value_text(*model->comm ? model->comm : NULL));
		result_put(result, "frames", "Frames", mean_figure(&model->frames).value);
		result_put(result, "median_latency_ms", "Latency", latency.value, .per = NS_PER_MS);
		put_spread(result, "spread", latency.spread);
		result_put(result, "median_npu_ms", "NPU", mean_figure(&model->npu_ns).value,
			   .per = NS_PER_MS);
		result_put(result, "missed_deadlines", "Missed in all", repeated_misses(model));
		result_end(result);
	}
	result_end(result);
}

/* Where several models share the NPU, each has slow frames, and they say little. */
static void put_sections(struct result *result, const struct frame_totals *frames)
{
	size_t count = 0;

	for (size_t i = 0; i < frames->num_sections; i++)
		count += section_has_run(frames->sections[i]);

	for (size_t i = 0; i < frames->num_sections; i++) {
		const struct section *section = frames->sections[i];

		if (!section_has_run(section))
			continue;
		if (count == 1 || section->missed_deadlines) {
			put_section(result, section, frames);
			continue;
		}
		put_section_title(result, section);
		put_section_deadline(result, section);
		put_section_times(result, section, frames, false);
	}
}

/* A hint is given once, not at each interval. */
static void put_hints(struct result *result, const struct note_list *notes, struct note_list *given)
{
	size_t earlier = given->count;

	for (const struct note *note = notes->items; note != array_end(notes->items, notes->count);
	     note++) {
		const struct note *same = note_find(given, note->id);

		if (note->level != NOTE_HINT || (same && same < given->items + earlier))
			continue;
		result_say(result, SAY_ITEM, "%s", note->text);
		note_add(given, note->id, note->scope, note->level, "%s", note->text);
	}
}

void stat_put_summary(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;

	put_title(result, view);
	result_say_notes(result, &figures->notes, NOTE_PROBLEM);

	if (view->repeats)
		stat_put_repeated_models(result, view->repeats);
	else
		put_sections(result, figures->frames);

	result_table(result, .heading = "Event");
	put_lines(result, view, put_text_line);
	result_end(result);
	put_hints(result, &figures->notes, view->hints);
}

static void put_percent(struct result *result, const char *key, double share, const char *sign)
{
	char text[32] = "";

	if (!isnan(share))
		snprintf(text, sizeof(text), "%.2f%s", 100 * share, sign);
	result_text(result, key, text);
}

static void put_perf_count(struct result *result, const struct figures *figures,
			   const struct figure *event)
{
	/* Two decimals must not round a loss away. */
	double coverage = event->value.quality == QUALITY_EXACT ? 1 : fmin(event->coverage, 0.9999);
	bool is_time = event->value.unit == UNIT_NS;

	if (value_is_known(event->value))
		result_put(result, "count", NULL, event->value, .per = is_time ? NS_PER_MS : 0,
			   .is_whole = !is_time);
	else
		result_text(result, "count", "<not counted>");
	result_text(result, "unit", is_time ? "msec" : "");
	result_text(result, "event", event->name);
	put_percent(result, "spread", event->spread, "%");
	result_count(result, "running_ns",
		     llround(coverage * figures->run[RUN_ELAPSED].value.number));
	put_percent(result, "running", coverage, "");
}

static void put_perf_line(struct result *result, const struct stat_view *view,
			  const struct figure *event, const struct figure *metric)
{
	const struct tally *tally = view->figures->tally;

	result_row(result);
	if (view->has_intervals)
		result_put(result, "time", NULL,
			   value_count(UNIT_NS, tally->period.end_ns - tally->status.start_ns),
			   .per = NS_PER_S);
	if (event)
		put_perf_count(result, view->figures, event);
	if (metric) {
		result_put(result, "value", NULL, metric->value, .per = figure_unit(metric));
		result_text(result, "metric", metric->name);
	}
	result_end(result);
}

void stat_put_perf_rows(struct result *result, const struct stat_view *view)
{
	static const enum run_figure faults[] = { RUN_FAILED, RUN_LOST, RUN_UNFINISHED, RUN_HUNG,
						  RUN_GAPS };
	struct figure jobs = view->figures->run[RUN_JOBS];
	char columns[96];

	snprintf(columns, sizeof(columns), "%scount,unit,event,%srunning_ns,running,value,metric",
		 view->has_intervals ? "time," : "", view->repeats ? "spread," : "");
	result_table(result, .csv_columns = columns, .csv_separator = view->separator,
		     .continues = true, .only_csv_columns = true);
	put_lines(result, view, put_perf_line);
	jobs.name = "jobs";
	put_perf_line(result, view, &jobs, NULL);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		if (view->figures->run[faults[i]].value.number)
			put_perf_line(result, view, &view->figures->run[faults[i]], NULL);
	result_end(result);
}
