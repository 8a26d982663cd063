/* SPDX-License-Identifier: MIT */
/* Says what limits the speed of a model, or that the samples are too few to say. */
#ifndef LIB_LAYERS_BOUND_VERDICT_H
#define LIB_LAYERS_BOUND_VERDICT_H

#include <stdint.h>

#include "layers/cost.h"

#define NUM_COSTLIEST 3

struct verdict {
	enum bound bound;
	enum bound npu_bound; /* the same, but never the CPU */
	double time_share[NUM_BOUNDS]; /* of the NPU's time, spent in layers with each bound */
	enum bound parts[NUM_BOUNDS]; /* those with some time, largest first */
	size_t num_parts;

	bool ranked; /* the samples are enough to say which layers take longest */
	size_t costliest[NUM_COSTLIEST]; /* their indexes; none unless @ranked */
	size_t num_costliest;
	uint64_t frames_needed; /* about this many more would give a ranking and a verdict */
	char *text;
};

/* Returns 0 or -ENOMEM. */
int profile_reach_verdict(struct profile *profile);
void verdict_free(struct verdict *verdict);

/* Each name is NULL for BOUND_UNKNOWN. */

/* For the key limited_by: "mac", "output", "dram", "mixed"; a port's name if its memory is unknown. */
const char *bound_id(const struct profile *profile, enum bound bound);
/* For people, in at most 7 characters: "MAC", "output", "DRAM". */
const char *bound_label(const struct profile *profile, enum bound bound);
/* For a sentence: "the MAC array", "DRAM (port AXI1)". */
const char *bound_phrase(const struct profile *profile, enum bound bound);
/* For the older key, bound. It has "compute" for two units, ports by name, and no "mixed". */
const char *bound_name(const struct profile *profile, enum bound bound);

#endif /* LIB_LAYERS_BOUND_VERDICT_H */
