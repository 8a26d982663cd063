// SPDX-License-Identifier: MIT
#include "cpu_events.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "array.h"
#include "cli/message.h"
#include "cpu_names.h"

#define SEPARATORS ", \t\r\n"

static bool is_repeat(const struct cpu_events *cpu, const char *name, size_t length)
{
	for (size_t i = 0; i < cpu->count; i++) {
		const char *known = cpu->events[i].name;

		if (strlen(known) == length && !strncasecmp(known, name, length))
			return true;
	}
	return false;
}

int cpu_events_parse(struct cpu_events *cpu, const char *list)
{
	for (size_t length; *(list += strspn(list, SEPARATORS)); list += length) {
		struct cpu_event *event = &cpu->events[cpu->count];
		const char *problem;

		length = strcspn(list, SEPARATORS);
		if (is_repeat(cpu, list, length))
			continue;
		if (cpu->count == MAX_CPU_EVENTS)
			return usage_error("--cpu-events takes at most %d events", MAX_CPU_EVENTS);

		cpu->count++;
		event->name = must(strndup(list, length));
		problem = cpu_name_encode(event->name, &event->attr, sizeof(event->attr));
		if (problem)
			return usage_error(
				"CPU event '%s': %s. Names are libpfm4's, such as cycles, "
				"instructions or task-clock",
				event->name, problem);
	}
	return 0;
}

static int open_event(struct cpu_event *event, pid_t pid)
{
	long num_cpus = pid < 0 ? sysconf(_SC_NPROCESSORS_CONF) : 1;

	event->attr.size = sizeof(event->attr);
	event->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	event->attr.inherit = pid >= 0;
	event->attr.disabled = pid >= 0;
	event->attr.enable_on_exec = pid >= 0;
	event->fds = must(calloc(num_cpus, sizeof(*event->fds)));

	for (int i = 0; i < num_cpus; i++) {
		long fd = syscall(SYS_perf_event_open, &event->attr, pid, pid < 0 ? i : -1, -1,
				  PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0)
			event->fds[event->num_fds++] = (int)fd;
		else if (errno != ENODEV || pid >= 0) /* not just an offline CPU */
			return failure("cannot count the CPU event %s: %s", event->name,
				       errno == ENOENT ? "this CPU or kernel lacks it" :
							 strerror(errno));
	}
	return 0;
}

int cpu_events_open(struct cpu_events *cpu, pid_t pid)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < cpu->count; i++)
		ret = open_event(&cpu->events[i], pid);
	return ret;
}

static enum value_unit unit_of(const struct perf_event_attr *attr)
{
	bool is_clock = attr->config == PERF_COUNT_SW_TASK_CLOCK ||
			attr->config == PERF_COUNT_SW_CPU_CLOCK;

	return attr->type == PERF_TYPE_SOFTWARE && is_clock ? UNIT_NS : UNIT_COUNT;
}

static void read_event(struct cpu_event *event)
{
	struct cpu_reading sum = { 0 }, one;
	uint64_t count, enabled_ns, running_ns;

	event->total = value_unknown(unit_of(&event->attr), NULL);
	event->coverage = 0;
	for (size_t i = 0; i < event->num_fds; i++) {
		if (read(event->fds[i], &one, sizeof(one)) != sizeof(one))
			return;
		sum.count += one.count;
		sum.enabled_ns += one.enabled_ns;
		sum.running_ns += one.running_ns;
	}

	count = sum.count - event->last.count;
	enabled_ns = sum.enabled_ns - event->last.enabled_ns;
	running_ns = sum.running_ns - event->last.running_ns;
	event->last = sum;

	if (running_ns == enabled_ns) {
		event->total = value_count(event->total.unit, count);
		event->coverage = 1;
	} else if (running_ns) {
		event->coverage = (double)running_ns / (double)enabled_ns;
		event->total = value_estimate(event->total.unit,
					      round((double)count / event->coverage), NAN);
	}
}

void cpu_events_read(struct cpu_events *cpu)
{
	for (size_t i = 0; i < cpu->count; i++)
		read_event(&cpu->events[i]);
}

void cpu_events_free(struct cpu_events *cpu)
{
	for (struct cpu_event *event = cpu->events; event != array_end(cpu->events, cpu->count);
	     event++) {
		while (event->num_fds)
			close(event->fds[--event->num_fds]);
		free(event->fds);
		free(event->name);
	}
}
