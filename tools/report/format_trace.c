// SPDX-License-Identifier: MIT
/*
 * A timeline for Perfetto, from a second pass over the recording. Frames, jobs and
 * counters are as measured. One job has too few samples to place its layers, so they
 * are drawn at their average positions.
 */
#include <inttypes.h>
#include <math.h>

#include "cells.h"
#include "cli/alloc.h"
#include "cli/text.h"
#include "frames/frame_notes.h"
#include "frames/frame_times.h"
#include "frames/tracks.h"
#include "trace_events.h"
#include "view.h"

/* Above any Linux process id. */
#define NPU_PID (1 << 30)
#define NPU_ROW(offset) ((struct trace_row){ NPU_PID, NPU_PID + (offset) })
enum {
	ROW_COUNTERS,
	ROW_JOBS,
	ROW_LAYERS,
	ROW_FIRST_SECTION
};

/* Perfetto slows down on more, so the details end here, and frames and jobs go on. */
#define MAX_DETAIL_EVENTS 500000

struct placed_track {
	const struct profile *profile;
	size_t stream;
};

struct tracer {
	FILE *out;
	struct replay replay;
	struct placed_track tracks[MAX_TRACKS]; /* from the first pass */
	double ns_per_tick;
	uint64_t detail_events;
	bool in_job;
	uint32_t named_pid;
	uint64_t last_ns, last_cycles;
	uint64_t last_values[ETHOSU_MON_MAX_EVENTS];
};

static uint64_t elapsed_ns(const struct tracer *tracer, uint64_t time)
{
	double ticks = (double)(time - MIN(time, tracer->replay.recording.source.start_ns));

	return (uint64_t)fmin(ticks * tracer->ns_per_tick, 1e18);
}

static bool wants_detail(const struct tracer *tracer)
{
	return tracer->detail_events < MAX_DETAIL_EVENTS;
}

static void open_slice(const struct tracer *tracer, const char *name, struct trace_row row,
		       uint64_t start, uint64_t end)
{
	trace_open_slice(tracer->out, name, row, elapsed_ns(tracer, start),
			 elapsed_ns(tracer, end));
}

static void put_counter(struct tracer *tracer, size_t event, uint64_t time, double count)
{
	const struct recording *recording = &tracer->replay.recording;
	const char *name = recording->event_names[event];
	bool beats = strstr(name, "_beat_received") || strstr(name, "_beat_written");
	double ns = (double)(recording->time_ns - tracer->last_ns);
	double cycles = (double)(recording->cycles - tracer->last_cycles);
	char *row = text_printf("%s, %s", name, beats ? "MB/s" : "per 100 cycles");

	trace_open_event(tracer->out, 'C', row, NPU_ROW(ROW_COUNTERS));
	trace_put_time(tracer->out, "ts", elapsed_ns(tracer, time));
	fprintf(tracer->out, ",\"args\":{\"value\":%.1f}}",
		beats ? count * recording->source.bytes_per_beat * 1000 / fmax(ns, 1) :
			count * 100 / fmax(cycles, 1));
	tracer->detail_events++;
	free(row);
}

/* A rate holds from the point before this one. */
static void put_counters(struct tracer *tracer, int tag)
{
	const struct recording *recording = &tracer->replay.recording;

	for (size_t i = 0; i < recording->num_counting; i++) {
		size_t event = recording->counting[i];

		if (tracer->in_job && tag != TAG_SETUP && wants_detail(tracer)) {
			put_counter(tracer, event, tracer->last_ns,
				    (double)(recording->values[event] -
					     tracer->last_values[event]));
			if (tag == TAG_END)
				put_counter(tracer, event, recording->time_ns, 0);
		}
		tracer->last_values[event] = recording->values[event];
	}
	tracer->last_ns = recording->time_ns;
	tracer->last_cycles = recording->cycles;
}

static void put_layer(struct tracer *tracer, const struct profile_layer *row, uint64_t start_ns,
		      uint64_t end_ns)
{
	char *name = text_printf("#%zu %s", row->index, row->layer->operator_name);

	trace_open_slice(tracer->out, name, NPU_ROW(ROW_LAYERS), start_ns, end_ns);
	fputs(",\"args\":{\"name\":", tracer->out);
	put_json_text(tracer->out, row->layer->name ?: "");
	fprintf(tracer->out, ",\"shape\":\"%s\"}}", format_shape(row->layer->shape).text);
	tracer->detail_events++;
	free(name);
}

/* Centred in the job, since the NPU starts after its BEGIN and stops before its END. */
static void put_layers(struct tracer *tracer, const struct placed_track *track, uint64_t begin_ns,
		       uint64_t end_ns)
{
	const struct profile *profile = track->profile;
	const struct profile_stream *stream = &profile->streams[track->stream];
	const struct profile_op *ops = &profile->ops[stream->first_op];
	size_t num_ops = profile->network->streams[track->stream].num_ops;
	double room = (double)(end_ns - begin_ns);
	double span = fmin(profile_ns(profile, stream->cycles), room);
	double position = (room - span) / 2;
	uint64_t start_ns = begin_ns + (uint64_t)position;

	for (size_t i = 0; i < num_ops && stream->cycles > 0; i++) {
		uint64_t now_ns;

		position += fmax(ops[i].cost.cycles.value, 0) / stream->runs_per_inference /
			    stream->cycles * span;
		if (i + 1 < num_ops && ops[i + 1].layer == ops[i].layer)
			continue;
		now_ns = MIN(begin_ns + (uint64_t)fmax(position, 0), end_ns);
		if (now_ns > start_ns)
			put_layer(tracer, &profile->layers[ops[i].layer], start_ns, now_ns);
		start_ns = now_ns;
	}
}

static void put_job(struct tracer *tracer, const struct job *job)
{
	const struct placed_track *track = job->track ? &tracer->tracks[job->track->index] : NULL;
	uint32_t pid = job->process.pid;
	char name[32] = "other stream";

	if (job->flags & ETHOSU_MON_INFERENCE_FAILED)
		strcpy(name, "failed");
	else if (track && track->profile)
		snprintf(name, sizeof(name), "stream %zu", track->stream);

	open_slice(tracer, name, NPU_ROW(ROW_JOBS), job->begin_ns, job->end_ns);
	fprintf(tracer->out, ",\"args\":{\"pid\":%u,\"approximate\":%s,\"gap\":%s", pid,
		job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "true" : "false",
		job->flags & ETHOSU_MON_INFERENCE_GAP ? "true" : "false");
	if (job->submit_ns)
		trace_put_time(tracer->out, "queued_us", job->begin_ns - job->submit_ns);
	fputs("}}", tracer->out);

	if (pid) {
		struct trace_row row = { pid, pid };

		if (pid != tracer->named_pid && wants_detail(tracer)) {
			trace_put_name(tracer->out, "process_name", row, job->process.comm);
			trace_put_name(tracer->out, "thread_name", row, "NPU jobs");
			tracer->named_pid = pid;
		}
		open_slice(tracer, name, row, job->begin_ns, job->end_ns);
		putc('}', tracer->out);
	}
	if (track && track->profile && track->profile->num_layers && wants_detail(tracer))
		put_layers(tracer, track, elapsed_ns(tracer, job->begin_ns),
			   elapsed_ns(tracer, MAX(job->end_ns, job->begin_ns)));
}

static struct trace_row section_row(const struct section *section)
{
	return (struct trace_row){ section->process.pid ?: NPU_PID,
				   NPU_PID + ROW_FIRST_SECTION + section->index };
}

static void put_stretch(struct tracer *tracer, const struct frame *frame, const char *name,
			uint64_t start_ns, uint64_t end_ns, const struct process_name *behind)
{
	if (end_ns <= start_ns)
		return;
	open_slice(tracer, name, section_row(frame->section), start_ns, end_ns);
	if (behind && behind->pid) {
		fprintf(tracer->out, ",\"args\":{\"behind_pid\":%u,\"behind\":", behind->pid);
		put_json_text(tracer->out, behind->comm);
		putc('}', tracer->out);
	}
	putc('}', tracer->out);
	tracer->detail_events++;
}

static void put_frame(const struct frame *frame, void *data)
{
	uint64_t now_ns = frame->start_ns, end_ns = now_ns + frame->times_ns[FRAME_LATENCY];
	struct tracer *tracer = data;

	open_slice(tracer, "frame", section_row(frame->section), now_ns, end_ns);
	fprintf(tracer->out, ",\"args\":{\"number\":%" PRIu64 ",\"jobs\":%zu}}", frame->number,
		frame->num_jobs);
	if (!wants_detail(tracer))
		return;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		const struct job *job = &frame->jobs[i];
		struct job_span span = job_span(job, now_ns, end_ns);

		if (section_knows(frame->section, FRAME_CPU))
			put_stretch(tracer, frame, "CPU", now_ns, span.submit_ns, NULL);
		put_stretch(tracer, frame, "queued", span.submit_ns, span.begin_ns, &job->behind);
		put_stretch(tracer, frame, "NPU", span.begin_ns, span.end_ns, NULL);
		now_ns = span.end_ns;
	}
	put_stretch(tracer, frame, "CPU", now_ns, end_ns, NULL);
}

static void put_mark(const struct tracer *tracer, const char *name, const char *cause)
{
	trace_open_event(tracer->out, 'i', name, NPU_ROW(ROW_COUNTERS));
	trace_put_time(tracer->out, "ts", elapsed_ns(tracer, tracer->replay.recording.time_ns));
	fprintf(tracer->out, ",\"s\":\"p\",\"args\":{\"cause\":\"%s\"}}", cause);
}

static void put_record(struct tracer *tracer, int tag)
{
	const struct job_reader *reader = &tracer->replay.reader;
	uint32_t wanted_pid = reader->options.pid;

	if (tag == TAG_SAMPLE || tag == TAG_BEGIN || tag == TAG_END || tag == TAG_SETUP)
		put_counters(tracer, tag);
	tracer->in_job = reader->in_job;
	if (tag == TAG_END && (!wanted_pid || reader->job.process.pid == wanted_pid))
		put_job(tracer, &reader->job);
	else if (tag == TAG_GAP)
		put_mark(tracer, "gap", ethosu_mon_gap_get_name(reader->recording->gap_cause));
	else if (tag == TAG_LOST || tag == TAG_DAMAGE)
		put_mark(tracer, "lost records", tag == TAG_LOST ? "overrun" : "damaged file");
}

static void put_findings(FILE *out, const struct profile *first)
{
	const char *comma = "";

	fputs("\"metadata\":{\"findings\":[", out);
	for (const struct profile *profile = first; profile; profile = profile->next) {
		char *title = must(section_title(profile->section));

		fprintf(out, "%s\n{\"model\":", comma);
		put_json_text(out, title);
		fputs(",\"verdict\":", out);
		put_json_text(out, profile->verdict.text);
		fputs(",\"advice\":[", out);
		for (size_t i = 0; i < profile->advice.count; i++) {
			fputs(i ? "," : "", out);
			put_json_text(out, profile->advice.items[i].text);
		}
		fputs("]}", out);
		comma = ",";
		free(title);
	}
	fputs("]},", out);
}

static void put_rows(struct tracer *tracer, const struct profile *first)
{
	char *name = describe_target(first);

	fprintf(tracer->out,
		"\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_sort_index\","
		"\"args\":{\"sort_index\":-1}}",
		NPU_PID);
	trace_put_name(tracer->out, "process_name", NPU_ROW(ROW_COUNTERS), name);
	trace_put_name(tracer->out, "thread_name", NPU_ROW(ROW_JOBS), "Inferences");
	trace_put_name(tracer->out, "thread_name", NPU_ROW(ROW_LAYERS),
		       "Layers (average positions)");
	free(name);

	for (const struct profile *profile = first; profile; profile = profile->next) {
		const struct section *section = profile->section;

		name = text_printf("Frames of %s", section_name(section) ?: "a model");
		trace_put_name(tracer->out, "thread_name", section_row(section), name);
		if (section->process.pid)
			trace_put_name(tracer->out, "process_name", section_row(section),
				       section->process.comm);
		free(name);
		for (size_t i = 0; i < section->num_tracks; i++) {
			const struct track *track = section->tracks[i];

			if (track->place != NO_PLACE || !section->network)
				tracer->tracks[track->index] = (struct placed_track){
					profile, section->network ? track->place : i
				};
		}
	}
}

static int put_events(struct tracer *tracer, const struct profile *profile,
		      struct ethosu_mon_error *error)
{
	int tag;

	fputs("{\"displayTimeUnit\":\"ns\",", tracer->out);
	put_findings(tracer->out, profile);
	put_rows(tracer, profile);
	while ((tag = job_reader_next(&tracer->replay.reader, error)) > 0 && !ferror(tracer->out))
		put_record(tracer, tag);
	fputs("\n]}\n", tracer->out);

	if (!wants_detail(tracer))
		print_warning("the details end after %d events: later frames and jobs are drawn "
			      "without layers, counters and CPU time",
			      MAX_DETAIL_EVENTS);
	return MIN(tag, 0);
}

int prepare_trace(const struct profile *profile)
{
	struct ethosu_mon_error error;

	if (profile->section->workload == WORKLOAD_LOG && !profile->clock_hz)
		return usage_error("a QREAD log has cycles but no times, so a trace needs --clock");
	return profile_source_rewind(profile->source, &error) ? failure("%s", error.message) : 0;
}

int write_trace(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;
	struct tracer *tracer = must_new(1, sizeof(*tracer));
	struct ethosu_mon_error error;
	int ret;

	tracer->out = out;
	tracer->ns_per_tick = profile->section->workload == WORKLOAD_LOG ? profile_ns(profile, 1) :
									   1;
	ret = replay_open(&tracer->replay, profile->source, put_frame, tracer, &error);
	if (!ret)
		ret = put_events(tracer, profile, &error);
	replay_close(&tracer->replay);
	free(tracer);
	return library_status(ret, &error);
}
