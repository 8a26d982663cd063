// SPDX-License-Identifier: MIT
/*
 * A timeline in the Trace Event JSON that Perfetto opens, from a second pass over
 * the recording. Inferences and counters are as measured. One inference has too
 * few samples to place its layers, so they are drawn at their folded positions.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "common/alloc.h"
#include "cells.h"
#include "common/text.h"
#include "view.h"

/* Above any Linux process id. */
#define NPU_PID (1 << 30)
enum {
	TRACK_INFERENCES = NPU_PID + 1,
	TRACK_LAYERS
};

/* Perfetto slows down on more, so layers and counters end here and inferences go on. */
#define MAX_DETAIL_EVENTS 500000

struct tracer {
	FILE *out;
	const struct profile *profile;
	struct recording recording;
	struct stream_matcher matcher;
	double ns_per_tick;
	uint64_t detail_events;
	bool open;
	uint64_t last_ns, last_cycles;
	uint64_t last_values[ETHOSU_MON_MAX_EVENTS];
};

static uint64_t elapsed_ns(const struct tracer *tracer, uint64_t time)
{
	double ticks = (double)(time - MIN(time, tracer->recording.source.start_ns));

	return (uint64_t)fmin(ticks * tracer->ns_per_tick, 1e18);
}

/* Whole nanoseconds, so that a slice that ends where the next starts never overlaps it. */
static void put_us(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned int)(ns % 1000));
}

static void open_event(const struct tracer *tracer, char phase, const char *name, uint32_t pid,
		       uint32_t tid)
{
	fprintf(tracer->out, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":", phase, pid, tid);
	put_json_text(tracer->out, name);
}

static void open_slice(const struct tracer *tracer, const char *name, uint32_t pid, uint32_t tid,
		       uint64_t start_ns, uint64_t end_ns)
{
	open_event(tracer, 'X', name, pid, tid);
	put_us(tracer->out, "ts", start_ns);
	put_us(tracer->out, "dur", end_ns - MIN(start_ns, end_ns));
}

static void put_name(const struct tracer *tracer, const char *what, uint32_t pid, uint32_t tid,
		     const char *name)
{
	open_event(tracer, 'M', what, pid, tid);
	fputs(",\"args\":{\"name\":", tracer->out);
	put_json_text(tracer->out, name);
	fputs("}}", tracer->out);
}

static void put_counter(struct tracer *tracer, size_t event, uint64_t time, double count)
{
	const struct recording *recording = &tracer->recording;
	const char *name = recording->event_names[event];
	bool beats = strstr(name, "_beat_received") || strstr(name, "_beat_written");
	double ns = (double)(recording->time_ns - tracer->last_ns);
	double cycles = (double)(recording->cycles - tracer->last_cycles);
	char *track = text_printf("%s, %s", name, beats ? "MB/s" : "per 100 cycles");

	open_event(tracer, 'C', track, NPU_PID, NPU_PID);
	put_us(tracer->out, "ts", elapsed_ns(tracer, time));
	fprintf(tracer->out, ",\"args\":{\"value\":%.1f}}",
		beats ? count * recording->source.bytes_per_beat * 1000 / fmax(ns, 1) :
			count * 100 / fmax(cycles, 1));
	tracer->detail_events++;
	free(track);
}

/* A rate holds from the point before this one. */
static void put_counters(struct tracer *tracer, int tag)
{
	const struct recording *recording = &tracer->recording;

	for (size_t i = 0; i < recording->num_counting; i++) {
		size_t event = recording->counting[i];

		if (tracer->open && tag != TAG_SETUP && tracer->detail_events < MAX_DETAIL_EVENTS) {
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

	open_slice(tracer, name, NPU_PID, TRACK_LAYERS, start_ns, end_ns);
	fputs(",\"args\":{\"name\":", tracer->out);
	put_json_text(tracer->out, row->layer->name ?: "");
	fprintf(tracer->out, ",\"shape\":\"%s\"}}", format_shape(row->layer->shape).text);
	tracer->detail_events++;
	free(name);
}

/* Centred in the inference, since the NPU starts after its BEGIN and stops before its END. */
static void put_layers(struct tracer *tracer, size_t index, uint64_t begin_ns, uint64_t end_ns)
{
	const struct profile *profile = tracer->profile;
	const struct profile_stream *stream = &profile->streams[index];
	const struct profile_op *ops = &profile->ops[stream->first_op];
	size_t num_ops = profile->network->streams[index].num_ops;
	double room = (double)(end_ns - begin_ns),
	       span = fmin(profile_ns(profile, stream->cycles), room);
	double position = (room - span) / 2;
	uint64_t start_ns = begin_ns + (uint64_t)position;

	for (size_t i = 0; i < num_ops && stream->cycles > 0; i++) {
		uint64_t now_ns;

		position += ops[i].cost.cycles.value / stream->runs_per_inference / stream->cycles *
			    span;
		if (i + 1 < num_ops && ops[i + 1].layer == ops[i].layer)
			continue;
		now_ns = MIN(begin_ns + (uint64_t)fmax(position, 0), end_ns);
		if (now_ns > start_ns)
			put_layer(tracer, &profile->layers[ops[i].layer], start_ns, now_ns);
		start_ns = now_ns;
	}
}

static void put_inference(struct tracer *tracer)
{
	const struct recording *recording = &tracer->recording;
	const struct recorded_inference *inference = &recording->inference;
	uint64_t begin_ns = elapsed_ns(tracer, inference->begin_ns);
	uint64_t end_ns = MAX(elapsed_ns(tracer, recording->time_ns), begin_ns);
	bool failed = inference->flags & ETHOSU_MON_INFERENCE_FAILED;
	size_t index = NO_STREAM;
	char name[32];

	must_succeed(stream_matcher_learn(&tracer->matcher, tracer->profile->network));
	if (!failed)
		index = stream_matcher_find(&tracer->matcher, tracer->profile->network, recording);
	if (index == NO_STREAM)
		snprintf(name, sizeof(name), "%s", failed ? "failed" : "other stream");
	else
		snprintf(name, sizeof(name), "stream %zu", index);

	open_slice(tracer, name, NPU_PID, TRACK_INFERENCES, begin_ns, end_ns);
	fprintf(tracer->out, ",\"args\":{\"pid\":%u,\"approximate\":%s,\"gap\":%s", recording->pid,
		inference->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "true" : "false",
		inference->flags & ETHOSU_MON_INFERENCE_GAP ? "true" : "false");
	if (inference->queued_ns)
		put_us(tracer->out, "queued_us", inference->queued_ns - 1);
	fputs("}}", tracer->out);
	if (recording->pid) {
		open_slice(tracer, name, recording->pid, recording->pid, begin_ns, end_ns);
		putc('}', tracer->out);
	}
	if (index != NO_STREAM && tracer->detail_events < MAX_DETAIL_EVENTS)
		put_layers(tracer, index, begin_ns, end_ns);
}

static void put_record(struct tracer *tracer, int tag)
{
	const struct recording *recording = &tracer->recording;

	if (tag == TAG_SAMPLE || tag == TAG_BEGIN || tag == TAG_END || tag == TAG_SETUP)
		put_counters(tracer, tag);
	if (tag == TAG_END && tracer->open)
		put_inference(tracer);
	if (tag == TAG_BEGIN || tag == TAG_END)
		tracer->open = tag == TAG_BEGIN;
	if (tag == TAG_PROCESS && recording->pid) {
		put_name(tracer, "process_name", recording->pid, recording->pid, recording->comm);
		put_name(tracer, "thread_name", recording->pid, recording->pid, "NPU jobs");
	}
	if (tag == TAG_GAP || tag == TAG_LOST) {
		open_event(tracer, 'i', tag == TAG_GAP ? "gap" : "lost records", NPU_PID, NPU_PID);
		put_us(tracer->out, "ts", elapsed_ns(tracer, recording->time_ns));
		fprintf(tracer->out, ",\"s\":\"p\",\"args\":{\"cause\":\"%s\"}}",
			tag == TAG_GAP ? ethosu_mon_gap_get_name(recording->gap_cause) : "overrun");
	}
}

static int put_events(struct tracer *tracer)
{
	char *target = describe_target(tracer->profile);
	struct ethosu_mon_error error;
	int tag;

	fprintf(tracer->out,
		"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%u,"
		"\"name\":\"process_sort_index\",\"args\":{\"sort_index\":-1}}",
		NPU_PID);
	put_name(tracer, "process_name", NPU_PID, NPU_PID, target);
	put_name(tracer, "thread_name", NPU_PID, TRACK_INFERENCES, "Inferences");
	put_name(tracer, "thread_name", NPU_PID, TRACK_LAYERS, "Layers (average positions)");
	free(target);

	while ((tag = recording_next(&tracer->recording, &error)) > 0 && !ferror(tracer->out))
		put_record(tracer, tag);
	fputs("\n]}\n", tracer->out);
	if (tracer->detail_events >= MAX_DETAIL_EVENTS)
		print_warning(
			"layers and counters end after %d events; later inferences are drawn without",
			MAX_DETAIL_EVENTS);
	return library_status(tag, &error);
}

int prepare_trace(const struct profile *profile)
{
	if (profile->recording.source.flags & SOURCE_QREAD_LOG && !profile->clock_hz)
		return usage_error("a QREAD log has cycles but no times, so a trace needs --clock");
	if (fseek(profile->file, 0, SEEK_SET))
		return failure("%s: a trace needs a file that can be read twice: %s",
			       profile->recording.path, strerror(errno));
	return 0;
}

int write_trace(FILE *out, const struct view *view)
{
	const struct profile *profile = view->profile;
	const char *path = profile->recording.path;
	struct tracer tracer = { .out = out, .profile = profile, .ns_per_tick = 1 };
	struct ethosu_mon_error error;
	int ret;

	if (profile->recording.source.flags & SOURCE_QREAD_LOG)
		tracer.ns_per_tick = profile_ns(profile, 1);

	ret = recording_open(&tracer.recording, profile->file, path, &error);
	ret = ret ? library_status(ret, &error) : put_events(&tracer);
	stream_matcher_free(&tracer.matcher);
	recording_close(&tracer.recording);
	return ret;
}
