/* SPDX-License-Identifier: MIT */
/* TensorFlow Lite's built-in operators. */
#ifndef LIB_MODEL_FORMATS_BUILTINS_H
#define LIB_MODEL_FORMATS_BUILTINS_H

#include <stdint.h>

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
	BUILTIN_RESIZE_BILINEAR = 23,
	BUILTIN_CUSTOM = 32,
	BUILTIN_PAD = 34,
	BUILTIN_STRIDED_SLICE = 45,
	BUILTIN_ARG_MAX = 56,
	BUILTIN_RESIZE_NEAREST_NEIGHBOR = 97,
	BUILTIN_QUANTIZE = 114,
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
