// SPDX-License-Identifier: MIT
#include "reader.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "array.h"
#include "error.h"

/* A read past @end gives zeroes and sets @bad, so that a record is checked once. */
struct body {
	const uint8_t *cursor, *end;
	bool bad;
	bool out_of_memory;
};

static inline uint64_t get_number(struct body *body)
{
	unsigned int extra;
	uint64_t bytes;

	memcpy(&bytes, body->cursor, sizeof(bytes));
	bytes = le64toh(bytes);
	extra = __builtin_ctzll(bytes | 0x100);
	if (extra >= NUMBER_MAX_SIZE || extra >= (size_t)(body->end - body->cursor)) {
		body->bad = true;
		return 0;
	}
	body->cursor += extra + 1;
	return (bytes & UINT64_MAX >> (56 - 8 * extra)) >> (extra + 1);
}

static uint64_t get_bounded(struct body *body, uint64_t limit)
{
	uint64_t number = get_number(body);

	body->bad |= number > limit;
	return number > limit ? 0 : number;
}

static uint32_t get_u32(struct body *body)
{
	return get_bounded(body, UINT32_MAX);
}

static char *get_text(struct body *body)
{
	size_t length = get_bounded(body, LAYER_MAX_TEXT);
	char *text;

	if (length > (size_t)(body->end - body->cursor)) {
		body->bad = true;
		length = 0;
	}
	body->cursor += length;
	text = strndup((const char *)body->cursor - length, length);
	body->out_of_memory |= !text;
	return text;
}

static inline void get_point(struct recording *recording, struct body *body)
{
	recording->time_ns += get_number(body);
	recording->cycles += get_number(body);
	for (size_t i = 0; i < recording->num_counting; i++)
		recording->values[recording->counting[i]] += get_number(body);
}

static void get_source(struct recording *recording, struct body *body)
{
	struct recording_source *source = &recording->source;

	free(get_text(body));
	source->npu = get_text(body);
	source->product = get_text(body);
	source->owner = get_text(body);
	source->macs_per_cycle = get_u32(body);
	source->bytes_per_beat = get_u32(body);
	source->id = get_u32(body);
	source->config = get_u32(body);
	source->flags = get_u32(body);
	source->start_ns = get_number(body);
	source->date_s = get_number(body);
	recording->time_ns = source->start_ns;
}

static void get_setup(struct recording *recording, struct body *body)
{
	uint64_t clock_hz;

	recording->interval_ns = get_number(body);
	clock_hz = get_number(body);
	recording->clock_changed |= recording->clock_hz && clock_hz &&
				    clock_hz != recording->clock_hz;
	recording->clock_hz = clock_hz ?: recording->clock_hz;
	recording->num_counting = get_bounded(body,
					      MIN(RECORDING_MAX_COUNTING, recording->num_events));
	for (size_t i = 0; i < recording->num_counting; i++)
		recording->counting[i] = get_bounded(body, recording->num_events - 1);
}

static void get_layer(struct network *model, struct body *body)
{
	struct layer layer;
	uint64_t estimate;

	layer.operator_name = get_text(body);
	layer.name = get_text(body);
	layer.fused = get_text(body);
	layer.source_index = (int64_t)get_number(body) - 1;
	layer.shape.height = get_u32(body);
	layer.shape.width = get_u32(body);
	layer.shape.depth = get_u32(body);
	estimate = get_number(body);
	layer.estimate_cycles = estimate ? (double)(estimate - 1) : NAN;

	body->bad |= model->num_layers == model->num_ops;
	body->out_of_memory |= network_add_layer(model, &layer) == NO_LAYER;
	model->named = true;
	free(layer.operator_name);
	free(layer.name);
	free(layer.fused);
}

static void get_layer_span(struct network *model, struct body *body)
{
	uint64_t index = get_number(body), first = get_number(body), count = get_number(body);
	uint64_t layer = get_number(body);

	body->bad |= index >= model->num_streams || layer >= model->num_layers ||
		     first + count > model->streams[index].num_ops;
	for (uint64_t op = first; op < first + count && !body->bad; op++) {
		body->bad = model->streams[index].layer_of[op] != NO_LAYER;
		model->streams[index].layer_of[op] = layer;
	}
}

/* What describes the recording. */
static int get_description(struct recording *recording, int tag, struct body *body,
			   struct ethosu_mon_error *error)
{
	struct network *model = &recording->model;

	switch (tag) {
	case TAG_EVENT:
		body->bad = recording->num_events == ETHOSU_MON_MAX_EVENTS ||
			    recording->interval_ns;
		if (!body->bad)
			recording->event_names[recording->num_events++] = get_text(body);
		break;
	case TAG_MODEL:
		body->bad = model->model_name;
		if (!body->bad)
			model->model_name = get_text(body);
		model->num_cpu_operators = get_u32(body);
		break;
	case TAG_MODEL_STREAM:
	case TAG_CAPTURED_STREAM:
		body->bad = tag == TAG_MODEL_STREAM && !model->model_name;
		return network_add_stream(tag == TAG_MODEL_STREAM ? model : &recording->captured,
					  recording->source.product, body->cursor,
					  body->end - body->cursor, error);
	case TAG_LAYER:
		get_layer(model, body);
		break;
	case TAG_LAYER_SPAN:
		get_layer_span(model, body);
		break;
	default:
		break;
	}
	return 0;
}

/* Records that start with a point. */
static void get_timed(struct recording *recording, int tag, struct body *body)
{
	struct recorded_inference *inference = &recording->inference;

	get_point(recording, body);
	switch (tag) {
	case TAG_SETUP:
		get_setup(recording, body);
		break;
	case TAG_BEGIN:
		inference->begin_ns = recording->time_ns;
		inference->begin_cycles = recording->cycles;
		inference->queued_ns = get_number(body);
		break;
	case TAG_END:
		inference->flags = get_u32(body);
		inference->whole = get_u32(body);
		inference->length = get_u32(body);
		inference->qbase = get_number(body);
		inference->regioncfg = get_u32(body);
		break;
	case TAG_GAP:
		recording->gap_cause = get_u32(body);
		recording->gaps++;
		break;
	default:
		recording->lost_samples = get_number(body);
		recording->lost_inferences = get_number(body);
	}
}

static int get_record(struct recording *recording, int tag, struct body *body,
		      struct ethosu_mon_error *error)
{
	/* The source comes first, and once. */
	if ((tag == TAG_SOURCE) == !!recording->source.product) {
		body->bad = true;
		return 0;
	}

	switch (tag) {
	case TAG_SOURCE:
		get_source(recording, body);
		break;
	case TAG_STATE:
		recording->status = get_u32(body);
		recording->flags = get_u32(body);
		break;
	case TAG_PROCESS:
		recording->pid = get_u32(body);
		free(recording->comm);
		recording->comm = get_text(body);
		break;
	case TAG_SETUP:
	case TAG_BEGIN:
	case TAG_END:
	case TAG_GAP:
	case TAG_LOST:
		get_timed(recording, tag, body);
		break;
	case TAG_STOP:
		recording->hit_max_size = get_number(body);
		recording->gaps = get_number(body);
		recording->lost_samples = get_number(body);
		recording->lost_inferences = get_number(body);
		recording->missed_samples = get_number(body);
		recording->stopped = true;
		break;
	default:
		return get_description(recording, tag, body, error);
	}
	return 0;
}

static int fail_corrupt(const struct recording *recording, struct ethosu_mon_error *error)
{
	return fail(error, EBADMSG, "%s is corrupt after byte %" PRIu64, recording->path,
		    recording->chunk_offset);
}

/* @error holds why a stream was refused. */
static int fail_stream(const struct recording *recording, struct ethosu_mon_error *error)
{
	struct ethosu_mon_error cause;

	if (!error)
		return -EBADMSG;
	cause = *error;
	return fail(error, EBADMSG, "%s is corrupt after byte %" PRIu64 ": %s", recording->path,
		    recording->chunk_offset, cause.message);
}

static bool only_zeroes_follow(FILE *file)
{
	int byte;

	do
		byte = getc_unlocked(file);
	while (byte == 0);
	return byte == EOF;
}

static int reserve_chunk(struct recording *recording)
{
	size_t needed = recording->chunk_size + NUMBER_MAX_SIZE;

	if (needed <= recording->capacity)
		return 0;
	free(recording->chunk);
	recording->chunk = malloc(needed);
	recording->capacity = recording->chunk ? needed : 0;
	return recording->chunk ? 0 : -ENOMEM;
}

/* Returns 1, or 0 at the end. A power loss leaves a short last chunk, or zeroes. */
static int read_chunk(struct recording *recording, struct ethosu_mon_error *error)
{
	uint32_t header[3];
	size_t got;

	recording->chunk_offset += recording->chunk_size + CHUNK_HEADER_SIZE;
	if (recording->last_chunk || fread(header, sizeof(header), 1, recording->file) != 1)
		return 0;
	recording->chunk_size = le32toh(header[0]);
	if (header[0] != ~header[1])
		return !header[2] && only_zeroes_follow(recording->file) ?
			       0 :
			       fail_corrupt(recording, error);
	if (!recording->chunk_size || recording->chunk_size > CHUNK_MAX_SIZE)
		return fail_corrupt(recording, error);

	if (reserve_chunk(recording))
		return fail_memory(error);

	got = fread(recording->chunk, 1, recording->chunk_size, recording->file);
	memset(recording->chunk + got, 0, NUMBER_MAX_SIZE);
	if (got < recording->chunk_size ||
	    chunk_checksum(recording->chunk, got) != le32toh(header[2])) {
		if (got == recording->chunk_size &&
		    (recording->chunk[got - 1] || !only_zeroes_follow(recording->file)))
			return fail_corrupt(recording, error);
		while (got && !recording->chunk[got - 1])
			got--;
		recording->last_chunk = true;
	}
	recording->cursor = recording->chunk;
	recording->end = recording->chunk + got;
	return 1;
}

int recording_next(struct recording *recording, struct ethosu_mon_error *error)
{
	struct body body;
	uint64_t size;
	int tag, ret;

	while (recording->cursor == recording->end) {
		ret = read_chunk(recording, error);
		if (ferror(recording->file))
			return fail_errno(error, "%s", recording->path);
		recording->at_end = !ret;
		if (ret <= 0)
			return ret;
	}

	tag = *recording->cursor;
	body = (struct body){ recording->cursor + 1, recording->end, !tag, false };
	if (tag == TAG_SAMPLE) {
		recording->qread = get_u32(&body);
		get_point(recording, &body);
		recording->cursor = body.cursor;
	} else {
		size = get_number(&body);
		body.bad |= size > (size_t)(body.end - body.cursor);
		body.end = body.bad ? body.cursor : body.cursor + size;
		recording->cursor = body.end;
		ret = body.bad ? 0 : get_record(recording, tag, &body, error);
		if (ret == -ENOMEM || body.out_of_memory)
			return fail_memory(error);
		if (ret)
			return fail_stream(recording, error);
	}
	if (!body.bad)
		return tag;
	recording->at_end = recording->last_chunk;
	return recording->at_end ? 0 : fail_corrupt(recording, error);
}

int recording_open(struct recording *recording, FILE *file, const char *path,
		   struct ethosu_mon_error *error)
{
	uint8_t header[RECORDING_HEADER_SIZE];
	uint32_t version;
	int tag;

	*recording = (struct recording){
		.file = file,
		.path = path,
		.chunk_offset = RECORDING_HEADER_SIZE - CHUNK_HEADER_SIZE,
	};
	if (fread(header, sizeof(header), 1, file) != 1 ||
	    memcmp(header, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
		return fail(error, EBADMSG,
			    "%s is not a recording of ethosu-mon, or its start is damaged", path);
	memcpy(&version, header + RECORDING_MAGIC_SIZE, sizeof(version));
	if (le32toh(version) != RECORDING_VERSION)
		return fail(error, EBADMSG,
			    "%s is a version %u recording, and this ethosu-mon reads version %d: "
			    "use a newer ethosu-mon",
			    path, le32toh(version), RECORDING_VERSION);

	tag = recording_next(recording, error);
	if (tag == TAG_SOURCE)
		return 0;
	return tag < 0 ? tag :
			 fail(error, EBADMSG, "%s is cut short before its first record", path);
}

void recording_close(struct recording *recording)
{
	free((char *)recording->source.npu);
	free((char *)recording->source.product);
	free((char *)recording->source.owner);
	for (size_t i = 0; i < recording->num_events; i++)
		free(recording->event_names[i]);
	network_free(&recording->model);
	network_free(&recording->captured);
	free(recording->comm);
	free(recording->chunk);
	*recording = (struct recording){ 0 };
}
