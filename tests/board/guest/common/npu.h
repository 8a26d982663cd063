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

/* False on a real board. */
bool npu_is_emulated(unsigned int npu);

/*
 * The total since boot of an event, or one of: reads, writes, dropped_writes,
 * jobs_started, jobs, resets, power_offs, running, clock_on, power_on,
 * firmware_on, clock_hz, config, counters, stand_in. Aborts on an unknown name.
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

/* Returns the number of rows; free() *@rows. */
long npu_operations(unsigned int npu, struct ethosu_operation_truth **rows);
int npu_forget_operations(unsigned int npu);

/* ETHOSU_FAULT_RESET, _STEAL, _RELEASE, _HANG or _BUS_ERROR. A steal gets -EAGAIN while gated. */
int npu_fault(unsigned int npu, enum ethosu_command fault);
int npu_steal(unsigned int npu, const char *const *events, size_t count);
int npu_slow_port(unsigned int npu, unsigned int port, unsigned int factor);
int npu_set_clock(unsigned int npu, uint64_t hz);
int npu_set_round_trip(unsigned int npu, uint64_t ns);

/* A rule that the access breaks is named in @access, and does not fail the run. */
int npu_access(unsigned int npu, struct ethosu_access *access);

/* Returns a new file descriptor of /dev/npu-boardN. */
int npu_open(unsigned int npu);

/* A model, loaded through whichever owner the board has. */
struct npu_workload;

/* @name is a Vela file, "demo" or "demo:TIME". */
int npu_workload_open(unsigned int npu, const char *name, struct npu_workload **workload,
		      struct ethosu_mon_error *error);
void npu_workload_close(struct npu_workload *workload);
size_t npu_workload_streams(const struct npu_workload *workload);
int npu_workload_run_stream(struct npu_workload *workload, size_t stream,
			    struct ethosu_mon_error *error);
/* One inference. -EIO if the NPU faulted or hung. */
int npu_workload_run(struct npu_workload *workload, struct ethosu_mon_error *error);

/* From now on the owner counts these events, and cycles, through its own PMU interface. */
int npu_workload_start_perfmon(struct npu_workload *workload, const char *const *events,
			       size_t count, bool global, struct ethosu_mon_error *error);
/* Fills @totals with a value for each event, and then the cycles. */
int npu_workload_read_perfmon(struct npu_workload *workload, uint64_t *totals,
			      struct ethosu_mon_error *error);

/* Opens @model, runs @count inferences and closes it. Prints the cause of a failure. */
int npu_run(unsigned int npu, const char *model, unsigned int count);

/* The file that "demo" or "demo:TIME" stands for, to free(). */
int npu_build_demo(unsigned int npu, const char *model, void **file, size_t *size,
		   struct ethosu_mon_error *error);

#endif /* GUEST_NPU_H */
