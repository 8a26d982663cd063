/* SPDX-License-Identifier: MIT */
/* The operators of a TensorFlow Lite file, with the options that decide where they can run. */
#ifndef LIB_MODEL_FORMATS_GRAPH_H
#define LIB_MODEL_FORMATS_GRAPH_H

#include "builtins.h"
#include "tflite.h"

enum element {
	ELEMENT_OTHER,
	ELEMENT_NARROW, /* 8-bit and 16-bit integers, which the NPU is made for */
	ELEMENT_INT32,
	ELEMENT_INT64,
	ELEMENT_FLOAT32,
	ELEMENT_OTHER_FLOAT,
};

struct graph_tensor {
	uint64_t table; /* 0 if the operator has no such tensor */
	enum element element;
	struct byte_span shape; /* 32-bit numbers */
	uint32_t batch, height, width, depth; /* the last four axes; 1 for those that it lacks */
	uint32_t num_scales; /* 0 if it is not quantised */
	bool dynamic; /* an axis other than the first has no fixed size */
};

struct graph_operator {
	uint64_t table;
	uint32_t builtin;
	uint32_t num_inputs;
	struct graph_tensor input; /* its data, which most operators list first */
	struct graph_tensor second_input, output;

	/* Of convolutions and pools. */
	uint32_t kernel_height, kernel_width, stride_y, stride_x;
	bool padded, dilated, relu6;

	bool align_corners, half_pixel_centres; /* of resizing */
	int32_t axis; /* of a concatenation */
};

/* Both work on the subgraph that was entered last. */
void graph_read_operator(struct tflite *file, uint32_t index, struct graph_operator *op);
void graph_read_tensor(struct tflite *file, uint64_t table, struct graph_tensor *tensor);

/* The largest real value that a quantised 8-bit tensor can hold; infinite for any other. */
float graph_tensor_maximum(struct tflite *file, const struct graph_tensor *tensor);

static inline bool graph_is_convolution(const struct graph_operator *op)
{
	return op->builtin == BUILTIN_CONV_2D || op->builtin == BUILTIN_DEPTHWISE_CONV_2D;
}

static inline bool graph_is_float(const struct graph_tensor *tensor)
{
	return tensor->element == ELEMENT_FLOAT32 || tensor->element == ELEMENT_OTHER_FLOAT;
}

static inline bool graph_is_conversion(const struct graph_operator *op)
{
	return op->builtin == BUILTIN_DEQUANTIZE ||
	       (op->builtin == BUILTIN_QUANTIZE && graph_is_float(&op->input));
}

static inline bool graph_has_element(const struct graph_operator *op, enum element element)
{
	return op->input.element == element || op->output.element == element;
}

#endif /* LIB_MODEL_FORMATS_GRAPH_H */
