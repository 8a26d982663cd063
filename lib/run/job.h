/* SPDX-License-Identifier: MIT */
#ifndef LIB_RUN_JOB_H
#define LIB_RUN_JOB_H

#include <ethosu-mon/model.h>

struct job_stream {
	uint32_t commands; /* buffer handles, 0 for none */
	uint32_t regions[ETHOSU_MON_NUM_REGIONS];
	uint32_t sram_size;
	int fence_fd; /* the dma-buf of a region that it writes; not owned */
};

struct ethosu_mon_job {
	int fd; /* the accel node, which owns every handle */
	uint32_t perfmon_id; /* passed with each submit; 0 for none */
	uint32_t sram_size;
	int region_fds[ETHOSU_MON_NUM_REGIONS];
	size_t num_streams;
	struct job_stream streams[];
};

#endif /* LIB_RUN_JOB_H */
