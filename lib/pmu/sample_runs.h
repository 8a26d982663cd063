/* SPDX-License-Identifier: MIT */
/* Lets a recorder take samples straight from the module's ring, without decoding each. */
#ifndef LIB_PMU_SAMPLE_RUNS_H
#define LIB_PMU_SAMPLE_RUNS_H

#include <ethosu-mon.h>

struct ethosu_decoder;
struct ethosu_pmu_record;

struct ethosu_run_handler {
	/*
	 * Gets @count samples of equal size that follow each other, in place of the back end
	 * and the callback. Anything but 0 ends the measurement. Those two still get a sample
	 * that wraps around the ring, and the last.
	 */
	int (*take)(const struct ethosu_pmu_record *first, size_t count,
		    const struct ethosu_decoder *decoder, void *data);
	void *data;
};

/* Call it before configure. It does not go with the options PER_INFERENCE and MERGE. */
void ethosu_monitor_set_run_handler(struct ethosu_mon_monitor *monitor,
				    struct ethosu_run_handler handler);

#endif /* LIB_PMU_SAMPLE_RUNS_H */
