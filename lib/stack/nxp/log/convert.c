// SPDX-License-Identifier: MIT
/*
 * A trace in the log starts with a record that is not the job's, and lacks the last,
 * in which the NPU has stopped. So a job's end comes from the line with its cycles.
 * The newer delegate prints the traces of all earlier jobs again before each new one.
 */
#include "stack/log.h"

#include <inttypes.h>
#include <unistd.h>

#include "array.h"
#include "error.h"
#include "lines.h"
#include "stack/nxp/nxp_abi.h"
#include "recording/writer.h"

/* Other output may come first, but a file with no log in this much is something else. */
#define MAX_PREAMBLE (64 << 20)
#define MAX_RECORDS (1 << 20)
/* The firmware looks every few microseconds, so it can miss operations that take this long. */
#define UNSEEN_CYCLES 10000
#define MAX_UNSEEN_OPERATIONS 4
#define NO_STREAM SIZE_MAX

struct trace_point {
	uint32_t qread, status;
	uint64_t cycles;
};

struct trace {
	bool open, damaged;
	uint64_t next_index;
	uint64_t total_cycles; /* 0 if the log does not say */
	size_t count; /* of its last job */
	struct trace_point *points;
};

/* Of the job of a stream that was seen to get furthest. */
struct reach {
	size_t ops_left;
	uint64_t cycles_left;
	bool known;
};

struct converter {
	const struct ethosu_mon_model *model;
	struct recording_writer writer;
	struct ethosu_mon_status status;
	struct ethosu_mon_inference inference;
	struct ethosu_mon_record record;

	struct trace trace;
	uint64_t next_total_cycles;
	size_t next_stream;
	uint64_t line, first_damaged_line;
	uint64_t overflows, damaged, cut_off, endless;
	bool misjudged; /* a later job has shown that an earlier one lacked its last lines */
	bool has_traces, has_counts, has_totals, has_ends, has_cycles;
	bool has_delegate, has_profiling;
	struct reach reaches[]; /* last, since a second reading keeps these */
};

static void put(struct converter *converter, enum ethosu_mon_record_type type)
{
	converter->record.type = type;
	recording_put(&converter->writer, &converter->record, &converter->status);
}

static void put_job(struct converter *converter, uint32_t length, bool has_end)
{
	const struct trace *trace = &converter->trace;
	struct ethosu_mon_record *record = &converter->record;
	uint64_t start = record->cycles - (trace->count ? trace->points[0].cycles : 0);

	put(converter, ETHOSU_MON_RECORD_BEGIN);
	for (size_t i = 0; i < trace->count; i++) {
		record->cycles = start + trace->points[i].cycles;
		record->time_ns = record->cycles;
		record->qread = trace->points[i].qread;
		record->status = trace->points[i].status;
		put(converter, ETHOSU_MON_RECORD_SAMPLE);
	}
	if (has_end && trace->count && record->status & STATUS_RUNNING) {
		record->cycles = start + trace->total_cycles;
		record->time_ns = record->cycles;
		record->qread = length;
		record->status = 0;
		put(converter, ETHOSU_MON_RECORD_SAMPLE);
	}
	converter->inference.length = length;
	converter->inference.regioncfg = NXP_REGIONCFG;
	converter->inference.flags = ETHOSU_MON_INFERENCE_APPROXIMATE |
				     (has_end ? 0 : ETHOSU_MON_INFERENCE_UNSEPARATED);
	put(converter, ETHOSU_MON_RECORD_END);
	converter->status.inferences++;
	converter->endless += !has_end;
}

/* How many compute operations the stream has, and how many of them are at or after @qread. */
static size_t count_ops(const struct ethosu_mon_stream *stream, uint32_t qread, size_t *left)
{
	const struct ethosu_mon_operation *op;
	size_t count = 0;

	*left = 0;
	for (size_t i = 0; (op = ethosu_mon_stream_get_operation(stream, i)); i++) {
		count += op->kind != ETHOSU_MON_OPERATION_DMA;
		*left += op->kind != ETHOSU_MON_OPERATION_DMA && op->offset >= qread;
	}
	return count;
}

/* With at most one part in @parts of its operations still to come. */
static bool can_end_at(const struct ethosu_mon_stream *stream, struct trace_point last,
		       size_t parts)
{
	size_t size = ethosu_mon_stream_get_size(stream), left, count;

	/* QREAD is read before STATUS, so even a record with the NPU stopped may be short of the end. */
	if (last.qread > size)
		return false;
	count = count_ops(stream, last.qread, &left);
	/* A job of a few microseconds is over when the firmware first looks, and leaves no record. */
	if (!last.cycles && count <= MAX_UNSEEN_OPERATIONS)
		return true;
	return left <= 2 + count / parts;
}

/* A log does not say which stream ran, but a model runs them in order. */
static size_t find_stream(const struct converter *converter, struct trace_point last, size_t parts)
{
	size_t num_streams = ethosu_mon_model_get_num_streams(converter->model);

	for (size_t i = 0; i < num_streams; i++) {
		size_t index = (converter->next_stream + i) % num_streams;

		if (can_end_at(ethosu_mon_model_get_stream(converter->model, index), last, parts))
			return index;
	}
	return NO_STREAM;
}

static bool falls_short(struct reach job, struct reach best, bool has_total)
{
	return job.ops_left > best.ops_left &&
	       (!has_total || job.cycles_left > best.cycles_left + UNSEEN_CYCLES);
}

/* Where the job was shortly before its end. The firmware may or may not see what came after. */
static struct trace_point last_sure_point(const struct trace *trace, struct trace_point last)
{
	size_t count = trace->total_cycles ? trace->count : 0;

	while (count > 1 && trace->points[count - 1].cycles + UNSEEN_CYCLES > trace->total_cycles)
		count--;
	return count ? trace->points[count - 1] : last;
}

/* No index shows that the last lines are lost, but then the job seems to stay too long in one place. */
static bool lacks_last_lines(struct converter *converter, size_t index, struct trace_point last,
			     uint64_t cycles_left)
{
	struct reach *best = &converter->reaches[index], job = { 0, cycles_left, true };
	bool has_total = converter->trace.total_cycles;

	count_ops(ethosu_mon_model_get_stream(converter->model, index),
		  last_sure_point(&converter->trace, last).qread, &job.ops_left);
	converter->misjudged |= best->known && falls_short(*best, job, has_total);
	if (!best->known || job.ops_left < best->ops_left)
		*best = job;
	return falls_short(job, *best, has_total);
}

static bool is_inside_a_stream(const struct ethosu_mon_model *model, struct trace_point last)
{
	const struct ethosu_mon_stream *stream;

	for (size_t i = 0; (stream = ethosu_mon_model_get_stream(model, i)); i++)
		if (last.status & STATUS_RUNNING &&
		    last.qread <= ethosu_mon_stream_get_size(stream))
			return true;
	return false;
}

static void convert_trace(struct converter *converter, struct trace_point last, bool has_end)
{
	const struct trace *trace = &converter->trace;
	uint64_t cycles_left = trace->total_cycles - MIN(last.cycles, trace->total_cycles);
	size_t index = find_stream(converter, last, 10);

	if (index == NO_STREAM && trace->total_cycles && cycles_left < UNSEEN_CYCLES)
		index = find_stream(converter, last, 3);

	if (index != NO_STREAM && !lacks_last_lines(converter, index, last, cycles_left)) {
		const struct ethosu_mon_stream *stream =
			ethosu_mon_model_get_stream(converter->model, index);

		put_job(converter, ethosu_mon_stream_get_size(stream), has_end);
	} else if (!trace->count || is_inside_a_stream(converter->model, last)) {
		converter->cut_off++;
	} else {
		/* It is another model's, which the report will say. */
		put_job(converter, last.qread, has_end);
		return;
	}
	converter->next_stream = (index == NO_STREAM ? converter->next_stream : index) + 1;
}

static void mark_damaged(struct converter *converter)
{
	converter->trace.damaged = true;
	if (!converter->first_damaged_line)
		converter->first_damaged_line = converter->line;
}

static void end_trace(struct converter *converter)
{
	struct trace *trace = &converter->trace;
	struct trace_point last = { 0 };
	bool has_end;

	if (!trace->open)
		return;
	if (trace->count)
		last = trace->points[trace->count - 1];
	has_end = trace->total_cycles || (trace->count && !(last.status & STATUS_RUNNING));
	if (trace->total_cycles ? trace->total_cycles < last.cycles :
				  !has_end && converter->has_ends)
		mark_damaged(converter);

	trace->open = false;
	converter->has_ends |= has_end;
	converter->has_cycles |= last.cycles != 0;
	if (trace->damaged) {
		converter->damaged++;
		converter->next_stream++;
	} else if (converter->model) {
		convert_trace(converter, last, has_end);
	}
}

static void begin_trace(struct converter *converter)
{
	end_trace(converter);
	converter->trace = (struct trace){ .open = true,
					   .total_cycles = converter->next_total_cycles,
					   .points = converter->trace.points };
	converter->next_total_cycles = 0;
	converter->has_traces = true;
}

static void add_record(struct converter *converter, const struct log_line *line)
{
	struct trace *trace = &converter->trace;
	bool running = line->status & STATUS_RUNNING, after_running;

	/* Its heading was lost. */
	if (!trace->open || (!line->index && trace->next_index))
		begin_trace(converter);
	if (line->index != trace->next_index || trace->count == MAX_RECORDS)
		mark_damaged(converter);
	trace->next_index = line->index + 1;

	after_running = trace->count && trace->points[trace->count - 1].status & STATUS_RUNNING;
	if (after_running && line->cycles < trace->points[trace->count - 1].cycles)
		mark_damaged(converter);
	if (trace->damaged || (!running && !after_running))
		return;
	if (!after_running)
		trace->count = 0;
	trace->points[trace->count++] = (struct trace_point){ line->qread, line->status,
							      line->cycles };
}

/* A job whose line of cycles has no trace after it. */
static void end_job_without_trace(struct converter *converter)
{
	if (!converter->next_total_cycles)
		return;
	mark_damaged(converter);
	converter->next_total_cycles = 0;
	converter->damaged++;
	converter->next_stream++;
}

static void add_line(struct converter *converter, const struct log_line *line)
{
	switch (line->kind) {
	case LOG_CYCLES:
		converter->has_totals = true;
		converter->has_ends = true;
		converter->has_counts = true;
		end_trace(converter);
		end_job_without_trace(converter);
		converter->next_total_cycles = line->cycles;
		break;
	case LOG_COUNTS:
		converter->has_counts = true;
		break;
	case LOG_PROFILING:
		converter->has_delegate = true;
		converter->has_profiling |= line->index;
		break;
	case LOG_HEADING:
		begin_trace(converter);
		break;
	case LOG_OVERFLOW:
		end_trace(converter);
		converter->next_total_cycles = 0;
		converter->next_stream++;
		converter->overflows++;
		break;
	case LOG_RECORD:
		add_record(converter, line);
		break;
	case LOG_BROKEN_RECORD:
		if (converter->trace.open)
			mark_damaged(converter);
		break;
	case LOG_OTHER:
		break;
	}
}

/* A console may end lines with CR alone. A line that is too long is read in parts. */
static size_t read_line(FILE *log, char *text, size_t room)
{
	size_t length = 0;
	int byte = 0;

	while (length + 1 < room && byte != '\n' && byte != '\r' &&
	       (byte = getc_unlocked(log)) != EOF)
		text[length++] = (char)byte;
	text[length] = '\0';
	return length;
}

static int read_lines(struct converter *converter, FILE *log)
{
	size_t preamble = 0, length;
	char text[1024];

	while (preamble < MAX_PREAMBLE && (length = read_line(log, text, sizeof(text)))) {
		struct log_line line = log_line_parse(text);

		add_line(converter, &line);
		converter->line += text[length - 1] == '\n';
		if (!converter->has_traces)
			preamble += length;
	}
	end_trace(converter);
	end_job_without_trace(converter);
	return ferror(log);
}

static int explain_no_trace(const struct converter *converter, const char *path,
			    struct ethosu_mon_error *error)
{
	if (converter->overflows)
		return fail(error, EBADMSG,
			    "%s has no samples: raise the delegate's profiling_buffer_size", path);
	if (converter->has_profiling)
		return fail(
			error, EBADMSG,
			"%s has no trace, though the delegate had enable_profiling. It prints the "
			"trace on stdout, so save that too. If you did, no operator ran on the NPU",
			path);
	if (converter->has_delegate || converter->has_counts)
		return fail(
			error, EBADMSG,
			"%s is a log of NXP's with %s. Give the delegate enable_profiling:true, or "
			"run `ethosu-mon record -- YOUR_APP`",
			path, converter->has_counts ? "PMU totals only, and no trace" : "no trace");
	return fail(error, EBADMSG,
		    "%s is neither a recording nor a UTF-8 QREAD log of NXP's delegate", path);
}

static int check_log(const struct converter *converter, const char *path,
		     struct ethosu_mon_error *error)
{
	if (!converter->has_traces)
		return explain_no_trace(converter, path, error);
	if (!converter->has_cycles && !converter->damaged)
		return fail(error, EBADMSG,
			    "%s has no cycle counts: give the delegate enable_cycle_counter:true",
			    path);
	if (!converter->model)
		return fail(error, EINVAL, "%s is a QREAD log, which needs --model", path);
	if (converter->status.inferences)
		return 0;
	if (converter->damaged > converter->cut_off)
		return fail(error, EBADMSG,
			    "%s has no whole trace: lines are lost, cut or mixed with another "
			    "program's, first at line %" PRIu64,
			    path, converter->first_damaged_line);
	return fail(error, EBADMSG,
		    "the model is not the model that ran, or the traces in %s lack their last "
		    "lines: none gets near the end of its commands",
		    path);
}

static void put_notes(struct converter *converter)
{
	struct recording_writer *writer = &converter->writer;
	char text[256];

	if (converter->overflows) {
		snprintf(text, sizeof(text),
			 "Jobs with no trace in the log: %" PRIu64
			 ". Raise the delegate's profiling_buffer_size.",
			 converter->overflows);
		recording_put_note(writer, "log_overflow", text);
	}
	if (converter->damaged) {
		snprintf(text, sizeof(text),
			 "Jobs that are left out, as lines of their trace are lost or cut: %" PRIu64
			 ". The first fault is at line %" PRIu64 ".",
			 converter->damaged, converter->first_damaged_line);
		recording_put_note(writer, "log_damaged", text);
	}
	if (converter->cut_off) {
		snprintf(
			text, sizeof(text),
			"Jobs that are left out, as their trace stops before the end of the model's "
			"commands: %" PRIu64 ".",
			converter->cut_off);
		recording_put_note(writer, "log_cut_off", text);
	}
	if (converter->misjudged)
		recording_put_note(
			writer, "log_misjudged",
			"An early trace lacks its last lines, and is in the figures. To leave "
			"it out, give the log as a file and not through a pipe.");
	if (converter->endless)
		recording_put_note(writer, "log_no_end",
				   "The last layer's time is not known, as the log lacks the lines "
				   "\"Ethos-u cycle counter\". The totals leave it out.");
	else if (converter->has_totals)
		recording_put_note(writer, "log_end",
				   "The last layer ends where the firmware read the cycle counter, "
				   "a few microseconds after the NPU had stopped.");
}

static int read_log(struct converter *converter, FILE *log, const struct ethosu_mon_model *model,
		    int fd)
{
	struct trace_point *points = converter->trace.points;
	const struct recording_source source = {
		.owner = "firmware",
		.product = model ? ethosu_mon_model_get_product(model) : NULL,
		.macs_per_cycle = model ? ethosu_mon_model_get_macs_per_cycle(model) : 0,
		.flags = SOURCE_QREAD_LOG,
		.sram_bytes = NXP_SRAM_SIZE,
	};

	memset(converter, 0, offsetof(struct converter, reaches));
	converter->model = model;
	converter->line = 1;
	converter->writer.fd = fd;
	converter->trace.points = points;
	converter->record.inference = &converter->inference;
	recording_start(&converter->writer, &source, NULL);
	return read_lines(converter, log);
}

static int convert(struct converter *converter, FILE *log, const char *path,
		   const struct ethosu_mon_model *model, int fd, struct ethosu_mon_error *error)
{
	int ret = read_log(converter, log, model, fd);

	/* Now it is known how far each stream's trace should get. */
	if (!ret && converter->misjudged && !fseek(log, 0, SEEK_SET))
		ret = ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET) ||
		      read_log(converter, log, model, fd);
	if (ret)
		return fail_errno(error, "%s", path);
	ret = check_log(converter, path, error);
	if (ret)
		return ret;

	put_notes(converter);
	converter->status.lost_inferences = converter->overflows + converter->damaged +
					    converter->cut_off + converter->misjudged;
	ret = recording_finish(&converter->writer, &converter->status);
	return ret ? fail(error, ret, "cannot write a temporary file: %s", strerror(ret)) : 0;
}

int stack_convert_log(FILE *log, const char *path, const struct ethosu_mon_model *model, int fd,
		      struct ethosu_mon_error *error)
{
	size_t num_streams = model ? ethosu_mon_model_get_num_streams(model) : 0;
	struct converter *converter =
		array_new(1, sizeof(*converter) + num_streams * sizeof(*converter->reaches));
	/* Only the pages that a trace reaches take memory. */
	struct trace_point *points = array_new(MAX_RECORDS, sizeof(*points));
	int ret;

	if (converter && points) {
		converter->trace.points = points;
		ret = convert(converter, log, path, model, fd, error);
	} else {
		ret = fail_memory(error);
	}
	free(points);
	free(converter);
	return ret;
}
