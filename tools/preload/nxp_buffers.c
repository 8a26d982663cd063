// SPDX-License-Identifier: MIT
#include "nxp_buffers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "interpose.h"

/* The kernel's table grows to the highest number in use. */
#define MAX_FIRST_HIDDEN 4096

static size_t num_hidden;
static int device = -1;
static struct trace_buffer *spares;

int hidden_copy(int fd)
{
	struct rlimit limit;
	int copy;

	if (getrlimit(RLIMIT_NOFILE, &limit) || num_hidden >= limit.rlim_cur / 4)
		return -1;
	copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)MIN(limit.rlim_cur / 2, MAX_FIRST_HIDDEN));
	num_hidden += copy >= 0;
	return copy;
}

void hidden_close(int fd)
{
	if (fd < 0)
		return;
	raw_close(fd);
	num_hidden--;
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
	struct trace_buffer *trace;

	if (created <= 0)
		return NULL;
	trace = malloc(sizeof(*trace));
	if (trace) {
		trace->fd = hidden_copy(created);
		trace->capacity = capacity;
		trace->slots = mmap(NULL, capacity, PROT_READ, MAP_SHARED, created, 0);
	}
	raw_close(created);
	if (trace && (trace->fd < 0 || trace->slots == MAP_FAILED)) {
		trace_give_back(trace, false);
		return NULL;
	}
	return trace;
}

struct trace_buffer *trace_take(size_t network_size)
{
	uint32_t capacity = nxp_trace_capacity(network_size);

	for (struct trace_buffer **link = &spares; *link; link = &(*link)->next_spare) {
		struct trace_buffer *trace = *link;

		if (trace->capacity >= capacity) {
			*link = trace->next_spare;
			return trace;
		}
	}
	trace_drop_spares();
	return create_trace(capacity);
}

static void destroy_trace(struct trace_buffer *trace)
{
	if (trace->slots != MAP_FAILED)
		munmap((void *)trace->slots, trace->capacity);
	hidden_close(trace->fd);
	free(trace);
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

void trace_drop_spares(void)
{
	while (spares) {
		struct trace_buffer *trace = spares;

		spares = trace->next_spare;
		destroy_trace(trace);
	}
}
