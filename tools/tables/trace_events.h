/* SPDX-License-Identifier: MIT */
/* Writes the Trace Event JSON that Perfetto opens. An opened event still needs its closing brace. */
#ifndef TOOLS_TABLES_TRACE_EVENTS_H
#define TOOLS_TABLES_TRACE_EVENTS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Above any Linux process or thread, so that a trace of the system can be laid beside this one. */
#define TRACE_NPU_PID (1 << 30)
#define TRACE_MAX_LANES 32

struct trace {
	FILE *out;
	uint64_t events;
	uint32_t num_rows;
};

/* A row of the timeline. */
struct trace_row {
	uint32_t pid, tid;
};

/* The slices of one row must nest, so those that overlap get rows of their own, as needed. */
struct trace_lanes {
	uint32_t pid;
	const char *name;
	size_t count;
	struct {
		uint32_t tid;
		uint64_t end_ns;
	} lanes[TRACE_MAX_LANES];
};

/* Finds a row that is free for this time. False if there is none. */
bool trace_take_lane(struct trace *trace, struct trace_lanes *lanes, uint64_t start_ns,
		     uint64_t end_ns, struct trace_row *row);

void trace_open_event(struct trace *trace, char phase, const char *name, struct trace_row row);
void trace_open_slice(struct trace *trace, const char *name, struct trace_row row,
		      uint64_t start_ns, uint64_t end_ns);
/* The same for a slice that lies inside another. */
void trace_open_inner_slice(struct trace *trace, const char *name, struct trace_row row,
			    uint64_t start_ns, uint64_t end_ns);
/* With the comma before it. */
void trace_put_time(struct trace *trace, const char *key, uint64_t ns);
/* @what is "process_name" or "thread_name". */
void trace_put_name(struct trace *trace, const char *what, struct trace_row row, const char *name);

#endif /* TOOLS_TABLES_TRACE_EVENTS_H */
