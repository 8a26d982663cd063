// SPDX-License-Identifier: MIT
/* Walks a command stream, to list its operations. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "error.h"
#include "stream_decode.h"

#define MAX_STREAM_SIZE (16 << 20)
#define MAX_OPERATIONS (1 << 18)

static const char *const pool_names[64] = {
	"max_pool", "average_pool", "reduce_sum", "sum_pool",
	"rescale",  "min_pool",	    "argmax_x",	  "argmax_y",
};

static const char *const elementwise_names[64] = {
	"mul",
	"add",
	"sub",
	"min",
	"max",
	"leaky_relu",
	"abs",
	"clz",
	"shr",
	"shl",
	"lsr",
	"div",
	[0x10] = "equal",
	"not_equal",
	"greater_equal",
	"greater",
	[0x21] = "and",
	"or",
	"xor",
	"not",
	[0x2a] = "and_not",
};

static const struct {
	enum ethosu_mon_operation_kind kind;
	const char *name;
	const char *const *mode_names;
} kinds[OP_DMA_START + 1] = {
	[OP_CONV] = { ETHOSU_MON_OPERATION_CONV, "conv", NULL },
	[OP_DEPTHWISE] = { ETHOSU_MON_OPERATION_DEPTHWISE, "depthwise", NULL },
	[OP_POOL] = { ETHOSU_MON_OPERATION_POOL, "pool", pool_names },
	[OP_ELEMENTWISE] = { ETHOSU_MON_OPERATION_ELEMENTWISE, "elementwise", elementwise_names },
	[OP_RESIZE] = { ETHOSU_MON_OPERATION_RESIZE, "resize", NULL },
	[OP_DMA_START] = { ETHOSU_MON_OPERATION_DMA, "dma", NULL },
};

static bool is_operation(uint16_t command)
{
	return command <= OP_DMA_START && kinds[command].name;
}

static void name_operation(struct ethosu_mon_operation *op, uint16_t command, uint16_t mode)
{
	op->kind = kinds[command].kind;
	op->name = kinds[command].name;
	if (kinds[command].mode_names && mode < 64 && kinds[command].mode_names[mode])
		op->name = kinds[command].mode_names[mode];
}

static int append_operation(struct ethosu_mon_stream *stream, const struct operation *op,
			    struct ethosu_mon_error *error)
{
	size_t count = stream->num_operations;

	if (count == MAX_OPERATIONS)
		return fail(error, EFBIG, "a command stream is over the limit of %d operations",
			    MAX_OPERATIONS);
	if (powerof2(count)) {
		void *grown = reallocarray(stream->operations, MAX(2 * count, 1), sizeof(*op));

		if (!grown)
			return fail_errno(error, "cannot decode a command stream");
		stream->operations = grown;
	}
	stream->operations[stream->num_operations++] = *op;
	return 0;
}

static int walk(struct stream_state *decoder, struct ethosu_mon_error *error)
{
	struct ethosu_mon_stream *stream = decoder->stream;
	bool stops = false;

	for (size_t offset = 0; offset < stream->size; offset += 4) {
		uint32_t word = load_le32(stream->commands + offset);
		struct operation op;
		uint16_t command = word, parameter = word >> 16;
		int ret;

		if (command & ~(CMD_HAS_PAYLOAD | CMD_OPCODE))
			return fail(
				error, EBADMSG,
				"a command stream is corrupt: 0x%08x at offset %zu is no command",
				word, offset);
		if (command & CMD_HAS_PAYLOAD) {
			offset += 4;
			if (offset == stream->size)
				return fail(error, EBADMSG,
					    "a command stream ends inside a command");
			decoder->values[command_slot(command)] =
				(uint64_t)(parameter & 0xff) << 32 |
				load_le32(stream->commands + offset);
		} else if (is_operation(command)) {
			op = (struct operation){ .public.offset = offset };
			name_operation(&op.public, command, parameter);
			ethosu_operation_decode(decoder, &op, parameter);
			ret = append_operation(stream, &op, error);
			if (ret)
				return ret;
		} else {
			decoder->values[command_slot(command)] = parameter;
			stops |= command == OP_STOP;
		}
	}
	return stops ? 0 : fail(error, EBADMSG, "a command stream is corrupt: it never stops");
}

int ethosu_mon_stream_decode(const void *commands, size_t size, const char *product,
			     struct ethosu_mon_stream **stream, struct ethosu_mon_error *error)
{
	struct stream_state decoder = { .u85 = !strcmp(product, "u85") };
	int ret;

	if (!decoder.u85 && strcmp(product, "u55") != 0 && strcmp(product, "u65") != 0)
		return fail(error, EINVAL, "unknown NPU '%s': use u55, u65 or u85", product);
	if (size > MAX_STREAM_SIZE)
		return fail(error, EFBIG, "a command stream is over the limit of 16 MiB");
	if (!size || size % 4)
		return fail(error, EBADMSG, "a command stream of %zu bytes is corrupt", size);

	decoder.stream = calloc(1, sizeof(*decoder.stream) + size);
	if (!decoder.stream)
		return fail_errno(error, "cannot decode a command stream");
	decoder.stream->commands = memcpy(decoder.stream + 1, commands, size);
	decoder.stream->size = size;
	decoder.stream->u85 = decoder.u85;

	ret = walk(&decoder, error);
	if (ret) {
		ethosu_mon_stream_free(decoder.stream);
		return ret;
	}
	ethosu_stream_link_copies(decoder.stream);
	*stream = decoder.stream;
	return 0;
}

void ethosu_mon_stream_free(struct ethosu_mon_stream *stream)
{
	if (stream)
		free(stream->operations);
	free(stream);
}

const void *ethosu_mon_stream_get_commands(const struct ethosu_mon_stream *stream)
{
	return stream->commands;
}

size_t ethosu_mon_stream_get_size(const struct ethosu_mon_stream *stream)
{
	return stream->size;
}

uint64_t ethosu_mon_stream_get_region_size(const struct ethosu_mon_stream *stream,
					   unsigned int region)
{
	return region < ETHOSU_MON_NUM_REGIONS ? stream->region_size[region] : 0;
}

size_t ethosu_mon_stream_get_num_operations(const struct ethosu_mon_stream *stream)
{
	return stream->num_operations;
}

const struct ethosu_mon_operation *ethosu_mon_stream_get_operation(
	const struct ethosu_mon_stream *stream, size_t index)
{
	return index < stream->num_operations ? &stream->operations[index].public : NULL;
}
