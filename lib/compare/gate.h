/* SPDX-License-Identifier: MIT */
/* Holds each model of a comparison to some limits. What cannot be proven fails. */
#ifndef LIB_COMPARE_GATE_H
#define LIB_COMPARE_GATE_H

#include "comparison.h"

/* The first three are rises, as a share of A's figure. Each is NAN if it is not tested. */
struct gate_limits {
	double cycles; /* the median of a frame's NPU cycles */
	double latency; /* the median */
	double p99; /* of the latency */
	uint64_t budget_ns; /* for that percentile in B alone, or 0 */
};

#define NO_GATE_LIMITS { .cycles = NAN, .latency = NAN, .p99 = NAN }

static inline bool needs_baseline(const struct gate_limits *limits)
{
	return !isnan(limits->cycles) || !isnan(limits->latency) || !isnan(limits->p99);
}

static inline bool has_limits(const struct gate_limits *limits)
{
	return needs_baseline(limits) || limits->budget_ns;
}

/* Adds a line for each reason why it fails. Returns 0 or -ENOMEM. */
int check_gate(const struct comparison_list *list, const struct gate_limits *limits,
	       struct text_list *failures);

#endif /* LIB_COMPARE_GATE_H */
