/* SPDX-License-Identifier: MIT */
/* TensorFlow Lite's built-in operators. */
#ifndef LIB_MODEL_FORMATS_BUILTINS_H
#define LIB_MODEL_FORMATS_BUILTINS_H

#include <stdint.h>

#define NUM_BUILTINS 162

/* Those that have rules of their own. */
enum {
	BUILTIN_ADD = 0,
	BUILTIN_AVERAGE_POOL_2D = 1,
	BUILTIN_CONCATENATION = 2,
	BUILTIN_CONV_2D = 3,
	BUILTIN_DEPTHWISE_CONV_2D = 4,
	BUILTIN_DEQUANTIZE = 6,
	BUILTIN_FULLY_CONNECTED = 9,
	BUILTIN_MAX_POOL_2D = 17,
	BUILTIN_MUL = 18,
	BUILTIN_RESHAPE = 22,
	BUILTIN_RESIZE_BILINEAR = 23,
	BUILTIN_SOFTMAX = 25,
	BUILTIN_CUSTOM = 32,
	BUILTIN_PAD = 34,
	BUILTIN_TRANSPOSE = 39,
	BUILTIN_MEAN = 40,
	BUILTIN_SUB = 41,
	BUILTIN_SQUEEZE = 43,
	BUILTIN_STRIDED_SLICE = 45,
	BUILTIN_SPLIT = 49,
	BUILTIN_ARG_MAX = 56,
	BUILTIN_NEG = 59,
	BUILTIN_PADV2 = 60,
	BUILTIN_SLICE = 65,
	BUILTIN_TRANSPOSE_CONV = 67,
	BUILTIN_EXPAND_DIMS = 70,
	BUILTIN_SUM = 74,
	BUILTIN_SHAPE = 77,
	BUILTIN_UNPACK = 88,
	BUILTIN_RESIZE_NEAREST_NEIGHBOR = 97,
	BUILTIN_MIRROR_PAD = 100,
	BUILTIN_SPLIT_V = 102,
	BUILTIN_QUANTIZE = 114,
	BUILTIN_BATCH_MATMUL = 126,
};

/* Whether Vela has any way to put a type of operator on the NPU. */
enum vela_support {
	VELA_NEVER,
	VELA_ON_U85,
	VELA_RECENT, /* version 5 has, and version 3 has not */
	VELA_ALWAYS,
};

/* NULL for a code that is not known. */
const char *builtin_name(uint32_t code);
enum vela_support builtin_vela_support(uint32_t code);

#endif /* LIB_MODEL_FORMATS_BUILTINS_H */
