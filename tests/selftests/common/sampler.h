/* SPDX-License-Identifier: MIT */
/* A reader of the sampler's ring that checks each record against the uapi header's promises. */
#ifndef SELFTESTS_SAMPLER_H
#define SELFTESTS_SAMPLER_H

#include "pmu.h"

#define SAMPLER_TYPES 8
#define SAMPLER_CAUSES 16
#define SAMPLER_TURNS(jobs) ((uint64_t)(jobs) << 8)
#define SAMPLER_POLL(ns) ((uint64_t)(ns) / US << 16)
#define SAMPLER_LATENCY(us) ((uint64_t)(us) << 32)

struct sampler_job {
	struct ethosu_pmu_inference info;
	uint64_t begin_ns;
	uint32_t length;
	uint64_t count;
	uint32_t configs[ETHOSU_PMU_MAX_COUNTERS]; /* of the counters that had one throughout */
	uint64_t counts[ETHOSU_PMU_MAX_COUNTERS];
};

struct sampler {
	int fd;
	struct perf_event_mmap_page *control;
	uint8_t *ring;
	size_t size;

	/* Set by the test: the event that counts are of, and what to call for each whole job. */
	uint32_t watched;
	void (*job_ended)(struct sampler *sampler, const struct sampler_job *job);
	void *data;

	const char *fault; /* the first promise that was broken */
	uint64_t records[SAMPLER_TYPES];
	uint64_t gaps[SAMPLER_CAUSES];
	uint64_t samples_between_jobs;
	uint64_t samples_with_counts;
	uint64_t start_ns;
	uint64_t total;
	uint64_t clean_jobs; /* with no flag but APPROXIMATE */
	uint64_t clean_total;
	uint64_t failed_jobs;
	struct ethosu_pmu_lost lost;
	struct ethosu_pmu_setup setup;
	struct ethosu_pmu_stop stop;
	struct {
		uint64_t time_ns, cycles;
		uint32_t flags, qread;
	} last;
	uint64_t counts[ETHOSU_PMU_MAX_COUNTERS];
	struct sampler_job job;
	bool in_job;
	bool running;
};

/* Opens, maps and enables one that watches npu_active. Returns 0 or a negative errno. */
int sampler_open(struct sampler *sampler, uint64_t interval_ns, uint64_t options, size_t pages);
int sampler_open_disabled(struct sampler *sampler, uint64_t interval_ns, uint64_t options,
			  size_t pages);
void sampler_drain(struct sampler *sampler);
/* Drains until the command ends, and returns its status. */
int sampler_follow(struct sampler *sampler, pid_t command);
/* Disables it, drains it and frees it. Returns the first broken promise, or "". */
const char *sampler_close(struct sampler *sampler);
uint64_t sampler_gaps(const struct sampler *sampler);

#endif /* SELFTESTS_SAMPLER_H */
