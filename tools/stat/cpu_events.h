/* SPDX-License-Identifier: MIT */
/* CPU events, named and encoded by libpfm4. Functions return an exit code. */
#ifndef TOOLS_STAT_CPU_EVENTS_H
#define TOOLS_STAT_CPU_EVENTS_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

#include "value.h"

#define MAX_CPU_EVENTS 32

struct cpu_reading {
	uint64_t count, enabled_ns, running_ns;
};

struct cpu_event {
	char *name;
	struct perf_event_attr attr;
	int *fds;
	size_t num_fds;
	struct cpu_reading last;
	struct value total; /* between the last two reads */
	double coverage; /* the share of that time in which it had a counter */
};

struct cpu_events {
	struct cpu_event events[MAX_CPU_EVENTS];
	size_t count;
};

int cpu_events_parse(struct cpu_events *cpu, const char *list);
/* Counts @pid and its children from its exec or, if it is -1, every CPU from now. */
int cpu_events_open(struct cpu_events *cpu, pid_t pid);
void cpu_events_read(struct cpu_events *cpu);
void cpu_events_free(struct cpu_events *cpu);

#endif /* TOOLS_STAT_CPU_EVENTS_H */
