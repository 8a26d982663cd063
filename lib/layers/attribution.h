/* SPDX-License-Identifier: MIT */
/* Splits each stream's time and counts among its operations, and adds them up by layer. */
#ifndef LIB_LAYERS_ATTRIBUTION_H
#define LIB_LAYERS_ATTRIBUTION_H

#include "cost.h"
#include "model/network.h"

struct profile;
struct track;

struct profile_op {
	const struct ethosu_mon_operation *decoded;
	size_t stream;
	uint32_t layer;
	struct cost cost;
};

struct profile_layer {
	const struct layer *layer;
	size_t index;
	size_t num_ops;
	struct profile_op **ops;
	struct cost cost;
};

struct profile_stream {
	double runs_per_inference;
	double cycles; /* of one run */
	size_t first_op;
	const struct track *track; /* its place in a frame's timeline, or NULL if it never ran */
};

int profile_attribute(struct profile *profile, struct ethosu_mon_error *error);
void profile_free_attribution(struct profile *profile);

#endif /* LIB_LAYERS_ATTRIBUTION_H */
