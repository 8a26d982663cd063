/* SPDX-License-Identifier: MIT */
/* The numbers and texts of which records are made. */
#ifndef LIB_RECORDING_FIELDS_H
#define LIB_RECORDING_FIELDS_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

/* Numbers are loaded and stored 8 bytes at a time, so buffers have this much to spare. */
#define FIELD_NUMBER_SIZE 8
#define FIELD_NUMBER_MAX ((1ULL << 56) - 1)
#define FIELD_TEXT_MAX 4096
/* The most that the fields of one record may take. */
#define FIELDS_MAX_SIZE (4 * FIELD_TEXT_MAX)

struct field_writer {
	uint8_t *cursor;
};

/* A read past @end gives zeroes and sets @bad, so that a record is checked once. */
struct field_reader {
	const uint8_t *cursor, *end;
	bool bad;
	bool out_of_memory;
};

/* Seven bits a byte. The count of the first byte's low zeroes is that of the bytes after it. */
static inline uint8_t *encode_number(uint8_t *cursor, uint64_t number)
{
	uint64_t marked = number << 1 | 1;
	/* The top bit's position over seven, with no division: exact up to bit 56. */
	unsigned int extra = (63 - __builtin_clzll(number | 1)) * 37 >> 8;
	uint64_t bytes = htole64(marked << extra);

	memcpy(cursor, &bytes, sizeof(bytes));
	return cursor + extra + 1;
}

static inline void field_put_number(struct field_writer *fields, uint64_t number)
{
	fields->cursor = encode_number(fields->cursor, number & FIELD_NUMBER_MAX);
}

/* NULL is written as an empty text, and a long one is cut. */
static inline void field_put_text(struct field_writer *fields, const char *text)
{
	size_t length = text ? MIN(strlen(text), FIELD_TEXT_MAX) : 0;

	field_put_number(fields, length);
	fields->cursor = mempcpy(fields->cursor, text ?: "", length);
}

/* False where an older writer ended the record. */
static inline bool field_follows(const struct field_reader *fields)
{
	return fields->cursor < fields->end;
}

/* It moves on by at most FIELD_NUMBER_SIZE. What is no number gives more than FIELD_NUMBER_MAX. */
static inline uint64_t decode_number(const uint8_t **cursor)
{
	uint64_t bytes;
	size_t extra;

	memcpy(&bytes, *cursor, sizeof(bytes));
	bytes = le64toh(bytes);
	/* The CPU can guess these branches, and start on the next number before this one is loaded. */
	if ((bytes & 7) == 4) {
		*cursor += 3;
		return (bytes & 0xffffff) >> 3;
	}
	if ((bytes & 3) == 2) {
		*cursor += 2;
		return (bytes & 0xffff) >> 2;
	}
	if (bytes & 1) {
		*cursor += 1;
		return (bytes & 0xff) >> 1;
	}
	if (!(bytes & 0xff))
		return UINT64_MAX;
	extra = __builtin_ctzll(bytes);
	*cursor += extra + 1;
	return bytes << (56 - 8 * extra) >> (57 - 7 * extra);
}

/* Checks what decode_number() has read. @bits has the bits of all those numbers. */
static inline bool field_accept(struct field_reader *fields, const uint8_t *cursor, uint64_t bits)
{
	if (__builtin_expect(cursor > fields->end || bits > FIELD_NUMBER_MAX, 0)) {
		fields->bad = true;
		return false;
	}
	fields->cursor = cursor;
	return true;
}

static inline uint64_t field_get_number(struct field_reader *fields)
{
	const uint8_t *cursor = fields->cursor;
	uint64_t number = decode_number(&cursor);

	return field_accept(fields, cursor, number) ? number : 0;
}

static inline uint64_t field_get_bounded(struct field_reader *fields, uint64_t limit)
{
	uint64_t number = field_get_number(fields);

	fields->bad |= number > limit;
	return number > limit ? 0 : number;
}

static inline uint32_t field_get_u32(struct field_reader *fields)
{
	return field_get_bounded(fields, UINT32_MAX);
}

/* Returns where the text is in the record. It has no NUL. */
static inline const char *field_get_span(struct field_reader *fields, size_t *length)
{
	*length = field_get_bounded(fields, FIELD_TEXT_MAX);
	if (*length > (size_t)(fields->end - fields->cursor)) {
		fields->bad = true;
		*length = 0;
	}
	fields->cursor += *length;
	return (const char *)fields->cursor - *length;
}

/* Free it. NULL, with @out_of_memory set, if there is no memory for it. */
static inline char *field_get_text(struct field_reader *fields)
{
	size_t length;
	const char *start = field_get_span(fields, &length);
	char *text = strndup(start, length);

	fields->out_of_memory |= !text;
	return text;
}

/* The same into an array of @size bytes, cut to fit. */
static inline void field_copy_text(struct field_reader *fields, char *text, size_t size)
{
	size_t length;
	const char *start = field_get_span(fields, &length);

	memset(text, 0, size);
	memcpy(text, start, length < size ? length : size - 1);
}

#endif /* LIB_RECORDING_FIELDS_H */
