/* SPDX-License-Identifier: MIT */
/*
 * Statistics of any number of values, in bounded memory. Count, mean, deviation,
 * min and max are always exact. Quantiles are too, until there are more distinct
 * values than bins; from then on the values lose as few low bits as will do.
 */
#ifndef LIB_ANALYSIS_DISTRIBUTION_H
#define LIB_ANALYSIS_DISTRIBUTION_H

#include <stddef.h>
#include <stdint.h>

/* Enough for any values, at two significant bits. */
#define MIN_BINS 128

struct bin {
	uint64_t lowest;
	uint64_t count;
};

/* Starts out zeroed. */
struct distribution {
	uint64_t count;
	uint64_t min;
	uint64_t max;
	double mean;
	double squares; /* of the differences from the mean */
	struct bin *bins; /* in rising order */
	size_t num_bins;
	unsigned int dropped_bits; /* of 64 significant ones */
};

/* All but @count are NAN if there are no values; @stddev, if there is one. */
struct summary {
	uint64_t count;
	double mean, stddev, min, median, p99, max;
	double quantile_error; /* a bound on that of @median and @p99, as a share of them */
};

/* @max_bins is a power of two from MIN_BINS, and the same at each call. Returns 0 or -ENOMEM. */
int distribution_add(struct distribution *distribution, uint64_t value, size_t max_bins);
/* Each value is divided by @divisor. */
struct summary distribution_summarize(const struct distribution *distribution, double divisor);
/* Bounds the relative error of the median and the 99th percentile. */
double distribution_quantile_error(const struct distribution *distribution);
void distribution_clear(struct distribution *distribution);

#endif /* LIB_ANALYSIS_DISTRIBUTION_H */
