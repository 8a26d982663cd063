/* SPDX-License-Identifier: MIT */
/* The interface of Arm's driver, version 6. The preloaded shim uses this too. */
#ifndef LIB_STACK_DIRECT_DIRECT_ABI_H
#define LIB_STACK_DIRECT_DIRECT_ABI_H

#include <string.h>
#include <sys/ioctl.h>

#include "stack/counting.h"
#include "stack/identity.h"

#define DIRECT_VERSION_MAJOR 6
#define DIRECT_MAX_BUFFERS 16

struct direct_version {
	uint32_t major, minor, patch;
};

#define DIRECT_TYPE_DIRECT 2

struct direct_capabilities {
	struct npu_identity id;
	uint32_t type;
	uint32_t driver_version[3];
	uint32_t built_in_networks;
};

/* They lie one after the other in memory, and are read and written as files. */
struct direct_buffers {
	uint32_t count;
	size_t sizes[DIRECT_MAX_BUFFERS];
	int fds[DIRECT_MAX_BUFFERS];
};

#define DIRECT_NETWORK_IN_MEMORY 1

struct direct_network {
	uint32_t type;
	uint64_t payload; /* a pointer */
	size_t size;
};

struct direct_fds {
	uint32_t count;
	uint32_t fds[DIRECT_MAX_BUFFERS];
};

/* The regions are: 0 @constants, 1 @scratch, 2 the SRAM, 3 the first input, 4 the first output. */
struct direct_inference {
	struct direct_fds inputs, outputs;
	uint32_t scratch, constants; /* 0 for none */
	struct job_counting counting;
};

enum {
	DIRECT_STATUS_OK = 0,
	DIRECT_STATUS_RUNNING = 2,
	DIRECT_STATUS_ABORTING = 5,
	DIRECT_STATUS_PENDING = 6,
};

struct direct_status {
	uint32_t status;
	struct job_counting counting;
	uint64_t counts[JOB_COUNTERS];
	uint64_t cycles;
};

#define DIRECT_CAPABILITIES ((uint32_t)_IOR(1, 0x02, struct direct_capabilities))
#define DIRECT_VERSION ((uint32_t)_IOR(1, 0x03, struct direct_version))
#define DIRECT_BUFFERS_CREATE ((uint32_t)_IOWR(1, 0x11, struct direct_buffers))
#define DIRECT_NETWORK_CREATE ((uint32_t)_IOR(1, 0x20, struct direct_network))
/* It queues the job. To close the inference before its end is to reset the NPU. */
#define DIRECT_INFERENCE_CREATE ((uint32_t)_IOR(1, 0x30, struct direct_inference))
#define DIRECT_INFERENCE_STATUS ((uint32_t)_IOR(1, 0x31, struct direct_status))

_Static_assert(sizeof(struct direct_capabilities) == 60 && sizeof(struct direct_network) == 24 &&
		       sizeof(struct direct_inference) == 180 &&
		       sizeof(struct direct_status) == 112,
	       "Arm's layouts");

static inline bool direct_has_ended(const struct direct_status *status)
{
	return status->status != DIRECT_STATUS_RUNNING && status->status != DIRECT_STATUS_PENDING &&
	       status->status != DIRECT_STATUS_ABORTING;
}

/* For an inference that has ended, or is about to be closed. */
static inline void direct_fill_report(struct job_report *report, const struct direct_status *status)
{
	report->state = status->status == DIRECT_STATUS_OK ? JOB_DONE : JOB_FAILED;
	report->cycles = status->cycles;
	memcpy(report->counts, status->counts, sizeof(report->counts));
}

#endif /* LIB_STACK_DIRECT_DIRECT_ABI_H */
