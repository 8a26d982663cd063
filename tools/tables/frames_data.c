// SPDX-License-Identifier: MIT
/* Frames for programs. */
#include "cli/alloc.h"
#include "frames_tables.h"

#define HISTOGRAM_BARS 32

const char *const frame_time_keys[NUM_FRAME_TIMES] = {
	[FRAME_LATENCY] = "latency_ms",
	[FRAME_NPU] = "npu_ms",
	[FRAME_QUEUED] = "queued_ms",
	[FRAME_DRIVER] = "driver_ms",
	[FRAME_WAKE] = "wake_ms",
	[FRAME_CPU] = "cpu_ms",
	[FRAME_CPU_BEFORE] = "cpu_before_ms",
	[FRAME_CPU_BETWEEN] = "cpu_between_ms",
	[FRAME_CPU_AFTER] = "cpu_after_ms",
	[FRAME_DELEGATE] = "delegate_ms",
};

const char *const frame_source_names[] = {
	[FRAMES_FROM_MARKS] = "marks",
	[FRAMES_FROM_RUNTIME] = "runtime",
	[FRAMES_FROM_MODEL] = "model",
	[FRAMES_FROM_JOBS] = "jobs",
};

static void put_statistic(struct result *result, const char *key, double number,
			  enum quality quality)
{
	struct value value = value_exact(UNIT_NUMBER, number);

	if (value.quality)
		value.quality = quality;
	result_put(result, key, NULL, value);
}

void summary_put(struct result *result, struct summary summary, enum quality quality)
{
	result_count(result, "count", summary.count);
	put_statistic(result, "mean", summary.mean, quality);
	result_number(result, "stddev", summary.stddev);
	put_statistic(result, "min", summary.min, quality);
	put_statistic(result, "median", summary.median, quality);
	put_statistic(result, "p99", summary.p99, quality);
	put_statistic(result, "p999", summary.p999, quality);
	put_statistic(result, "max", summary.max, quality);
	result_number(result, "quantile_error", summary.quantile_error);
}

static void put_times(struct result *result, const char *key, const struct distribution *ns)
{
	result_group(result, key, NULL);
	summary_put(result, distribution_summarize(ns, NS_PER_MS), QUALITY_EXACT);
	result_end(result);
}

static void put_ms(struct result *result, const char *key, uint64_t ns)
{
	result_number(result, key, ns ? (double)ns / NS_PER_MS : NAN);
}

static void put_process(struct result *result, const char *pid_key, const char *comm_key,
			const struct process_name *process)
{
	if (process->pid)
		result_count(result, pid_key, process->pid);
	else
		result_null(result, pid_key);
	result_text(result, comm_key, process->pid ? process->comm : NULL);
}

static void put_histogram(struct result *result, const struct section *section)
{
	struct histogram_bar bars[HISTOGRAM_BARS];
	size_t count = section_histogram(section, bars, HISTOGRAM_BARS);

	result_table(result, .key = "histogram");
	for (size_t i = 0; i < count; i++) {
		result_row(result);
		result_number(result, "from_ms", (double)bars[i].low / NS_PER_MS);
		result_number(result, "to_ms", (double)bars[i].high / NS_PER_MS);
		result_count(result, "frames", bars[i].count);
		result_end(result);
	}
	result_end(result);
}

static void put_stages(struct result *result, const struct section *section)
{
	result_list(result, "stages");
	for (size_t i = 0; i < section->num_stages; i++) {
		result_group(result, NULL, NULL);
		result_text(result, "name", section->stages[i].name);
		put_times(result, "time_ms", &section->stages[i].ns);
		result_end(result);
	}
	result_end(result);
}

static void put_step(struct result *result, const struct section *section, const struct step *step)
{
	const struct cpu_operator *first = section_find_operator(section, step->operators->index);

	result_group(result, NULL, NULL);
	result_list(result, "operators");
	for (size_t i = 0; i < step->num_operators; i++)
		result_count(result, NULL, step->operators[i].index);
	result_end(result);
	result_text(result, "first_operator", first ? first->type : NULL);
	result_number(result, "median_ms", distribution_summarize(&step->ns, NS_PER_MS).median);
	result_end(result);
}

static void put_model(struct result *result, const struct section *section)
{
	result_group(result, NULL, NULL);
	result_text(result, "name", section_name(section));
	put_process(result, "pid", "comm", &section->process);
	result_count(result, "frames", section->frames);
	result_count(result, "partial_frames", section->partial_frames + section->suspended_frames);
	result_count(result, "failed_frames", section->failed_frames);
	result_count(result, "jobs_per_frame", section->jobs_per_frame);
	result_number(result, "frames_per_s", section_frame_rate(section));
	result_text(result, "frames_from", frame_source_names[section->source]);
	result_bool(result, "approximate", section->approximate);
	result_bool(result, "mixed", section_is_mixed(section));
	put_ms(result, "deadline_ms", section->deadline_ns);
	result_put(result, "missed_deadlines", NULL, section_missed_deadlines(section));
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++) {
		result_group(result, frame_time_keys[time], NULL);
		summary_put(result, section_summarize(section, time, NS_PER_MS),
			    section_value(section, time, 1).quality);
		result_end(result);
	}
	put_times(result, "period_ms", &section->period_ns);
	put_histogram(result, section);
	put_stages(result, section);

	result_list(result, "cpu_steps");
	for (size_t i = 0; i < section->num_steps; i++)
		if (!section->steps[i].on_npu && section->steps[i].num_operators)
			put_step(result, section, &section->steps[i]);
	result_end(result);
	result_end(result);
}

static void put_start(struct result *result, const struct frame *frame,
		      const struct frame_totals *totals)
{
	uint64_t ns = frame->start_ns - MIN(totals->start_ns, frame->start_ns);

	if (section_knows(frame->section, FRAME_LATENCY))
		result_put(result, "start_s", NULL, value_count(UNIT_NS, ns), .per = NS_PER_S);
	else
		result_null(result, "start_s");
}

static void put_frame_times(struct result *result, const struct frame *frame)
{
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		result_put(result, frame_time_keys[time], NULL,
			   value_resting_on(value_count(UNIT_NS, frame->times_ns[time]),
					    section_value(frame->section, time, 1)),
			   .per = NS_PER_MS);
}

static void put_slow_frame(struct result *result, const struct frame *frame,
			   const struct frame_totals *totals)
{
	static const char *const places[] = {
		[FRAME_NPU] = "npu",   [FRAME_QUEUED] = "queue", [FRAME_DRIVER] = "driver",
		[FRAME_WAKE] = "wake", [FRAME_CPU] = "cpu",
	};

	result_group(result, NULL, NULL);
	result_count(result, "model_index", frame->section->index);
	result_count(result, "frame", frame->number);
	put_start(result, frame, totals);
	put_process(result, "pid", "comm", &frame->process);
	put_frame_times(result, frame);
	result_text(result, "delayed_by",
		    frame_is_late(frame) ? places[frame_main_delay(frame)] : NULL);
	put_process(result, "behind_pid", "behind", &frame->behind);
	result_text(result, "behind_model",
		    frame->behind_model ? frame->behind_model->model_name : NULL);
	result_end(result);
}

static int slowest_first(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	if (a->times_ns[FRAME_LATENCY] != b->times_ns[FRAME_LATENCY])
		return a->times_ns[FRAME_LATENCY] > b->times_ns[FRAME_LATENCY] ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Each section's are listed, or a slow model would hide the late frames of a fast one. */
static void put_slowest(struct result *result, const struct frame_totals *totals)
{
	struct frame *frames = must_new(totals->num_sections * SLOWEST_FRAMES, sizeof(*frames));
	size_t count = 0;

	for (size_t i = 0; i < totals->num_sections; i++)
		for (size_t rank = 0; rank < totals->sections[i]->num_slowest; rank++)
			frames[count++] = totals->sections[i]->slowest[rank];
	qsort(frames, count, sizeof(*frames), slowest_first);

	result_list(result, "slowest");
	for (size_t i = 0; i < count; i++)
		put_slow_frame(result, &frames[i], totals);
	result_end(result);
	free(frames);
}

void put_frames_data(struct result *result, const struct frame_totals *totals)
{
	put_ms(result, "deadline_ms", totals->deadline_ns);
	result_count(result, "unfinished_jobs", totals->unfinished_jobs);
	result_count(result, "hung_jobs", totals->hung_jobs);
	result_list(result, "models");
	for (size_t i = 0; i < totals->num_sections; i++)
		put_model(result, totals->sections[i]);
	result_end(result);
	put_slowest(result, totals);
}

void begin_frame_rows(struct result *result)
{
	result_table(result, .key = "frames",
		     .csv_columns =
			     "model_index,model,pid,comm,frame,start_s,jobs,latency_ms,npu_ms,"
			     "queued_ms,driver_ms,cpu_ms,cpu_before_ms,cpu_between_ms,"
			     "cpu_after_ms,behind_pid,behind,missed_deadline,frames_from,"
			     "approximate,wake_ms,delegate_ms");
}

static void put_missed(struct result *result, const struct frame *frame)
{
	const struct section *section = frame->section;
	bool missed = frame->times_ns[FRAME_LATENCY] > section->deadline_ns;

	if (section->deadline_ns && section_knows(section, FRAME_LATENCY) &&
	    (missed || !section_latency_is_bound(section)))
		result_count(result, "missed_deadline", missed);
}

void put_frame_row(struct result *result, const struct frame *frame,
		   const struct frame_totals *totals)
{
	const struct section *section = frame->section;

	result_row(result);
	result_count(result, "model_index", section->index);
	result_text(result, "model", section_name(section));
	put_process(result, "pid", "comm", &frame->process);
	result_count(result, "frame", frame->number);
	put_start(result, frame, totals);
	result_count(result, "jobs", frame->num_jobs);
	put_frame_times(result, frame);
	put_process(result, "behind_pid", "behind", &frame->behind);
	put_missed(result, frame);
	result_text(result, "frames_from", frame_source_names[section->source]);
	result_count(result, "approximate", section->approximate);
	result_end(result);
}
