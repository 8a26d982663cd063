// SPDX-License-Identifier: MIT
#include "tflite.h"

#define OMITTED_TENSOR UINT32_MAX

void ethosu_tflite_open(struct tflite *model, struct byte_span file)
{
	struct flatbuffer *fb = &model->fb;

	*model = (struct tflite){ .fb.file = file };
	model->root = fb_follow(fb, 0);
	model->codes = fb_vector(fb, model->root, MODEL_CODES);
	model->buffers = fb_vector(fb, model->root, MODEL_BUFFERS);
	model->subgraphs = fb_vector(fb, model->root, MODEL_SUBGRAPHS);
	fb->corrupt |= !model->subgraphs.length;

	/* Buffers are most of a file, so this finds a cut even in those that the NPU ignores. */
	for (uint32_t i = 0; i < model->buffers.length && !fb->corrupt; i++)
		fb_bytes(fb, fb_table_at(fb, model->buffers, i), BUFFER_DATA);
}

void ethosu_tflite_enter(struct tflite *model, uint32_t subgraph)
{
	uint64_t table = fb_table_at(&model->fb, model->subgraphs, subgraph);

	model->tensors = fb_vector(&model->fb, table, SUBGRAPH_TENSORS);
	model->operators = fb_vector(&model->fb, table, SUBGRAPH_OPERATORS);
}

uint64_t ethosu_tflite_code(struct tflite *model, uint64_t op)
{
	return fb_table_at(&model->fb, model->codes, fb_u32(&model->fb, op, OPERATOR_CODE));
}

bool ethosu_tflite_is_npu_operator(struct tflite *model, uint64_t op)
{
	return span_equals(fb_bytes(&model->fb, ethosu_tflite_code(model, op), CODE_CUSTOM_NAME),
			   "ethos-u");
}

uint64_t ethosu_tflite_tensor(struct tflite *model, uint64_t op, unsigned int list, uint32_t index)
{
	struct flatbuffer *fb = &model->fb;
	struct fb_vector numbers = fb_vector(fb, op, list);
	uint32_t number = index < numbers.length ? fb_number_at(fb, numbers, index) :
						   OMITTED_TENSOR;

	return number == OMITTED_TENSOR ? 0 : fb_table_at(fb, model->tensors, number);
}

struct byte_span ethosu_tflite_data(struct tflite *model, uint64_t tensor)
{
	struct flatbuffer *fb = &model->fb;
	uint32_t buffer = fb_u32(fb, tensor, TENSOR_BUFFER);

	return fb_bytes(fb, tensor ? fb_table_at(fb, model->buffers, buffer) : 0, BUFFER_DATA);
}
