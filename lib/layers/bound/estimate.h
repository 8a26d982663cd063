/* SPDX-License-Identifier: MIT */
/* A quantity that was worked out from samples. Its value is NAN if it was not measured. */
#ifndef LIB_LAYERS_BOUND_ESTIMATE_H
#define LIB_LAYERS_BOUND_ESTIMATE_H

#include <math.h>

struct estimate {
	double value;
	double variance;
};

/* Half of a 95% confidence interval. */
static inline double margin_of(struct estimate estimate)
{
	return isnan(estimate.value) ? NAN : 2 * sqrt(estimate.variance);
}

static inline struct estimate estimate_sum(struct estimate a, struct estimate b)
{
	return (struct estimate){ a.value + b.value, a.variance + b.variance };
}

#endif /* LIB_LAYERS_BOUND_ESTIMATE_H */
