// SPDX-License-Identifier: MIT
#include "distribution.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "array.h"

#define WIDE_RANGE 20
/* So that no edge of a bar overflows. */
#define MAX_HISTOGRAM_VALUE (1ULL << 56)

/* How many low bits the values in one bin differ in. */
static unsigned int low_bits(const struct distribution *distribution, uint64_t value)
{
	return MAX((int)distribution->dropped_bits - __builtin_clzll(value | 1), 0);
}

static uint64_t bin_mask(const struct distribution *distribution, uint64_t value)
{
	return (1ULL << low_bits(distribution, value)) - 1;
}

static void coarsen(struct distribution *distribution)
{
	unsigned int unused_bits = __builtin_clzll(distribution->max | 1);
	struct bin *bins = distribution->bins;
	size_t kept = 0;

	if (distribution->dropped_bits < unused_bits)
		distribution->dropped_bits = unused_bits;
	distribution->dropped_bits++;

	for (size_t i = 0; i < distribution->num_bins; i++) {
		uint64_t lowest = bins[i].lowest & ~bin_mask(distribution, bins[i].lowest);

		if (kept && bins[kept - 1].lowest == lowest)
			bins[kept - 1].count += bins[i].count;
		else
			bins[kept++] = (struct bin){ lowest, bins[i].count };
	}
	distribution->num_bins = kept;
}

/* The first bin that is not below @lowest. It has no branch on the values, which are random. */
static size_t find_bin(const struct distribution *distribution, uint64_t lowest)
{
	const struct bin *bins = distribution->bins;
	size_t first = 0, count = distribution->num_bins;

	for (; count > 1; count -= count / 2)
		first += bins[first + count / 2 - 1].lowest < lowest ? count / 2 : 0;
	return first + (count && bins[first].lowest < lowest);
}

/* Apart, so that the usual value needs no stack frame. */
static __attribute__((noinline)) int add_to_bin(struct distribution *distribution, uint64_t value,
						size_t max_bins)
{
	for (;; coarsen(distribution)) {
		uint64_t lowest = value & ~bin_mask(distribution, value);
		size_t at = find_bin(distribution, lowest), count = distribution->num_bins;
		struct bin *bins = distribution->bins;

		if (at < count && bins[at].lowest == lowest) {
			bins[at].count++;
			return 0;
		}
		if (count == max_bins)
			continue;

		if (!array_make_room(bins, count))
			return -ENOMEM;
		memmove(&bins[at + 1], &bins[at], (count - at) * sizeof(*bins));
		bins[at] = (struct bin){ lowest, 1 };
		distribution->bins = bins;
		distribution->num_bins++;
		return 0;
	}
}

/* With many values, most lie where the bins follow each other with none missing. Else NULL. */
static struct bin *guess_bin(const struct distribution *distribution, uint64_t value)
{
	unsigned int shift = low_bits(distribution, value);
	size_t guess = distribution->num_bins / 2;

	if (!guess)
		return NULL;
	guess += (value >> shift) - (distribution->bins[guess].lowest >> shift);
	if (guess < distribution->num_bins &&
	    distribution->bins[guess].lowest == value >> shift << shift)
		return &distribution->bins[guess];
	return NULL;
}

int distribution_add_other(struct distribution *distribution, uint64_t value, size_t max_bins)
{
	double number = (double)value, difference = number - distribution->mean;
	struct bin *bin = guess_bin(distribution, value);

	if (!distribution->count++ || value < distribution->min)
		distribution->min = value;
	if (value > distribution->max)
		distribution->max = value;

	/* Welford's method, which does not lose a small spread beside a large mean. */
	distribution->mean += difference / (double)distribution->count;
	distribution->squares += difference * (number - distribution->mean);
	if (!bin)
		return add_to_bin(distribution, value, max_bins);
	bin->count++;
	return 0;
}

static double bin_value(const struct distribution *distribution, const struct bin *bin)
{
	double middle = (double)bin->lowest + (double)bin_mask(distribution, bin->lowest) / 2;

	return fmin(fmax(middle, (double)distribution->min), (double)distribution->max);
}

/* The @rank'th smallest value, from 1. */
static double value_of_rank(const struct distribution *distribution, uint64_t rank)
{
	const struct bin *bin = distribution->bins;

	for (; rank > bin->count; bin++)
		rank -= bin->count;
	return bin_value(distribution, bin);
}

double distribution_quantile(const struct distribution *distribution, double share)
{
	uint64_t count = distribution->count, rank = (uint64_t)ceil(share * (double)count);

	return count ? value_of_rank(distribution, MIN(rank, count)) : NAN;
}

/* 1, 2, 5, 10, 20 and so on. */
static uint64_t next_round_number(uint64_t number)
{
	uint64_t digit = number;

	while (digit >= 10)
		digit /= 10;
	return digit == 2 ? number / 2 * 5 : MAX(number * 2, 1);
}

static size_t lay_out_evenly(uint64_t min, uint64_t max, struct histogram_bar *bars, size_t room)
{
	uint64_t width = 1;
	size_t count = 0;

	/* Bars finer than this would differ only in digits that are not shown. */
	while (max / width - min / width >= room || width * 100 < max)
		width = next_round_number(width);
	for (uint64_t low = min / width * width; low <= max; low += width)
		bars[count++] = (struct histogram_bar){ low, low + width, 0 };
	return count;
}

/* The last bar takes all that is left when there is no more room. */
static size_t lay_out_widely(uint64_t min, uint64_t max, struct histogram_bar *bars, size_t room)
{
	uint64_t low = 0;
	size_t count = 0;

	while (next_round_number(low) <= min)
		low = next_round_number(low);
	for (; low <= max; low = next_round_number(low)) {
		if (count < room)
			bars[count++] = (struct histogram_bar){ .low = low };
		bars[count - 1].high = next_round_number(low);
	}
	return count;
}

size_t distribution_histogram(const struct distribution *distribution, struct histogram_bar *bars,
			      size_t max)
{
	uint64_t highest = MIN(distribution->max, MAX_HISTOGRAM_VALUE);
	uint64_t lowest = MIN(distribution->min, highest);
	size_t count, bar = 0;

	if (!distribution->count)
		return 0;
	count = highest / WIDE_RANGE > lowest ? lay_out_widely(lowest, highest, bars, max) :
						lay_out_evenly(lowest, highest, bars, max);
	for (size_t i = 0; i < distribution->num_bins; i++) {
		const struct bin *bin = &distribution->bins[i];

		while (bar + 1 < count && bin_value(distribution, bin) >= (double)bars[bar].high)
			bar++;
		bars[bar].count += bin->count;
	}
	return count;
}

double distribution_quantile_error(const struct distribution *distribution)
{
	return distribution->dropped_bits ? ldexp(1, (int)distribution->dropped_bits - 64) : 0;
}

struct summary distribution_summarize(const struct distribution *distribution, double divisor)
{
	uint64_t count = distribution->count;
	double low_middle, high_middle;

	if (!count)
		return (struct summary){ 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN };

	low_middle = value_of_rank(distribution, (count + 1) / 2);
	high_middle = value_of_rank(distribution, count / 2 + 1);
	return (struct summary){
		.count = count,
		.mean = distribution->mean / divisor,
		.stddev = count > 1 ? sqrt(distribution->squares / (double)(count - 1)) / divisor :
				      NAN,
		.min = (double)distribution->min / divisor,
		.median = (low_middle + high_middle) / 2 / divisor,
		.p99 = value_of_rank(distribution, count - count / 100) / divisor,
		.p999 = value_of_rank(distribution, count - count / 1000) / divisor,
		.max = (double)distribution->max / divisor,
		.quantile_error = distribution_quantile_error(distribution),
	};
}

void distribution_clear(struct distribution *distribution)
{
	free(distribution->bins);
	*distribution = (struct distribution){ 0 };
}
