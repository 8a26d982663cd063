// SPDX-License-Identifier: MIT
#include "graph.h"

#include <math.h>

#include "array.h"

/* No runtime takes more. Tensors may share a shape, so this bounds the work. */
#define MAX_AXES 16

/* Field numbers and values in the schema. */
enum {
	WINDOW_PADDING = 0,
	WINDOW_STRIDE_X = 1,
	WINDOW_STRIDE_Y = 2
};
/* Each is followed by the dilations in x and y. */
enum {
	CONV_ACTIVATION = 3,
	DEPTHWISE_ACTIVATION = 4
};
enum {
	POOL_WIDTH = 3,
	POOL_HEIGHT = 4
};
/* Each is followed by half_pixel_centers. */
enum {
	BILINEAR_ALIGN_CORNERS = 2,
	NEAREST_ALIGN_CORNERS = 0
};
enum {
	CONCATENATION_AXIS = 0
};
enum {
	PADDING_SAME = 0
};
enum {
	ACTIVATION_RELU6 = 3
};
enum {
	TYPE_FLOAT32 = 0,
	TYPE_FLOAT16 = 1,
	TYPE_INT32 = 2,
	TYPE_UINT8 = 3,
	TYPE_INT64 = 4,
	TYPE_INT16 = 7,
	TYPE_INT8 = 9,
	TYPE_FLOAT64 = 10,
	TYPE_UINT64 = 12,
	TYPE_UINT32 = 15,
	TYPE_BFLOAT16 = 18
};

static const enum element elements[] = {
	[TYPE_UINT8] = ELEMENT_NARROW,	       [TYPE_INT8] = ELEMENT_NARROW,
	[TYPE_INT16] = ELEMENT_NARROW,	       [TYPE_INT32] = ELEMENT_INT32,
	[TYPE_UINT32] = ELEMENT_INT32,	       [TYPE_INT64] = ELEMENT_INT64,
	[TYPE_UINT64] = ELEMENT_INT64,	       [TYPE_FLOAT32] = ELEMENT_FLOAT32,
	[TYPE_FLOAT16] = ELEMENT_OTHER_FLOAT,  [TYPE_FLOAT64] = ELEMENT_OTHER_FLOAT,
	[TYPE_BFLOAT16] = ELEMENT_OTHER_FLOAT,
};

static uint32_t axis_from_end(struct flatbuffer *fb, struct fb_vector shape, uint32_t place)
{
	return place < shape.length ? fb_number_at(fb, shape, shape.length - 1 - place) : 1;
}

void graph_read_tensor(struct tflite *file, uint64_t table, struct graph_tensor *tensor)
{
	struct flatbuffer *fb = &file->fb;
	struct fb_vector shape = fb_vector(fb, table, TENSOR_SHAPE);
	struct fb_vector signature = fb_vector(fb, table, TENSOR_SHAPE_SIGNATURE);
	uint64_t quantization = fb_table(fb, table, TENSOR_QUANTIZATION);
	uint8_t type = fb_u8(fb, table, TENSOR_TYPE);

	*tensor = (struct graph_tensor){
		.table = table,
		.element = table && type < ARRAY_SIZE(elements) ? elements[type] : ELEMENT_OTHER,
		.shape = { fb->file.data + shape.start, 4UL * shape.length },
		.batch = axis_from_end(fb, shape, 3),
		.height = axis_from_end(fb, shape, 2),
		.width = axis_from_end(fb, shape, 1),
		.depth = axis_from_end(fb, shape, 0),
		.num_scales = fb_vector(fb, quantization, QUANTIZATION_SCALES).length,
	};
	for (uint32_t i = 1; i < MIN(signature.length, MAX_AXES); i++)
		tensor->dynamic |= (int32_t)fb_number_at(fb, signature, i) < 0;
}

float graph_tensor_maximum(struct tflite *file, const struct graph_tensor *tensor)
{
	struct flatbuffer *fb = &file->fb;
	uint64_t quantization = fb_table(fb, tensor->table, TENSOR_QUANTIZATION);
	struct fb_vector zero_points = fb_sized_vector(fb, quantization, QUANTIZATION_ZERO_POINTS,
						       8);
	uint8_t type = fb_u8(fb, tensor->table, TENSOR_TYPE);
	int64_t largest = type == TYPE_INT8 ? INT8_MAX : UINT8_MAX;
	uint32_t bits;
	float scale;

	if ((type != TYPE_INT8 && type != TYPE_UINT8) || !tensor->num_scales || !zero_points.length)
		return INFINITY;
	bits = fb_number_at(fb, fb_vector(fb, quantization, QUANTIZATION_SCALES), 0);
	memcpy(&scale, &bits, sizeof(scale));
	return (float)(largest - (int32_t)fb_load(fb, zero_points.start, 4)) * scale;
}

static void read_window(struct flatbuffer *fb, uint64_t options, struct graph_operator *op)
{
	unsigned int activation = op->builtin == BUILTIN_CONV_2D ? CONV_ACTIVATION :
								   DEPTHWISE_ACTIVATION;

	op->padded = fb_u8(fb, options, WINDOW_PADDING) == PADDING_SAME;
	op->stride_x = fb_u32(fb, options, WINDOW_STRIDE_X);
	op->stride_y = fb_u32(fb, options, WINDOW_STRIDE_Y);
	if (op->builtin == BUILTIN_TRANSPOSE_CONV)
		return;
	if (!graph_is_convolution(op)) {
		op->kernel_height = fb_u32(fb, options, POOL_HEIGHT);
		op->kernel_width = fb_u32(fb, options, POOL_WIDTH);
		return;
	}
	op->kernel_height = op->second_input.height;
	op->kernel_width = op->second_input.width;
	op->relu6 = fb_u8(fb, options, activation) == ACTIVATION_RELU6;
	op->dilated = fb_u32(fb, options, activation + 1) > 1 ||
		      fb_u32(fb, options, activation + 2) > 1;
}

static void read_options(struct flatbuffer *fb, struct graph_operator *op)
{
	uint64_t options = fb_table(fb, op->table, OPERATOR_OPTIONS);
	unsigned int corners = op->builtin == BUILTIN_RESIZE_BILINEAR ? BILINEAR_ALIGN_CORNERS :
									NEAREST_ALIGN_CORNERS;

	switch (op->builtin) {
	case BUILTIN_CONV_2D:
	case BUILTIN_DEPTHWISE_CONV_2D:
	case BUILTIN_TRANSPOSE_CONV:
	case BUILTIN_AVERAGE_POOL_2D:
	case BUILTIN_MAX_POOL_2D:
		read_window(fb, options, op);
		break;
	case BUILTIN_RESIZE_BILINEAR:
	case BUILTIN_RESIZE_NEAREST_NEIGHBOR:
		op->align_corners = fb_u8(fb, options, corners);
		op->half_pixel_centres = fb_u8(fb, options, corners + 1);
		break;
	case BUILTIN_CONCATENATION:
		op->axis = (int32_t)fb_u32(fb, options, CONCATENATION_AXIS);
		break;
	}
}

static uint32_t place_of_data(uint32_t builtin)
{
	if (builtin == BUILTIN_TRANSPOSE_CONV)
		return 2;
	return builtin == BUILTIN_SPLIT;
}

void graph_read_operator(struct tflite *file, uint32_t index, struct graph_operator *op)
{
	struct flatbuffer *fb = &file->fb;
	uint64_t table = fb_table_at(fb, file->operators, index);
	uint64_t code = ethosu_tflite_code(file, table);

	/* Old files have only the 8-bit field, and it stops at 127. */
	*op = (struct graph_operator){
		.table = table,
		.builtin = MAX(fb_u8(fb, code, CODE_OLD_BUILTIN), fb_u32(fb, code, CODE_BUILTIN)),
		.num_inputs = fb_vector(fb, table, OPERATOR_INPUTS).length,
	};
	graph_read_tensor(file,
			  ethosu_tflite_tensor(file, table, OPERATOR_INPUTS,
					       place_of_data(op->builtin)),
			  &op->input);
	graph_read_tensor(file, ethosu_tflite_tensor(file, table, OPERATOR_INPUTS, 1),
			  &op->second_input);
	graph_read_tensor(file, ethosu_tflite_tensor(file, table, OPERATOR_OUTPUTS, 0),
			  &op->output);
	read_options(fb, op);
}
