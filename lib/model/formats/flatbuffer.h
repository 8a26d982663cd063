/* SPDX-License-Identifier: MIT */
/*
 * Reads untrusted FlatBuffers. Objects are positions in the file, with 0 for one
 * that is absent. A read out of bounds gives 0 and sets @corrupt, so that callers
 * check once, after many reads.
 */
#ifndef LIB_MODEL_FORMATS_FLATBUFFER_H
#define LIB_MODEL_FORMATS_FLATBUFFER_H

#include "model/span.h"

struct flatbuffer {
	struct byte_span file;
	bool corrupt;
};

struct fb_vector {
	uint64_t start;
	uint32_t length;
};

static inline uint32_t fb_load(struct flatbuffer *fb, uint64_t position, unsigned int size)
{
	uint32_t value = 0;

	if (position > fb->file.size || size > fb->file.size - position) {
		fb->corrupt = true;
		return 0;
	}
	memcpy(&value, fb->file.data + position, size);
	return le32toh(value);
}

static inline uint64_t fb_follow(struct flatbuffer *fb, uint64_t position)
{
	return position + fb_load(fb, position, 4);
}

static inline uint64_t fb_field(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	unsigned int slot = 4 + 2 * field;
	uint64_t vtable;
	uint32_t offset;

	if (!table)
		return 0;
	vtable = table - (uint64_t)(int32_t)fb_load(fb, table, 4);
	if (slot + 2 > fb_load(fb, vtable, 2))
		return 0;
	offset = fb_load(fb, vtable + slot, 2);
	return offset ? table + offset : 0;
}

/* The four letters that name the schema. */
static inline bool fb_has_identifier(struct byte_span file, const char *identifier)
{
	return file.size >= 8 && !memcmp(file.data + 4, identifier, 4);
}

static inline uint64_t fb_load64(struct flatbuffer *fb, uint64_t position)
{
	return fb_load(fb, position, 4) | (uint64_t)fb_load(fb, position + 4, 4) << 32;
}

static inline uint64_t fb_table(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	uint64_t position = fb_field(fb, table, field);

	return position ? fb_follow(fb, position) : 0;
}

static inline uint8_t fb_u8(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	uint64_t position = fb_field(fb, table, field);

	return position ? fb_load(fb, position, 1) : 0;
}

static inline uint64_t fb_u64(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	uint64_t position = fb_field(fb, table, field);

	return position ? fb_load64(fb, position) : 0;
}

static inline uint32_t fb_u32(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	uint64_t position = fb_field(fb, table, field);

	return position ? fb_load(fb, position, 4) : 0;
}

static inline struct fb_vector fb_sized_vector(struct flatbuffer *fb, uint64_t table,
					       unsigned int field, unsigned int item_size)
{
	uint64_t position = fb_field(fb, table, field);
	struct fb_vector vector = { 0 };

	if (!position)
		return vector;
	position = fb_follow(fb, position);
	vector.length = fb_load(fb, position, 4);
	vector.start = position + 4;
	if (vector.start + (uint64_t)vector.length * item_size > fb->file.size) {
		fb->corrupt = true;
		return (struct fb_vector){ 0 };
	}
	return vector;
}

/* A vector of tables or of 32-bit numbers. */
static inline struct fb_vector fb_vector(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	return fb_sized_vector(fb, table, field, 4);
}

static inline struct byte_span fb_bytes(struct flatbuffer *fb, uint64_t table, unsigned int field)
{
	struct fb_vector vector = fb_sized_vector(fb, table, field, 1);

	return (struct byte_span){ fb->file.data + vector.start, vector.length };
}

static inline uint32_t fb_number_at(struct flatbuffer *fb, struct fb_vector vector, uint32_t index)
{
	if (index >= vector.length) {
		fb->corrupt = true;
		return 0;
	}
	return fb_load(fb, vector.start + 4ULL * index, 4);
}

static inline uint64_t fb_table_at(struct flatbuffer *fb, struct fb_vector vector, uint32_t index)
{
	uint32_t offset = fb_number_at(fb, vector, index);

	return offset ? vector.start + 4ULL * index + offset : 0;
}

/* Empty if the vector has no such item. */
static inline struct byte_span fb_string_at(struct flatbuffer *fb, struct fb_vector vector,
					    uint32_t index)
{
	uint64_t position = index < vector.length ? fb_table_at(fb, vector, index) : 0;
	uint32_t length = position ? fb_load(fb, position, 4) : 0;

	fb->corrupt |= position + 4 + length > fb->file.size;
	if (fb->corrupt)
		return (struct byte_span){ fb->file.data, 0 };
	return (struct byte_span){ fb->file.data + position + 4, length };
}

#endif /* LIB_MODEL_FORMATS_FLATBUFFER_H */
