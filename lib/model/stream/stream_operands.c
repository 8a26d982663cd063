// SPDX-License-Identifier: MIT
/* The shapes of an operation, and the memory that it reads and writes. */
#include <sys/param.h>

#include "stream_decode.h"

#define BRICK_DEPTH 16

struct extent {
	uint64_t height, width, depth;
};

struct feature_map {
	enum operand operand;
	uint16_t region, precision, tiles, bases, broadcast;
	unsigned int size_shift; /* where the precision keeps the element size */
};

static const struct feature_map ifm = {
	OPERAND_INPUT,
	SET_IFM_REGION,
	SET_IFM_PRECISION,
	SET_IFM_TILES,
	SET_IFM_BASES,
	SET_IFM_BROADCAST,
	2,
};

static const struct feature_map ifm2 = {
	OPERAND_INPUT2,
	SET_IFM2_REGION,
	SET_IFM2_PRECISION,
	SET_IFM2_TILES,
	SET_IFM2_BASES,
	SET_IFM2_BROADCAST,
	2,
};

static const struct feature_map ofm = {
	OPERAND_OUTPUT, SET_OFM_REGION, SET_OFM_PRECISION, SET_OFM_TILES, SET_OFM_BASES, 0, 1,
};

static uint64_t get(const struct stream_state *state, unsigned int command)
{
	return state->values[command_slot(command)];
}

static uint8_t get_region(const struct stream_state *state, unsigned int command)
{
	return get(state, command) % ETHOSU_MON_NUM_REGIONS;
}

static unsigned int element_size(const struct stream_state *state, const struct feature_map *map)
{
	return 1U << (get(state, map->precision) >> map->size_shift & 3);
}

static void add_range(struct operand_access *access, uint64_t start, uint64_t end, uint64_t bytes)
{
	access->start = access->end ? MIN(access->start, start) : start;
	access->end = MAX(access->end, end);
	access->bytes += bytes;
}

static void widen_region(struct stream_state *state, const struct operand_access *access)
{
	uint64_t *sizes = state->stream->region_size;

	if (access->region != REGION_INTERNAL)
		sizes[access->region] = MAX(sizes[access->region], access->end);
}

static void add_tile(const struct stream_state *state, const struct feature_map *map,
		     unsigned int tile, struct extent shape, struct operand_access *access)
{
	uint64_t element = element_size(state, map), start = get(state, map->bases + tile);
	bool bricks = get(state, map->precision) >> 6 & 3;
	uint64_t depth = bricks ? roundup(shape.depth, BRICK_DEPTH) : shape.depth;
	uint64_t end;

	if (!shape.height || !shape.width)
		return;
	end = start + (shape.height - 1) * get(state, map->bases + BASES_STRIDE_Y);
	if (bricks)
		end += (depth / BRICK_DEPTH - 1) * get(state, map->bases + BASES_STRIDE_C) +
		       shape.width * BRICK_DEPTH * element;
	else
		end += (shape.width - 1) * get(state, map->bases + BASES_STRIDE_X) +
		       shape.depth * element;
	add_range(access, start, end, shape.height * shape.width * depth * element);
}

static struct operand_access locate_map(const struct stream_state *state,
					const struct feature_map *map, struct extent shape)
{
	unsigned int tiles = state->u85 ? get(state, map->precision) >> 14 : TILES_2X2;
	struct operand_access access = { .region = get_region(state, map->region) };
	uint64_t left = MIN(shape.width, get(state, map->tiles) + 1);
	uint64_t top0 = MIN(shape.height, get(state, map->tiles + 1) + 1);
	uint64_t top1 = MIN(shape.height, get(state, map->tiles + 2) + 1);
	uint64_t height = shape.height, width = shape.width, depth = shape.depth;

	if (tiles == TILES_2X2) {
		add_tile(state, map, 0, (struct extent){ top0, left, depth }, &access);
		add_tile(state, map, 1, (struct extent){ top1, width - left, depth }, &access);
		add_tile(state, map, 2, (struct extent){ height - top0, left, depth }, &access);
		add_tile(state, map, 3, (struct extent){ height - top1, width - left, depth },
			 &access);
	} else if (tiles == TILES_3X1) {
		top1 = MAX(top0, top1);
		add_tile(state, map, 0, (struct extent){ top0, width, depth }, &access);
		add_tile(state, map, 1, (struct extent){ top1 - top0, width, depth }, &access);
		add_tile(state, map, 2, (struct extent){ height - top1, width, depth }, &access);
	}
	return access;
}

static void use_map(struct stream_state *state, struct operation *op, const struct feature_map *map,
		    struct extent shape)
{
	op->operands[map->operand] = locate_map(state, map, shape);
}

static void use_buffer(struct stream_state *state, struct operation *op, enum operand operand,
		       unsigned int base)
{
	struct operand_access *access = &op->operands[operand];
	uint64_t start = get(state, base), length = (uint32_t)get(state, base + 1);

	access->region = get_region(state, operand == OPERAND_SCALES ? SET_SCALE_REGION :
								       SET_WEIGHT_REGION);
	add_range(access, start, start + length, length);
	op->public.bytes += length;
}

static void use_weights(struct stream_state *state, struct operation *op)
{
	use_buffer(state, op, OPERAND_WEIGHTS, SET_WEIGHT_BASE);
	for (unsigned int base = SET_WEIGHT1_BASE; base <= SET_WEIGHT3_BASE; base += 2) {
		bool scales = base == SET_WEIGHT2_BASE && !state->u85;

		if (get(state, base + 1))
			use_buffer(state, op, scales ? OPERAND_SCALES : OPERAND_WEIGHTS, base);
	}
	op->sparse = state->u85 && get(state, SET_WEIGHT_FORMAT) & WEIGHT_FORMAT_SPARSE;
}

static uint64_t input_extent(uint64_t output, uint64_t stride, uint64_t kernel_m1, uint64_t padding)
{
	uint64_t padded = (output - 1) * stride + kernel_m1 + 1;

	return padded > padding ? padded - padding : 1;
}

static void use_window_input(struct stream_state *state, struct operation *op)
{
	struct extent input = {
		input_extent(op->public.height, op->stride_y, get(state, SET_KERNEL_HEIGHT_M1),
			     get(state, SET_PAD_TOP) + get(state, SET_PAD_BOTTOM)),
		input_extent(op->public.width, op->stride_x, get(state, SET_KERNEL_WIDTH_M1),
			     get(state, SET_PAD_LEFT) + get(state, SET_PAD_RIGHT)),
		op->public.input_depth,
	};

	/* accel/ethosu wants room for an input of this size, also if the real one is smaller. */
	use_map(state, op, &ifm, input);
	widen_region(state, &op->operands[OPERAND_INPUT]);

	if (op->public.kind == ETHOSU_MON_OPERATION_RESIZE) {
		input.height = get(state, SET_IFM_TILES + 1) + 1;
		input.width = get(state, SET_IFM_TILES) + 1;
	} else if (op->upscaled) {
		input.height = howmany(input.height, 2);
		input.width = howmany(input.width, 2);
	}
	use_map(state, op, &ifm, input);
}

/* Convolutions, pools and resizing, which all slide a window over their input. */
static void decode_window(struct stream_state *state, struct operation *op, uint16_t mode)
{
	struct ethosu_mon_operation *public = &op->public;
	uint64_t stride = get(state, SET_KERNEL_STRIDE);
	bool pool = public->kind == ETHOSU_MON_OPERATION_POOL;
	bool conv = public->kind == ETHOSU_MON_OPERATION_CONV;

	public->input_depth = get(state, SET_IFM_DEPTH_M1) + 1;
	public->kernel_width = (get(state, SET_KERNEL_WIDTH_M1) >> (stride >> 3 & 1)) + 1;
	public->kernel_height = (get(state, SET_KERNEL_HEIGHT_M1) >> (stride >> 4 & 1)) + 1;
	op->stride_y = kernel_stride_y(stride);
	op->stride_x = kernel_stride_x(stride);
	op->kernel_first = conv && stride & KERNEL_STRIDE_KERNEL_FIRST;
	op->upscaled = get(state, SET_IFM_UPSCALE) & 3;
	if (!pool || mode != POOL_NONE)
		use_window_input(state, op);
	if (public->kind == ETHOSU_MON_OPERATION_RESIZE)
		return;

	public->macs = (uint64_t)public->height * public->width * public->depth *
		       public->kernel_height * public->kernel_width *
		       (conv ? public->input_depth : 1);
	if (conv && mode & 1)
		use_map(state, op, &ifm2, (struct extent){ 1, public->input_depth, public->depth });
	else if (!pool)
		use_weights(state, op);
	if (!(get(state, SET_OFM_PRECISION) & OFM_PRECISION_GLOBAL_SCALE))
		use_buffer(state, op, OPERAND_SCALES, SET_SCALE_BASE);
	if (pool && !state->u85) {
		/* These are an earlier operation's. Only accel/ethosu wants room for them. */
		widen_region(state, &op->operands[OPERAND_SCALES]);
		op->operands[OPERAND_SCALES] = (struct operand_access){ 0 };
		public->bytes = 0;
	}
}

static void use_elementwise_input(struct stream_state *state, struct operation *op,
				  const struct feature_map *map)
{
	uint64_t broadcast = get(state, map->broadcast);

	if (state->u85 ? broadcast == BROADCAST_SCALAR_U85 : broadcast & BROADCAST_SCALAR_U65)
		return;
	use_map(state, op, map,
		(struct extent){ broadcast & 1 ? 1 : op->public.height,
				 broadcast & 2 ? 1 : op->public.width,
				 broadcast & 4 ? 1 : op->public.depth });
}

static void decode_elementwise(struct stream_state *state, struct operation *op, uint16_t mode)
{
	op->public.input_depth = op->public.depth;
	op->public.kernel_height = 1;
	op->public.kernel_width = 1;
	op->stride_y = 1;
	op->stride_x = 1;
	use_elementwise_input(state, op, &ifm);
	if (!elementwise_is_unary(mode))
		use_elementwise_input(state, op, &ifm2);
}

static void decode_compute(struct stream_state *state, struct operation *op, uint16_t mode)
{
	struct ethosu_mon_operation *public = &op->public;

	public->height = get(state, SET_OFM_HEIGHT_M1) + 1;
	public->width = get(state, SET_OFM_WIDTH_M1) + 1;
	public->depth = get(state, SET_OFM_DEPTH_M1) + 1;
	op->mode = mode;
	op->input_bits = 8 * element_size(state, &ifm);
	op->output_bits = 8 * element_size(state, &ofm);
	op->block_width = get(state, SET_OFM_BLOCK) + 1;
	op->block_height = get(state, SET_OFM_BLOCK + 1) + 1;
	op->block_depth = get(state, SET_OFM_BLOCK + 2) + 1;
	op->keeps_input = state->u85;
	op->lookup_table = get(state, SET_ACTIVATION) & ACTIVATION_FUNCTION;
	use_map(state, op, &ofm, (struct extent){ public->height, public->width, public->depth });
	if (public->kind == ETHOSU_MON_OPERATION_ELEMENTWISE)
		decode_elementwise(state, op, mode);
	else
		decode_window(state, op, mode);
}

/* Copies have up to three dimensions. As the owner does, allow a stride past each row. */
static uint64_t copy_extent(const struct stream_state *state, unsigned int strides)
{
	unsigned int outer = MIN(get(state, SET_DMA_SOURCE_REGION) >> 9 & 3, 2);
	uint64_t extent = get(state, SET_DMA_LENGTH);

	for (unsigned int i = 0; i < outer; i++) {
		uint64_t stride = strides ? get(state, strides + i) : 0;
		bool backwards = stride >> 39;

		extent = (extent + (backwards ? 0 : stride)) * get(state, SET_DMA_SIZES + i);
	}
	return extent;
}

static struct operand_access locate_copy(const struct stream_state *state, unsigned int region,
					 unsigned int address, unsigned int strides)
{
	bool internal = get(state, region) & DMA_REGION_INTERNAL;

	return (struct operand_access){
		.region = internal ? REGION_INTERNAL : get_region(state, region),
		.start = get(state, address),
		.end = get(state, address) + copy_extent(state, strides),
		.bytes = internal ? 0 : copy_extent(state, 0),
	};
}

static void decode_copy(const struct stream_state *state, struct operation *op)
{
	op->public.bytes = copy_extent(state, 0);
	op->operands[OPERAND_INPUT] = locate_copy(state, SET_DMA_SOURCE_REGION, SET_DMA_SOURCE,
						  SET_DMA_SOURCE_STRIDES);
	op->operands[OPERAND_OUTPUT] = locate_copy(state, SET_DMA_TARGET_REGION, SET_DMA_TARGET,
						   SET_DMA_TARGET_STRIDES);
}

void ethosu_operation_decode(struct stream_state *state, struct operation *op, uint16_t mode)
{
	const struct operand_access *output = &op->operands[OPERAND_OUTPUT];

	if (op->public.kind == ETHOSU_MON_OPERATION_DMA)
		decode_copy(state, op);
	else
		decode_compute(state, op, mode);

	for (enum operand operand = 0; operand < NUM_OPERANDS; operand++)
		widen_region(state, &op->operands[operand]);
	if (output->end && output->region != REGION_INTERNAL)
		state->stream->written_regions |= 1U << output->region;
}
