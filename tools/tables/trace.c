// SPDX-License-Identifier: MIT
/*
 * A timeline for Perfetto, from a second pass over the recording. Frames, jobs and
 * counters are as measured. One job has too few samples to place its layers, so they
 * are drawn at their average positions.
 */
#include <inttypes.h>

#include "cli/alloc.h"
#include "cli/text.h"
#include "formats.h"
#include "frames/frame_notes.h"
#include "frames/frame_times.h"
#include "frames/tracks.h"
#include "profile_fields.h"
#include "trace_events.h"

/* About 60 MB. Perfetto slows down on more. */
#define MAX_EVENTS 500000

static const struct trace_row npu_row = { TRACE_NPU_PID, TRACE_NPU_PID };

struct placed_track {
	const struct profile *profile;
	size_t stream;
};

struct section_rows {
	struct trace_lanes frames, operators, stages;
};

struct tracer {
	struct trace trace;
	struct replay replay;
	const struct profile *first;
	struct placed_track tracks[MAX_TRACKS]; /* from the first pass */
	struct trace_lanes jobs;
	struct section_rows sections[MAX_SECTIONS];

	double ns_per_tick; /* of a log, whose times are cycles; else 0 */
	uint64_t from_ns, to_ns; /* what starts in this stretch is drawn */
	bool may_end_early, ended_early;
	uint64_t crowded_out; /* slices that found no lane */

	bool in_job;
	uint64_t last_ns, last_cycles;
	uint64_t last_values[ETHOSU_MON_MAX_EVENTS];
};

static uint64_t time_of(const struct tracer *tracer, uint64_t time)
{
	return tracer->ns_per_tick ? (uint64_t)fmin((double)time * tracer->ns_per_tick, 1e18) :
				     time;
}

static bool is_drawn(const struct tracer *tracer, uint64_t time)
{
	return time_of(tracer, time) >= tracer->from_ns && time_of(tracer, time) < tracer->to_ns;
}

/* False if it is not drawn. Otherwise it needs its closing brace. */
static bool open_slice(struct tracer *tracer, struct trace_lanes *lanes, const char *name,
		       uint64_t start, uint64_t end, struct trace_row *row)
{
	uint64_t start_ns = time_of(tracer, start), end_ns = time_of(tracer, end);

	if (!is_drawn(tracer, start))
		return false;
	if (!trace_take_lane(&tracer->trace, lanes, start_ns, end_ns, row)) {
		tracer->crowded_out++;
		return false;
	}
	trace_open_slice(&tracer->trace, name, *row, start_ns, end_ns);
	return true;
}

static void put_slice(struct tracer *tracer, struct trace_lanes *lanes, const char *name,
		      uint64_t end, uint64_t length)
{
	struct trace_row row;

	if (open_slice(tracer, lanes, name, end - MIN(length, end), end, &row))
		putc('}', tracer->trace.out);
}

static void put_counter(struct tracer *tracer, const struct ethosu_mon_record *record, size_t event,
			uint64_t time, double count)
{
	const struct recording *recording = &tracer->replay.recording;
	const char *name = recording->event_names[event];
	bool beats = strstr(name, "_beat_received") || strstr(name, "_beat_written");
	double ns = (double)(record->time_ns - tracer->last_ns);
	double cycles = (double)(record->cycles - tracer->last_cycles);
	char *row = text_printf("%s, %s", name, beats ? "MB/s" : "per 100 cycles");

	trace_open_event(&tracer->trace, 'C', row, npu_row);
	trace_put_time(&tracer->trace, "ts", time_of(tracer, time));
	fprintf(tracer->trace.out, ",\"args\":{\"value\":%.1f}}",
		beats ? count * recording->source.bytes_per_beat * 1000 / fmax(ns, 1) :
			count * 100 / fmax(cycles, 1));
	free(row);
}

/* A rate holds from the point before this one. */
static void put_counters(struct tracer *tracer, const struct ethosu_mon_record *record)
{
	const struct recording *recording = &tracer->replay.recording;
	const bool has_rate = tracer->in_job && record->type != ETHOSU_MON_RECORD_CHANGE &&
			      is_drawn(tracer, tracer->last_ns);

	for (size_t i = 0; i < recording->num_counting; i++) {
		size_t event = recording->counting[i];

		if (has_rate)
			put_counter(tracer, record, event, tracer->last_ns,
				    (double)(record->values[event] - tracer->last_values[event]));
		if (has_rate && record->type == ETHOSU_MON_RECORD_END)
			put_counter(tracer, record, event, record->time_ns, 0);
		tracer->last_values[event] = record->values[event];
	}
	tracer->last_ns = record->time_ns;
	tracer->last_cycles = record->cycles;
	tracer->in_job = record->inference && record->type != ETHOSU_MON_RECORD_END;
}

static void put_layer(struct trace *trace, struct trace_row row, const struct profile_layer *layer,
		      uint64_t start_ns, uint64_t end_ns)
{
	char *name = text_printf("#%zu %s", layer->index, layer->layer->operator_name);

	trace_open_inner_slice(trace, name, row, start_ns, end_ns);
	fputs(",\"args\":{\"name\":", trace->out);
	put_json_text(trace->out, layer->layer->name ?: "");
	fprintf(trace->out, ",\"shape\":\"%s\"}}", format_shape(layer->layer->shape).text);
	free(name);
}

/* Centred in the job, since the NPU starts after its BEGIN and stops before its END. */
static void put_layers(struct trace *trace, struct trace_row row, const struct placed_track *track,
		       uint64_t begin_ns, uint64_t end_ns)
{
	const struct breakdown *breakdown = &track->profile->breakdown;
	const struct profile_stream *stream = &breakdown->streams[track->stream];
	const struct profile_op *ops = &breakdown->ops[stream->first_op];
	size_t num_ops = breakdown->network->streams[track->stream].num_ops;
	double room = (double)(end_ns - begin_ns);
	double span = fmin(breakdown_ns(breakdown, stream->cycles), room);
	double position = (room - span) / 2;
	uint64_t start_ns = begin_ns + (uint64_t)position;

	for (size_t i = 0; i < num_ops && stream->cycles > 0; i++) {
		uint64_t now_ns;

		position += fmax(ops[i].cost.cycles.value, 0) / stream->runs_per_inference /
			    stream->cycles * span;
		if (i + 1 < num_ops && ops[i + 1].layer == ops[i].layer)
			continue;
		now_ns = begin_ns + (uint64_t)fmin(fmax(position, 0), room);
		if (now_ns > start_ns)
			put_layer(trace, row, &breakdown->layers[ops[i].layer], start_ns, now_ns);
		start_ns = now_ns;
	}
}

static void put_job_arguments(struct trace *trace, const struct job *job)
{
	fprintf(trace->out,
		",\"args\":{\"pid\":%u,\"approximate\":%s,\"gap\":%s,\"comm\":", job->process.pid,
		job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE ? "true" : "false",
		job->flags & ETHOSU_MON_INFERENCE_GAP ? "true" : "false");
	put_json_text(trace->out, job->process.comm);
	if (job->submit_ns)
		trace_put_time(trace, "queued_us", job->begin_ns - job->submit_ns);
	fputs("}}", trace->out);
}

static void put_job(struct tracer *tracer, const struct job *job)
{
	const struct placed_track *track = job->track ? &tracer->tracks[job->track->index] : NULL;
	const bool has_failed = job->flags & ETHOSU_MON_INFERENCE_FAILED;
	const uint32_t wanted_pid = tracer->first->frames->pid;
	const struct profile *profile = track && !has_failed ? track->profile : NULL;
	struct trace_row row;
	char name[32];

	if (profile)
		snprintf(name, sizeof(name), "stream %zu", track->stream);
	else
		snprintf(name, sizeof(name), "%s", has_failed ? "failed" : "other stream");
	if ((wanted_pid && job->process.pid != wanted_pid) ||
	    !open_slice(tracer, &tracer->jobs, name, job->begin_ns, job->end_ns, &row))
		return;
	put_job_arguments(&tracer->trace, job);
	if (profile && profile->breakdown.num_layers)
		put_layers(&tracer->trace, row, track, time_of(tracer, job->begin_ns),
			   time_of(tracer, MAX(job->end_ns, job->begin_ns)));
}

static void put_unfinished_job(struct tracer *tracer, const struct frame_totals *totals)
{
	const struct job *job = &totals->unfinished_job;
	struct trace_row row;

	if (totals->unfinished_jobs &&
	    open_slice(tracer, &tracer->jobs, totals->hung_jobs ? "hung job" : "unfinished job",
		       job->begin_ns, job->begin_ns + totals->unfinished_job_ns, &row))
		put_job_arguments(&tracer->trace, job);
}

/* It lies inside its frame, on the same row. */
static void put_stretch(struct tracer *tracer, struct trace_row row, const char *name,
			uint64_t start, uint64_t end, const struct process_name *behind)
{
	FILE *out = tracer->trace.out;

	if (end <= start)
		return;
	trace_open_inner_slice(&tracer->trace, name, row, time_of(tracer, start),
			       time_of(tracer, end));
	if (behind && behind->pid) {
		fprintf(out, ",\"args\":{\"behind_pid\":%u,\"behind\":", behind->pid);
		put_json_text(out, behind->comm);
		putc('}', out);
	}
	putc('}', out);
}

static void put_cpu_operators_of(struct tracer *tracer, const struct frame *frame)
{
	const struct section *section = frame->section;

	for (size_t i = 0; i < frame->num_parts; i++) {
		const struct timed_part *part = &frame->parts[i];
		char *title;

		if (*part->stage || part->step >= section->num_steps ||
		    section->steps[part->step].on_npu)
			continue;
		title = must(step_title(section, &section->steps[part->step]));
		put_slice(tracer, &tracer->sections[section->index].operators, title, part->end_ns,
			  part->ns);
		free(title);
	}
}

static void put_frame(const struct frame *frame, void *data)
{
	uint64_t now = frame->start_ns, end = frame->end_ns;
	const bool has_cpu = section_knows(frame->section, FRAME_CPU);
	struct tracer *tracer = data;
	struct trace_row row;

	if (!open_slice(tracer, &tracer->sections[frame->section->index].frames, "frame", now, end,
			&row))
		return;
	fprintf(tracer->trace.out,
		",\"args\":{\"number\":%" PRIu64 ",\"jobs\":%zu,\"has_edges\":%s}}", frame->number,
		frame->num_jobs, section_has_edges(frame->section) ? "true" : "false");

	for (size_t i = 0; i < frame->num_jobs; i++) {
		const struct job *job = &frame->jobs[i];
		struct job_span span = job_span(job, now, end);

		if (has_cpu)
			put_stretch(tracer, row, "CPU", now, span.submit_ns, NULL);
		put_stretch(tracer, row, "waking", span.submit_ns, span.submit_ns + span.wake_ns,
			    NULL);
		put_stretch(tracer, row, "queued", span.submit_ns + span.wake_ns, span.begin_ns,
			    &job->behind);
		put_stretch(tracer, row, "NPU", span.begin_ns, span.end_ns, NULL);
		now = span.end_ns;
	}
	put_stretch(tracer, row, "CPU", now, end, NULL);
	put_cpu_operators_of(tracer, frame);
}

/* A stage may lie outside every frame, so it goes with its process's first model. */
static void put_stage(struct tracer *tracer, const struct app_event *event)
{
	const struct frame_totals *totals = tracer->first->frames;

	for (size_t i = 0; i < totals->num_sections; i++) {
		if (totals->sections[i]->process.pid == event->pid) {
			put_slice(tracer, &tracer->sections[i].stages, event->name, event->time_ns,
				  event->duration_ns);
			return;
		}
	}
}

static void put_mark(struct tracer *tracer, const char *name, const char *cause, uint64_t time)
{
	if (!is_drawn(tracer, time))
		return;
	trace_open_event(&tracer->trace, 'i', name, npu_row);
	trace_put_time(&tracer->trace, "ts", time_of(tracer, time));
	fprintf(tracer->trace.out, ",\"s\":\"p\",\"args\":{\"cause\":\"%s\"}}", cause);
}

static void put_record(struct tracer *tracer, const struct record *record)
{
	const struct job *job;

	switch (record->kind) {
	case RECORD_SAMPLE:
	case RECORD_BEGIN:
	case RECORD_CHANGE:
		put_counters(tracer, record->monitor);
		break;
	case RECORD_END:
		put_counters(tracer, record->monitor);
		job = frames_last_job(tracer->replay.frames);
		if (job)
			put_job(tracer, job);
		break;
	case RECORD_GAP:
		put_mark(tracer, "gap", ethosu_mon_gap_get_name(record->monitor->gap_cause),
			 record->monitor->time_ns);
		break;
	case RECORD_LOST:
	case RECORD_DAMAGE:
		put_mark(tracer, "lost records",
			 record->kind == RECORD_LOST ? "overrun" : "damaged file", tracer->last_ns);
		tracer->in_job = false;
		break;
	case RECORD_APP:
		if (record->app->type == APP_STAGE)
			put_stage(tracer, record->app);
		break;
	default:
		break;
	}
}

static void put_finding(FILE *out, const struct profile *profile)
{
	struct model_view view = model_view_new(&(struct view){ 0 }, profile);
	char *title = must(section_title(profile->section));
	const char *comma = "";

	fputs("\n{\"model\":", out);
	put_json_text(out, title);
	fputs(",\"verdict\":", out);
	put_json_text(out, profile->verdict.text);
	fputs(",\"advice\":[", out);
	for (size_t i = 0; i < view.advice.count; i++) {
		fputs(i ? "," : "", out);
		put_json_text(out, view.advice.items[i].text);
	}
	fputs("],\"problems\":[", out);
	for (size_t i = 0; i < profile->note_list.count; i++) {
		if (profile->note_list.items[i].level == NOTE_PROBLEM) {
			fputs(comma, out);
			put_json_text(out, profile->note_list.items[i].text);
			comma = ",";
		}
	}
	fputs(profile->next ? "]}," : "]}", out);
	free(title);
	model_view_free(&view);
}

static void put_metadata(FILE *out, const struct profile *first)
{
	const struct recording_source *source = &first->recording.source;

	fprintf(out,
		"\"metadata\":{\"clock-domain\":\"LINUX_CLOCK_MONOTONIC\",\"start_ns\":%" PRIu64
		",\"start_unix_s\":%" PRIu64 ".%09u,\"findings\":[",
		source->start_ns, source->date_s, source->date_fraction_ns);
	for (const struct profile *profile = first; profile; profile = profile->next)
		put_finding(out, profile);
	fputs("]},", out);
}

static void add_section(struct tracer *tracer, const struct section *section)
{
	struct section_rows *rows = &tracer->sections[section->index];
	const char *model = section_name(section) ?: "a model";
	const uint32_t pid = section->process.pid ?: TRACE_NPU_PID;

	rows->frames = (struct trace_lanes){ pid, .name = text_printf("Frames of %s", model) };
	rows->operators = (struct trace_lanes){ pid,
						.name = text_printf("CPU operators of %s", model) };
	rows->stages = (struct trace_lanes){ pid, .name = "Stages" };
	if (section->process.pid)
		trace_put_name(&tracer->trace, "process_name", (struct trace_row){ pid, pid },
			       section->process.comm);
}

static void add_rows(struct tracer *tracer)
{
	const struct frame_totals *totals = tracer->first->frames;
	char *npu = describe_npu(tracer->first);

	trace_put_name(&tracer->trace, "process_name", npu_row, npu);
	trace_open_event(&tracer->trace, 'M', "process_sort_index", npu_row);
	fputs(",\"args\":{\"sort_index\":-1}}", tracer->trace.out);
	tracer->jobs = (struct trace_lanes){
		TRACE_NPU_PID, .name = "Jobs, with layers at their average positions"
	};
	free(npu);

	for (size_t i = 0; i < totals->num_sections; i++)
		add_section(tracer, totals->sections[i]);
	for (const struct profile *profile = tracer->first; profile; profile = profile->next) {
		const struct section *section = profile->section;

		for (size_t i = 0; i < section->num_tracks; i++) {
			const struct track *track = section->tracks[i];

			if (track->place != NO_PLACE || !section->network)
				tracer->tracks[track->index] = (struct placed_track){
					profile, section->network ? track->place : i
				};
		}
	}
}

static int put_events(struct tracer *tracer, struct ethosu_mon_error *error)
{
	FILE *out = tracer->trace.out;
	struct record record;
	int ret;

	fputs("{\"displayTimeUnit\":\"ns\",", out);
	put_metadata(out, tracer->first);
	fputs("\"traceEvents\":[", out);
	add_rows(tracer);
	while ((ret = replay_next(&tracer->replay, &record, error)) > 0 && !ferror(out)) {
		put_record(tracer, &record);
		if (tracer->may_end_early && !tracer->ended_early &&
		    tracer->trace.events >= MAX_EVENTS) {
			tracer->to_ns = time_of(tracer, tracer->last_ns);
			tracer->ended_early = true;
		}
	}
	put_unfinished_job(tracer, tracer->first->frames);
	fputs("\n]}\n", out);
	return MIN(ret, 0);
}

static void warn_of_omissions(const struct tracer *tracer, uint64_t start_ns)
{
	if (tracer->ended_early)
		print_warning("the trace ends at %s, so that a viewer can load it: choose another "
			      "stretch with --from and --to",
			      format_time((double)(tracer->to_ns - start_ns)).text);
	if (tracer->crowded_out)
		print_warning("%s overlapped too many others, and are left out",
			      format_counted(tracer->crowded_out, "slice").text);
}

int write_trace(FILE *out, const struct view *view, const struct profile *first)
{
	const bool is_log = first->section->workload == WORKLOAD_LOG;
	struct ethosu_mon_error error;
	struct tracer *tracer;
	uint64_t start_ns;
	int ret;

	if (is_log && !first->breakdown.clock_hz)
		return usage_error("a QREAD log has cycles but no times, so a trace needs --clock");
	if (view->to_ns && view->to_ns <= view->from_ns)
		return usage_error("--to must be later than --from");

	tracer = must_new(1, sizeof(*tracer));
	tracer->trace.out = out;
	tracer->first = first;
	tracer->ns_per_tick = is_log ? breakdown_ns(&first->breakdown, 1) : 0;
	start_ns = time_of(tracer, first->frames->start_ns);
	tracer->from_ns = view->from_ns ? start_ns + view->from_ns : 0;
	tracer->to_ns = view->to_ns ? start_ns + view->to_ns : UINT64_MAX;
	tracer->may_end_early = !view->to_ns;

	ret = replay_open(&tracer->replay, first->source, put_frame, tracer, &error);
	if (!ret)
		ret = put_events(tracer, &error);
	warn_of_omissions(tracer, start_ns);
	replay_close(&tracer->replay);
	for (size_t i = 0; i < MAX_SECTIONS; i++) {
		free((char *)tracer->sections[i].frames.name);
		free((char *)tracer->sections[i].operators.name);
	}
	free(tracer);
	return library_status(ret, &error);
}
