/* SPDX-License-Identifier: MIT */
/* The driver's sampler event, with its ring mapped. */
#ifndef LIB_PMU_SAMPLER_H
#define LIB_PMU_SAMPLER_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "decoder.h"

#define ETHOSU_MAX_TURN_JOBS (ETHOSU_PMU_SAMPLER_TURN_JOBS >> 8)

struct ethosu_sampler_settings {
	uint64_t interval_ns;
	uint64_t latency_ns;
	uint64_t poll_ns;
	size_t ring_size;
	uint32_t turn_jobs; /* for the events under it; at most ETHOSU_MAX_TURN_JOBS */
	bool inferences;
	bool skip_idle;
	bool keep_awake;
	bool early;
};

struct ethosu_sampler {
	int fd; /* -1 while it is closed */
	pid_t opener;
	struct perf_event_mmap_page *control;
	struct ethosu_ring ring;
};

/* It opens disabled. Close it even if this fails. */
int ethosu_sampler_open(struct ethosu_sampler *sampler, const struct ethosu_pmu *pmu,
			const struct ethosu_sampler_settings *settings,
			struct ethosu_mon_error *error);
void ethosu_sampler_close(struct ethosu_sampler *sampler);
/* In a child of fork(), which has the descriptor but not the ring. */
bool ethosu_sampler_is_inherited(const struct ethosu_sampler *sampler);
int ethosu_sampler_switch(const struct ethosu_sampler *sampler, bool on,
			  struct ethosu_mon_error *error);
/* Whether perf has put it in its error state. Switching it on tries again. */
bool ethosu_sampler_is_evicted(const struct ethosu_sampler *sampler);
/* Takes a sample, and publishes the ring. */
int ethosu_sampler_sample(const struct ethosu_sampler *sampler, struct ethosu_mon_error *error);

#endif /* LIB_PMU_SAMPLER_H */
