// SPDX-License-Identifier: MIT
/* Usage: spin ITERATIONS. Prints the nanoseconds and the NPU register reads that passed. */

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/npu.h"

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	unsigned long iterations = argc > 1 ? strtoul(argv[1], NULL, 0) : 0;
	uint64_t reads, start_ns;

	/* So that it takes only the time that nothing else wants. */
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }))
		return 1;
	reads = npu_truth(0, "reads");
	start_ns = now_ns();
	for (unsigned long i = 0; i < iterations; i++)
		__asm__ volatile("");
	printf("%" PRIu64, now_ns() - start_ns);
	printf(" %" PRIu64 "\n", npu_truth(0, "reads") - reads);
	return 0;
}
