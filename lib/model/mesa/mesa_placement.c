// SPDX-License-Identifier: MIT
/* The limits of Mesa's delegate. */
#include "model/placement.h"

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
	if (graph_is_conversion(op))
		*reason = CPU_REASON_CONVERSION;
	if (*reason == CPU_REASON_CONVERSION || *reason == CPU_REASON_UNSUPPORTED)
		return false;

	/* Mesa refuses elements by their size alone: those of 4 bytes. */
	if (graph_has_element(op, ELEMENT_FLOAT32))
		*reason = CPU_REASON_FLOAT;
	else if (graph_has_element(op, ELEMENT_INT32) ||
		 (*reason && graph_has_element(op, ELEMENT_INT64)))
		*reason = CPU_REASON_WIDE_INTEGERS;
	return !*reason;
}
