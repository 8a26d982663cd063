// SPDX-License-Identifier: MIT
#include "writer_buffers.h"

#include <errno.h>
#include <stdlib.h>

size_t seal_chunk(uint8_t *chunk, const uint8_t *end)
{
	size_t size = end - chunk - CHUNK_HEADER_SIZE;
	uint32_t header[] = { htole32(size), htole32(~(uint32_t)size),
			      htole32(chunk_checksum(chunk + CHUNK_HEADER_SIZE, size)) };

	memcpy(chunk, header, sizeof(header));
	return end - chunk;
}

/* @end_ns is 0 for what any later part of the recording needs. */
static void put_out(struct recording_writer *writer, const uint8_t *bytes, size_t size,
		    uint64_t end_ns)
{
	if (writer->error)
		return;
	writer->error = writer->keep_ns ? history_add(&writer->history, bytes, size, end_ns) :
					  write_bytes(writer->fd, bytes, size);
	writer->size += writer->error ? 0 : size;
}

static void empty_buffer(struct chunk_buffer *buffer)
{
	buffer->fields.cursor = buffer->bytes + CHUNK_HEADER_SIZE;
}

void writer_start_buffers(struct recording_writer *writer)
{
	uint8_t header[RECORDING_HEADER_SIZE] = RECORDING_MAGIC;

	header[RECORDING_MAGIC_SIZE] = RECORDING_VERSION;
	put_out(writer, header, sizeof(header), 0);
	empty_buffer(&writer->described);
	empty_buffer(&writer->timed);
	empty_buffer(&writer->measured);
}

static size_t waiting(const struct chunk_buffer *buffer)
{
	return buffer->fields.cursor - buffer->bytes;
}

/* The time before a job that has not ended is kept, as it may be hung. */
static void trim_history(struct recording_writer *writer, uint64_t now_ns)
{
	now_ns = writer->open_job_ns ?: now_ns;
	history_trim(&writer->history, now_ns - MIN(writer->keep_ns, now_ns), writer->keep_bytes);
}

void writer_flush_buffer(struct recording_writer *writer, struct chunk_buffer *buffer)
{
	uint64_t end_ns = 0;

	if (waiting(buffer) == CHUNK_HEADER_SIZE)
		return;
	if (buffer == &writer->measured) {
		end_ns = writer->time_ns;
		writer->losses.time_ns = end_ns;
		writer->history.losses = writer->losses;
	} else if (buffer == &writer->timed) {
		end_ns = writer->last_timed.time_ns;
		writer->last_timed.type = 0;
	}
	put_out(writer, buffer->bytes, seal_chunk(buffer->bytes, buffer->fields.cursor), end_ns);
	empty_buffer(buffer);
	if (writer->keep_ns)
		trim_history(writer, end_ns);
}

void writer_flush_descriptions(struct recording_writer *writer)
{
	writer_flush_buffer(writer, &writer->described);
	writer_flush_buffer(writer, &writer->timed);
}

static uint64_t size_with_descriptions(const struct recording_writer *writer)
{
	return writer->size + waiting(&writer->described) + waiting(&writer->timed) + CLOSING_SIZE;
}

int writer_plan_flush(struct recording_writer *writer)
{
	uint64_t used = size_with_descriptions(writer), room = WRITER_CHUNK_SIZE;

	if (writer->max_size)
		room = MIN(room, writer->max_size - MIN(used, writer->max_size));
	writer->full |= !room;
	writer->flush_at = writer->measured.bytes + CHUNK_HEADER_SIZE + room;
	return writer->full || writer->error;
}

static bool has_room(struct recording_writer *writer, size_t size)
{
	uint64_t used = size_with_descriptions(writer) + waiting(&writer->measured);

	writer->full |= writer->max_size && used + size > writer->max_size;
	return !writer->full;
}

int writer_close_description(struct recording_writer *writer, struct chunk_buffer *buffer,
			     uint8_t *start)
{
	close_record(&buffer->fields, start);
	if (!has_room(writer, 0))
		buffer->fields.cursor = start - 2;
	if (waiting(buffer) >= WRITER_CHUNK_SIZE) {
		writer_flush_buffer(writer, &writer->described);
		writer_flush_buffer(writer, buffer);
	}
	return writer_plan_flush(writer);
}

int writer_put_bytes(struct recording_writer *writer, enum record_tag tag, const void *bytes,
		     size_t size)
{
	size_t chunk_size = CHUNK_HEADER_SIZE + 1 + FIELD_NUMBER_SIZE + size;
	uint8_t *chunk, *end;

	if (!has_room(writer, chunk_size))
		return 1;
	chunk = malloc(chunk_size);
	if (!chunk) {
		writer->error = ENOMEM;
		return 1;
	}
	writer_flush_buffer(writer, &writer->described);
	chunk[CHUNK_HEADER_SIZE] = tag;
	end = mempcpy(encode_number(chunk + CHUNK_HEADER_SIZE + 1, size), bytes, size);
	put_out(writer, chunk, seal_chunk(chunk, end), 0);
	free(chunk);
	return writer_plan_flush(writer);
}
