/* SPDX-License-Identifier: MIT */
/*
 * Statistics of any number of values, in bounded memory. Count, mean, deviation,
 * min and max are always exact. Quantiles are too, until there are more distinct
 * values than bins; from then on the values lose as few low bits as will do.
 */
#ifndef LIB_FRAMES_DISTRIBUTION_H
#define LIB_FRAMES_DISTRIBUTION_H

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
	double mean, stddev, min, median, p99, p999, max;
	double quantile_error; /* a bound on that of the quantiles, as a share of them */
};

/* The values from @low up to, but not with, @high. */
struct histogram_bar {
	uint64_t low, high;
	uint64_t count;
};

int distribution_add_other(struct distribution *distribution, uint64_t value, size_t max_bins);

/* @max_bins is a power of two from MIN_BINS, and the same at each call. Returns 0 or -ENOMEM. */
static inline int distribution_add(struct distribution *distribution, uint64_t value,
				   size_t max_bins)
{
	/* Many parts of a frame are always 0. */
	if (distribution->num_bins != 1 || value != distribution->min || value != distribution->max)
		return distribution_add_other(distribution, value, max_bins);
	distribution->count++;
	distribution->bins->count++;
	return 0;
}

/* Each value is divided by @divisor. */
struct summary distribution_summarize(const struct distribution *distribution, double divisor);
/* The smallest value with at least this @share of all at or below it, or NAN. */
double distribution_quantile(const struct distribution *distribution, double share);
/*
 * Fills at most @max bars, at least 4, with round edges: evenly spaced, or at steps of
 * 1, 2 and 5 where the values span a wide range. Returns their number.
 */
size_t distribution_histogram(const struct distribution *distribution, struct histogram_bar *bars,
			      size_t max);
/* Bounds the relative error of the quantiles. */
double distribution_quantile_error(const struct distribution *distribution);
void distribution_clear(struct distribution *distribution);

#endif /* LIB_FRAMES_DISTRIBUTION_H */
