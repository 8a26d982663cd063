// SPDX-License-Identifier: MIT
/*
 * Writes the FlatBuffer front to back. Each object is linked from a slot that its
 * parent left for it, since references may only point forwards.
 */
#include "demo_tflite.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TABLES_SIZE 1024
#define COP1_HEADER_SIZE 32
#define BUILTIN_CUSTOM 32
#define TYPE_UINT8 3
#define NUM_TENSORS 4

struct writer {
	uint8_t *file;
	size_t size;
};

static void store(struct writer *writer, size_t position, uint32_t value)
{
	value = htole32(value);
	memcpy(writer->file + position, &value, sizeof(value));
}

static void append(struct writer *writer, uint32_t value)
{
	store(writer, writer->size, value);
	writer->size += 4;
}

/* Returns the slot of field 0. Each field has 4 bytes, and is absent unless its bit is set. */
static size_t add_table(struct writer *writer, size_t slot, unsigned int fields)
{
	unsigned int count = 32 - __builtin_clz(fields | 1);
	size_t vtable = writer->size, table;

	append(writer, (4 + 2 * count) | (4 + 4 * count) << 16);
	for (unsigned int i = 0; i < count; i += 2)
		append(writer, (fields >> i & 1 ? 4 + 4 * i : 0) | (fields >> i & 2 ? 8 + 4 * i : 0)
									   << 16);
	table = writer->size;
	store(writer, slot, table - slot);
	append(writer, table - vtable);
	writer->size += 4UL * count;
	return table + 4;
}

/* Returns the position of the first item. Items start as zeroes, aligned as the NPU needs. */
static size_t add_vector(struct writer *writer, size_t slot, size_t length, size_t item_size)
{
	size_t start = roundup(writer->size + 4, 16);

	store(writer, slot, start - 4 - slot);
	store(writer, start - 4, length);
	writer->size = roundup(start + length * item_size + 1, 4);
	return start;
}

static size_t add_only_table(struct writer *writer, size_t slot, unsigned int fields)
{
	return add_table(writer, add_vector(writer, slot, 1, 4), fields);
}

static void add_subgraph(struct writer *writer, size_t slot, const struct demo_tflite *content)
{
	const uint32_t sizes[NUM_TENSORS] = { COP1_HEADER_SIZE + content->commands_size,
					      content->weights_size, content->scratch_size,
					      content->fast_scratch_size };
	size_t subgraph = add_only_table(writer, slot, 1 << 0 | 1 << 3);
	size_t tensors = add_vector(writer, subgraph, NUM_TENSORS, 4);
	size_t op = add_only_table(writer, subgraph + 12, 1 << 1);
	size_t inputs = add_vector(writer, op + 4, NUM_TENSORS, 4);

	for (size_t i = 0; i < NUM_TENSORS; i++) {
		size_t tensor = add_table(writer, tensors + 4 * i, 1 << 0 | 1 << 1 | 1 << 2);

		store(writer, add_vector(writer, tensor, 1, 4), sizes[i]);
		store(writer, tensor + 4, TYPE_UINT8);
		store(writer, tensor + 8, i < 2 ? i + 1 : 0);
		store(writer, inputs + 4 * i, i);
	}
}

static void add_payload(struct writer *writer, size_t slot, const struct demo_tflite *content)
{
	uint32_t words = content->commands_size / 4;
	const uint32_t header[COP1_HEADER_SIZE / 4] = {
		0x31504f43,
		1,
		content->config,
		0x10060000,
		5,
		5,
		5,
		2 | words >> 16 << 8 | words << 16,
	};
	size_t start = add_vector(writer, slot, COP1_HEADER_SIZE + content->commands_size, 1);

	for (size_t i = 0; i < COP1_HEADER_SIZE / 4; i++)
		store(writer, start + 4 * i, header[i]);
	memcpy(writer->file + start + COP1_HEADER_SIZE, content->commands, content->commands_size);
}

void *demo_tflite_build(const struct demo_tflite *content, size_t *size)
{
	struct writer writer = {
		.file = calloc(1, TABLES_SIZE + content->commands_size + content->weights_size),
		.size = 8,
	};
	static const char name[] = "ethos-u";
	size_t model, code, buffers;

	if (!writer.file)
		return NULL;
	store(&writer, 4, 0x334c4654); /* TFL3 */
	model = add_table(&writer, 0, 1 << 0 | 1 << 1 | 1 << 2 | 1 << 4);
	store(&writer, model, 3);

	code = add_only_table(&writer, model + 4, 1 << 0 | 1 << 1);
	store(&writer, code, BUILTIN_CUSTOM);
	memcpy(writer.file + add_vector(&writer, code + 4, strlen(name), 1), name, sizeof(name));

	add_subgraph(&writer, model + 8, content);

	buffers = add_vector(&writer, model + 16, 3, 4);
	add_table(&writer, buffers, 0);
	add_payload(&writer, add_table(&writer, buffers + 4, 1), content);
	*size = add_vector(&writer, add_table(&writer, buffers + 8, 1), content->weights_size, 1) +
		content->weights_size;
	return writer.file;
}
