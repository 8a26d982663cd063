/* SPDX-License-Identifier: MIT */
/* Finds its way around a TensorFlow Lite file. Tables are positions, as in flatbuffer.h. */
#ifndef LIB_MODEL_FORMATS_TFLITE_H
#define LIB_MODEL_FORMATS_TFLITE_H

#include "flatbuffer.h"

#define TFLITE_IDENTIFIER "TFL3"

/* Field numbers in the schema. */
enum {
	MODEL_CODES = 1,
	MODEL_SUBGRAPHS = 2,
	MODEL_DESCRIPTION = 3,
	MODEL_BUFFERS = 4
};
enum {
	CODE_OLD_BUILTIN = 0,
	CODE_CUSTOM_NAME = 1,
	CODE_BUILTIN = 3
};
enum {
	SUBGRAPH_TENSORS = 0,
	SUBGRAPH_OPERATORS = 3
};
enum {
	OPERATOR_CODE = 0,
	OPERATOR_INPUTS = 1,
	OPERATOR_OUTPUTS = 2,
	OPERATOR_OPTIONS = 4
};
enum {
	TENSOR_SHAPE = 0,
	TENSOR_TYPE = 1,
	TENSOR_BUFFER = 2,
	TENSOR_NAME = 3,
	TENSOR_QUANTIZATION = 4,
	TENSOR_SHAPE_SIGNATURE = 7
};
enum {
	QUANTIZATION_SCALES = 2,
	QUANTIZATION_ZERO_POINTS = 3
};
enum {
	BUFFER_DATA = 0
};

struct tflite {
	struct flatbuffer fb;
	uint64_t root;
	struct fb_vector codes, buffers, subgraphs;
	struct fb_vector tensors, operators; /* of the subgraph that was entered last */
	uint64_t edges_followed; /* by run_order.c, which limits them */
};

void ethosu_tflite_open(struct tflite *model, struct byte_span file);
void ethosu_tflite_enter(struct tflite *model, uint32_t subgraph);

/* The operator's entry in the table of codes. */
uint64_t ethosu_tflite_code(struct tflite *model, uint64_t op);
bool ethosu_tflite_is_npu_operator(struct tflite *model, uint64_t op);

/* @list is OPERATOR_INPUTS or OPERATOR_OUTPUTS. Returns 0 if the operator has no such tensor. */
uint64_t ethosu_tflite_tensor(struct tflite *model, uint64_t op, unsigned int list, uint32_t index);

/* The content of a constant tensor; empty for any other. */
struct byte_span ethosu_tflite_data(struct tflite *model, uint64_t tensor);

#endif /* LIB_MODEL_FORMATS_TFLITE_H */
