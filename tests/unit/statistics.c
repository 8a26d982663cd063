// SPDX-License-Identifier: MIT
/* Distributions. */
#include <kselftest_harness.h>
#include <math.h>
#include <stdlib.h>

#include "frames/distribution.h"

#define MANY 20000

TEST(few_values_give_exact_statistics)
{
	struct distribution distribution = { 0 };
	struct summary summary = distribution_summarize(&distribution, 1);

	EXPECT_TRUE(isnan(summary.mean) && isnan(summary.median));

	/* 1 to 200 in a jumble, beside a large mean. */
	for (uint64_t i = 0; i < 200; i++)
		distribution_add(&distribution, 1000000000001 + i * 77 % 200, 256);
	summary = distribution_summarize(&distribution, 1);

	EXPECT_TRUE(summary.min == 1e12 + 1 && summary.max == 1e12 + 200);
	EXPECT_TRUE(summary.median == 1e12 + 100.5 && summary.p99 == 1e12 + 198);
	EXPECT_TRUE(fabs(summary.mean - (1e12 + 100.5)) < 0.01);
	EXPECT_TRUE(fabs(summary.stddev - sqrt(200.0 * 201 / 12)) < 0.01);
	EXPECT_TRUE(summary.quantile_error == 0);
	distribution_clear(&distribution);
}

static int compare(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

TEST(many_values_stay_in_bounded_memory_and_within_the_stated_error)
{
	static uint64_t values[MANY + 1];
	unsigned int seed = 1;

	for (int wide = 0; wide < 2; wide++) {
		struct distribution distribution = { 0 };
		struct summary summary;
		uint64_t median, p99;

		for (size_t i = 0; i <= MANY; i++) {
			uint64_t random = (uint64_t)rand_r(&seed) << 33 | rand_r(&seed);

			values[i] = wide ? random >> rand_r(&seed) % 64 : 1000000 + random % 20000;
			distribution_add(&distribution, values[i], MIN_BINS);
		}
		summary = distribution_summarize(&distribution, 1);
		qsort(values, MANY + 1, sizeof(values[0]), compare);
		median = values[MANY / 2];
		p99 = values[MANY - MANY / 100];

		EXPECT_LE(distribution.num_bins, (size_t)MIN_BINS);
		EXPECT_TRUE(fabs(summary.median / (double)median - 1) <= summary.quantile_error);
		EXPECT_TRUE(fabs(summary.p99 / (double)p99 - 1) <= summary.quantile_error);
		EXPECT_TRUE(wide || summary.quantile_error < 0.001);
		distribution_clear(&distribution);
	}
}

TEST_HARNESS_MAIN
