// SPDX-License-Identifier: MIT
#include "writer.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "array.h"

/* Room under --max-size for the largest record of a measurement, and then the STOP. */
#define CLOSING_SIZE 1024

/* For samples, in half the instructions: nearly all their numbers take two bytes or three. */
static inline uint8_t *encode_small_number(uint8_t *cursor, uint64_t number)
{
	uint32_t bytes;

	if (number < 1 << 14) {
		bytes = htole32(number * 4 + 2);
		memcpy(cursor, &bytes, sizeof(bytes));
		return cursor + 2;
	}
	/* Only a step backwards is too large, and it has no rise. */
	if (__builtin_expect(number >= 1 << 21, 0))
		return encode_number(cursor, number > FIELD_NUMBER_MAX ? 0 : number);
	bytes = htole32(number * 8 + 4);
	memcpy(cursor, &bytes, sizeof(bytes));
	return cursor + 3;
}

/* The time and the counts, each as its change since the last point. */
static inline uint8_t *encode_point(struct recording_writer *writer, uint8_t *cursor,
				    const struct ethosu_mon_record *record)
{
	const struct counted_event *end = writer->counting_end;
	uint64_t time_ns = record->time_ns, cycles = record->cycles;
	const uint64_t *values = record->values;

	cursor = encode_small_number(cursor, time_ns - writer->time_ns);
	cursor = encode_small_number(cursor, cycles - writer->cycles);
	writer->time_ns = time_ns;
	writer->cycles = cycles;
	for (struct counted_event *event = writer->counting; event < end; event++) {
		uint64_t value = values[event->index], change = value - event->value;

		event->value = value;
		cursor = encode_small_number(cursor, change);
	}
	return cursor;
}

/* Returns where the fields start. */
static uint8_t *open_record(struct field_writer *fields, enum record_tag tag)
{
	*fields->cursor = tag;
	fields->cursor += 2;
	return fields->cursor;
}

static void close_record(struct field_writer *fields, uint8_t *start)
{
	size_t size = fields->cursor - start;
	uint8_t length[FIELD_NUMBER_SIZE];
	size_t length_size = encode_number(length, size) - length;

	if (length_size > 1)
		memmove(start - 1 + length_size, start, size);
	memcpy(start - 1, length, length_size);
	fields->cursor += length_size - 1;
}

static void write_all(struct recording_writer *writer, const uint8_t *data, size_t size)
{
	while (size && !writer->error) {
		ssize_t done = TEMP_FAILURE_RETRY(write(writer->fd, data, size));

		if (done < 0) {
			writer->error = errno;
			return;
		}
		data += done;
		size -= done;
		writer->size += done;
	}
}

/* @chunk has room for its header, and its records run from there to @end. */
static void write_chunk(struct recording_writer *writer, uint8_t *chunk, const uint8_t *end)
{
	size_t size = end - chunk - CHUNK_HEADER_SIZE;
	uint32_t header[] = { htole32(size), htole32(~(uint32_t)size),
			      htole32(chunk_checksum(chunk + CHUNK_HEADER_SIZE, size)) };

	memcpy(chunk, header, sizeof(header));
	if (size)
		write_all(writer, chunk, end - chunk);
}

static size_t waiting(const struct chunk_buffer *buffer)
{
	return buffer->fields.cursor - buffer->bytes;
}

static void write_buffer(struct recording_writer *writer, struct chunk_buffer *buffer)
{
	write_chunk(writer, buffer->bytes, buffer->fields.cursor);
	buffer->fields.cursor = buffer->bytes + CHUNK_HEADER_SIZE;
}

static int plan_flush(struct recording_writer *writer)
{
	uint64_t used = writer->size + waiting(&writer->described) + CLOSING_SIZE;
	uint64_t room = WRITER_CHUNK_SIZE;

	if (writer->max_size)
		room = MIN(room, writer->max_size - MIN(used, writer->max_size));
	writer->full |= !room;
	writer->flush_at = writer->measured.bytes + CHUNK_HEADER_SIZE + room;
	return writer->full || writer->error;
}

static void put_setup_fields(struct recording_writer *writer)
{
	struct field_writer *fields = &writer->measured.fields;

	field_put_number(fields, writer->interval_ns);
	field_put_number(fields, writer->clock_hz);
	field_put_number(fields, writer->counting_end - writer->counting);
	for (struct counted_event *event = writer->counting; event < writer->counting_end; event++)
		field_put_number(fields, event->index);
}

/* With this, a chunk can be read though the one before it is damaged. */
static void put_sync(struct recording_writer *writer)
{
	struct field_writer *fields = &writer->measured.fields;
	uint8_t *start = open_record(fields, TAG_SYNC);

	field_put_number(fields, writer->time_ns);
	field_put_number(fields, writer->status);
	field_put_number(fields, writer->flags & ~ETHOSU_MON_RECORD_LAST);
	field_put_number(fields, writer->pid);
	field_put_text(fields, writer->comm);
	put_setup_fields(writer);
	close_record(fields, start);
	writer->after_sync = fields->cursor;
}

int recording_flush(struct recording_writer *writer)
{
	if (writer->before_flush)
		writer->before_flush(writer->data);
	write_buffer(writer, &writer->described);
	if (writer->measured.fields.cursor != writer->after_sync) {
		write_buffer(writer, &writer->measured);
		put_sync(writer);
	}
	return plan_flush(writer);
}

static bool has_room(struct recording_writer *writer, size_t size)
{
	uint64_t used = writer->size + waiting(&writer->measured) + waiting(&writer->described);

	writer->full |= writer->max_size && used + size + CLOSING_SIZE > writer->max_size;
	return !writer->full;
}

static int close_description(struct recording_writer *writer, uint8_t *start)
{
	struct chunk_buffer *buffer = &writer->described;

	close_record(&buffer->fields, start);
	if (!has_room(writer, 0))
		buffer->fields.cursor = start - 2;
	if (waiting(buffer) >= WRITER_CHUNK_SIZE)
		write_buffer(writer, buffer);
	return plan_flush(writer);
}

/* A record of any size, in a chunk of its own. */
static int put_bytes(struct recording_writer *writer, enum record_tag tag, const void *bytes,
		     size_t size)
{
	size_t chunk_size = CHUNK_HEADER_SIZE + 1 + FIELD_NUMBER_SIZE + size;
	uint8_t *chunk;

	if (!has_room(writer, chunk_size))
		return 1;
	chunk = malloc(chunk_size);
	if (!chunk) {
		writer->error = ENOMEM;
		return 1;
	}
	write_buffer(writer, &writer->described);
	chunk[CHUNK_HEADER_SIZE] = tag;
	write_chunk(writer, chunk,
		    mempcpy(encode_number(chunk + CHUNK_HEADER_SIZE + 1, size), bytes, size));
	free(chunk);
	return plan_flush(writer);
}

static void put_source(struct field_writer *fields, const struct recording_source *source)
{
	uint8_t *start = open_record(fields, TAG_SOURCE);

	field_put_text(fields, ethosu_mon_get_version());
	field_put_text(fields, source->npu);
	field_put_text(fields, source->product);
	field_put_text(fields, source->owner);
	field_put_number(fields, source->macs_per_cycle);
	field_put_number(fields, source->bytes_per_beat);
	field_put_number(fields, source->id);
	field_put_number(fields, source->config);
	field_put_number(fields, source->flags);
	field_put_number(fields, source->start_ns);
	field_put_number(fields, source->date_s);
	field_put_number(fields, source->sram_bytes);
	field_put_number(fields, source->warmup);
	close_record(fields, start);
}

int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t header[RECORDING_HEADER_SIZE] = RECORDING_MAGIC;
	const struct ethosu_mon_event *event;

	header[RECORDING_MAGIC_SIZE] = RECORDING_VERSION;
	write_all(writer, header, sizeof(header));
	fields->cursor = writer->described.bytes + CHUNK_HEADER_SIZE;
	writer->measured.fields.cursor = writer->measured.bytes + CHUNK_HEADER_SIZE;
	writer->counting_end = writer->counting;
	writer->time_ns = source->start_ns;
	put_sync(writer);

	put_source(fields, source);
	for (size_t i = 0; events && (event = ethosu_mon_events_get(events, i)); i++) {
		uint8_t *start = open_record(fields, TAG_EVENT);

		field_put_text(fields, event->name);
		field_put_number(fields, event->config);
		close_description(writer, start);
	}
	return recording_flush(writer);
}

int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size)
{
	return put_bytes(writer, TAG_CAPTURED_STREAM, commands, size);
}

int recording_put_app_event(struct recording_writer *writer, const struct app_event *event)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start = open_record(fields, TAG_APP_EVENT);

	field_put_number(fields, event->type);
	field_put_number(fields, event->pid);
	field_put_number(fields, event->time_ns);
	field_put_number(fields, event->id);
	field_put_text(fields, event->type == APP_FRAME_BEGIN ? event->comm : NULL);
	return close_description(writer, start);
}

int recording_put_note(struct recording_writer *writer, const char *id, const char *text)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start = open_record(fields, TAG_NOTE);

	field_put_text(fields, id);
	field_put_text(fields, text);
	return close_description(writer, start);
}

static void put_layer(struct recording_writer *writer, const struct layer *layer)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start = open_record(fields, TAG_LAYER);
	double estimate = layer->estimate_cycles;

	field_put_text(fields, layer->operator_name);
	field_put_text(fields, layer->name);
	field_put_text(fields, layer->fused);
	field_put_number(fields, layer->source_index + 1);
	field_put_number(fields, layer->shape.height);
	field_put_number(fields, layer->shape.width);
	field_put_number(fields, layer->shape.depth);
	field_put_number(fields, isnan(estimate) ? 0 : llround(estimate) + 1);
	close_description(writer, start);
}

static void put_layer_spans(struct recording_writer *writer, const struct network_stream *stream,
			    size_t index)
{
	struct field_writer *fields = &writer->described.fields;

	for (size_t first = 0, end = 0; first < stream->num_ops; first = end) {
		uint8_t *start;

		while (end < stream->num_ops && stream->layer_of[end] == stream->layer_of[first])
			end++;
		if (stream->layer_of[first] == NO_LAYER)
			continue;
		start = open_record(fields, TAG_LAYER_SPAN);
		field_put_number(fields, index);
		field_put_number(fields, first);
		field_put_number(fields, end - first);
		field_put_number(fields, stream->layer_of[first]);
		close_description(writer, start);
	}
}

static void put_facts(struct recording_writer *writer, const struct model_facts *facts)
{
	uint8_t *bytes;
	size_t size;
	int ret = facts_encode(facts, &bytes, &size, NULL);

	if (ret) {
		writer->error = -ret;
		return;
	}
	put_bytes(writer, TAG_MODEL_FACTS, bytes, size);
	free(bytes);
}

int recording_put_model(struct recording_writer *writer, const struct network *network)
{
	struct field_writer *fields = &writer->described.fields;
	uint8_t *start;

	if (writer->num_models++ >= RECORDING_MAX_MODELS)
		return plan_flush(writer);

	start = open_record(fields, TAG_MODEL);
	field_put_text(fields, network->model_name);
	field_put_number(fields, network->num_cpu_operators);
	field_put_number(fields, writer->num_models - 1);
	field_put_number(fields, network->num_streams);
	close_description(writer, start);

	put_facts(writer, &network->facts);
	for (size_t i = 0; i < network->num_streams; i++)
		put_bytes(writer, TAG_MODEL_STREAM,
			  ethosu_mon_stream_get_commands(network->streams[i].decoded),
			  network->streams[i].size);
	for (size_t i = 0; i < network->num_layers && network->named; i++)
		put_layer(writer, &network->layers[i]);
	for (size_t i = 0; i < network->num_streams && network->named; i++)
		put_layer_spans(writer, &network->streams[i], i);
	write_buffer(writer, &writer->described);
	return plan_flush(writer);
}

static int close_measurement(struct recording_writer *writer, uint8_t *start)
{
	close_record(&writer->measured.fields, start);
	return writer->measured.fields.cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

static int put_numbers(struct recording_writer *writer, enum record_tag tag,
		       const uint64_t *numbers, size_t count)
{
	uint8_t *start = open_record(&writer->measured.fields, tag);

	for (size_t i = 0; i < count; i++)
		field_put_number(&writer->measured.fields, numbers[i]);
	return close_measurement(writer, start);
}

static inline int put_sample(struct recording_writer *writer,
			     const struct ethosu_mon_record *record)
{
	uint8_t *cursor = writer->measured.fields.cursor;

	*cursor = TAG_SAMPLE;
	cursor = encode_small_number(cursor + 1, record->qread);
	cursor = encode_point(writer, cursor, record);
	writer->measured.fields.cursor = cursor;
	return cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

/* Apart, so that the usual sample needs no stack frame. */
static __attribute__((noinline)) int put_state_and_sample(struct recording_writer *writer,
							  const struct ethosu_mon_record *record)
{
	const uint64_t state[] = { record->status, record->flags & ~ETHOSU_MON_RECORD_LAST };

	writer->status = record->status;
	writer->flags = record->flags;
	if (put_numbers(writer, TAG_STATE, state, ARRAY_SIZE(state)))
		return 1;
	return put_sample(writer, record);
}

int recording_put_sample(const struct ethosu_mon_record *record, void *data)
{
	struct recording_writer *writer = data;

	if (!record->inference || writer->full)
		return writer->full;
	if (record->status != writer->status || record->flags != writer->flags)
		return put_state_and_sample(writer, record);
	return put_sample(writer, record);
}

static int put_process(struct recording_writer *writer,
		       const struct ethosu_mon_inference *inference)
{
	struct field_writer *fields = &writer->measured.fields;
	uint8_t *start;

	if (inference->pid == writer->pid && !strcmp(inference->comm, writer->comm))
		return 0;
	writer->pid = inference->pid;
	snprintf(writer->comm, sizeof(writer->comm), "%s", inference->comm);
	start = open_record(fields, TAG_PROCESS);
	field_put_number(fields, writer->pid);
	field_put_text(fields, writer->comm);
	return close_measurement(writer, start);
}

static void change_setup(struct recording_writer *writer, const struct ethosu_mon_record *record,
			 const struct ethosu_mon_status *status)
{
	struct counted_event *event;

	for (event = writer->counting; event < writer->counting_end; event++)
		writer->values[event->index] = event->value;
	event = writer->counting;
	for (size_t i = 0; i < record->num_events; i++)
		if (record->counting[i] && event < writer->counting + RECORDING_MAX_COUNTING)
			*event++ = (struct counted_event){ writer->values[i], i };
	writer->counting_end = event;
	writer->interval_ns = status->interval_ns;
	writer->clock_hz = status->clock_hz;
}

static void put_end_fields(struct recording_writer *writer,
			   const struct ethosu_mon_inference *inference)
{
	struct field_writer *fields = &writer->measured.fields;
	uint64_t whole = 0;

	for (struct counted_event *event = writer->counting; event < writer->counting_end; event++)
		whole |= (uint64_t)inference->whole[event->index] << (event - writer->counting);
	field_put_number(fields, inference->flags);
	field_put_number(fields, whole);
	field_put_number(fields, inference->length);
	field_put_number(fields, inference->qbase);
	field_put_number(fields, inference->regioncfg);
}

int recording_put(struct recording_writer *writer, const struct ethosu_mon_record *record,
		  const struct ethosu_mon_status *status)
{
	static const enum record_tag tags[] = {
		[ETHOSU_MON_RECORD_BEGIN] = TAG_BEGIN,	[ETHOSU_MON_RECORD_END] = TAG_END,
		[ETHOSU_MON_RECORD_GAP] = TAG_GAP,	[ETHOSU_MON_RECORD_LOST] = TAG_LOST,
		[ETHOSU_MON_RECORD_CHANGE] = TAG_SETUP,
	};
	const struct ethosu_mon_inference *inference = record->inference;
	struct field_writer *fields = &writer->measured.fields;
	uint64_t now_ns = record->time_ns;
	uint8_t *start;

	if (record->type == ETHOSU_MON_RECORD_SAMPLE)
		return recording_put_sample(record, writer);
	if (writer->full ||
	    (record->type == ETHOSU_MON_RECORD_BEGIN && put_process(writer, inference)))
		return 1;

	start = open_record(fields, tags[record->type]);
	fields->cursor = encode_point(writer, fields->cursor, record);
	switch (record->type) {
	case ETHOSU_MON_RECORD_BEGIN:
		field_put_number(fields, inference->queued_ns ?
						 now_ns - MIN(inference->queued_ns, now_ns) + 1 :
						 0);
		break;
	case ETHOSU_MON_RECORD_END:
		put_end_fields(writer, inference);
		break;
	case ETHOSU_MON_RECORD_GAP:
		field_put_number(fields, record->gap_cause);
		field_put_number(fields, now_ns - MIN(record->gap_since_ns, now_ns));
		break;
	case ETHOSU_MON_RECORD_LOST:
		field_put_number(fields, status->lost_samples);
		field_put_number(fields, status->lost_inferences);
		break;
	default:
		change_setup(writer, record, status);
		put_setup_fields(writer);
	}
	return close_measurement(writer, start);
}

/* The next list may lack events that count now, so a SETUP with none comes between. */
void recording_restart_totals(struct recording_writer *writer)
{
	size_t point_size = 2 + (writer->counting_end - writer->counting);
	uint64_t setup[2 + RECORDING_MAX_COUNTING + 3] = { 0 };

	setup[point_size] = writer->interval_ns;
	writer->counting_end = writer->counting;
	writer->cycles = 0;
	memset(writer->values, 0, sizeof(writer->values));
	if (!writer->full)
		put_numbers(writer, TAG_SETUP, setup, point_size + 3);
}

int recording_finish(struct recording_writer *writer, const struct ethosu_mon_status *status)
{
	const uint64_t totals[] = { writer->full,	    status->gaps,
				    status->lost_samples,   status->lost_inferences,
				    status->missed_samples, writer->ending.how,
				    writer->ending.code,    writer->ending.stop_ns };

	put_numbers(writer, TAG_STOP, totals, ARRAY_SIZE(totals));
	recording_flush(writer);
	return writer->error;
}
