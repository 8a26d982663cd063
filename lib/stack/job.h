/* SPDX-License-Identifier: MIT */
/* A loaded model, and the operations that each way of running one provides. */
#ifndef LIB_STACK_JOB_H
#define LIB_STACK_JOB_H

#include "stack.h"

/* No driver gives out a larger buffer. */
#define JOB_MAX_REGION_SIZE (1ULL << 31)

/* A run that the driver counts. */
struct job_run {
	struct job_report report; /* set @counting before, and the run sets the rest */
	const struct trace_slot *trace; /* valid until the next run */
};

struct job_ops {
	/* Sets @npu. -ENODEV if the driver is another one after all. */
	int (*identify)(struct ethosu_mon_job *job, struct ethosu_mon_error *error);
	int (*load)(struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
		    struct ethosu_mon_error *error);
	/* Does beforehand what would delay such a run, and is negative if that fails. May be NULL. */
	int (*prepare)(struct ethosu_mon_job *job, size_t stream,
		       const struct job_counting *counting, struct ethosu_mon_error *error);
	/* @counted must be NULL, unless the stack can count. */
	int (*run)(struct ethosu_mon_job *job, size_t stream, unsigned int timeout_ms,
		   struct job_run *counted, struct ethosu_mon_error *error);
	/* Frees @state, however far the others got. */
	void (*unload)(struct ethosu_mon_job *job);
};

struct ethosu_mon_job {
	const struct stack *stack;
	const struct job_ops *ops;
	void *state; /* belongs to @ops */
	int fd; /* the device node */
	struct stack_npu npu;
	uint32_t sram_size; /* what the model has of the board's */
	uint32_t perfmon_id; /* accel/ethosu is given it with each job; 0 for none */
	bool skip_refused;
	size_t num_streams;
	bool refused[]; /* for each stream: the driver would not take it, so it cannot run */
};

/* Describes the NPU at @device, or the first if that is NULL. -ENODEV if there is none. */
int ethosu_job_identify(const char *device, const struct stack **stack, struct stack_npu *npu,
			struct ethosu_mon_error *error);

/* Like ethosu_mon_job_create(), but it succeeds as long as the driver takes one stream. */
int ethosu_job_create_partial(const struct ethosu_mon_model *model, const char *device,
			      struct ethosu_mon_job **job, struct ethosu_mon_error *error);

/*
 * Waits until the descriptor @inference is readable, and notes the times in @report.
 * A job that takes too long gives -ETIMEDOUT, with @stack's advice.
 */
int ethosu_job_await(const struct stack *stack, int inference, unsigned int timeout_ms,
		     struct job_report *report, struct ethosu_mon_error *error);
uint64_t ethosu_job_now_ns(void);

#endif /* LIB_STACK_JOB_H */
