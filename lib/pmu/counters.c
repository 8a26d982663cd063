// SPDX-License-Identifier: MIT
/*
 * Region counters. The sums are kept here and not in the kernel, because CPU
 * hotplug switches stopped events back on.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "group.h"

struct ethosu_mon_counters {
	struct ethosu_mon_events *events;
	struct ethosu_group group; /* never opened: each of the next is a copy */
	struct ethosu_group *opened; /* one for the system, or one for each thread */
	size_t num_opened;
	uint64_t last_read[ETHOSU_GROUP_SIZE];
	uint64_t sums[ETHOSU_GROUP_SIZE];
	bool running;
};

/* The first member of the group. */
static const struct ethosu_event gaps_event = {
	.public.name = "gaps",
	.public.config = ETHOSU_PMU_EVENT_GAPS,
	.public.flags = ETHOSU_MON_EVENT_FREE,
};

static int read_totals(const struct ethosu_mon_counters *counters,
		       uint64_t totals[ETHOSU_GROUP_SIZE], struct ethosu_mon_error *error)
{
	memset(totals, 0, ETHOSU_GROUP_SIZE * sizeof(*totals));
	for (size_t i = 0; i < counters->num_opened; i++) {
		uint64_t values[ETHOSU_GROUP_SIZE];
		int ret = ethosu_group_read(&counters->opened[i], values, error);

		if (ret)
			return ret;
		for (size_t member = 0; member < counters->group.num_members; member++)
			totals[member] += values[member];
	}
	return 0;
}

static int switch_all(const struct ethosu_mon_counters *counters, bool on,
		      struct ethosu_mon_error *error)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < counters->num_opened; i++)
		ret = ethosu_group_switch(&counters->opened[i], on, error);
	return ret;
}

static int update(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error)
{
	uint64_t values[ETHOSU_GROUP_SIZE];
	int ret;

	if (!counters->running)
		return 0;

	ret = read_totals(counters, values, error);
	if (ret)
		return ret;

	for (size_t i = 0; i < counters->group.num_members; i++) {
		counters->sums[i] += values[i] - counters->last_read[i];
		counters->last_read[i] = values[i];
	}
	return 0;
}

static int open_copy(struct ethosu_mon_counters *counters, const struct ethosu_pmu *pmu,
		     struct ethosu_mon_error *error)
{
	struct ethosu_group *opened = reallocarray(counters->opened, counters->num_opened + 1,
						   sizeof(*opened));

	if (!opened)
		return fail_memory(error);

	counters->opened = opened;
	opened[counters->num_opened] = counters->group;
	return ethosu_group_open(&opened[counters->num_opened++], pmu, -1, error);
}

static int is_thread(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* A thread that starts later inherits the events of the one that starts it. */
static int open_for_threads(struct ethosu_mon_counters *counters, struct ethosu_pmu pmu,
			    struct ethosu_mon_error *error)
{
	int ret = ethosu_pmu_choose_task_pmu(&pmu, error), count;
	struct dirent **threads;

	if (ret)
		return ret;
	count = scandir("/proc/self/task", &threads, is_thread, NULL);
	if (count < 0)
		return fail_errno(error, "cannot list /proc/self/task");

	for (int i = 0; i < count; i++) {
		pmu.thread = (pid_t)strtol(threads[i]->d_name, NULL, 10);
		if (!ret)
			ret = open_copy(counters, &pmu, error);
		/* It has ended meanwhile. */
		if (ret == -ESRCH)
			ret = 0;
		free(threads[i]);
	}
	free((void *)threads);
	return ret;
}

static int configure(const struct ethosu_mon_npu *npu, const char *list, bool own_jobs,
		     struct ethosu_mon_counters **result, struct ethosu_mon_error *error)
{
	struct ethosu_mon_counters *counters = calloc(1, sizeof(*counters));
	int ret;

	if (!counters)
		return fail_memory(error);

	ethosu_group_add(&counters->group, &gaps_event, 0);
	ret = ethosu_events_resolve(&npu->pmu, list, &counters->events, error);
	if (!ret)
		ret = ethosu_group_add_all(&counters->group, counters->events, &npu->pmu, error);
	if (!ret)
		ret = own_jobs ? open_for_threads(counters, npu->pmu, error) :
				 open_copy(counters, &npu->pmu, error);
	if (ret)
		ethosu_mon_counters_free(counters);
	else
		*result = counters;
	return ret;
}

int ethosu_mon_counters_configure(const struct ethosu_mon_npu *npu, const char *list,
				  struct ethosu_mon_counters **result,
				  struct ethosu_mon_error *error)
{
	return configure(npu, list, false, result, error);
}

int ethosu_mon_counters_configure_process(const struct ethosu_mon_npu *npu, const char *list,
					  struct ethosu_mon_counters **result,
					  struct ethosu_mon_error *error)
{
	int ret = configure(npu, list, true, result, error);

	if (ret == -EOPNOTSUPP && !npu->info.exact_boundaries)
		return fail(
			error, EOPNOTSUPP,
			"this board cannot count one process, since the NPU's driver does not tell who submits a job");
	return ret;
}

void ethosu_mon_counters_free(struct ethosu_mon_counters *counters)
{
	if (!counters)
		return;

	for (size_t i = 0; i < counters->num_opened; i++)
		ethosu_group_close(&counters->opened[i]);
	free(counters->opened);
	ethosu_mon_events_free(counters->events);
	free(counters);
}

int ethosu_mon_counters_reset(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error)
{
	int ret = update(counters, error);

	if (!ret)
		memset(counters->sums, 0, sizeof(counters->sums));
	return ret;
}

int ethosu_mon_counters_start(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error)
{
	uint64_t gaps_before = counters->last_read[0];
	int ret;

	if (counters->running)
		return 0;

	ret = switch_all(counters, true, error);
	if (!ret)
		ret = read_totals(counters, counters->last_read, error);
	if (ret)
		return ret;

	/* A gap that is already open is counted as the group is switched on. */
	counters->sums[0] += counters->last_read[0] - gaps_before;
	counters->running = true;
	return 0;
}

int ethosu_mon_counters_stop(struct ethosu_mon_counters *counters, struct ethosu_mon_error *error)
{
	int ret = switch_all(counters, false, error);

	if (ret)
		return ret;

	ret = update(counters, error);
	if (ret)
		counters->sums[0]++;
	counters->running = false;
	return ret;
}

static int read_range(struct ethosu_mon_counters *counters, size_t first, size_t count,
		      uint64_t *values, struct ethosu_mon_error *error)
{
	const struct ethosu_event *events = &counters->events->items[first];
	int ret = update(counters, error);

	if (ret)
		return ret;

	for (size_t i = 0; i < count; i++)
		values[i] = counters->sums[ethosu_group_find(&counters->group, &events[i])];
	return counters->sums[0] != 0;
}

int ethosu_mon_counters_read(struct ethosu_mon_counters *counters, size_t index, uint64_t *value,
			     struct ethosu_mon_error *error)
{
	if (index >= counters->events->count)
		return fail(error, EINVAL, "there is no event %zu in a list of %zu", index,
			    counters->events->count);

	return read_range(counters, index, 1, value, error);
}

int ethosu_mon_counters_read_all(struct ethosu_mon_counters *counters, uint64_t *values,
				 size_t num_values, struct ethosu_mon_error *error)
{
	if (num_values < counters->events->count)
		return fail(error, EINVAL, "%zu events do not fit in %zu values",
			    counters->events->count, num_values);

	return read_range(counters, 0, counters->events->count, values, error);
}
