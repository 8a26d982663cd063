/* SPDX-License-Identifier: MIT */
/* Bytes that another object owns. */
#ifndef LIB_MODEL_SPAN_H
#define LIB_MODEL_SPAN_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct byte_span {
	const uint8_t *data;
	size_t size;
};

static inline bool span_starts_with(struct byte_span span, const char *text)
{
	return span.size >= strlen(text) && !memcmp(span.data, text, strlen(text));
}

static inline bool span_equals(struct byte_span span, const char *text)
{
	return span.size == strlen(text) && span_starts_with(span, text);
}

static inline uint32_t load_le32(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

#endif /* LIB_MODEL_SPAN_H */
