// SPDX-License-Identifier: MIT
/* Compiles a fixed list of layers into commands, and wraps them as a .tflite file. */
#include "demo_network.h"

#include <endian.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "demo_tflite.h"
#include "model/stream/stream_commands.h"

#define MAX_SIDE 96
#define MAX_DEPTH 128
#define BLOCK_SIDE 12
#define BRICK_DEPTH 16
#define INT8_BRICKS 0x41
#define SCALE_BYTES 10
#define SET_ACC_FORMAT 0x0124
#define MICROBLOCK_SHIFT 8
/* How many MAC slots pass for each MAC done, on average over these layers. */
#define SLOTS_PER_MAC 2.4
/* A long network keeps its feature maps in main memory, and is slower. */
#define LONG_CYCLES 20000000
#define LONG_SLOTS_PER_MAC 3.6
/* On the virtual board, the cycles spent waiting for memory for each MAC done */
#define WAIT_WITH_SRAM 0.0022
#define WAIT_WITH_DRAM 0.0065
#define WAIT_ON_U55 0.016

enum {
	WEIGHTS,
	SCRATCH,
	FAST_SCRATCH
};
enum {
	POOL_MAX = 0,
	POOL_AVERAGE = 1,
	ELEMENTWISE_ADD = 1
};

/* Each takes the output of the one before, and the last feeds the first again. */
static const struct layer {
	uint16_t command, mode;
	unsigned int kernel, depth;
} layers[] = {
	{ OP_CONV, 0, 3, 32 },
	{ OP_DEPTHWISE, 0, 3, 32 },
	{ OP_CONV, 0, 1, MAX_DEPTH },
	{ OP_DEPTHWISE, 0, 3, MAX_DEPTH },
	{ OP_CONV, 0, 1, 64 },
	{ OP_ELEMENTWISE, ELEMENTWISE_ADD, 1, 64 },
	{ OP_POOL, POOL_MAX, 3, 64 },
	{ OP_CONV, 0, 1, 16 },
	{ OP_POOL, POOL_AVERAGE, 3, 16 },
};

#define NUM_LAYERS (sizeof(layers) / sizeof(*layers))

struct compiler {
	FILE *out;
	unsigned int height, width;
	unsigned int extra_channels;
	unsigned int fast_region; /* where weights are copied before use */
	uint32_t map_size, weights_size, buffer_size;
};

static void emit(struct compiler *compiler, unsigned int command, uint32_t value)
{
	bool payload = command & CMD_HAS_PAYLOAD;
	uint32_t words[] = { htole32(payload ? command : command | value << 16), htole32(value) };

	fwrite(words, sizeof(*words), 1 + payload, compiler->out);
}

static unsigned int output_depth(const struct compiler *compiler, size_t index)
{
	return layers[index].depth + compiler->extra_channels;
}

static unsigned int input_depth(const struct compiler *compiler, size_t index)
{
	return output_depth(compiler, (index + NUM_LAYERS - 1) % NUM_LAYERS);
}

static unsigned int macs_per_pixel(const struct compiler *compiler, size_t index)
{
	const struct layer *layer = &layers[index];

	return layer->kernel * layer->kernel * output_depth(compiler, index) *
	       (layer->command == OP_CONV ? input_depth(compiler, index) : 1);
}

static uint32_t weight_bytes(const struct compiler *compiler, size_t index)
{
	bool has_weights = layers[index].command <= OP_DEPTHWISE;

	return has_weights ? roundup(macs_per_pixel(compiler, index) * 3 / 4, 16) : 0;
}

static uint32_t buffered_bytes(const struct compiler *compiler, size_t index)
{
	uint32_t weights = weight_bytes(compiler, index);

	return weights ? weights + roundup(output_depth(compiler, index) * SCALE_BYTES, 16) : 0;
}

static void emit_map(struct compiler *compiler, unsigned int set_region, unsigned int set_tiles,
		     unsigned int set_bases, size_t slot, unsigned int depth)
{
	/* The first map stands for the network's input, which is never in the fast memory. */
	emit(compiler, set_region, slot % 3 ? compiler->fast_region : SCRATCH);
	emit(compiler, set_tiles, compiler->width - 1);
	emit(compiler, set_tiles + 1, compiler->height - 1);
	emit(compiler, set_tiles + 2, compiler->height - 1);
	emit(compiler, set_bases, 2 * compiler->buffer_size + slot % 3 * compiler->map_size);
	emit(compiler, set_bases + BASES_STRIDE_X, BRICK_DEPTH);
	emit(compiler, set_bases + BASES_STRIDE_Y, roundup(depth, BRICK_DEPTH) * compiler->width);
	emit(compiler, set_bases + BASES_STRIDE_C, BRICK_DEPTH * compiler->width);
}

/* Copies a layer's weights into one of two buffers, while the layer before it runs. */
static void emit_prefetch(struct compiler *compiler, size_t step)
{
	size_t index = step % NUM_LAYERS;

	if (!buffered_bytes(compiler, index))
		return;
	emit(compiler, OP_KERNEL_WAIT, 1);
	emit(compiler, SET_DMA_SOURCE_REGION, WEIGHTS);
	emit(compiler, SET_DMA_SOURCE, index * compiler->buffer_size);
	emit(compiler, SET_DMA_TARGET_REGION, compiler->fast_region);
	emit(compiler, SET_DMA_TARGET, step % 2 * compiler->buffer_size);
	emit(compiler, SET_DMA_LENGTH, buffered_bytes(compiler, index));
	emit(compiler, OP_DMA_START, 0);
	emit(compiler, SET_WEIGHT_REGION, compiler->fast_region);
	emit(compiler, SET_WEIGHT_BASE, step % 2 * compiler->buffer_size);
	emit(compiler, SET_WEIGHT_BASE + 1, weight_bytes(compiler, index));
	emit(compiler, SET_SCALE_REGION, compiler->fast_region);
	emit(compiler, SET_SCALE_BASE,
	     step % 2 * compiler->buffer_size + weight_bytes(compiler, index));
	emit(compiler, SET_SCALE_BASE + 1, output_depth(compiler, index) * SCALE_BYTES);
	emit(compiler, OP_DMA_WAIT, 0);
}

static void emit_layer(struct compiler *compiler, size_t step)
{
	size_t index = step % NUM_LAYERS;
	const struct layer *layer = &layers[index];

	emit_map(compiler, SET_IFM_REGION, SET_IFM_TILES, SET_IFM_BASES, step,
		 input_depth(compiler, index));
	emit(compiler, SET_IFM_DEPTH_M1, input_depth(compiler, index) - 1);
	emit(compiler, SET_IFM_PRECISION, INT8_BRICKS);
	if (layer->command == OP_ELEMENTWISE) {
		emit_map(compiler, SET_IFM2_REGION, SET_IFM2_TILES, SET_IFM2_BASES, step + 2,
			 output_depth(compiler, index));
		emit(compiler, SET_IFM2_PRECISION, INT8_BRICKS);
		emit(compiler, SET_IFM2_BROADCAST, 0);
	}
	for (unsigned int pad = SET_PAD_TOP; pad <= SET_PAD_BOTTOM; pad++)
		emit(compiler, pad, layer->kernel / 2);
	emit(compiler, SET_KERNEL_WIDTH_M1, layer->kernel - 1);
	emit(compiler, SET_KERNEL_HEIGHT_M1, layer->kernel - 1);
	emit(compiler, SET_KERNEL_STRIDE,
	     layer->command == OP_CONV && layer->kernel > 1 ? KERNEL_STRIDE_KERNEL_FIRST : 0);

	emit_map(compiler, SET_OFM_REGION, SET_OFM_TILES, SET_OFM_BASES, step + 1,
		 output_depth(compiler, index));
	emit(compiler, SET_OFM_WIDTH_M1, compiler->width - 1);
	emit(compiler, SET_OFM_HEIGHT_M1, compiler->height - 1);
	emit(compiler, SET_OFM_DEPTH_M1, output_depth(compiler, index) - 1);
	emit(compiler, SET_OFM_PRECISION,
	     INT8_BRICKS | (weight_bytes(compiler, index) ? 0 : OFM_PRECISION_GLOBAL_SCALE));
	emit(compiler, SET_OFM_BLOCK, BLOCK_SIDE - 1);
	emit(compiler, SET_OFM_BLOCK + 1, BLOCK_SIDE - 1);
	emit(compiler, SET_OFM_BLOCK + 2, MIN(output_depth(compiler, index), 32) - 1);

	emit_prefetch(compiler, step);
	emit(compiler, layer->command, layer->mode);
}

/* Picks the size of the image, and returns how often the layers must repeat. */
static size_t plan(struct compiler *compiler, uint64_t total_macs, bool is_long)
{
	/* Small enough for a typical NPU's SRAM, unless that would make the stream very long. */
	unsigned int max_side = is_long ? MAX_SIDE : MAX_SIDE / 4;
	const struct compiler plain = { 0 }; /* extra channels do not change the image */
	uint64_t macs = 0, pixels;
	size_t repeats;

	for (size_t i = 0; i < NUM_LAYERS; i++) {
		macs += macs_per_pixel(&plain, i);
		compiler->buffer_size = MAX(compiler->buffer_size, buffered_bytes(compiler, i));
	}
	pixels = MAX(total_macs / macs, 1);
	repeats = howmany(pixels, (uint64_t)max_side * max_side);
	pixels /= repeats;

	compiler->width = 1;
	while ((uint64_t)compiler->width * compiler->width < pixels)
		compiler->width++;
	compiler->height = (pixels + compiler->width / 2) / compiler->width;
	compiler->map_size = compiler->width * compiler->height *
			     roundup(MAX_DEPTH + compiler->extra_channels, BRICK_DEPTH);
	compiler->weights_size = NUM_LAYERS * compiler->buffer_size;
	if (is_long)
		compiler->fast_region = SCRATCH;
	return repeats;
}

/* The code of U85's microblock that is 16 channels deep: 1x1, 1x2, 2x2, 2x4 or 4x4 pixels */
static unsigned int microblock(unsigned int macs_per_cycle)
{
	unsigned int log2_pixels = __builtin_ctz(macs_per_cycle) - 7;

	return log2_pixels > 1 ? log2_pixels + 1 : log2_pixels;
}

static void *build(const char *product, unsigned int macs_per_cycle, double total_macs,
		   bool is_long, unsigned int extra_channels, size_t *size)
{
	static const char *const products[] = { "u55", "u65", "u85" };
	struct demo_tflite content = { 0 };
	struct compiler compiler = { .extra_channels = extra_channels };
	uint32_t number = 0;
	char *commands = NULL;
	void *file = NULL;
	size_t steps;

	while (number < 3 && strcmp(product, products[number]) != 0)
		number++;
	if (number == 3 || !macs_per_cycle)
		return NULL;

	/* Vela has no fast scratch on U55, where the scratch itself is SRAM. */
	compiler.fast_region = number ? FAST_SCRATCH : SCRATCH;
	steps = plan(&compiler, (uint64_t)total_macs, is_long) * NUM_LAYERS;
	compiler.out = open_memstream(&commands, &content.commands_size);
	if (!compiler.out)
		return NULL;
	if (number == 2) {
		emit(&compiler, SET_IFM_BROADCAST, 0);
		emit(&compiler, SET_ACC_FORMAT, microblock(macs_per_cycle) << MICROBLOCK_SHIFT);
	}
	for (size_t step = 0; step < steps; step++)
		emit_layer(&compiler, step);
	emit(&compiler, OP_STOP, 0xffff);

	if (!fclose(compiler.out)) {
		content.config = number << 28 | __builtin_ctz(macs_per_cycle);
		content.commands = commands;
		content.weights_size = compiler.weights_size;
		content.scratch_size = 2 * compiler.buffer_size + 3 * compiler.map_size;
		if (compiler.fast_region == FAST_SCRATCH)
			content.fast_scratch_size = content.scratch_size;
		file = demo_tflite_build(&content, size);
	}
	free(commands);
	return file;
}

void *demo_network_build(const char *product, unsigned int macs_per_cycle, uint64_t cycles,
			 size_t *size)
{
	bool is_long = cycles > LONG_CYCLES;
	double slots_per_mac = is_long ? LONG_SLOTS_PER_MAC : SLOTS_PER_MAC;

	return build(product, macs_per_cycle, (double)(cycles * macs_per_cycle) / slots_per_mac,
		     is_long, 0, size);
}

void *demo_network_build_for_board(const char *product, unsigned int macs_per_cycle,
				   uint64_t cycles, unsigned int extra_channels, size_t *size)
{
	bool is_long = cycles > LONG_CYCLES;
	double wait = is_long ? WAIT_WITH_DRAM : WAIT_WITH_SRAM;

	if (!strcmp(product, "u55"))
		wait = WAIT_ON_U55;
	return build(product, macs_per_cycle,
		     (double)cycles / (SLOTS_PER_MAC / macs_per_cycle + wait), is_long,
		     extra_channels, size);
}
