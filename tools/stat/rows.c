// SPDX-License-Identifier: MIT
/* stat's CSV: one row for each figure, with the same columns whatever the events. */
#include "tables.h"
#include "tables/frames_tables.h"

#define COLUMNS                                                                                   \
	"time,kind,name,value,quality,count,mean,stddev,min,median,p99,max,stream,pid,comm,p999," \
	"model_index,model,spread"

struct rows {
	struct result *result;
	const struct figures *figures;
	const char *kind;
	const struct stream *stream; /* what the rows are about, if anything */
	const struct section *section;
};

static void put_process(struct result *result, const struct process_name *process)
{
	if (!process->pid)
		return;
	result_count(result, "pid", process->pid);
	result_text(result, "comm", process->comm);
}

/* The caller ends it. */
static void start_row(const struct rows *rows, const char *name)
{
	struct result *result = rows->result;

	result_row(result);
	result_text(result, "time", rows->figures->time);
	result_text(result, "kind", rows->kind);
	result_text(result, "name", name);
	if (rows->stream) {
		result_count(result, "stream", rows->stream - rows->figures->tally->period.streams);
		put_process(result, &rows->stream->process);
	}
	if (rows->section) {
		put_process(result, &rows->section->process);
		result_count(result, "model_index", rows->section->index);
		result_text(result, "model", section_name(rows->section));
	}
}

static void put_value(const struct rows *rows, const char *name, struct value value)
{
	start_row(rows, name);
	result_put(rows->result, "value", NULL, value);
	result_end(rows->result);
}

static void put_figure_cells(struct result *result, const struct figure *figure, double unit)
{
	result_put(result, "value", NULL, figure->value, .per = unit);
	result_text(result, "quality", figure_quality(figure->value));
	result_number(result, "spread", figure->spread);
}

static void put_figure(const struct rows *rows, const struct figure *figure, double unit)
{
	start_row(rows, figure->name);
	put_figure_cells(rows->result, figure, unit);
	result_end(rows->result);
}

static void put_run(struct rows rows)
{
	const struct figures *figures = rows.figures;
	const struct tally *tally = figures->tally;

	rows.kind = "run";
	for (size_t i = 0; i < NUM_RUN_FIGURES; i++)
		put_figure(&rows, &figures->run[i],
			   figures->run[i].value.unit == UNIT_NS ? NS_PER_S : 0);
	put_value(&rows, "clock_hz",
		  value_exact(UNIT_HZ, tally->clock_hz ? (double)tally->clock_hz : NAN));
	put_value(&rows, "boundaries",
		  value_text(tally->period.approximate ? "approximate" : "exact"));
	put_value(&rows, "autosuspend",
		  value_text(tally->status.kept_awake ? "held off" : "not held off"));
	for (size_t i = 0; i < figures->notes.count; i++)
		put_value(&rows, "note", value_text(figures->notes.items[i].text));
}

static void put_frames_of(struct rows rows, const struct section *section)
{
	rows.kind = "frame";
	rows.section = section;
	put_value(&rows, "frames", value_count(UNIT_COUNT, section->frames));
	put_value(&rows, "jobs_per_frame", value_count(UNIT_COUNT, section->jobs_per_frame));
	if (section->deadline_ns)
		put_value(&rows, "missed_deadlines", section_missed_deadlines(section));

	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++) {
		struct summary summary = section_summarize(section, time, NS_PER_MS);

		if (!summary.count)
			continue;
		start_row(&rows, frame_time_keys[time]);
		summary_put(rows.result, summary, section_value(section, time, 0).quality);
		result_end(rows.result);
	}
}

/* @stream is NULL for all jobs, whose rows have the totals too. */
static void put_population(struct rows rows, const struct stream *stream)
{
	const struct figures *figures = rows.figures;
	const struct population *jobs = stream ? &stream->population : &figures->tally->period.all;
	bool is_mixed = tally_is_mixed(figures->tally, stream);

	rows.kind = "event";
	rows.stream = stream;
	for (size_t i = 0; i < figures->num_events; i++) {
		start_row(&rows, figures->events[i].name);
		if (!stream)
			put_figure_cells(rows.result, &figures->events[i], 0);
		summary_put(rows.result, tally_summarize(&jobs->counts[i], is_mixed, 1),
			    QUALITY_EXACT);
		result_end(rows.result);
	}

	rows.kind = "time";
	for (size_t i = 0; i < NUM_TIMES; i++) {
		start_row(&rows, job_time_keys[i]);
		summary_put(rows.result, tally_summarize(&jobs->times_ns[i], is_mixed, NS_PER_MS),
			    tally_time_quality(figures->tally, i));
		result_end(rows.result);
	}
}

static void put_one_run(struct rows rows)
{
	const struct frame_totals *frames = rows.figures->frames;
	const struct period *period = &rows.figures->tally->period;

	for (size_t i = 0; i < frames->num_sections; i++)
		if (section_has_run(frames->sections[i]))
			put_frames_of(rows, frames->sections[i]);
	put_population(rows, NULL);
	for (size_t i = 0; period->num_streams > 1 && i < period->num_streams; i++)
		put_population(rows, &period->streams[i]);
}

static void put_repeated_model(const struct rows *rows, const struct repeated_model *model,
			       const char *name, struct figure figure)
{
	start_row(rows, name);
	put_figure_cells(rows->result, &figure, figure_unit(&figure));
	result_text(rows->result, "comm", model->comm);
	result_text(rows->result, "model", model->name);
	result_end(rows->result);
}

static void put_repeats(struct rows rows, const struct repeats *repeats)
{
	rows.kind = "run";
	put_value(&rows, "runs", value_count(UNIT_COUNT, repeats->runs));

	rows.kind = "frame";
	for (size_t i = 0; i < repeats->num_models; i++) {
		const struct repeated_model *model = &repeats->models[i];

		put_repeated_model(&rows, model, "frames", mean_figure(&model->frames));
		put_repeated_model(&rows, model, "median_latency_ms",
				   mean_figure(&model->latency_ns));
		put_repeated_model(&rows, model, "median_npu_ms", mean_figure(&model->npu_ns));
		if (model->has_deadline)
			put_repeated_model(&rows, model, "missed_deadlines",
					   (struct figure){ .value = repeated_misses(model),
							    .spread = NAN });
	}

	rows.kind = "event";
	for (size_t i = 0; i < rows.figures->num_events; i++)
		put_figure(&rows, &rows.figures->events[i], 0);
}

void stat_put_rows(struct result *result, const struct stat_view *view)
{
	const struct figures *figures = view->figures;
	struct rows rows = { result, .figures = figures };

	result_table(result, .csv_columns = COLUMNS, .continues = view->continues);
	put_run(rows);
	if (view->repeats)
		put_repeats(rows, view->repeats);
	else
		put_one_run(rows);

	rows.kind = "cpu_event";
	for (size_t i = 0; i < figures->cpu->count; i++)
		put_figure(&rows, &figures->cpu_events[i], 0);
	rows.kind = "metric";
	for (size_t i = 0; metrics[i].name; i++)
		if (value_is_known(figures->metrics[i].value))
			put_figure(&rows, &figures->metrics[i], figure_unit(&figures->metrics[i]));
	result_end(result);
}
