/* SPDX-License-Identifier: MIT */
/* The trace buffers that the shim holds of NXP's driver. The caller locks. */
#ifndef PRELOAD_NXP_TRACE_H
#define PRELOAD_NXP_TRACE_H

#include "stack/nxp/nxp_abi.h"

/* Enough for the moment at which a job starts. The firmware then stops writing. */
#define SHORT_TRACE_CAPACITY (2 * sizeof(struct trace_slot))

struct trace_buffer {
	struct trace_buffer *next_spare;
	int fd;
	uint32_t capacity;
	const struct trace_slot *slots;
};

/* Names the device that trace buffers are created on. */
void trace_set_device(int fd);
/* It has at least this @capacity. NULL if there is no memory or descriptor for it. */
struct trace_buffer *trace_take(uint32_t capacity);
/* One that the firmware may still write to is not @reusable. */
void trace_give_back(struct trace_buffer *trace, bool reusable);

#endif /* PRELOAD_NXP_TRACE_H */
