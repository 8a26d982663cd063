/* SPDX-License-Identifier: MIT */
/*
 * Finds the rate of the NPU's clock from jobs that ran anyway. Each job gives two readings of
 * the cycle counter, which were taken between its submission and the moment its end was seen.
 * That puts limits on the rate, and a delay in Linux can only make those wider.
 */
#ifndef LIB_STACK_SOURCE_CLOCK_GAUGE_H
#define LIB_STACK_SOURCE_CLOCK_GAUGE_H

#include "stack/stack.h"

#define CLOCK_GAUGE_JOBS 16

struct clock_reading {
	uint64_t before_ns, after_ns;
	uint64_t first, last; /* the counter's values */
};

/* Set @rates_hz, and zero the rest. */
struct clock_gauge {
	const uint64_t *rates_hz; /* STACK_MAX_CLOCK_RATES of them; 0 is none */
	size_t count; /* of the jobs since the counter or the rate changed */
	struct clock_reading recent[CLOCK_GAUGE_JOBS];
	bool ruled_out[STACK_MAX_CLOCK_RATES];
	uint64_t hz; /* the only rate that fits those, or 0 */
};

/* @restarted: the counter did not run on from the job before. */
void clock_gauge_add(struct clock_gauge *gauge, struct clock_reading reading, bool restarted);

#endif /* LIB_STACK_SOURCE_CLOCK_GAUGE_H */
