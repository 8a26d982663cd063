/* SPDX-License-Identifier: MIT */
/* A loaded model, and the operations that each way of running one provides. */
#ifndef LIB_STACK_JOB_H
#define LIB_STACK_JOB_H

#include <stdbool.h>
#include <sys/stat.h>

#include <ethosu-mon/model.h>

/* No driver gives out a larger buffer. */
#define JOB_MAX_REGION_SIZE (1ULL << 31)

struct job_ops {
	const char *nodes; /* a pattern for the driver's device nodes */
	bool (*owns)(const struct stat *node);
	/* Sets @config and @board_sram_size. -ENODEV if the driver is another one after all. */
	int (*identify)(struct ethosu_mon_job *job, struct ethosu_mon_error *error);
	int (*load)(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		    struct ethosu_mon_error *error);
	int (*run)(struct ethosu_mon_job *job, size_t stream, unsigned int timeout_ms,
		   struct ethosu_mon_error *error);
	/* Frees @state, however far the others got. */
	void (*unload)(struct ethosu_mon_job *job);
};

extern const struct job_ops ethosu_accel_job_ops, ethosu_nxp_job_ops;

struct ethosu_mon_job {
	const struct job_ops *ops;
	void *state; /* belongs to @ops */
	int fd; /* the device node */
	uint32_t config; /* the product and its size, as in the CONFIG register */
	uint32_t board_sram_size;
	uint32_t sram_size; /* what the model has of that */
	uint32_t perfmon_id; /* accel/ethosu is given it with each job; 0 for none */
	bool skip_refused;
	size_t num_streams;
	bool refused[]; /* for each stream: the driver would not take it, so it cannot run */
};

/* Like ethosu_mon_job_create(), but it succeeds as long as the driver takes one stream. */
int ethosu_job_create_partial(const struct ethosu_mon_model *model, const char *device,
			      struct ethosu_mon_job **job, struct ethosu_mon_error *error);

#endif /* LIB_STACK_JOB_H */
