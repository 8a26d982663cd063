/* SPDX-License-Identifier: MIT */
/* What one frame of a model takes on the NPU, by stream, by operation and by layer. */
#ifndef LIB_LAYERS_BREAKDOWN_H
#define LIB_LAYERS_BREAKDOWN_H

#include "cost.h"
#include "model/network.h"
#include "recording/format.h"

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

/* A double is NAN where it was not resolved. With no layers, @total may still have counts. */
struct breakdown {
	const struct recording_source *npu;
	const struct network *network; /* it may have no streams */
	uint64_t clock_hz; /* or 0 */
	size_t num_events;
	int role_events[NUM_ROLES]; /* positions among those, or -1 */

	uint64_t frames; /* that it is the mean of */
	bool counted_cycles; /* its time is from a counter, not from the number of samples */
	size_t unseen_streams; /* those of a model that have no time */
	double estimate_cycles; /* Vela's, unless it lacks more than a sliver of the time */
	bool partly_estimated;

	struct profile_stream *streams;
	struct profile_op *ops;
	size_t num_ops;
	struct profile_layer *layers; /* in the order in which they start */
	size_t num_layers;
	struct cost total;

	/* Private. */
	struct profile_op **ops_by_layer;
	struct estimate *counts;
};

static inline double breakdown_ns(const struct breakdown *breakdown, double cycles)
{
	return breakdown->clock_hz ? cycles * 1e9 / (double)breakdown->clock_hz : NAN;
}

/* NAN if the role's event was not counted. */
static inline struct estimate breakdown_role(const struct breakdown *breakdown,
					     const struct cost *cost, enum role role)
{
	int event = breakdown->role_events[role];

	return event < 0 || !cost->counts ? (struct estimate){ NAN, 0 } : cost->counts[event];
}

static inline struct role_counts breakdown_roles(const struct breakdown *breakdown,
						 const struct cost *cost)
{
	struct role_counts counts = { .cycles = cost->cycles };

	for (enum role role = 0; role < NUM_ROLES; role++)
		counts.of[role] = breakdown_role(breakdown, cost, role);
	return counts;
}

#endif /* LIB_LAYERS_BREAKDOWN_H */
