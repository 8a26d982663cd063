/* SPDX-License-Identifier: MIT */
/* What the stream decoder knows about an operation, beyond what the public API shows. */
#ifndef LIB_MODEL_OPERATION_H
#define LIB_MODEL_OPERATION_H

#include <stdbool.h>

#include <ethosu-mon/model.h>

/* The NPU's own buffer, where copies put lookup tables. It causes no traffic on a port. */
#define REGION_INTERNAL ETHOSU_MON_NUM_REGIONS

enum operand {
	OPERAND_INPUT, /* of a copy: its source */
	OPERAND_INPUT2,
	OPERAND_WEIGHTS,
	OPERAND_SCALES,
	OPERAND_OUTPUT, /* of a copy: its target. Only this operand is written */
	NUM_OPERANDS
};

struct operand_access {
	/*
	 * Its size, with channels rounded up to 16 where it is stored in bricks. The
	 * NPU may read it more than once. It is 0 if the operand is not in memory.
	 */
	uint64_t bytes;
	uint64_t start, end; /* the range of the region that holds it */
	uint8_t region;
};

static inline bool operands_overlap(const struct operand_access *a, const struct operand_access *b)
{
	return a->region == b->region && a->start < b->end && b->start < a->end;
}

struct operation {
	struct ethosu_mon_operation public;
	struct operand_access operands[NUM_OPERANDS];

	/*
	 * Of a copy: the first later compute operation that reads what it wrote, or
	 * NULL, and the operand that it is for. A copy of weights brings their scales
	 * too. A lookup table counts as OPERAND_SCALES.
	 */
	const struct operation *consumer;
	enum operand feeds;

	/* The rest is for compute operations. */
	uint64_t copied_bytes; /* of all copies that it is the consumer of */
	const struct operation *main_copy; /* the one with most of those bytes, or NULL */
	uint8_t mode; /* the parameter of its command word */
	uint8_t input_bits, output_bits;
	uint8_t stride_y, stride_x;
	uint32_t block_height, block_width, block_depth; /* of the output that it makes at once */
	bool kernel_first; /* Vela's "part kernel" order, which rounds input depth to 8, not 32 */
	bool keeps_input; /* the NPU may use one read of it for several blocks of channels (U85) */
	bool lookup_table; /* its activation is one */
	bool upscaled; /* its input is doubled in height and width on the way in */
	bool sparse; /* its weights have 2:4 sparsity (U85) */
};

/* For any operation that a decoded stream or a network holds. */
static inline const struct operation *operation_of(const struct ethosu_mon_operation *op)
{
	return (const struct operation *)op;
}

#endif /* LIB_MODEL_OPERATION_H */
