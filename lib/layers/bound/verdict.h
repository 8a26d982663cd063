/* SPDX-License-Identifier: MIT */
/* Says what limits the speed of a model, or that the samples are too few to say. */
#ifndef LIB_LAYERS_BOUND_VERDICT_H
#define LIB_LAYERS_BOUND_VERDICT_H

#include "bound.h"

#define NUM_COSTLIEST 3

struct judged_layer {
	double share, share_margin; /* of the NPU's time */
	struct role_counts counts;
	struct limit limit;
};

struct verdict_input {
	const struct recording_source *npu;
	const struct memory_map *map;
	const struct judged_layer *layers;
	size_t num_layers;
	struct role_counts total;
	bool all_roles_asked; /* each was among the events, though it may not have had a turn */
	bool counted_cycles; /* the times are from a counter, not from the number of samples */
	bool traced; /* there are counts at the end of each operation, so @samples does not matter */
	uint64_t samples; /* that fell into the model's jobs */
	uint64_t frames;
	bool all_on_cpu; /* the model has operators, and none is on the NPU */
	double cpu_share; /* of an application's frame, or NAN */
};

struct verdict {
	enum bound bound;
	enum bound npu_bound; /* the same, but never the CPU */
	double time_share[NUM_BOUNDS]; /* of the NPU's time, spent in layers with each bound */
	enum stall stall[NUM_BOUNDS]; /* of a memory: what most of that time waits for, if any */
	enum bound parts[NUM_BOUNDS]; /* those with some time, largest first */
	size_t num_parts;
	double dram_bytes_per_cycle; /* its limit: what is usual, or more if a layer got more */

	bool ranked; /* the samples are enough to say which layers take longest */
	size_t costliest[NUM_COSTLIEST]; /* their indexes; none unless @ranked */
	size_t num_costliest;
	uint64_t frames_needed; /* about this many more would give a ranking and a verdict */
	char *text;
};

/* Returns 0 or -ENOMEM. Free the verdict in either case. */
int verdict_reach(struct verdict *verdict, const struct verdict_input *input);
void verdict_free(struct verdict *verdict);

#endif /* LIB_LAYERS_BOUND_VERDICT_H */
