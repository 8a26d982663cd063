// SPDX-License-Identifier: MIT
/* Ties each copy to the operation that it fetches weights, a table or an input for. */
#include "stream_decode.h"

/* Compilers fetch only a few operations ahead. The limit keeps the search linear. */
#define MAX_WAITING 64

static void link_copy(struct operation *copy, struct operation *op, enum operand feeds)
{
	copy->consumer = op;
	copy->feeds = feeds;
	op->copied_bytes += copy->public.bytes;
	if (!op->main_copy || copy->public.bytes > op->main_copy->public.bytes)
		op->main_copy = copy;
}

/* Returns whether the copy is settled: @op reads what it wrote, or writes over it. */
static bool settle(struct operation *copy, struct operation *op)
{
	static const enum operand inputs[] = { OPERAND_WEIGHTS, OPERAND_SCALES, OPERAND_INPUT2,
					       OPERAND_INPUT };
	const struct operand_access *target = &copy->operands[OPERAND_OUTPUT];

	if (target->region == REGION_INTERNAL && op->lookup_table) {
		link_copy(copy, op, OPERAND_SCALES);
		return true;
	}
	for (size_t i = 0; i < sizeof(inputs) / sizeof(*inputs); i++) {
		if (operands_overlap(target, &op->operands[inputs[i]])) {
			link_copy(copy, op, inputs[i]);
			return true;
		}
	}
	return operands_overlap(target, &op->operands[OPERAND_OUTPUT]);
}

void ethosu_stream_link_copies(struct ethosu_mon_stream *stream)
{
	struct operation *waiting[MAX_WAITING] = { 0 };
	size_t num_copies = 0;

	for (size_t i = 0; i < stream->num_operations; i++) {
		struct operation *op = &stream->operations[i];

		if (op->public.kind == ETHOSU_MON_OPERATION_DMA) {
			waiting[num_copies++ % MAX_WAITING] = op;
			continue;
		}
		for (size_t slot = 0; slot < MAX_WAITING; slot++)
			if (waiting[slot] && settle(waiting[slot], op))
				waiting[slot] = NULL;
	}
}
