/* SPDX-License-Identifier: MIT */
/* CPU events, named and encoded by libpfm4. Functions return an exit code. */
#ifndef TOOLS_STAT_CPU_EVENTS_H
#define TOOLS_STAT_CPU_EVENTS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "frames/tally.h"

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
	struct total total; /* between the last two reads */
};

struct cpu_events {
	struct cpu_event events[MAX_CPU_EVENTS];
	size_t count;
};

int cpu_events_parse(struct cpu_events *cpu, const char *list);
/* Counts @pid and its children from its exec or, if it is -1, every CPU from now. */
int cpu_events_open(struct cpu_events *cpu, pid_t pid);
void cpu_events_read(struct cpu_events *cpu);
/* It counts nanoseconds, as task-clock does. */
bool cpu_event_is_time(const struct cpu_event *event);
void cpu_events_free(struct cpu_events *cpu);

#endif /* TOOLS_STAT_CPU_EVENTS_H */
