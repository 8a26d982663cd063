// SPDX-License-Identifier: MIT
/*
 * The limits of Vela's two compilers, from their lists of supported operators. Each is tried
 * in the order in which that compiler does, so the first that is broken is the one that it prints.
 */
#include "array.h"
#include "model/placement.h"

#define MAX_STRIDE 3
#define MAX_PADDED_POOL 8
#define MAX_ARG_MAX_DEPTH 127
#define MAX_AXES 4
#define MAX_AXIS_LENGTH 65535

struct subject {
	struct tflite *file;
	const struct graph_operator *op;
	struct vela_target target;
};

#define IS_ONE_OF(s, ...)                                              \
	is_one_of((s)->op->builtin, (const uint32_t[]){ __VA_ARGS__ }, \
		  sizeof((const uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))

static bool is_one_of(uint32_t builtin, const uint32_t *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (list[i] == builtin)
			return true;
	return false;
}

static uint32_t num_axes(const struct graph_tensor *tensor)
{
	return tensor->shape.size / 4;
}

/* The content of an input; empty unless it is constant. */
static struct byte_span constant_input(const struct subject *s, uint32_t index)
{
	return ethosu_tflite_data(s->file, ethosu_tflite_tensor(s->file, s->op->table,
								OPERATOR_INPUTS, index));
}

static uint32_t number_at(struct byte_span numbers, uint32_t index, uint32_t otherwise)
{
	return numbers.size >= 4 * (index + 1ULL) ? load_le32(numbers.data + 4UL * index) :
						    otherwise;
}

static bool is_shapeless(const struct subject *s, const struct graph_tensor *tensor)
{
	return tensor->table && !num_axes(tensor) &&
	       !ethosu_tflite_data(s->file, tensor->table).size;
}

static bool has_dynamic_shape(const struct subject *s)
{
	const struct graph_operator *op = s->op;

	if (is_shapeless(s, &op->input) || is_shapeless(s, &op->second_input) ||
	    is_shapeless(s, &op->output))
		return op->builtin != BUILTIN_QUANTIZE;
	return !s->target.old_compiler && (op->input.dynamic || op->output.dynamic);
}

static bool has_float(const struct subject *s)
{
	return graph_is_float(&s->op->input) || graph_is_float(&s->op->output);
}

static bool is_unquantised(const struct subject *s)
{
	if (IS_ONE_OF(s, BUILTIN_ARG_MAX, BUILTIN_SHAPE, BUILTIN_TRANSPOSE))
		return false;
	if (!s->target.old_compiler && (builtin_vela_support(s->op->builtin) == VELA_ON_U85 ||
					IS_ONE_OF(s, BUILTIN_EXPAND_DIMS, BUILTIN_MIRROR_PAD,
						  BUILTIN_PAD, BUILTIN_PADV2, BUILTIN_QUANTIZE)))
		return false;
	return (s->op->input.table && !s->op->input.num_scales) ||
	       (s->op->output.table && !s->op->output.num_scales);
}

static bool has_too_many_axes(const struct subject *s)
{
	return num_axes(&s->op->input) > MAX_AXES || num_axes(&s->op->output) > MAX_AXES;
}

static bool has_wide_integers(const struct subject *s)
{
	if (s->op->builtin == BUILTIN_ARG_MAX)
		return false;
	if (graph_has_element(s->op, ELEMENT_INT64))
		return true;
	if (s->target.u85 || !graph_has_element(s->op, ELEMENT_INT32) ||
	    IS_ONE_OF(s, BUILTIN_ADD, BUILTIN_SUB, BUILTIN_MUL, BUILTIN_SHAPE, BUILTIN_TRANSPOSE))
		return false;
	return s->target.old_compiler ||
	       !IS_ONE_OF(s, BUILTIN_RESHAPE, BUILTIN_SQUEEZE, BUILTIN_EXPAND_DIMS, BUILTIN_SUM,
			  BUILTIN_NEG, BUILTIN_MIRROR_PAD, BUILTIN_FULLY_CONNECTED,
			  BUILTIN_BATCH_MATMUL);
}

static bool has_long_axis(const struct subject *s)
{
	const struct graph_tensor *in = &s->op->input, *out = &s->op->output;

	return (in->batch | in->height | in->width | in->depth | out->batch | out->height |
		out->width | out->depth) > MAX_AXIS_LENGTH;
}

static bool has_weights_per_channel(const struct subject *s)
{
	return s->op->builtin == BUILTIN_FULLY_CONNECTED && s->op->second_input.num_scales > 1;
}

static bool has_batch(const struct subject *s)
{
	if (!s->target.old_compiler && s->op->builtin != BUILTIN_MEAN)
		return false;
	return s->op->input.batch > 1 &&
	       !IS_ONE_OF(s, BUILTIN_FULLY_CONNECTED, BUILTIN_RESHAPE, BUILTIN_SHAPE, BUILTIN_SLICE,
			  BUILTIN_SOFTMAX, BUILTIN_SPLIT, BUILTIN_SPLIT_V, BUILTIN_SQUEEZE,
			  BUILTIN_STRIDED_SLICE, BUILTIN_UNPACK);
}

static bool has_variable_parameter(const struct subject *s)
{
	bool needs_constant = IS_ONE_OF(s, BUILTIN_PAD, BUILTIN_PADV2, BUILTIN_MIRROR_PAD,
					BUILTIN_SLICE, BUILTIN_STRIDED_SLICE, BUILTIN_TRANSPOSE,
					BUILTIN_MEAN);

	if (s->target.old_compiler)
		needs_constant |= IS_ONE_OF(s, BUILTIN_CONV_2D, BUILTIN_DEPTHWISE_CONV_2D,
					    BUILTIN_TRANSPOSE_CONV, BUILTIN_FULLY_CONNECTED,
					    BUILTIN_RESHAPE);
	return needs_constant && s->op->second_input.table && !constant_input(s, 1).size;
}

static bool has_long_stride(const struct subject *s)
{
	const struct graph_operator *op = s->op;

	/* The old compiler folds some strides into the channels, so an operator may pass with one. */
	return !s->target.u85 && op->builtin != BUILTIN_TRANSPOSE_CONV &&
	       MAX(op->stride_x, op->stride_y) > MAX_STRIDE &&
	       (s->target.old_compiler || op->padded || op->dilated ||
		op->builtin == BUILTIN_DEPTHWISE_CONV_2D);
}

static bool has_long_transposed_stride(const struct subject *s)
{
	return !s->target.u85 && s->op->builtin == BUILTIN_TRANSPOSE_CONV &&
	       MAX(s->op->stride_x, s->op->stride_y) > 2;
}

static bool resizes_by(const struct graph_operator *op, uint64_t factor)
{
	uint32_t corner = op->align_corners;

	return op->output.height - corner == factor * (op->input.height - corner) &&
	       op->output.width - corner == factor * (op->input.width - corner);
}

static bool has_odd_resize(const struct subject *s)
{
	const struct graph_operator *op = s->op;

	if (s->target.u85 ||
	    !IS_ONE_OF(s, BUILTIN_RESIZE_BILINEAR, BUILTIN_RESIZE_NEAREST_NEIGHBOR))
		return false;
	if ((op->input.height == 1 && op->input.width == 1) || resizes_by(op, 1) ||
	    resizes_by(op, 2))
		return false;
	if (op->builtin == BUILTIN_RESIZE_BILINEAR && op->half_pixel_centres)
		return true;
	return !resizes_by(op, 4) && !resizes_by(op, 8);
}

static bool has_odd_arg_max(const struct subject *s)
{
	uint32_t axis = number_at(constant_input(s, 1), 0, UINT32_MAX);

	return !s->target.u85 && s->op->builtin == BUILTIN_ARG_MAX &&
	       (s->op->input.depth > MAX_ARG_MAX_DEPTH ||
		(axis != UINT32_MAX && axis + 1 != num_axes(&s->op->input)));
}

static bool has_large_padded_pool(const struct subject *s)
{
	return s->op->builtin == BUILTIN_AVERAGE_POOL_2D && s->op->padded &&
	       MAX(s->op->kernel_height, s->op->kernel_width) > MAX_PADDED_POOL;
}

/* The old compiler swaps height and width, or one of them and the channels if the other is 1. */
static bool has_odd_transpose(const struct subject *s)
{
	const struct graph_tensor *input = &s->op->input;
	struct byte_span order = constant_input(s, 1);
	uint32_t axes = num_axes(input), first = axes - 3;

	if (s->op->builtin != BUILTIN_TRANSPOSE || axes < 3 || order.size != 4UL * axes)
		return false;
	if (first && number_at(order, 0, 0))
		return true;
	switch (number_at(order, first + 2, 0) - first) {
	case 2:
		return false;
	case 1:
		return number_at(order, first, 0) != first || input->height != 1;
	default:
		return number_at(order, first, 0) != first + 2 || input->width != 1;
	}
}

static bool averages_channels(const struct subject *s)
{
	const struct graph_tensor *input = &s->op->input;
	struct byte_span axes = constant_input(s, 1);
	bool along_depth = false;

	for (uint32_t i = 0; s->op->builtin == BUILTIN_MEAN && i < MAX_AXES; i++)
		along_depth |= number_at(axes, i, 0) == UINT32_MAX ||
			       number_at(axes, i, 0) + 1 == num_axes(input);
	return along_depth && input->height > 1 && input->width > 1 && input->depth > 1;
}

static bool pads_channels(const struct subject *s)
{
	struct byte_span amounts = constant_input(s, 1);
	uint32_t count = amounts.size / 4;

	return s->op->builtin == BUILTIN_PAD && s->op->second_input.element == ELEMENT_INT32 &&
	       count >= 2 && (number_at(amounts, count - 2, 0) || number_at(amounts, count - 1, 0));
}

static bool slices_with_stride(const struct subject *s)
{
	struct byte_span strides = constant_input(s, 3);

	for (uint32_t i = 0; s->op->builtin == BUILTIN_STRIDED_SLICE && i < MAX_AXES; i++)
		if (number_at(strides, i, 1) != 1)
			return true;
	return false;
}

static bool multiplies_depth(const struct subject *s)
{
	return s->op->builtin == BUILTIN_DEPTHWISE_CONV_2D && s->op->input.depth > 1 &&
	       s->op->output.depth > s->op->input.depth;
}

static const struct limit {
	bool (*is_broken)(const struct subject *s);
	enum cpu_reason reason;
} old_limits[] = {
	{ has_dynamic_shape, CPU_REASON_DYNAMIC_SHAPE },
	{ has_too_many_axes, CPU_REASON_AXES },
	{ has_float, CPU_REASON_FLOAT },
	{ is_unquantised, CPU_REASON_UNQUANTISED },
	{ has_odd_arg_max, CPU_REASON_ARG_MAX_DEPTH },
	{ averages_channels, CPU_REASON_MEAN_CHANNELS },
	{ has_wide_integers, CPU_REASON_WIDE_INTEGERS },
	{ has_long_axis, CPU_REASON_LONG_AXIS },
	{ has_weights_per_channel, CPU_REASON_PER_CHANNEL },
	{ has_batch, CPU_REASON_BATCH },
	{ has_long_stride, CPU_REASON_STRIDE },
	{ has_variable_parameter, CPU_REASON_NOT_CONSTANT },
	{ has_long_transposed_stride, CPU_REASON_TRANSPOSED_STRIDE },
	{ has_odd_resize, CPU_REASON_RESIZE },
	{ has_large_padded_pool, CPU_REASON_POOL_KERNEL },
	{ has_odd_transpose, CPU_REASON_TRANSPOSE },
	{ pads_channels, CPU_REASON_PAD_CHANNELS },
	{ slices_with_stride, CPU_REASON_SLICE_STRIDE },
	{ multiplies_depth, CPU_REASON_DEPTH_MULTIPLIER },
	{ 0 },
}, new_limits[] = {
	{ has_float, CPU_REASON_FLOAT },
	{ has_dynamic_shape, CPU_REASON_DYNAMIC_SHAPE },
	{ has_wide_integers, CPU_REASON_WIDE_INTEGERS },
	{ is_unquantised, CPU_REASON_UNQUANTISED },
	{ has_batch, CPU_REASON_BATCH },
	{ averages_channels, CPU_REASON_MEAN_CHANNELS },
	{ has_variable_parameter, CPU_REASON_NOT_CONSTANT },
	{ has_odd_arg_max, CPU_REASON_ARG_MAX_DEPTH },
	{ has_large_padded_pool, CPU_REASON_POOL_KERNEL },
	{ has_long_stride, CPU_REASON_STRIDE },
	{ has_long_transposed_stride, CPU_REASON_TRANSPOSED_STRIDE },
	{ has_odd_resize, CPU_REASON_RESIZE },
	{ 0 },
};

enum cpu_reason placement_by_vela(struct tflite *file, const struct graph_operator *op,
				  struct vela_target target)
{
	const struct subject subject = { file, op, target };
	enum vela_support support = builtin_vela_support(op->builtin);

	if (graph_is_conversion(op))
		return CPU_REASON_CONVERSION;
	if (support == VELA_NEVER || (support == VELA_RECENT && target.old_compiler))
		return CPU_REASON_UNSUPPORTED;
	if (support == VELA_ON_U85 && !target.u85)
		return CPU_REASON_NEEDS_U85;

	for (const struct limit *limit = target.old_compiler ? old_limits : new_limits;
	     limit->is_broken; limit++)
		if (limit->is_broken(&subject))
			return limit->reason;
	return CPU_REASON_UNKNOWN;
}
