/* SPDX-License-Identifier: MIT */
/* What an operation, a layer or a network takes. A double is NAN where it was not resolved. */
#ifndef LIB_LAYERS_COST_H
#define LIB_LAYERS_COST_H

#include <math.h>
#include <stdbool.h>

#include "layers/bound/bound.h"

/* The figures that can be uncertain. */
enum figure {
	FIGURE_TIME, /* with the share */
	FIGURE_UTILISATION, /* with mac_utilisation and tops */
	FIGURE_BYTES, /* one for each port */
	FIGURE_STALL = FIGURE_BYTES + NUM_PORTS,
	FIGURE_BOUND,
	NUM_FIGURES,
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
	double memory_bytes[NUM_MEMORIES]; /* the same bytes, by the memory that they are in */
	struct limit limit;
	unsigned int uncertain; /* a bit for each enum figure */
};

static inline bool is_uncertain(const struct cost *cost, enum figure figure)
{
	return cost->uncertain >> figure & 1;
}

/* As JSON and CSV call it: "time", "port0_bytes". */
const char *figure_name(enum figure figure);

#endif /* LIB_LAYERS_COST_H */
