/* SPDX-License-Identifier: MIT */
/* The descriptors and trace buffers that the shim holds of NXP's driver. The caller locks. */
#ifndef PRELOAD_NXP_BUFFERS_H
#define PRELOAD_NXP_BUFFERS_H

#include "stack/nxp/nxp_abi.h"

/*
 * Returns a copy of @fd, far above the application's own numbers. It returns -1
 * rather than use more than a quarter of the descriptors that the process may have.
 */
int hidden_copy(int fd);
void hidden_close(int fd);

struct trace_buffer {
	struct trace_buffer *next_spare;
	int fd;
	uint32_t capacity;
	const struct nxp_slot *slots;
};

/* Names the device that trace buffers are created on. */
void trace_set_device(int fd);
/* For a network of this size. NULL if there is no memory or descriptor for it. */
struct trace_buffer *trace_take(size_t network_size);
/* One that the firmware may still write to is not @reusable. */
void trace_give_back(struct trace_buffer *trace, bool reusable);
/* A new process must not use the same buffers as its parent. */
void trace_drop_spares(void);

#endif /* PRELOAD_NXP_BUFFERS_H */
