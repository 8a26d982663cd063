// SPDX-License-Identifier: MIT
/*
 * accel/ethosu answers every fault in a stream with EINVAL alone. These are the
 * faults that it looks for in Linux 7.3. Most are values that an operation could
 * use and that no earlier command has set, whether or not the NPU needs them.
 */
#include "refusal.h"

#include <stdio.h>

#include "model/formats/model.h"
#include "stream_commands.h"

struct checker {
	bool u85;
	bool set[NUM_COMMAND_SLOTS];
	uint16_t parameters[NUM_COMMAND_SLOTS];
};

static bool is_set(const struct checker *checker, unsigned int command)
{
	return checker->set[command_slot(command)];
}

/* The driver takes a value that was never set as all ones. */
static int get(const struct checker *checker, unsigned int command)
{
	return is_set(checker, command) ? checker->parameters[command_slot(command)] : UINT16_MAX;
}

static bool has_map(const struct checker *checker, unsigned int region, unsigned int precision,
		    unsigned int base)
{
	bool chained = checker->u85 && get(checker, precision) >> 14 == TILES_CHAINED;

	return is_set(checker, region) && (chained || is_set(checker, base));
}

static bool has_input(const struct checker *checker)
{
	return has_map(checker, SET_IFM_REGION, SET_IFM_PRECISION, SET_IFM_BASES);
}

static bool has_second_input(const struct checker *checker)
{
	return has_map(checker, SET_IFM2_REGION, SET_IFM2_PRECISION, SET_IFM2_BASES);
}

static bool has_buffer(const struct checker *checker, unsigned int region, unsigned int base)
{
	return is_set(checker, region) && is_set(checker, base) && is_set(checker, base + 1);
}

static bool padding_fits(const struct checker *checker, const struct operation *op)
{
	int rows = (int)(op->public.height - 1) * op->stride_y + get(checker, SET_KERNEL_HEIGHT_M1);
	int columns = (int)(op->public.width - 1) * op->stride_x +
		      get(checker, SET_KERNEL_WIDTH_M1);

	return rows >= (get(checker, SET_PAD_TOP) & 0xff) + (get(checker, SET_PAD_BOTTOM) & 0xff) &&
	       columns >=
		       (get(checker, SET_PAD_LEFT) & 0xff) + (get(checker, SET_PAD_RIGHT) & 0xff);
}

static const char *check_window(const struct checker *checker, const struct operation *op)
{
	bool pool = op->public.kind == ETHOSU_MON_OPERATION_POOL;
	bool reads_input = !pool || op->mode != POOL_NONE;
	bool weights_are_input = !pool && op->mode & 1;

	if (reads_input && !is_set(checker, SET_KERNEL_STRIDE))
		return "comes before any kernel stride is set";
	if (reads_input && !padding_fits(checker, op))
		return "has more padding than input, or its padding is not set";
	if ((reads_input && !has_input(checker)) ||
	    (weights_are_input && !has_second_input(checker)))
		return "comes before the address of its input is set";
	if (!pool && !weights_are_input && !has_buffer(checker, SET_WEIGHT_REGION, SET_WEIGHT_BASE))
		return "comes before the address of its weights is set";
	if (get(checker, SET_OFM_PRECISION) & OFM_PRECISION_GLOBAL_SCALE ||
	    has_buffer(checker, SET_SCALE_REGION, SET_SCALE_BASE))
		return NULL;
	return pool ? "comes before any address of scales is set, which the driver demands even of a pool" :
		      "comes before the address of its scales is set";
}

static const char *check_elementwise(const struct checker *checker, const struct operation *op)
{
	int broadcast = get(checker, SET_IFM2_BROADCAST);
	bool scalar = checker->u85 ? broadcast == BROADCAST_SCALAR_U85 :
				     broadcast & BROADCAST_SCALAR_U65;

	if (get(checker, SET_IFM_BROADCAST) != BROADCAST_SCALAR_U85 && !has_input(checker))
		return "comes before the address of its input is set";
	if (!scalar && !elementwise_is_unary(op->mode) && !has_second_input(checker))
		return "comes before the address of its second input is set";
	return NULL;
}

static const char *check_operation(const struct checker *checker, const struct operation *op)
{
	switch (op->public.kind) {
	case ETHOSU_MON_OPERATION_RESIZE:
		return "is of a kind that the driver does not support";
	case ETHOSU_MON_OPERATION_DMA:
		return is_set(checker, SET_DMA_LENGTH) ? NULL : "comes before its length is set";
	default:
		break;
	}
	if (!has_map(checker, SET_OFM_REGION, SET_OFM_PRECISION, SET_OFM_BASES))
		return "comes before the address of its output is set";
	return op->public.kind == ETHOSU_MON_OPERATION_ELEMENTWISE ?
		       check_elementwise(checker, op) :
		       check_window(checker, op);
}

static void blame(struct stream_refusal *refusal, const struct ethosu_mon_operation *op,
		  const char *fault)
{
	refusal->operation = op;
	if (op->kind == ETHOSU_MON_OPERATION_DMA)
		snprintf(refusal->text, sizeof(refusal->text), "the copy at offset %u %s",
			 op->offset, fault);
	else
		snprintf(refusal->text, sizeof(refusal->text),
			 "the %s with output %ux%ux%u at offset %u %s", op->name, op->height,
			 op->width, op->depth, op->offset, fault);
}

void ethosu_stream_explain_refusal(const struct ethosu_mon_stream *stream,
				   struct stream_refusal *refusal)
{
	struct checker checker = { .u85 = stream->u85 };
	size_t next = 0;

	*refusal = (struct stream_refusal){ .text = "no known rule of the driver explains why" };
	for (size_t offset = 0; offset < stream->size; offset += 4) {
		uint32_t word = load_le32(stream->commands + offset);
		uint16_t command = word;

		if (next < stream->num_operations &&
		    stream->operations[next].public.offset == offset) {
			const struct operation *op = &stream->operations[next++];
			const char *fault = check_operation(&checker, op);

			if (fault) {
				blame(refusal, &op->public, fault);
				return;
			}
		} else if (command == OP_STOP && offset + 4 != stream->size) {
			snprintf(refusal->text, sizeof(refusal->text),
				 "the STOP at offset %zu is not the last command", offset);
			return;
		}
		checker.set[command_slot(command)] = true;
		checker.parameters[command_slot(command)] = word >> 16;
		offset += command & CMD_HAS_PAYLOAD ? 4 : 0;
	}
}
