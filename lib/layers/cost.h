/* SPDX-License-Identifier: MIT */
/* What an operation, a layer or a network takes. A double is NAN where it was not resolved. */
#ifndef LIB_LAYERS_COST_H
#define LIB_LAYERS_COST_H

#include <math.h>
#include <stdbool.h>

#include "layers/bound/roles.h"

struct profile;

/* A figure is uncertain if its margin is more than this share of it. */
#define UNCERTAIN_ABOVE 0.1

/* What limits the speed. Those before BOUND_LATENCY are units, whose busy time is counted. */
enum bound {
	BOUND_UNKNOWN,
	BOUND_MAC,
	BOUND_OUTPUT,
	BOUND_DECODER,
	BOUND_PORT, /* one for each */
	BOUND_LATENCY = BOUND_PORT + NUM_PORTS,
	BOUND_CPU, /* this and the next are for verdicts only */
	BOUND_MIXED,
	NUM_BOUNDS,
};

/* The figures that can be uncertain. */
enum figure {
	FIGURE_TIME, /* with the share */
	FIGURE_UTILISATION, /* with mac_utilisation and tops */
	FIGURE_BYTES, /* one for each port */
	FIGURE_STALL = FIGURE_BYTES + NUM_PORTS,
	FIGURE_BOUND,
	NUM_FIGURES,
};

struct estimate {
	double value;
	double variance;
};

/* Of an operation, a layer or the whole network, in one frame. */
struct cost {
	struct estimate cycles;
	struct estimate *counts; /* by event: what was counted while it ran */
	double macs;

	/* Derived from those. Margins are half of a 95% confidence interval. */
	double share, share_margin;
	double ideal_cycles; /* for its MACs, at the best rate that its kinds of operation reach */
	double utilisation; /* @ideal_cycles over its cycles; NAN if it has no MACs */
	double mac_utilisation; /* its MACs over those that the whole array could do */
	double tops; /* two operations for each MAC */
	double bytes[NUM_PORTS], bytes_margin[NUM_PORTS]; /* that it causes, whenever they move */
	struct estimate busy[BOUND_LATENCY]; /* the cycles of each unit */
	const char *stall; /* what the NPU waited for most, "none", or NULL */
	double stall_share; /* of its cycles */
	enum bound bound; /* the busiest unit */
	double bound_load;
	unsigned int uncertain; /* a bit for each enum figure */
};

static inline double margin_of(struct estimate estimate)
{
	return isnan(estimate.value) ? NAN : 2 * sqrt(estimate.variance);
}

static inline bool is_uncertain(const struct cost *cost, enum figure figure)
{
	return cost->uncertain >> figure & 1;
}

/* As JSON and CSV call it: "time", "port0_bytes". */
const char *figure_name(enum figure figure);

/* Fills the derived members of every cost. Needs the memory map. Returns 0 or -ENOMEM. */
int profile_derive_costs(struct profile *profile);

#endif /* LIB_LAYERS_COST_H */
