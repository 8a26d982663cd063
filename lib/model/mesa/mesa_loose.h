/* SPDX-License-Identifier: MIT */
/* Finds a plain model's convolutions in streams whose other operations are not as expected. */
#ifndef LIB_MODEL_MESA_MESA_LOOSE_H
#define LIB_MODEL_MESA_MESA_LOOSE_H

#include <string.h>

#include "model/network.h"

struct loose_match {
	size_t first_stream, end_stream; /* the model's streams; none if it is another model */
	/* For each captured operation, through all streams: its step, or NULL. Free it. */
	const struct mesa_step **partners;
};

/* Returns 0 or -ENOMEM. */
int mesa_match_loosely(const struct model_facts *facts, const struct network *captured,
		       struct loose_match *match);

static inline struct signature signature_of(const struct ethosu_mon_operation *op)
{
	return (struct signature){ op->kind,	    op->height,	       op->width,	op->depth,
				   op->input_depth, op->kernel_height, op->kernel_width };
}

static inline int compare_signatures(const struct signature *a, const struct signature *b)
{
	return memcmp(a, b, sizeof(*a));
}

#endif /* LIB_MODEL_MESA_MESA_LOOSE_H */
