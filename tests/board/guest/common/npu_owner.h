/* SPDX-License-Identifier: MIT */
/* What a workload needs from each way of running a model. */
#ifndef GUEST_NPU_OWNER_H
#define GUEST_NPU_OWNER_H

#include "npu.h"

struct npu_model {
	const struct ethosu_mon_model *parsed;
	const void *file;
	size_t size;
};

struct npu_workload {
	unsigned int npu;
	const struct npu_owner *owner;
	struct npu_application application;
	size_t num_streams;
	/* The hardware codes of the application's events, and their totals, then the cycles */
	uint32_t codes[ETHOSU_MAX_COUNTERS];
	uint64_t totals[ETHOSU_MAX_COUNTERS + 1];
	/* Starts as zeroes, and is closed even if opening fails. */
	void *state;
};

struct npu_owner {
	size_t state_size;
	int (*open)(struct npu_workload *workload, const struct npu_model *model,
		    struct ethosu_mon_error *error);
	void (*close)(struct npu_workload *workload);
	int (*run_stream)(struct npu_workload *workload, size_t stream,
			  struct ethosu_mon_error *error);
	/* Only for an owner that keeps the totals itself */
	int (*read_totals)(struct npu_workload *workload, struct ethosu_mon_error *error);
};

extern const struct npu_owner npu_mainline, npu_direct, nxp_delegate, nxp_runner;

static inline bool npu_workload_counts(const struct npu_workload *workload)
{
	return workload->application.num_events || workload->application.count_cycles;
}

/* Adds one job's counts to the totals, and logs them with these titles if that is wanted. */
void npu_add_counts(struct npu_workload *workload, const uint32_t *counts, size_t num_counters,
		    uint64_t cycles, const char *counts_title, const char *cycles_title);

#endif /* GUEST_NPU_OWNER_H */
