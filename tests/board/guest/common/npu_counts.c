// SPDX-License-Identifier: MIT
/* The counts that a vendor's driver returns with each job. */
#include <inttypes.h>
#include <stdio.h>

#include "npu_owner.h"

void npu_add_counts(struct npu_workload *workload, const uint32_t *counts, size_t num_counters,
		    uint64_t cycles, const char *counts_title, const char *cycles_title)
{
	const struct npu_application *application = &workload->application;

	for (size_t i = 0; i < application->num_events; i++)
		workload->totals[i] += counts[i];
	workload->totals[application->num_events] += cycles;

	if (application->log && application->num_events) {
		printf("%s : [", counts_title);
		for (size_t i = 0; i < num_counters; i++)
			printf(" %" PRIu32, counts[i]);
		puts(" ]");
	}
	if (application->log && application->count_cycles)
		printf("%s: %" PRIu64 "\n", cycles_title, cycles);
}
