// SPDX-License-Identifier: MIT
#include "timing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S 1000000000

uint64_t timing_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

void timing_pause(uint64_t ns)
{
	struct timespec left = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };

	if (ns)
		TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

static int compare_times(const void *a, const void *b)
{
	const uint64_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

void timing_print_latency(uint64_t *times_ns, size_t count)
{
	uint64_t sum_ns = 0;

	if (!count)
		return;
	qsort(times_ns, count, sizeof(*times_ns), compare_times);
	for (size_t i = 0; i < count; i++)
		sum_ns += times_ns[i];
	printf("latency_median_ns %" PRIu64 "\nlatency_mean_ns %" PRIu64 "\n",
	       (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2, sum_ns / count);
}
