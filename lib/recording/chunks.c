// SPDX-License-Identifier: MIT
#include "chunks.h"

#include <errno.h>
#include <stdlib.h>

#include "fields.h"
#include "format.h"

/* A point is checked against the end only after it was read. */
#define PADDING (RUN_MAX_COLUMNS * FIELD_NUMBER_SIZE)

struct chunk_header {
	uint32_t size, complement, checksum;
};

static bool is_plausible(const struct chunk_header *header)
{
	return header->size == ~header->complement && header->size &&
	       le32toh(header->size) <= CHUNK_MAX_SIZE;
}

/* Returns false at the end of the file. @only_zeroes says whether all that it passed were. */
static bool find_header(struct chunk_reader *reader, struct chunk_header *header, bool *only_zeroes)
{
	uint8_t *bytes = (uint8_t *)header;
	size_t got = fread(header, 1, sizeof(*header), reader->file);
	uint64_t start = reader->position;

	reader->position += got;
	*only_zeroes = true;
	if (got < sizeof(*header))
		return false;

	while (!is_plausible(header)) {
		int byte = getc_unlocked(reader->file);

		/* The start of a header may have been written before the power failed. */
		if (reader->position - start == sizeof(*header))
			*only_zeroes = !header->checksum;
		if (byte == EOF)
			return false;
		*only_zeroes &= !byte;
		memmove(bytes, bytes + 1, sizeof(*header) - 1);
		bytes[sizeof(*header) - 1] = byte;
		reader->position++;
	}
	return true;
}

static int read_data(struct chunk_reader *reader, size_t size)
{
	if (size + PADDING > reader->capacity) {
		free(reader->data);
		reader->data = malloc(size + PADDING);
		reader->capacity = reader->data ? size + PADDING : 0;
		if (!reader->data)
			return -ENOMEM;
	}
	reader->size = fread(reader->data, 1, size, reader->file);
	reader->position += reader->size;
	memset(reader->data + reader->size, 0, PADDING);
	return 0;
}

/* A power loss leaves a short last chunk, or one that ends in zeroes up to the file's end. */
static int take_as_cut(struct chunk_reader *reader)
{
	while (reader->size && !reader->data[reader->size - 1])
		reader->size--;
	reader->cut = true;
	return 1;
}

int chunk_next(struct chunk_reader *reader)
{
	uint64_t start = reader->position;
	bool bad_chunk = false, only_zeroes;
	struct chunk_header header;

	reader->skipped = 0;
	if (reader->cut)
		return 0;

	while (find_header(reader, &header, &only_zeroes)) {
		size_t size = le32toh(header.size);

		reader->offset = reader->position - sizeof(header);
		reader->skipped = reader->offset - start;
		if (read_data(reader, size))
			return -ENOMEM;
		if (reader->size < size)
			return take_as_cut(reader);
		if (chunk_checksum(reader->data, size) == le32toh(header.checksum))
			return 1;
		bad_chunk = true;
	}

	if (bad_chunk && only_zeroes && !reader->data[reader->size - 1])
		return take_as_cut(reader);
	if (bad_chunk || !only_zeroes)
		reader->skipped = reader->position - start;
	return 0;
}

void chunk_reader_free(struct chunk_reader *reader)
{
	free(reader->data);
}
