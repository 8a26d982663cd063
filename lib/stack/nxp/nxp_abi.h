/* SPDX-License-Identifier: MIT */
/*
 * The interface of NXP's driver for the i.MX93, and the trace that its firmware writes.
 * The old ABI is that of NXP's releases up to lf-6.6.23. The preloaded shim uses this too.
 *
 * The driver answers a request that it does not know with 0, so 0 is never a descriptor.
 * Its request to cancel an inference is left out on purpose: it corrupts the kernel's state.
 */
#ifndef LIB_STACK_NXP_NXP_ABI_H
#define LIB_STACK_NXP_NXP_ABI_H

#include <string.h>

#include "stack/counting.h"
#include "stack/identity.h"

#define NXP_COUNTERS 4
#define NXP_MAX_BUFFERS 16

/* What the firmware sets up. No request tells it. */
#define NXP_SRAM_SIZE (384 << 10)
#define NXP_REGIONCFG 0x555f

#define NXP_CAPABILITIES 0x80340102U
#define NXP_BUFFER_CREATE 0x80040110U
#define NXP_BUFFER_SET 0x80080111U
#define NXP_BUFFER_GET 0x40080112U
#define NXP_NETWORK_CREATE 0x80080120U
#define NXP_OLD_INFERENCE_CREATE 0x80a00130U /* starts the run */
#define NXP_NEW_INFERENCE_CREATE 0x81b00130U
#define NXP_INFERENCE_INVOKE 0x80300133U /* new ABI: starts a run, and can be repeated */
#define NXP_INFERENCE_STATUS 0x80300131U

struct nxp_capabilities {
	struct npu_identity id;
	uint32_t driver_version[3];
};

/* The firmware reads this part of an input buffer, and appends to that of an output buffer. */
struct nxp_extent {
	uint32_t offset;
	uint32_t size;
};

#define NXP_NETWORK_IN_BUFFER 1

struct nxp_network {
	uint32_t type;
	uint32_t buffer_fd;
};

struct nxp_buffers {
	uint32_t count;
	uint32_t fds[NXP_MAX_BUFFERS];
};

struct nxp_ranges {
	uint32_t count;
	uint32_t offsets[NXP_MAX_BUFFERS];
	uint32_t sizes[NXP_MAX_BUFFERS];
};

/* The network is one operator's payload, and its one output is the trace. All else is a model. */
#define NXP_TYPE_OPERATOR 1

struct nxp_counting {
	uint32_t events[NXP_COUNTERS]; /* ordinals; 0 for none */
	uint32_t count_cycles;
};

struct nxp_settings {
	uint32_t type;
	struct nxp_counting counting;
};

struct nxp_inference {
	struct nxp_buffers inputs, outputs;
	union {
		struct nxp_settings old;
		struct {
			uint32_t flash_offset, arena_offset;
			struct nxp_ranges input_ranges, output_ranges;
			struct nxp_settings new;
		};
	};
};

static inline size_t nxp_inference_size(uint32_t request)
{
	return request >> 16 & 0x3fff;
}

static inline struct nxp_settings *nxp_settings_of(struct nxp_inference *inference,
						   uint32_t request)
{
	return request == NXP_OLD_INFERENCE_CREATE ? &inference->old : &inference->new;
}

/* The old ABI's second input. The firmware fills in the addresses. */
struct nxp_layout {
	uint32_t num_inputs, num_outputs;
	uint32_t region_sizes[3];
	uint32_t region_addresses[3][2];
};

enum {
	NXP_STATUS_OK = 0,
	NXP_STATUS_RUNNING = 2,
	NXP_STATUS_ABORTING = 5,
};

struct nxp_status {
	uint32_t status;
	struct nxp_counting counting;
	uint32_t counts[NXP_COUNTERS];
	uint64_t cycles;
};

static inline struct nxp_counting nxp_counting_from(const struct job_counting *counting)
{
	struct nxp_counting converted = { .count_cycles = counting->count_cycles };

	memcpy(converted.events, counting->events, sizeof(converted.events));
	return converted;
}

static inline struct job_counting nxp_counting_to(const struct nxp_counting *counting)
{
	struct job_counting converted = { .count_cycles = counting->count_cycles };

	memcpy(converted.events, counting->events, sizeof(counting->events));
	return converted;
}

/* For an inference that has ended. */
static inline void nxp_fill_report(struct job_report *report, const struct nxp_status *status)
{
	report->state = status->status == NXP_STATUS_OK ? JOB_DONE : JOB_FAILED;
	report->counting = nxp_counting_to(&status->counting);
	report->cycles = status->cycles;
	for (size_t i = 0; i < NXP_COUNTERS; i++)
		report->counts[i] = status->counts[i];
}

_Static_assert(sizeof(struct nxp_inference) == 432 && sizeof(struct nxp_status) == 48 &&
		       sizeof(struct trace_slot) == 48 && sizeof(struct nxp_capabilities) == 52,
	       "NXP's layouts");

/*
 * The capacity of a trace buffer for @size bytes of commands. QREAD rests on few
 * commands for long enough to be seen, so a slot for every fourth word is plenty.
 * A firmware that fills the buffer writes one slot past its end, so that slot
 * must still be inside the last page.
 */
static inline uint32_t nxp_trace_capacity(size_t size)
{
	const size_t page = 4096, slot = sizeof(struct trace_slot), most = 32768;
	size_t wanted = size / 16 + 64 < most ? size / 16 + 64 : most;
	size_t bytes = (wanted * slot + page - 1) / page * page;

	return (uint32_t)((bytes / slot - 1) * slot);
}

/*
 * How many slots hold a run's trace, from slot 1 on; 0 if it is not whole. The
 * size that the firmware returns includes slot 0, which it never writes, and leaves
 * out the last. It is all of the room if the trace did not fit, and also under
 * firmware before lf-6.1.22, which writes no trace.
 */
static inline uint32_t nxp_trace_length(uint32_t returned, uint32_t room)
{
	uint32_t length = returned / sizeof(struct trace_slot);

	return length < room / sizeof(struct trace_slot) ? length : 0;
}

/*
 * Under the new ABI a new buffer is dirty in the CPU's cache, which could overwrite the first
 * trace. Nothing cleans an output buffer, but making a network of it does. Close that at once.
 */
static inline struct nxp_network nxp_cleaning_request(int buffer)
{
	return (struct nxp_network){ NXP_NETWORK_IN_BUFFER, buffer };
}

#endif /* LIB_STACK_NXP_NXP_ABI_H */
