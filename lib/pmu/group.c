// SPDX-License-Identifier: MIT
#include "group.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "error.h"
#include "holders.h"

static int open_attr(struct perf_event_attr *attr, pid_t thread, int cpu, int leader)
{
	return (int)syscall(SYS_perf_event_open, attr, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

/* The driver takes events on one CPU only, and chooses another if that one goes offline. */
static int open_system_wide(const struct ethosu_pmu *pmu, struct perf_event_attr *attr, int leader)
{
	for (int tried = -1;;) {
		int cpu = ethosu_pmu_get_cpu(pmu, NULL), fd;

		if (cpu < 0 || cpu == tried) {
			errno = cpu < 0 ? -cpu : EINVAL;
			return -1;
		}
		fd = open_attr(attr, -1, cpu, leader);
		if (fd >= 0 || errno != EINVAL)
			return fd;
		tried = cpu;
	}
}

static int fail_busy(struct ethosu_mon_error *error)
{
	char users[256];

	ethosu_list_perf_users(users, sizeof(users));
	return fail(
		error, EBUSY,
		"another program holds the NPU's counters or its channel filter: stop it, or count fewer events, or the same ones as it does%s%s",
		*users ? ". These use perf events now: " : "", users);
}

int ethosu_perf_open(const struct ethosu_pmu *pmu, struct perf_event_attr *attr, int leader,
		     const char *name, struct ethosu_mon_error *error)
{
	int fd;

	attr->size = sizeof(*attr);
	attr->type = pmu->type;
	attr->disabled = leader < 0;
	attr->pinned = leader < 0;
	attr->inherit = pmu->thread != 0;
	attr->inherit_thread = attr->inherit;
	fd = pmu->thread ? open_attr(attr, pmu->thread, -1, leader) :
			   open_system_wide(pmu, attr, leader);
	if (fd >= 0)
		return fd;

	if (errno == EBUSY)
		return fail_busy(error);
	if (errno == EACCES || errno == EPERM)
		return fail(error, EACCES,
			    "no permission to count on %s: run as root, or with CAP_PERFMON and "
			    "kernel.perf_event_paranoid at 2 or less. Lowering that setting alone "
			    "is not enough",
			    pmu->name);
	if (errno == EOPNOTSUPP)
		return fail(error, EOPNOTSUPP,
			    "this board cannot count %s. 'ethosu-mon list' shows what it can count",
			    name);
	if (errno == EMFILE)
		return fail(error, EMFILE, "each event takes a file descriptor: raise 'ulimit -n'");
	return fail_errno(error, "cannot open %s on %s", name, pmu->name);
}

/* The NPU has one channel setting, and one switch that makes all port events obey it. */
static bool filters_conflict(const struct ethosu_event *a, const struct ethosu_event *b)
{
	uint64_t differences = a->public.config ^ b->public.config;

	if (a->kind == ETHOSU_KIND_PORT && b->kind == ETHOSU_KIND_PORT &&
	    differences & ETHOSU_PMU_CONFIG_AXI_FILTER)
		return true;

	return a->public.flags & b->public.flags & ETHOSU_MON_EVENT_FILTERED &&
	       differences & (ETHOSU_PMU_CONFIG_AXI_CHANNEL | ETHOSU_PMU_CONFIG_AXI_PORT);
}

static const struct ethosu_event *find_conflict(const struct ethosu_group *group,
						const struct ethosu_event *event)
{
	for (size_t i = 0; i < group->num_members; i++) {
		if (filters_conflict(group->members[i], event))
			return group->members[i];
	}
	return NULL;
}

int ethosu_group_find(const struct ethosu_group *group, const struct ethosu_event *event)
{
	for (size_t i = 0; i < group->num_members; i++) {
		if (group->members[i]->public.config == event->public.config)
			return (int)i;
	}
	return -1;
}

bool ethosu_group_add(struct ethosu_group *group, const struct ethosu_event *event,
		      size_t max_counters)
{
	size_t needed = group->num_counters + event->takes_counter;

	if (ethosu_group_find(group, event) >= 0)
		return true;
	if (needed > max_counters || needed > ETHOSU_PMU_MAX_COUNTERS ||
	    find_conflict(group, event))
		return false;

	group->members[group->num_members++] = event;
	group->num_counters = needed;
	return true;
}

int ethosu_group_add_all(struct ethosu_group *group, const struct ethosu_mon_events *events,
			 const struct ethosu_pmu *pmu, struct ethosu_mon_error *error)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct ethosu_event *event = &events->items[i];
		const struct ethosu_event *rival = find_conflict(group, event);

		if (rival)
			return fail(error, ENOSPC,
				    "%s and %s need different channel filters, and the NPU has one",
				    rival->public.name, event->public.name);
		if (!ethosu_group_add(group, event, pmu->can.num_counters))
			return fail(
				error, ENOSPC,
				"more events than counters: %s counts %u at once beside cycle%s, "
				"which leaves no room for %s",
				pmu->name, pmu->can.num_counters,
				pmu->can.free_active ? " and npu_active" : "", event->public.name);
	}
	return 0;
}

int ethosu_group_open(struct ethosu_group *group, const struct ethosu_pmu *pmu, int leader,
		      struct ethosu_mon_error *error)
{
	bool leads = leader < 0;

	group->opener = leads ? getpid() : 0;
	for (size_t i = 0; i < group->num_members; i++) {
		const struct ethosu_mon_event *event = &group->members[i]->public;
		struct perf_event_attr attr = {
			.config = event->config,
			.read_format = leads ? PERF_FORMAT_GROUP : 0,
		};
		int fd = ethosu_perf_open(pmu, &attr, leader, event->name, error);

		if (fd < 0)
			return fd;
		group->fds[group->num_open++] = fd;
		if (leads)
			leader = group->fds[0];
	}
	return 0;
}

void ethosu_group_close(struct ethosu_group *group)
{
	/* A child of fork() may still hold the descriptors, and would keep them counting. */
	if (group->opener && group->opener == getpid())
		ethosu_group_switch(group, false, NULL);

	/* The leader goes last, or the others would each start to count alone. */
	while (group->num_open)
		close(group->fds[--group->num_open]);
}

int ethosu_group_switch(const struct ethosu_group *group, bool on, struct ethosu_mon_error *error)
{
	if (group->num_open &&
	    ioctl(group->fds[0], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
		return fail_errno(error, "cannot %s counting", on ? "start" : "stop");
	return 0;
}

int ethosu_group_read(const struct ethosu_group *group, uint64_t values[ETHOSU_GROUP_SIZE],
		      struct ethosu_mon_error *error)
{
	struct {
		uint64_t count;
		uint64_t values[ETHOSU_GROUP_SIZE];
	} reply = { 0 };
	ssize_t size = group->num_open ? read(group->fds[0], &reply, sizeof(reply)) : 1;

	if (size < 0)
		return fail_errno(error, "cannot read the counters");
	if (!size)
		return error ? fail_busy(error) : -EBUSY;

	memcpy(values, reply.values, sizeof(reply.values));
	return 0;
}
