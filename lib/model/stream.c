// SPDX-License-Identifier: MIT
/* Walks a command stream, to list its operations and the memory that they reach. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

#include "error.h"
#include "model.h"
#include "stream_commands.h"

#define MAX_STREAM_SIZE (16 << 20)
#define MAX_OPERATIONS (1 << 18)

#define POOL_NONE 4
#define BROADCAST_SCALAR_U65 0x80
#define BROADCAST_SCALAR_U85 8
#define DMA_REGION_INTERNAL 0x100

/* How a feature map is split, from its precision on U85. */
enum {
	TILES_2X2,
	TILES_3X1,
	TILES_CHAINED
};

struct decoder {
	struct ethosu_mon_stream *stream;
	bool u85;
	uint64_t state[2 * (CMD_OPCODE + 1)]; /* the last value of each SET command */
};

struct shape {
	uint64_t height, width, depth;
};

struct feature_map {
	uint16_t region, precision, tiles, bases, broadcast;
	unsigned int size_shift; /* where the precision keeps the element size */
};

static const struct feature_map ifm = {
	SET_IFM_REGION, SET_IFM_PRECISION, SET_IFM_TILES, SET_IFM_BASES, SET_IFM_BROADCAST, 2,
};

static const struct feature_map ifm2 = {
	SET_IFM2_REGION, SET_IFM2_PRECISION, SET_IFM2_TILES, SET_IFM2_BASES, SET_IFM2_BROADCAST, 2,
};

static const struct feature_map ofm = {
	SET_OFM_REGION, SET_OFM_PRECISION, SET_OFM_TILES, SET_OFM_BASES, 0, 1,
};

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

static unsigned int slot(unsigned int command)
{
	return (command & CMD_OPCODE) + (command & CMD_HAS_PAYLOAD ? CMD_OPCODE + 1 : 0);
}

static uint64_t get(const struct decoder *decoder, unsigned int command)
{
	return decoder->state[slot(command)];
}

static void reach(struct decoder *decoder, unsigned int set_region, uint64_t end, bool write)
{
	unsigned int region = get(decoder, set_region) % ETHOSU_MON_NUM_REGIONS;
	struct ethosu_mon_stream *stream = decoder->stream;

	stream->region_size[region] = MAX(stream->region_size[region], end);
	if (write && end)
		stream->written_regions |= 1U << region;
}

static void reach_tile(struct decoder *decoder, const struct feature_map *map, unsigned int tile,
		       struct shape shape)
{
	uint64_t precision = get(decoder, map->precision);
	uint64_t element = 1U << (precision >> map->size_shift & 3);
	uint64_t end = get(decoder, map->bases + tile);
	bool bricks = precision >> 6 & 3;

	if (!shape.height || !shape.width)
		return;
	end += (shape.height - 1) * get(decoder, map->bases + BASES_STRIDE_Y);
	if (bricks)
		end += (shape.depth - 1) / 16 * get(decoder, map->bases + BASES_STRIDE_C) +
		       shape.width * 16 * element;
	else
		end += (shape.width - 1) * get(decoder, map->bases + BASES_STRIDE_X) +
		       shape.depth * element;
	reach(decoder, map->region, end, map == &ofm);
}

static void reach_map(struct decoder *decoder, const struct feature_map *map, struct shape shape)
{
	unsigned int tiles = decoder->u85 ? get(decoder, map->precision) >> 14 : TILES_2X2;
	uint64_t left = MIN(shape.width, get(decoder, map->tiles) + 1);
	uint64_t top0 = MIN(shape.height, get(decoder, map->tiles + 1) + 1);
	uint64_t top1 = MIN(shape.height, get(decoder, map->tiles + 2) + 1);
	uint64_t right = shape.width - left, depth = shape.depth;

	if (tiles == TILES_2X2) {
		reach_tile(decoder, map, 0, (struct shape){ top0, left, depth });
		reach_tile(decoder, map, 1, (struct shape){ top1, right, depth });
		reach_tile(decoder, map, 2, (struct shape){ shape.height - top0, left, depth });
		reach_tile(decoder, map, 3, (struct shape){ shape.height - top1, right, depth });
	} else if (tiles == TILES_3X1) {
		top1 = MAX(top0, top1);
		reach_tile(decoder, map, 0, (struct shape){ top0, shape.width, depth });
		reach_tile(decoder, map, 1, (struct shape){ top1 - top0, shape.width, depth });
		reach_tile(decoder, map, 2,
			   (struct shape){ shape.height - top1, shape.width, depth });
	}
}

static uint64_t reach_buffer(struct decoder *decoder, unsigned int set_region, unsigned int base)
{
	uint64_t length = (uint32_t)get(decoder, base + 1);

	reach(decoder, set_region, get(decoder, base) + length, false);
	return length;
}

static uint64_t reach_weights(struct decoder *decoder)
{
	uint64_t bytes = reach_buffer(decoder, SET_WEIGHT_REGION, SET_WEIGHT_BASE);

	for (unsigned int base = SET_WEIGHT1_BASE; base <= SET_WEIGHT3_BASE; base += 2) {
		bool scales = base == SET_WEIGHT2_BASE && !decoder->u85;

		if (get(decoder, base + 1))
			bytes += reach_buffer(decoder,
					      scales ? SET_SCALE_REGION : SET_WEIGHT_REGION, base);
	}
	return bytes;
}

static uint64_t input_extent(uint64_t output, uint64_t stride, uint64_t kernel_m1, uint64_t padding)
{
	uint64_t padded = (output - 1) * stride + kernel_m1 + 1;

	return padded > padding ? padded - padding : 1;
}

/* Convolutions, pools and resizing, which all slide a window over their input. */
static void decode_window(struct decoder *decoder, struct ethosu_mon_operation *op, uint16_t mode)
{
	uint64_t stride = get(decoder, SET_KERNEL_STRIDE);
	uint64_t height_m1 = get(decoder, SET_KERNEL_HEIGHT_M1);
	uint64_t width_m1 = get(decoder, SET_KERNEL_WIDTH_M1);
	struct shape input = {
		input_extent(op->height, 1 + (stride >> 1 & 1) + (stride >> 8 & 2), height_m1,
			     get(decoder, SET_PAD_TOP) + get(decoder, SET_PAD_BOTTOM)),
		input_extent(op->width, 1 + (stride & 1) + (stride >> 5 & 2), width_m1,
			     get(decoder, SET_PAD_LEFT) + get(decoder, SET_PAD_RIGHT)),
		get(decoder, SET_IFM_DEPTH_M1) + 1,
	};
	bool pool = op->kind == ETHOSU_MON_OPERATION_POOL;
	bool conv = op->kind == ETHOSU_MON_OPERATION_CONV;

	op->input_depth = input.depth;
	op->kernel_width = (width_m1 >> (stride >> 3 & 1)) + 1;
	op->kernel_height = (height_m1 >> (stride >> 4 & 1)) + 1;
	if (!pool || mode != POOL_NONE)
		reach_map(decoder, &ifm, input);
	if (op->kind == ETHOSU_MON_OPERATION_RESIZE)
		return;

	op->macs = (uint64_t)op->height * op->width * op->depth * op->kernel_height *
		   op->kernel_width * (conv ? op->input_depth : 1);
	if (conv && mode & 1)
		reach_map(decoder, &ifm2, (struct shape){ 1, op->input_depth, op->depth });
	else if (!pool)
		op->bytes = reach_weights(decoder);
	if (!(get(decoder, SET_OFM_PRECISION) & OFM_PRECISION_GLOBAL_SCALE))
		op->bytes += reach_buffer(decoder, SET_SCALE_REGION, SET_SCALE_BASE);
}

static void reach_operand(struct decoder *decoder, const struct feature_map *map,
			  const struct ethosu_mon_operation *op)
{
	uint64_t broadcast = get(decoder, map->broadcast);

	if (decoder->u85 ? broadcast == BROADCAST_SCALAR_U85 : broadcast & BROADCAST_SCALAR_U65)
		return;
	reach_map(decoder, map,
		  (struct shape){ broadcast & 1 ? 1 : op->height, broadcast & 2 ? 1 : op->width,
				  broadcast & 4 ? 1 : op->depth });
}

static void decode_elementwise(struct decoder *decoder, struct ethosu_mon_operation *op,
			       uint16_t mode)
{
	bool unary = (mode >= 5 && mode <= 7) || mode == 0x24;

	op->input_depth = op->depth;
	op->kernel_height = 1;
	op->kernel_width = 1;
	reach_operand(decoder, &ifm, op);
	if (!unary)
		reach_operand(decoder, &ifm2, op);
}

/* Copies have up to three dimensions. As the owner does, allow a stride past each row. */
static uint64_t dma_extent(const struct decoder *decoder, unsigned int strides)
{
	unsigned int outer = MIN(get(decoder, SET_DMA_SOURCE_REGION) >> 9 & 3, 2);
	uint64_t extent = get(decoder, SET_DMA_LENGTH);

	for (unsigned int i = 0; i < outer; i++) {
		uint64_t stride = strides ? get(decoder, strides + i) : 0;
		bool backwards = stride >> 39;

		extent = (extent + (backwards ? 0 : stride)) * get(decoder, SET_DMA_SIZES + i);
	}
	return extent;
}

static void decode_dma(struct decoder *decoder, struct ethosu_mon_operation *op)
{
	op->bytes = dma_extent(decoder, 0);
	if (!(get(decoder, SET_DMA_SOURCE_REGION) & DMA_REGION_INTERNAL))
		reach(decoder, SET_DMA_SOURCE_REGION,
		      get(decoder, SET_DMA_SOURCE) + dma_extent(decoder, SET_DMA_SOURCE_STRIDES),
		      false);
	if (!(get(decoder, SET_DMA_TARGET_REGION) & DMA_REGION_INTERNAL))
		reach(decoder, SET_DMA_TARGET_REGION,
		      get(decoder, SET_DMA_TARGET) + dma_extent(decoder, SET_DMA_TARGET_STRIDES),
		      true);
}

/* Returns false if the command is not an operation. */
static bool name_operation(struct ethosu_mon_operation *op, uint16_t command, uint16_t mode)
{
	static const struct {
		enum ethosu_mon_operation_kind kind;
		const char *name;
		const char *const *mode_names;
	} kinds[OP_DMA_START + 1] = {
		[OP_CONV] = { ETHOSU_MON_OPERATION_CONV, "conv", NULL },
		[OP_DEPTHWISE] = { ETHOSU_MON_OPERATION_DEPTHWISE, "depthwise", NULL },
		[OP_POOL] = { ETHOSU_MON_OPERATION_POOL, "pool", pool_names },
		[OP_ELEMENTWISE] = { ETHOSU_MON_OPERATION_ELEMENTWISE, "elementwise",
				     elementwise_names },
		[OP_RESIZE] = { ETHOSU_MON_OPERATION_RESIZE, "resize", NULL },
		[OP_DMA_START] = { ETHOSU_MON_OPERATION_DMA, "dma", NULL },
	};

	if (command > OP_DMA_START || !kinds[command].name)
		return false;
	op->kind = kinds[command].kind;
	op->name = kinds[command].name;
	if (kinds[command].mode_names && mode < 64 && kinds[command].mode_names[mode])
		op->name = kinds[command].mode_names[mode];
	return true;
}

static void decode_operation(struct decoder *decoder, struct ethosu_mon_operation *op,
			     uint16_t mode)
{
	if (op->kind == ETHOSU_MON_OPERATION_DMA) {
		decode_dma(decoder, op);
		return;
	}

	op->height = get(decoder, SET_OFM_HEIGHT_M1) + 1;
	op->width = get(decoder, SET_OFM_WIDTH_M1) + 1;
	op->depth = get(decoder, SET_OFM_DEPTH_M1) + 1;
	reach_map(decoder, &ofm, (struct shape){ op->height, op->width, op->depth });
	if (op->kind == ETHOSU_MON_OPERATION_ELEMENTWISE)
		decode_elementwise(decoder, op, mode);
	else
		decode_window(decoder, op, mode);
}

static int append_operation(struct ethosu_mon_stream *stream, const struct ethosu_mon_operation *op,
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

static int walk(struct decoder *decoder, struct ethosu_mon_error *error)
{
	struct ethosu_mon_stream *stream = decoder->stream;
	bool stops = false;

	for (size_t offset = 0; offset < stream->size; offset += 4) {
		uint32_t word = load_le32(stream->commands + offset);
		struct ethosu_mon_operation op = { .offset = offset };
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
			decoder->state[slot(command)] = (uint64_t)(parameter & 0xff) << 32 |
							load_le32(stream->commands + offset);
		} else if (name_operation(&op, command, parameter)) {
			decode_operation(decoder, &op, parameter);
			ret = append_operation(stream, &op, error);
			if (ret)
				return ret;
		} else {
			decoder->state[slot(command)] = parameter;
			stops |= command == OP_STOP;
		}
	}
	return stops ? 0 : fail(error, EBADMSG, "a command stream is corrupt: it never stops");
}

int ethosu_mon_stream_decode(const void *commands, size_t size, const char *product,
			     struct ethosu_mon_stream **stream, struct ethosu_mon_error *error)
{
	struct decoder decoder = { .u85 = !strcmp(product, "u85") };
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

	ret = walk(&decoder, error);
	if (ret)
		ethosu_mon_stream_free(decoder.stream);
	else
		*stream = decoder.stream;
	return ret;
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
	return index < stream->num_operations ? &stream->operations[index] : NULL;
}
