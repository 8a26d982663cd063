// SPDX-License-Identifier: MIT
#include "writer.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "array.h"

/* Room under --max-size for the largest record of a measurement, and then the STOP. */
#define CLOSING_SIZE 1024

/* Seven bits a byte. The count of the first byte's low zeroes is that of the bytes after it. */
static inline uint8_t *put_number(uint8_t *cursor, uint64_t number)
{
	uint64_t marked = number << 1 | 1;
	/* The top bit's position over seven, with no division: exact up to bit 56. */
	unsigned int extra = (63 - __builtin_clzll(number | 1)) * 37 >> 8;
	uint64_t bytes = htole64(marked << extra);

	memcpy(cursor, &bytes, sizeof(bytes));
	return cursor + extra + 1;
}

/* For samples, in half the instructions: nearly all their numbers take two bytes or three. */
static inline uint8_t *put_small_number(uint8_t *cursor, uint64_t number)
{
	uint32_t bytes;

	if (number < 1 << 14) {
		bytes = htole32(number * 4 + 2);
		memcpy(cursor, &bytes, sizeof(bytes));
		return cursor + 2;
	}
	/* Only a step backwards is too large, and it has no rise. */
	if (__builtin_expect(number >= 1 << 21, 0))
		return put_number(cursor, number > NUMBER_MASK ? 0 : number);
	bytes = htole32(number * 8 + 4);
	memcpy(cursor, &bytes, sizeof(bytes));
	return cursor + 3;
}

static void add_number(struct recording_writer *writer, uint64_t number)
{
	writer->cursor = put_number(writer->cursor, number & NUMBER_MASK);
}

static void add_text(struct recording_writer *writer, const char *text)
{
	size_t length = text ? strnlen(text, LAYER_MAX_TEXT) : 0;

	add_number(writer, length);
	writer->cursor = mempcpy(writer->cursor, text ?: "", length);
}

/* The time and the counts, each as its change since the last point. */
static inline uint8_t *put_point(struct recording_writer *writer, uint8_t *cursor,
				 const struct ethosu_mon_record *record)
{
	const struct counted_event *end = writer->counting_end;
	uint64_t time_ns = record->time_ns, cycles = record->cycles;
	const uint64_t *values = record->values;

	cursor = put_small_number(cursor, time_ns - writer->time_ns);
	cursor = put_small_number(cursor, cycles - writer->cycles);
	writer->time_ns = time_ns;
	writer->cycles = cycles;
	for (struct counted_event *event = writer->counting; event < end; event++) {
		uint64_t value = values[event->index], change = value - event->value;

		event->value = value;
		cursor = put_small_number(cursor, change);
	}
	return cursor;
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

static int plan_flush(struct recording_writer *writer)
{
	uint64_t room = WRITER_CHUNK_SIZE, used = writer->size + CLOSING_SIZE;

	if (writer->max_size)
		room = MIN(room, writer->max_size - MIN(used, writer->max_size));
	writer->full |= !room;
	writer->flush_at = writer->buffer + CHUNK_HEADER_SIZE + room;
	return writer->full || writer->error;
}

int recording_flush(struct recording_writer *writer)
{
	if (writer->before_flush)
		writer->before_flush(writer->data);
	write_chunk(writer, writer->buffer, writer->cursor);
	writer->cursor = writer->buffer + CHUNK_HEADER_SIZE;
	return plan_flush(writer);
}

/* Returns where the body starts. */
static uint8_t *open_record(struct recording_writer *writer, enum record_tag tag)
{
	*writer->cursor = tag;
	writer->cursor += 2;
	return writer->cursor;
}

static int close_record(struct recording_writer *writer, uint8_t *body)
{
	size_t size = writer->cursor - body;
	uint8_t length[NUMBER_MAX_SIZE];
	size_t length_size = put_number(length, size) - length;

	if (length_size > 1)
		memmove(body - 1 + length_size, body, size);
	memcpy(body - 1, length, length_size);
	writer->cursor += length_size - 1;
	return writer->cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

static int put_numbers(struct recording_writer *writer, enum record_tag tag,
		       const uint64_t *numbers, size_t count)
{
	uint8_t *body = open_record(writer, tag);

	for (size_t i = 0; i < count; i++)
		add_number(writer, numbers[i]);
	return close_record(writer, body);
}

int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events)
{
	uint8_t header[RECORDING_HEADER_SIZE] = RECORDING_MAGIC;
	const struct ethosu_mon_event *event;
	uint8_t *body;

	header[RECORDING_MAGIC_SIZE] = RECORDING_VERSION;
	write_all(writer, header, sizeof(header));
	writer->cursor = writer->buffer + CHUNK_HEADER_SIZE;
	writer->counting_end = writer->counting;
	writer->time_ns = source->start_ns;
	plan_flush(writer);

	body = open_record(writer, TAG_SOURCE);
	add_text(writer, ethosu_mon_get_version());
	add_text(writer, source->npu);
	add_text(writer, source->product);
	add_text(writer, source->owner);
	add_number(writer, source->macs_per_cycle);
	add_number(writer, source->bytes_per_beat);
	add_number(writer, source->id);
	add_number(writer, source->config);
	add_number(writer, source->flags);
	add_number(writer, source->start_ns);
	add_number(writer, source->date_s);
	close_record(writer, body);

	for (size_t i = 0; events && (event = ethosu_mon_events_get(events, i)); i++) {
		body = open_record(writer, TAG_EVENT);
		add_text(writer, event->name);
		add_number(writer, event->config);
		close_record(writer, body);
	}
	return recording_flush(writer);
}

static int put_stream(struct recording_writer *writer, enum record_tag tag, const void *commands,
		      size_t size)
{
	size_t chunk_size = CHUNK_HEADER_SIZE + 1 + NUMBER_MAX_SIZE + size;
	uint64_t waiting = writer->cursor - writer->buffer;
	uint8_t *chunk;

	if (writer->max_size &&
	    writer->size + waiting + chunk_size + CLOSING_SIZE > writer->max_size)
		writer->full = true;
	if (writer->full)
		return 1;
	chunk = malloc(chunk_size);
	if (!chunk) {
		writer->error = ENOMEM;
		return 1;
	}
	chunk[CHUNK_HEADER_SIZE] = tag;
	write_chunk(writer, chunk,
		    mempcpy(put_number(chunk + CHUNK_HEADER_SIZE + 1, size), commands, size));
	free(chunk);
	return plan_flush(writer);
}

int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size)
{
	return put_stream(writer, TAG_CAPTURED_STREAM, commands, size);
}

static int put_layer(struct recording_writer *writer, const struct layer *layer)
{
	uint8_t *body = open_record(writer, TAG_LAYER);

	add_text(writer, layer->operator_name);
	add_text(writer, layer->name);
	add_text(writer, layer->fused);
	add_number(writer, layer->source_index + 1);
	add_number(writer, layer->shape.height);
	add_number(writer, layer->shape.width);
	add_number(writer, layer->shape.depth);
	add_number(writer, isnan(layer->estimate_cycles) ? 0 : llround(layer->estimate_cycles) + 1);
	return close_record(writer, body);
}

static int put_layer_spans(struct recording_writer *writer, const struct network_stream *stream,
			   size_t index)
{
	int ret = 0;

	for (size_t first = 0, end = 0; first < stream->num_ops && !ret; first = end) {
		while (end < stream->num_ops && stream->layer_of[end] == stream->layer_of[first])
			end++;
		if (stream->layer_of[first] != NO_LAYER)
			ret = put_numbers(writer, TAG_LAYER_SPAN,
					  (uint64_t[]){ index, first, end - first,
							stream->layer_of[first] },
					  4);
	}
	return ret;
}

int recording_put_model(struct recording_writer *writer, const struct network *network)
{
	uint8_t *body = open_record(writer, TAG_MODEL);
	int ret;

	add_text(writer, network->model_name);
	add_number(writer, network->num_cpu_operators);
	ret = close_record(writer, body) || recording_flush(writer);

	for (size_t i = 0; i < network->num_streams && !ret; i++)
		ret = put_stream(writer, TAG_MODEL_STREAM,
				 ethosu_mon_stream_get_commands(network->streams[i].decoded),
				 network->streams[i].size);
	for (size_t i = 0; i < network->num_layers && network->named && !ret; i++)
		ret = put_layer(writer, &network->layers[i]);
	for (size_t i = 0; i < network->num_streams && network->named && !ret; i++)
		ret = put_layer_spans(writer, &network->streams[i], i);
	return ret || recording_flush(writer);
}

static __attribute__((noinline)) int put_state(struct recording_writer *writer,
					       const struct ethosu_mon_record *record)
{
	writer->status = record->status;
	writer->flags = record->flags;
	return put_numbers(writer, TAG_STATE,
			   (uint64_t[]){ record->status, record->flags & ~ETHOSU_MON_RECORD_LAST },
			   2);
}

int recording_put_sample(const struct ethosu_mon_record *record, void *data)
{
	struct recording_writer *writer = data;
	uint8_t *cursor;

	if (!record->inference || writer->full)
		return writer->full;
	if ((record->status != writer->status || record->flags != writer->flags) &&
	    put_state(writer, record))
		return 1;

	cursor = writer->cursor;
	*cursor = TAG_SAMPLE;
	cursor = put_small_number(cursor + 1, record->qread);
	cursor = put_point(writer, cursor, record);
	writer->cursor = cursor;
	return cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

static int put_process(struct recording_writer *writer,
		       const struct ethosu_mon_inference *inference)
{
	uint8_t *body;

	if (inference->pid == writer->pid && !strcmp(inference->comm, writer->comm))
		return 0;
	writer->pid = inference->pid;
	snprintf(writer->comm, sizeof(writer->comm), "%s", inference->comm);
	body = open_record(writer, TAG_PROCESS);
	add_number(writer, writer->pid);
	add_text(writer, writer->comm);
	return close_record(writer, body);
}

static void add_setup(struct recording_writer *writer, const struct ethosu_mon_record *record,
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
	add_number(writer, status->interval_ns);
	add_number(writer, status->clock_hz);
	add_number(writer, writer->counting_end - writer->counting);
	for (event = writer->counting; event < writer->counting_end; event++)
		add_number(writer, event->index);
}

static void add_end(struct recording_writer *writer, const struct ethosu_mon_inference *inference)
{
	uint64_t whole = 0;

	for (struct counted_event *event = writer->counting; event < writer->counting_end; event++)
		whole |= (uint64_t)inference->whole[event->index] << (event - writer->counting);
	add_number(writer, inference->flags);
	add_number(writer, whole);
	add_number(writer, inference->length);
	add_number(writer, inference->qbase);
	add_number(writer, inference->regioncfg);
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
	uint8_t *body;

	if (record->type == ETHOSU_MON_RECORD_SAMPLE)
		return recording_put_sample(record, writer);
	if (writer->full ||
	    (record->type == ETHOSU_MON_RECORD_BEGIN && put_process(writer, inference)))
		return 1;

	body = open_record(writer, tags[record->type]);
	writer->cursor = put_point(writer, writer->cursor, record);
	switch (record->type) {
	case ETHOSU_MON_RECORD_BEGIN:
		add_number(writer,
			   inference->queued_ns ? record->time_ns - inference->queued_ns + 1 : 0);
		break;
	case ETHOSU_MON_RECORD_END:
		add_end(writer, inference);
		break;
	case ETHOSU_MON_RECORD_GAP:
		add_number(writer, record->gap_cause);
		add_number(writer, record->time_ns - MIN(record->gap_since_ns, record->time_ns));
		break;
	case ETHOSU_MON_RECORD_LOST:
		add_number(writer, status->lost_samples);
		add_number(writer, status->lost_inferences);
		break;
	default:
		add_setup(writer, record, status);
	}
	return close_record(writer, body);
}

/* The next list may lack events that count now, so a SETUP with none comes between. */
void recording_restart_totals(struct recording_writer *writer)
{
	size_t point_size = 2 + (writer->counting_end - writer->counting);
	uint64_t setup[2 + RECORDING_MAX_COUNTING + 3] = { 0 };

	setup[point_size] = writer->interval_ns;
	if (!writer->full)
		put_numbers(writer, TAG_SETUP, setup, point_size + 3);
	writer->counting_end = writer->counting;
	writer->cycles = 0;
	memset(writer->values, 0, sizeof(writer->values));
}

int recording_finish(struct recording_writer *writer, const struct ethosu_mon_status *status)
{
	const uint64_t totals[] = { writer->full, status->gaps, status->lost_samples,
				    status->lost_inferences, status->missed_samples };

	put_numbers(writer, TAG_STOP, totals, ARRAY_SIZE(totals));
	recording_flush(writer);
	return writer->error;
}
