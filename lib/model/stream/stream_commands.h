/* SPDX-License-Identifier: MIT */
/* The low 16 bits of command words. */
#ifndef LIB_MODEL_STREAM_STREAM_COMMANDS_H
#define LIB_MODEL_STREAM_STREAM_COMMANDS_H

#include <stdbool.h>

/* A second word follows. */
#define CMD_HAS_PAYLOAD 0x4000
#define CMD_OPCODE 0x03ff

enum {
	OP_STOP = 0x0000,
	OP_CONV = 0x0002,
	OP_DEPTHWISE = 0x0003,
	OP_POOL = 0x0005,
	OP_ELEMENTWISE = 0x0006,
	OP_RESIZE = 0x0007,
	OP_DMA_START = 0x0010,
	OP_DMA_WAIT = 0x0011,
	OP_KERNEL_WAIT = 0x0012,

	SET_PAD_TOP = 0x0100,
	SET_PAD_LEFT = 0x0101,
	SET_PAD_RIGHT = 0x0102,
	SET_PAD_BOTTOM = 0x0103,
	SET_IFM_DEPTH_M1 = 0x0104,
	SET_IFM_PRECISION = 0x0105,
	SET_IFM_UPSCALE = 0x0107,
	SET_IFM_BROADCAST = 0x0108,
	SET_IFM_TILES = 0x010a, /* width 0, height 0 and height 1, each less 1 */
	SET_IFM_REGION = 0x010f,
	SET_OFM_WIDTH_M1 = 0x0111,
	SET_OFM_HEIGHT_M1 = 0x0112,
	SET_OFM_DEPTH_M1 = 0x0113,
	SET_OFM_PRECISION = 0x0114,
	SET_OFM_BLOCK = 0x0115, /* width, height and depth, each less 1 */
	SET_OFM_TILES = 0x011a,
	SET_OFM_REGION = 0x011f,
	SET_KERNEL_WIDTH_M1 = 0x0120,
	SET_KERNEL_HEIGHT_M1 = 0x0121,
	SET_KERNEL_STRIDE = 0x0122,
	SET_PARALLEL_MODE = 0x0123,
	SET_ACTIVATION = 0x0125,
	SET_WEIGHT_REGION = 0x0128,
	SET_SCALE_REGION = 0x0129,
	SET_WEIGHT_FORMAT = 0x012e,
	SET_DMA_SOURCE_REGION = 0x0130,
	SET_DMA_TARGET_REGION = 0x0131,
	SET_DMA_SIZES = 0x0132, /* two */
	SET_IFM2_BROADCAST = 0x0180,
	SET_IFM2_PRECISION = 0x0185,
	SET_IFM2_TILES = 0x018a,
	SET_IFM2_REGION = 0x018f,

	SET_IFM_BASES = 0x4000, /* four tiles, then the strides in x, y and c */
	SET_OFM_BASES = 0x4010,
	SET_WEIGHT_BASE = 0x4020, /* then the length */
	SET_SCALE_BASE = 0x4022,
	SET_DMA_SOURCE = 0x4030,
	SET_DMA_TARGET = 0x4031,
	SET_DMA_LENGTH = 0x4032,
	SET_DMA_SOURCE_STRIDES = 0x4033, /* two */
	SET_DMA_TARGET_STRIDES = 0x4035,
	SET_IFM2_BASES = 0x4080,
	SET_WEIGHT1_BASE = 0x4090,
	SET_WEIGHT2_BASE = 0x4092, /* the second core's scales on U65 */
	SET_WEIGHT3_BASE = 0x4094,
};

enum {
	BASES_STRIDE_X = 4,
	BASES_STRIDE_Y,
	BASES_STRIDE_C
};

#define OFM_PRECISION_GLOBAL_SCALE 0x100
#define KERNEL_STRIDE_KERNEL_FIRST 0x4
#define ACTIVATION_FUNCTION 0x1f /* 0 only clips */
#define WEIGHT_FORMAT_SPARSE 0x10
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

/* For a table with the last value of each SET command. */
#define NUM_COMMAND_SLOTS (2 * (CMD_OPCODE + 1))

static inline unsigned int command_slot(unsigned int command)
{
	return (command & CMD_OPCODE) + (command & CMD_HAS_PAYLOAD ? CMD_OPCODE + 1 : 0);
}

static inline unsigned int kernel_stride_x(unsigned int value)
{
	return 1 + (value & 1) + (value >> 5 & 2);
}

static inline unsigned int kernel_stride_y(unsigned int value)
{
	return 1 + (value >> 1 & 1) + (value >> 8 & 2);
}

static inline bool elementwise_is_unary(unsigned int mode)
{
	return (mode >= 5 && mode <= 7) || mode == 0x24;
}

#endif /* LIB_MODEL_STREAM_STREAM_COMMANDS_H */
