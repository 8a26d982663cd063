// SPDX-License-Identifier: MIT
#include "placement.h"

#define MAX_STRIDE 3
#define MAX_PADDED_POOL 8
#define MAX_ARG_MAX_DEPTH 127
#define MAX_AXES 4

static bool is_conversion(const struct graph_operator *op)
{
	return op->builtin == BUILTIN_DEQUANTIZE ||
	       (op->builtin == BUILTIN_QUANTIZE && graph_is_float(&op->input));
}

static bool has_float(const struct graph_operator *op)
{
	return graph_is_float(&op->input) || graph_is_float(&op->output);
}

static bool has_element(const struct graph_operator *op, enum element element)
{
	return op->input.element == element || op->output.element == element;
}

static uint32_t num_axes(const struct graph_tensor *tensor)
{
	return tensor->shape.size / 4;
}

static bool resizes_by(const struct graph_operator *op, uint64_t factor)
{
	uint32_t corner = op->align_corners;

	return op->output.height - corner == factor * (op->input.height - corner) &&
	       op->output.width - corner == factor * (op->input.width - corner);
}

static bool vela_can_resize(const struct graph_operator *op)
{
	if ((op->input.height == 1 && op->input.width == 1) || resizes_by(op, 1) ||
	    resizes_by(op, 2))
		return true;
	if (op->builtin == BUILTIN_RESIZE_BILINEAR && op->half_pixel_centres)
		return false;
	return resizes_by(op, 4) || resizes_by(op, 8);
}

static bool vela_can_arg_max(struct tflite *file, const struct graph_operator *op)
{
	struct byte_span axis = ethosu_tflite_data(file, op->second_input.table);
	uint32_t number = axis.size >= 4 ? load_le32(axis.data) : UINT32_MAX;

	return op->input.depth <= MAX_ARG_MAX_DEPTH &&
	       (number == UINT32_MAX || number + 1 == num_axes(&op->input));
}

static enum cpu_reason check_vela_options(struct tflite *file, const struct graph_operator *op,
					  struct vela_target target)
{
	bool resize = op->builtin == BUILTIN_RESIZE_BILINEAR ||
		      op->builtin == BUILTIN_RESIZE_NEAREST_NEIGHBOR;

	if (op->stride > MAX_STRIDE && (target.old_compiler || op->padded || op->dilated ||
					op->builtin == BUILTIN_DEPTHWISE_CONV_2D))
		return CPU_REASON_STRIDE;
	if (resize && !vela_can_resize(op))
		return CPU_REASON_RESIZE;
	if (op->builtin == BUILTIN_ARG_MAX && !vela_can_arg_max(file, op))
		return CPU_REASON_ARG_MAX_DEPTH;
	if (op->builtin == BUILTIN_AVERAGE_POOL_2D && op->padded &&
	    (op->kernel_height > MAX_PADDED_POOL || op->kernel_width > MAX_PADDED_POOL))
		return CPU_REASON_POOL_KERNEL;
	if (!target.old_compiler)
		return CPU_REASON_UNKNOWN;

	if (num_axes(&op->input) > MAX_AXES || num_axes(&op->output) > MAX_AXES)
		return CPU_REASON_AXES;
	if (op->builtin == BUILTIN_FULLY_CONNECTED)
		return op->second_input.num_scales > 1 ? CPU_REASON_PER_CHANNEL :
							 CPU_REASON_UNKNOWN;
	return op->input.batch > 1 ? CPU_REASON_BATCH : CPU_REASON_UNKNOWN;
}

enum cpu_reason placement_by_vela(struct tflite *file, const struct graph_operator *op,
				  struct vela_target target)
{
	enum vela_support support = builtin_vela_support(op->builtin);
	enum cpu_reason reason;

	if (is_conversion(op))
		return CPU_REASON_CONVERSION;
	if (support == VELA_NEVER || (support == VELA_RECENT && target.old_compiler))
		return CPU_REASON_UNSUPPORTED;
	if (support == VELA_ON_U85 && !target.u85)
		return CPU_REASON_NEEDS_U85;
	if (has_float(op))
		return CPU_REASON_FLOAT;
	if (op->input.dynamic || op->output.dynamic)
		return CPU_REASON_DYNAMIC_SHAPE;

	reason = target.u85 ? CPU_REASON_UNKNOWN : check_vela_options(file, op, target);
	if (reason)
		return reason;
	if (has_element(op, ELEMENT_INT64) || has_element(op, ELEMENT_INT32))
		return CPU_REASON_WIDE_INTEGERS;
	return op->input.table && !op->input.num_scales ? CPU_REASON_FLOAT : CPU_REASON_UNKNOWN;
}

static bool mesa_can_pad(struct tflite *file, const struct graph_operator *op)
{
	struct byte_span amounts = ethosu_tflite_data(file, op->second_input.table);

	return op->num_inputs == 2 && op->second_input.element == ELEMENT_INT32 &&
	       amounts.size >= 8 && !load_le32(amounts.data) && !load_le32(amounts.data + 4);
}

static enum cpu_reason check_mesa_options(struct tflite *file, const struct graph_operator *op)
{
	switch (op->builtin) {
	case BUILTIN_CONV_2D:
	case BUILTIN_DEPTHWISE_CONV_2D:
		if (op->relu6 && graph_tensor_maximum(file, &op->output) > 6.0F)
			return CPU_REASON_MESA_RELU6;
		return op->dilated ? CPU_REASON_MESA_DILATION : CPU_REASON_UNKNOWN;
	case BUILTIN_ADD:
	case BUILTIN_AVERAGE_POOL_2D:
	case BUILTIN_MAX_POOL_2D:
	case BUILTIN_STRIDED_SLICE:
		return CPU_REASON_UNKNOWN;
	case BUILTIN_PAD:
		return mesa_can_pad(file, op) ? CPU_REASON_UNKNOWN : CPU_REASON_MESA_AXIS;
	case BUILTIN_CONCATENATION:
		return op->axis == 3 || op->axis == -1 ? CPU_REASON_UNKNOWN : CPU_REASON_MESA_AXIS;
	case BUILTIN_RESIZE_NEAREST_NEIGHBOR:
		return op->output.height == 2 * op->input.height &&
				       op->output.width == 2 * op->input.width ?
			       CPU_REASON_UNKNOWN :
			       CPU_REASON_MESA_RESIZE;
	default:
		return builtin_vela_support(op->builtin) >= VELA_RECENT ? CPU_REASON_MESA_TYPE :
									  CPU_REASON_UNSUPPORTED;
	}
}

bool placement_by_mesa(struct tflite *file, const struct graph_operator *op,
		       enum cpu_reason *reason)
{
	*reason = check_mesa_options(file, op);
	if (is_conversion(op))
		*reason = CPU_REASON_CONVERSION;
	if (*reason == CPU_REASON_CONVERSION || *reason == CPU_REASON_UNSUPPORTED)
		return false;

	/* Mesa refuses elements by their size alone: those of 4 bytes. */
	if (has_element(op, ELEMENT_FLOAT32))
		*reason = CPU_REASON_FLOAT;
	else if (has_element(op, ELEMENT_INT32) || (*reason && has_element(op, ELEMENT_INT64)))
		*reason = CPU_REASON_WIDE_INTEGERS;
	return !*reason;
}
