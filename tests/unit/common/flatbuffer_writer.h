/* SPDX-License-Identifier: MIT */
/* Writes a small FlatBuffer from its end to its start, so children come before their parents. */
#ifndef TESTS_FLATBUFFER_WRITER_H
#define TESTS_FLATBUFFER_WRITER_H

#include <stdbool.h>

#include "model/span.h"

/* A number, or an object that has been written. All zeroes is an absent field. */
struct fb_value {
	bool is_object;
	uint64_t value;
};

#define FB_LIST(...)                        \
	(struct fb_value[]){ __VA_ARGS__ }, \
		sizeof((struct fb_value[]){ __VA_ARGS__ }) / sizeof(struct fb_value)
/* Fields go by their number: FB_TABLE([1] = fb_put_text("name")). */
#define FB_TABLE(...) fb_put_table(FB_LIST(__VA_ARGS__))
#define FB_VECTOR(...) fb_put_vector(FB_LIST(__VA_ARGS__))

static inline struct fb_value fb_scalar(uint64_t value)
{
	return (struct fb_value){ false, value };
}

struct fb_value fb_put_array(const void *items, size_t count, size_t item_size);
struct fb_value fb_put_text(const char *text);
struct fb_value fb_put_vector(const struct fb_value *items, size_t count);
struct fb_value fb_put_table(const struct fb_value *fields, size_t count);

/* Leaves 32 bytes of zeroes after the identifier. The result is valid until the next object. */
struct byte_span fb_finish(struct fb_value root, const char *identifier);

#endif /* TESTS_FLATBUFFER_WRITER_H */
