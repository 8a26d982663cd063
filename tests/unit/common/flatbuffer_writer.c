// SPDX-License-Identifier: MIT
#include "flatbuffer_writer.h"

#include <stdlib.h>
#include <sys/param.h>

#define CAPACITY (1 << 18)
#define FIELD_SIZE 8
#define HEADER_SIZE 40

static uint8_t buffer[CAPACITY];
/* An object is known by its distance from the end. */
static size_t used;

static uint8_t *prepend(size_t size)
{
	used += roundup(size, 4);
	if (used > CAPACITY)
		abort();
	return memset(buffer + CAPACITY - used, 0, roundup(size, 4));
}

static void store(uint8_t *place, struct fb_value value, size_t size)
{
	uint64_t number = htole64(value.is_object ? buffer + CAPACITY - value.value - place :
						    (int64_t)value.value);

	memcpy(place, &number, size);
}

struct fb_value fb_put_array(const void *items, size_t count, size_t item_size)
{
	uint8_t *start = prepend(4 + count * item_size);

	store(start, fb_scalar(count), 4);
	if (count)
		memcpy(start + 4, items, count * item_size);
	return (struct fb_value){ true, used };
}

struct fb_value fb_put_text(const char *text)
{
	return fb_put_array(text, strlen(text), 1);
}

struct fb_value fb_put_vector(const struct fb_value *items, size_t count)
{
	uint8_t *start = prepend(4 + 4 * count);

	store(start, fb_scalar(count), 4);
	for (size_t i = 0; i < count; i++)
		store(start + 4 + 4 * i, items[i], 4);
	return (struct fb_value){ true, used };
}

struct fb_value fb_put_table(const struct fb_value *fields, size_t count)
{
	uint8_t *table = prepend(4 + FIELD_SIZE * count);
	struct fb_value result = { true, used };
	uint8_t *vtable = prepend(4 + 2 * count);

	store(table, fb_scalar(table - vtable), 4);
	store(vtable, fb_scalar(4 + 2 * count), 2);
	store(vtable + 2, fb_scalar(4 + FIELD_SIZE * count), 2);
	for (size_t i = 0; i < count; i++) {
		store(table + 4 + FIELD_SIZE * i, fields[i], FIELD_SIZE);
		store(vtable + 4 + 2 * i, fb_scalar(fields[i].value ? 4 + FIELD_SIZE * i : 0), 2);
	}
	return result;
}

struct byte_span fb_finish(struct fb_value root, const char *identifier)
{
	uint8_t *start = prepend(HEADER_SIZE);
	size_t size = used;

	store(start, root, 4);
	memcpy(start + 4, identifier, 4);
	used = 0;
	return (struct byte_span){ start, size };
}
