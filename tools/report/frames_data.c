// SPDX-License-Identifier: MIT
/* Frames for programs: JSON, and a CSV row for each. */
#include <inttypes.h>
#include <math.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "frames_output.h"
#include "units.h"

#define HISTOGRAM_BARS 32

static double time_ms(const struct frame *frame, enum frame_time time)
{
	return section_knows(frame->section, time) ? (double)frame->times_ns[time] / NS_PER_MS :
						     NAN;
}

static double start_s(const struct frame *frame, const struct frame_totals *totals)
{
	if (!section_knows(frame->section, FRAME_LATENCY))
		return NAN;
	return (double)(frame->start_ns - MIN(totals->start_ns, frame->start_ns)) / NS_PER_S;
}

static void put_known(struct json *json, const char *key, uint64_t value, bool known)
{
	if (known)
		json_count(json, key, value);
	else
		json_null(json, key);
}

static void put_process(struct json *json, const char *pid_key, const char *comm_key,
			const struct process_name *process)
{
	put_known(json, pid_key, process->pid, process->pid);
	json_text(json, comm_key, process->pid ? process->comm : NULL);
}

void json_summary(struct json *json, const char *key, struct summary summary)
{
	json_open_object(json, key);
	json_count(json, "count", summary.count);
	json_number(json, "mean", summary.mean);
	json_number(json, "stddev", summary.stddev);
	json_number(json, "min", summary.min);
	json_number(json, "median", summary.median);
	json_number(json, "p99", summary.p99);
	json_number(json, "p999", summary.p999);
	json_number(json, "max", summary.max);
	json_number(json, "quantile_error", summary.quantile_error);
	json_close_object(json);
}

static void put_histogram(struct json *json, const struct section *section)
{
	struct histogram_bar bars[HISTOGRAM_BARS];
	size_t count = section_histogram(section, bars, HISTOGRAM_BARS);

	json_open_array(json, "histogram");
	for (size_t i = 0; i < count; i++) {
		json_open_object(json, NULL);
		json_number(json, "from_ms", (double)bars[i].low / NS_PER_MS);
		json_number(json, "to_ms", (double)bars[i].high / NS_PER_MS);
		json_count(json, "frames", bars[i].count);
		json_close_object(json);
	}
	json_close_array(json);
}

static void put_model(struct json *json, const struct section *section,
		      const struct frame_totals *totals)
{
	json_open_object(json, NULL);
	json_text(json, "name", section_name(section));
	put_process(json, "pid", "comm", &section->process);
	json_count(json, "frames", section->frames);
	json_count(json, "partial_frames", section->partial_frames);
	json_count(json, "failed_frames", section->failed_frames);
	json_count(json, "jobs_per_frame", section->jobs_per_frame);
	json_number(json, "frames_per_s", section_frame_rate(section));
	json_text(json, "frames_from", frame_source_names[section->source]);
	json_bool(json, "approximate", section->approximate);
	json_bool(json, "mixed", section_is_mixed(section));
	put_known(json, "missed_deadlines", section->missed_deadlines,
		  totals->deadline_ns && section_knows(section, FRAME_LATENCY));
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		json_summary(json, frame_time_keys[time],
			     section_summarize(section, time, NS_PER_MS));
	put_histogram(json, section);
	json_close_object(json);
}

static void put_frame(struct json *json, const struct frame *frame,
		      const struct frame_totals *totals)
{
	static const char *const places[] = { [FRAME_NPU] = "npu",
					      [FRAME_QUEUED] = "queue",
					      [FRAME_DRIVER] = "driver",
					      [FRAME_CPU] = "cpu" };

	json_open_object(json, NULL);
	json_count(json, "model_index", frame->section->index);
	json_count(json, "frame", frame->number);
	json_number(json, "start_s", start_s(frame, totals));
	put_process(json, "pid", "comm", &frame->process);
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		json_number(json, frame_time_keys[time], time_ms(frame, time));
	json_text(json, "delayed_by",
		  frame_is_late(frame) ? places[frame_main_delay(frame)] : NULL);
	put_process(json, "behind_pid", "behind", &frame->behind);
	json_close_object(json);
}

static int slowest_first(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	if (a->times_ns[FRAME_LATENCY] != b->times_ns[FRAME_LATENCY])
		return a->times_ns[FRAME_LATENCY] > b->times_ns[FRAME_LATENCY] ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Each section's are listed, or a slow model would hide the late frames of a fast one. */
static void put_slowest(struct json *json, const struct frame_totals *totals)
{
	struct frame *frames = must_new(totals->num_sections * SLOWEST_FRAMES, sizeof(*frames));
	size_t count = 0;

	for (size_t i = 0; i < totals->num_sections; i++)
		for (size_t rank = 0; rank < totals->sections[i]->num_slowest; rank++)
			frames[count++] = totals->sections[i]->slowest[rank];
	qsort(frames, count, sizeof(*frames), slowest_first);

	json_open_array(json, "slowest");
	for (size_t i = 0; i < count; i++)
		put_frame(json, &frames[i], totals);
	json_close_array(json);
	free(frames);
}

void frames_put_json(struct json *json, const struct frame_totals *totals)
{
	json_number(json, "deadline_ms",
		    totals->deadline_ns ? (double)totals->deadline_ns / NS_PER_MS : NAN);
	json_open_array(json, "models");
	for (size_t i = 0; i < totals->num_sections; i++)
		put_model(json, totals->sections[i], totals);
	json_close_array(json);
	put_slowest(json, totals);
}

void frames_put_csv_header(FILE *out)
{
	fputs("model_index,model,pid,comm,frame,start_s,jobs", out);
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		fprintf(out, ",%s", frame_time_keys[time]);
	fputs(",behind_pid,behind,missed_deadline,frames_from,approximate\n", out);
}

static void put_csv_process(FILE *out, const struct process_name *process)
{
	if (!process->pid) {
		fputs(",,", out);
		return;
	}
	fprintf(out, ",%" PRIu32 ",", process->pid);
	put_csv_text(out, process->comm);
}

/* In whole numbers, which print several times as fast as a double. */
static void put_csv_time(FILE *out, bool known, uint64_t ns, uint64_t unit_ns, int decimals)
{
	if (known)
		fprintf(out, ",%" PRIu64 ".%0*" PRIu64, ns / unit_ns, decimals, ns % unit_ns);
	else
		fputc(',', out);
}

void frames_put_csv_row(FILE *out, const struct frame *frame, const struct frame_totals *totals)
{
	const struct section *section = frame->section;
	bool is_timed = section_knows(section, FRAME_LATENCY);

	fprintf(out, "%zu,", section->index);
	put_csv_text(out, section_name(section) ?: "");
	put_csv_process(out, &frame->process);
	fprintf(out, ",%" PRIu64, frame->number);
	put_csv_time(out, is_timed, frame->start_ns - MIN(totals->start_ns, frame->start_ns),
		     NS_PER_S, 9);
	fprintf(out, ",%zu", frame->num_jobs);
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		put_csv_time(out, section_knows(section, time), frame->times_ns[time], NS_PER_MS,
			     6);
	put_csv_process(out, &frame->behind);
	fputc(',', out);
	if (totals->deadline_ns && is_timed)
		fputc(frame->times_ns[FRAME_LATENCY] > totals->deadline_ns ? '1' : '0', out);
	fprintf(out, ",%s,%d\n", frame_source_names[section->source], section->approximate);
}
