/* SPDX-License-Identifier: MIT */
/* What an operation, a layer or a network takes. A double is NAN where it was not resolved. */
#ifndef LIB_ANALYSIS_COST_H
#define LIB_ANALYSIS_COST_H

#include <math.h>

#include "roles.h"

enum bound {
	BOUND_UNKNOWN,
	BOUND_COMPUTE,
	BOUND_DECODER,
	BOUND_PORT, /* one for each */
	BOUND_LATENCY = BOUND_PORT + NUM_PORTS,
	BOUND_CPU,
	NUM_BOUNDS,
};

struct estimate {
	double value;
	double variance;
};

/* Of an operation, a layer or the whole network, in one inference. */
struct cost {
	struct estimate cycles;
	struct estimate *counts; /* by event */
	double macs;

	/* Derived from those. Margins are half of a 95% confidence interval. */
	double share, share_margin;
	double mac_utilisation;
	double bytes[NUM_PORTS], bytes_margin[NUM_PORTS];
	const char *stall; /* what the NPU waited for most, "none", or NULL */
	double stall_share; /* of its cycles */
	enum bound bound; /* the busiest unit */
	double bound_load;
};

static inline double margin_of(struct estimate estimate)
{
	return isnan(estimate.value) ? NAN : 2 * sqrt(estimate.variance);
}

#endif /* LIB_ANALYSIS_COST_H */
