// SPDX-License-Identifier: MIT
#include "nxp_log.h"

#include <errno.h>
#include <inttypes.h>

#include "array.h"
#include "error.h"
#include "writer.h"

/* Other output may come first, but a file with no log in this much is something else. */
#define MAX_PREAMBLE (64 << 20)
#define MAX_CYCLES (1ULL << 48)

struct converter {
	const char *path;
	struct recording_writer writer;
	struct ethosu_mon_status status;
	struct ethosu_mon_inference inference;
	struct ethosu_mon_record record;
	uint64_t line, overflows;
	uint64_t last_cycles; /* as logged */
	bool in_log, in_inference;
};

static void put(struct converter *converter, enum ethosu_mon_record_type type)
{
	converter->record.type = type;
	recording_put(&converter->writer, &converter->record, &converter->status);
}

static void end_inference(struct converter *converter)
{
	if (!converter->in_inference)
		return;
	/* QREAD is the stream's length only if the NPU was seen to have stopped. */
	converter->inference.length = converter->record.qread;
	converter->inference.flags = ETHOSU_MON_INFERENCE_APPROXIMATE;
	if (converter->record.status & STATUS_RUNNING)
		converter->inference.flags |= ETHOSU_MON_INFERENCE_UNSEPARATED;
	put(converter, ETHOSU_MON_RECORD_END);
	converter->in_inference = false;
	converter->status.inferences++;
}

static bool parse_field(const char **text, const char *label, int base, uint64_t limit,
			uint64_t *value)
{
	const char *start = *text + strspn(*text, ", \t");
	char *end;

	if (strncasecmp(start, label, strlen(label)) != 0)
		return false;
	start += strlen(label);
	*value = strtoull(start, &end, base);
	*text = end;
	return end != start && *value <= limit;
}

static int add_sample(struct converter *converter, const char *text, struct ethosu_mon_error *error)
{
	uint64_t index, qread, status, cycles;

	if (!parse_field(&text, "index:", 10, UINT32_MAX, &index) ||
	    !parse_field(&text, "qread:", 16, UINT32_MAX, &qread) ||
	    !parse_field(&text, "status:", 16, UINT32_MAX, &status) ||
	    !parse_field(&text, "cycle count:", 10, MAX_CYCLES, &cycles))
		return fail(error, EBADMSG, "%s: line %" PRIu64 " is not a whole QREAD sample",
			    converter->path, converter->line);

	if (!converter->in_inference) {
		converter->last_cycles = cycles;
		converter->in_inference = true;
		put(converter, ETHOSU_MON_RECORD_BEGIN);
	}
	if (cycles < converter->last_cycles)
		return fail(error, EBADMSG,
			    "%s: the cycle count goes backwards at line %" PRIu64
			    "; is the line cut, or are two programs' logs mixed?",
			    converter->path, converter->line);

	converter->record.cycles += cycles - converter->last_cycles;
	converter->record.time_ns = converter->record.cycles;
	converter->record.qread = qread;
	converter->record.status = status;
	converter->last_cycles = cycles;
	put(converter, ETHOSU_MON_RECORD_SAMPLE);
	return 0;
}

static int read_lines(struct converter *converter, FILE *log, struct ethosu_mon_error *error)
{
	char line[1024];
	size_t preamble = 0;
	int ret = 0;

	/* A line that is read in parts, or holds a NUL, costs a full buffer of the preamble. */
	while (!ret && preamble < MAX_PREAMBLE && fgets(line, sizeof(line), log)) {
		const char *sample = strcasestr(line, "index:");
		size_t length = strlen(line);
		bool whole = length && line[length - 1] == '\n';

		if (strcasestr(line, "qread profiling data")) {
			end_inference(converter);
			converter->in_log = true;
		} else if (strcasestr(line, "profiling_buffer_size") && !strchr(line, '=')) {
			converter->overflows++;
		} else if (converter->in_log && sample && strcasestr(sample, "qread:")) {
			ret = add_sample(converter, sample, error);
		}
		converter->line += whole;
		if (!converter->in_log)
			preamble += whole ? length : sizeof(line);
	}
	end_inference(converter);
	return ferror(log) ? fail_errno(error, "%s", converter->path) : ret;
}

static int check_log(const struct converter *converter, const struct ethosu_mon_model *model,
		     struct ethosu_mon_error *error)
{
	const char *path = converter->path;

	if (!converter->status.inferences && converter->overflows)
		return fail(error, EBADMSG,
			    "%s has no samples: raise the delegate's profiling_buffer_size", path);
	if (!converter->in_log)
		return fail(error, EBADMSG,
			    "%s is neither a recording nor a UTF-8 QREAD log of NXP's delegate",
			    path);
	if (!converter->record.cycles)
		return fail(error, EBADMSG,
			    "%s has no cycle counts: enable the delegate's cycle counter", path);
	if (!model)
		return fail(error, EINVAL, "%s is a QREAD log, which needs --model", path);
	return 0;
}

int nxp_log_convert(FILE *log, const char *path, const struct ethosu_mon_model *model, int fd,
		    struct ethosu_mon_error *error)
{
	struct recording_source source = {
		.owner = "firmware",
		.product = model ? ethosu_mon_model_get_product(model) : NULL,
		.macs_per_cycle = model ? ethosu_mon_model_get_macs_per_cycle(model) : 0,
		.flags = SOURCE_QREAD_LOG,
	};
	struct converter *converter = array_new(1, sizeof(*converter));
	int ret;

	if (!converter)
		return fail_memory(error);
	converter->path = path;
	converter->line = 1;
	converter->writer.fd = fd;
	converter->record.inference = &converter->inference;
	recording_start(&converter->writer, &source, NULL);

	ret = read_lines(converter, log, error);
	if (!ret)
		ret = check_log(converter, model, error);
	converter->status.lost_inferences = converter->overflows;
	if (!ret && recording_finish(&converter->writer, &converter->status))
		ret = fail(error, converter->writer.error, "cannot write a temporary file: %s",
			   strerror(converter->writer.error));
	free(converter);
	return ret;
}
