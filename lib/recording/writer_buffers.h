/* SPDX-License-Identifier: MIT */
/* For the parts of the writer: how records gather in buffers, and leave them as chunks. */
#ifndef LIB_RECORDING_WRITER_BUFFERS_H
#define LIB_RECORDING_WRITER_BUFFERS_H

#include "writer.h"

/* Room under --max-size for the largest record of a measurement, and then the STOP. */
#define CLOSING_SIZE 1024

/* Returns where the fields start. */
static inline uint8_t *open_record(struct field_writer *fields, enum record_tag tag)
{
	*fields->cursor = tag;
	fields->cursor += 2;
	return fields->cursor;
}

static inline void close_record(struct field_writer *fields, uint8_t *start)
{
	size_t size = fields->cursor - start;
	uint8_t length[FIELD_NUMBER_SIZE];
	size_t length_size = encode_number(length, size) - length;

	if (length_size > 1)
		memmove(start - 1 + length_size, start, size);
	memcpy(start - 1, length, length_size);
	fields->cursor += length_size - 1;
}

static inline int flush_if_full(struct recording_writer *writer)
{
	return writer->measured.fields.cursor >= writer->flush_at ? recording_flush(writer) : 0;
}

/* Fills in the header of a chunk whose records reach to @end, and returns its whole size. */
size_t seal_chunk(uint8_t *chunk, const uint8_t *end);

/* Those that return an int give nonzero once the recording is full or a write has failed. */

void writer_start_buffers(struct recording_writer *writer);
void writer_flush_buffer(struct recording_writer *writer, struct chunk_buffer *buffer);
void writer_flush_descriptions(struct recording_writer *writer);
/* Sets @flush_at. */
int writer_plan_flush(struct recording_writer *writer);
int writer_close_description(struct recording_writer *writer, struct chunk_buffer *buffer,
			     uint8_t *start);
/* A description of any size, in a chunk of its own. */
int writer_put_bytes(struct recording_writer *writer, enum record_tag tag, const void *bytes,
		     size_t size);
int writer_put_state(struct recording_writer *writer, uint32_t status, uint32_t flags);

#endif /* LIB_RECORDING_WRITER_BUFFERS_H */
