/* SPDX-License-Identifier: MIT */
/*
 * The emulated NPUs, for guest programs and selftests: truth, faults and
 * inferences. @npu is 0 or 1, in the order of the board's --npu option.
 * Calls that return an int give 0 or a negative errno, unless they say otherwise.
 * None of them but running a model wakes the NPU or counts as a register access.
 */
#ifndef GUEST_NPU_H
#define GUEST_NPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ethosu-mon/model.h>

#include "../../modules/npu_board_ioctl.h"

#define NXP_NODE "/dev/ethosu0"
/* The default profiling_buffer_size of NXP's delegate */
#define NXP_TRACE_RECORDS 2048

/* False on a real board. */
bool npu_is_emulated(unsigned int npu);

/*
 * The total since boot of an event, or one of: reads, writes, dropped_writes,
 * stale_reads, jobs_started, jobs, resets, power_offs, running, clock_on, power_on,
 * firmware_on, firmware_boots, firmware_stuck, old_nxp_abi, clock_hz, config,
 * counters, base, sram_bytes, owner (an enum ethosu_owner). Aborts on an unknown name.
 */
uint64_t npu_truth(unsigned int npu, const char *name);

/*
 * Up to ETHOSU_REQUEST_NAMES totals of one instant, as counters would see them
 * with this PMCAXI_CHAN and U85 port mask. -ENOENT for an unknown name.
 */
int npu_truths(unsigned int npu, const char *const *names, size_t count, uint32_t axi_chan,
	       uint32_t port_mask, uint64_t *totals);

/* Returns an event's hardware code, or -ENOENT. */
int npu_event_code(unsigned int npu, const char *name);
/* Returns its number in Arm's core driver, which NXP's ioctls take, or -ENOENT. */
int npu_event_ordinal(unsigned int npu, const char *name);

/* Returns the number of rows; free() *@rows. */
long npu_operations(unsigned int npu, struct ethosu_operation_truth **rows);
int npu_forget_operations(unsigned int npu);

/* Any command that takes at most two arguments. */
int npu_tell(unsigned int npu, enum ethosu_command command, uint32_t first, uint32_t second);
/* ETHOSU_FAULT_RESET, _STEAL, _RELEASE, _HANG or _BUS_ERROR. A steal gets -EAGAIN while gated. */
int npu_fault(unsigned int npu, enum ethosu_command fault);
int npu_steal(unsigned int npu, const char *const *events, size_t count);
int npu_slow_port(unsigned int npu, unsigned int port, unsigned int factor);
int npu_set_clock(unsigned int npu, uint64_t hz);
/* Every CPU keeps its interrupts off for up to 2 s. */
int npu_stall(unsigned int npu, uint64_t ns);

/* NXP's firmware. Inferences that it holds when it goes are never answered. */
int npu_set_round_trip(unsigned int npu, uint64_t ns);
int npu_set_firmware_trace(unsigned int npu, bool on);
int npu_start_firmware(void);
int npu_restart_firmware(void);
/* The Cortex-M33 runs something else, until the next restart. */
int npu_start_other_firmware(void);
/* remoteproc restarts it in the background; this waits for that. */
int npu_crash_firmware(void);

/* Between these two, a broken rule does not fail the run. The second names the last, or "". */
int npu_excuse_rules(unsigned int npu);
int npu_enforce_rules(unsigned int npu, char broken_rule[ETHOSU_NAME_SIZE]);

/* A rule that the access breaks is named in @access, and does not fail the run. */
int npu_access(unsigned int npu, struct ethosu_access *access);

/* Returns a new file descriptor of /dev/npu-boardN. */
int npu_open(unsigned int npu);

/* A model, loaded through whichever owner the board has. */
struct npu_workload;

/* How a workload uses its owner. All zeroes is a plain application. */
struct npu_application {
	/* What the owner counts for it, through its own PMU interface */
	const char *events[ETHOSU_MAX_COUNTERS];
	size_t num_events;
	bool count_cycles;
	bool global_perfmon;
	/* Print what the vendor's program prints. */
	bool log;
	/* NXP: the size of the delegate's trace, or 0 for none */
	unsigned int trace_records;
	/* NXP: be inference_runner, and queue this many inferences in each run. */
	unsigned int whole_models;
	/* NXP: like its programs, wait 60 s for a firmware that is stuck or gone, and leave it so. */
	bool never_recover;
};

/* @name is a Vela file, "demo" or "demo:TIME". */
int npu_workload_open(unsigned int npu, const char *name, struct npu_workload **workload,
		      struct ethosu_mon_error *error);
int npu_workload_open_as(const struct npu_application *application, unsigned int npu,
			 const char *name, struct npu_workload **workload,
			 struct ethosu_mon_error *error);
void npu_workload_close(struct npu_workload *workload);
size_t npu_workload_streams(const struct npu_workload *workload);
int npu_workload_run_stream(struct npu_workload *workload, size_t stream,
			    struct ethosu_mon_error *error);
/* One inference. -EIO if the NPU faulted or hung, or the firmware went away. */
int npu_workload_run(struct npu_workload *workload, struct ethosu_mon_error *error);

/* Fills @totals with a value for each of the application's events, and then the cycles. */
int npu_workload_read_totals(struct npu_workload *workload, uint64_t *totals,
			     struct ethosu_mon_error *error);

/* Opens @model, runs @count inferences and closes it. Prints the cause of a failure. */
int npu_run(unsigned int npu, const char *model, unsigned int count);

/* The file that "demo" or "demo:TIME" stands for, to free(). */
int npu_build_demo(unsigned int npu, const char *model, void **file, size_t *size,
		   struct ethosu_mon_error *error);

#endif /* GUEST_NPU_H */
