// SPDX-License-Identifier: MIT
#include "nxp_trace.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "channel.h"
#include "inferences.h"
#include "interpose.h"

static int device = -1;
static struct trace_buffer *spares;

static void destroy_trace(struct trace_buffer *trace)
{
	if (trace->slots != MAP_FAILED)
		munmap((void *)trace->slots, trace->capacity);
	hidden_close(trace->fd);
	free(trace);
}

static void drop_spares(void)
{
	while (spares) {
		struct trace_buffer *trace = spares;

		spares = trace->next_spare;
		destroy_trace(trace);
	}
}

/* A new process must not use the same buffers as its parent. */
static __attribute__((constructor)) void prepare_for_fork(void)
{
	channel_at_fork(NULL, NULL, drop_spares);
}

void trace_set_device(int fd)
{
	hidden_close(device);
	device = hidden_copy(fd);
}

/* The mapping is only read: the new ABI never writes the CPU's cache back for an output. */
static struct trace_buffer *create_trace(uint32_t capacity)
{
	int created = device < 0 ? -1 : raw_ioctl(device, NXP_BUFFER_CREATE, &capacity);
	struct nxp_network cleaning = nxp_cleaning_request(created);
	struct trace_buffer *trace;
	int spare;

	if (created <= 0)
		return NULL;
	spare = raw_ioctl(device, NXP_NETWORK_CREATE, &cleaning);
	if (spare > 0)
		raw_close(spare);
	trace = malloc(sizeof(*trace));
	if (trace) {
		trace->fd = hidden_copy(created);
		trace->capacity = capacity;
		trace->slots = mmap(NULL, capacity, PROT_READ, MAP_SHARED, created, 0);
	}
	raw_close(created);
	if (trace && (trace->fd < 0 || trace->slots == MAP_FAILED)) {
		destroy_trace(trace);
		return NULL;
	}
	return trace;
}

struct trace_buffer *trace_take(uint32_t capacity)
{
	for (struct trace_buffer **link = &spares; *link; link = &(*link)->next_spare) {
		struct trace_buffer *trace = *link;

		if (trace->capacity >= capacity) {
			*link = trace->next_spare;
			return trace;
		}
	}
	drop_spares();
	return create_trace(capacity);
}

void trace_give_back(struct trace_buffer *trace, bool reusable)
{
	if (!reusable) {
		destroy_trace(trace);
		return;
	}
	trace->next_spare = spares;
	spares = trace;
}
