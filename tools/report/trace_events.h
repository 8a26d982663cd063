/* SPDX-License-Identifier: MIT */
/* Writes the Trace Event JSON that Perfetto opens. An opened event still needs its closing brace. */
#ifndef TOOLS_REPORT_TRACE_EVENTS_H
#define TOOLS_REPORT_TRACE_EVENTS_H

#include <stdint.h>
#include <stdio.h>

/* A row of the timeline. */
struct trace_row {
	uint32_t pid, tid;
};

void trace_open_event(FILE *out, char phase, const char *name, struct trace_row row);
void trace_open_slice(FILE *out, const char *name, struct trace_row row, uint64_t start_ns,
		      uint64_t end_ns);
/* With the comma before it. */
void trace_put_time(FILE *out, const char *key, uint64_t ns);
/* @what is "process_name" or "thread_name". */
void trace_put_name(FILE *out, const char *what, struct trace_row row, const char *name);

#endif /* TOOLS_REPORT_TRACE_EVENTS_H */
