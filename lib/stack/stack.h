/* SPDX-License-Identifier: MIT */
/*
 * A stack is the software that drives an NPU: a kernel driver, and perhaps firmware.
 * Each has a folder here, which fills in one struct stack. Other files ask what
 * a stack can do, and never which one it is.
 */
#ifndef LIB_STACK_STACK_H
#define LIB_STACK_STACK_H

#include <ethosu-mon.h>
#include <sys/stat.h>

#include "counting.h"

#define STACK_MAX_CLOCK_RATES 4

/* An NPU as its driver describes it. */
struct stack_npu {
	uint32_t id, config; /* as the registers, in the fields that the driver reports */
	uint32_t sram_bytes; /* what a model may use, or 0 if that is not known */
	uint8_t num_counters; /* that a job's request can use */
};

/* For a driver that counts a job when that job's request asks it to. */
struct stack_counting {
	/* @device is open, and may be asked anything. -ENODEV if it is another stack's after all. */
	int (*describe)(int device, struct stack_npu *npu, struct ethosu_mon_error *error);
	uint32_t regioncfg; /* what it writes to that register, or 0 if the board decides */
	/* How to get a trace of QREAD, if a job had none. NULL if it never writes one. */
	const char *trace_needs;
	/*
	 * The rates that the NPU's clock can have, if its cycle counter runs on between jobs.
	 * Only a job whose cycles are counted restarts it, so the others show the rate.
	 */
	uint64_t clock_rates_hz[STACK_MAX_CLOCK_RATES];
	/* The one that the board's settings leave no doubt about, or 0. May be NULL. */
	uint64_t (*settled_clock_hz)(void);
};

struct stack {
	enum stack_id id;
	const char *name; /* for people, in the middle of a sentence */
	const char *owner; /* as in struct ethosu_mon_npu_info */

	/* Finding the NPU */
	const char *const *compatibles; /* of its node in the device tree; ends with NULL */
	const char *machine; /* the board must be compatible with this too; or NULL */
	const char *channel; /* a pattern in sysfs that shows it, if no such node does; or NULL */
	const char *nodes; /* a pattern for its device nodes */
	bool (*owns)(const struct stat *node);

	/*
	 * Checking the board. Fails if it would do harm to open a node or, once one
	 * @is_open, to send it a request. NULL if that is always safe.
	 */
	int (*check)(bool is_open, struct ethosu_mon_error *error);
	const char *unmeasurable; /* why it cannot be measured, and then all below is 0; or NULL */
	const char *how_to_get_driver;
	/* Fails if a job holds the NPU for seconds. NULL if the driver ends such jobs itself. */
	int (*check_for_hang)(const char *path, struct ethosu_mon_error *error);
	const char *how_to_get_exact_boundaries; /* NULL if they are always exact */
	const char *how_to_recover; /* after a job has hung */
	const char *forbidden_option; /* of the kernel: with it the module cannot count. Or NULL */
	bool needs_separate_io; /* its runtimes need Vela's --cop-format COP2 --separate-io-regions */
	bool has_firmware; /* another processor drives the NPU */

	const struct job_ops *jobs; /* how to run a model: see job.h */
	const struct stack_counting *counting; /* NULL if only the module can count */
};

extern const struct stack ethosu_accel_stack, ethosu_direct_stack, ethosu_nxp_stack,
	ethosu_arm_rpmsg_stack;
/* All of them, and then NULL. */
extern const struct stack *const ethosu_stacks[];

/* Each returns NULL if there is none. */
const struct stack *ethosu_stack_of_owner(const char *owner);
const struct stack *ethosu_stack_of_node(const char *path);

struct stack_node {
	const struct stack *stack;
	char path[64];
};

/* Finds the board's device node number @index, counting those of all stacks. It opens nothing. */
bool ethosu_stack_find_node(size_t index, struct stack_node *node);

/* Returns a descriptor of @path, on which requests are safe, or a negative errno. */
int ethosu_stack_open(const struct stack *stack, const char *path, struct ethosu_mon_error *error);

#endif /* LIB_STACK_STACK_H */
