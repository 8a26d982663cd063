// SPDX-License-Identifier: MIT
#include "rotation.h"

#include <errno.h>
#include <stdlib.h>

#include "error.h"

static bool is_placed(const struct ethosu_rotation *rotation, const struct ethosu_event *event)
{
	for (size_t i = 0; i < rotation->num_groups; i++) {
		if (ethosu_group_find(&rotation->groups[i], event) >= 0)
			return true;
	}
	return ethosu_group_find(&rotation->resident, event) >= 0;
}

static int place(struct ethosu_rotation *rotation, const struct ethosu_event *event, size_t room,
		 struct ethosu_mon_error *error)
{
	struct ethosu_group *groups = rotation->groups;

	/*
	 * An owner that zeroes the counters at each job can cause a gap for events that
	 * move between jobs. In groups of their own, they spoil no other event's turn.
	 */
	for (size_t i = 0; i < rotation->num_groups; i++) {
		uint32_t differences = groups[i].members[0]->public.flags ^ event->public.flags;

		if (!(differences & ETHOSU_MON_EVENT_IDLE) &&
		    ethosu_group_add(&groups[i], event, room))
			return 0;
	}

	groups = reallocarray(rotation->groups, rotation->num_groups + 1, sizeof(*groups));
	if (!groups)
		return fail_memory(error);

	rotation->groups = groups;
	groups[rotation->num_groups] = (struct ethosu_group){ 0 };
	if (!ethosu_group_add(&groups[rotation->num_groups++], event, room))
		return fail(error, ENOSPC, "the NPU has no counter for %s", event->public.name);
	return 0;
}

int ethosu_rotation_plan(struct ethosu_rotation *rotation, const struct ethosu_mon_events *events,
			 const struct ethosu_pmu *pmu, bool may_rotate,
			 struct ethosu_mon_error *error)
{
	struct ethosu_group *resident = &rotation->resident;
	int ret;

	ret = ethosu_group_add_all(resident, events, pmu, may_rotate ? NULL : error);
	if (!ret || !may_rotate)
		return ret;

	/* Most figures are a share of npu_active, so it never waits for a turn. */
	*resident = (struct ethosu_group){ 0 };
	for (size_t i = 0; i < events->count; i++) {
		const struct ethosu_event *event = &events->items[i];

		if (!event->takes_counter || event->public.code == ETHOSU_CODE_NPU_ACTIVE)
			ethosu_group_add(resident, event, pmu->can.num_counters);
	}

	for (size_t i = 0; i < events->count; i++) {
		if (is_placed(rotation, &events->items[i]))
			continue;
		ret = place(rotation, &events->items[i],
			    pmu->can.num_counters - resident->num_counters, error);
		if (ret)
			return ret;
	}
	return 0;
}

int ethosu_rotation_start(struct ethosu_rotation *rotation, const struct ethosu_pmu *pmu,
			  int sampler_fd, struct ethosu_mon_error *error)
{
	int ret = ethosu_group_open(&rotation->resident, pmu, -1, error);
	uint64_t values[ETHOSU_GROUP_SIZE];

	for (size_t i = 0; !ret && i < rotation->num_groups; i++)
		ret = ethosu_group_open(&rotation->groups[i], pmu, sampler_fd, error);
	if (!ret)
		ret = ethosu_rotation_restore(rotation, error);
	return ret ? ret : ethosu_group_read(&rotation->resident, values, error);
}

int ethosu_rotation_restore(struct ethosu_rotation *rotation, struct ethosu_mon_error *error)
{
	return ethosu_group_switch(&rotation->resident, true, error);
}

bool ethosu_rotation_is_evicted(const struct ethosu_rotation *rotation)
{
	uint64_t values[ETHOSU_GROUP_SIZE];

	return ethosu_group_read(&rotation->resident, values, NULL) == -EBUSY;
}

void ethosu_rotation_close(struct ethosu_rotation *rotation)
{
	for (size_t i = 0; i < rotation->num_groups; i++)
		ethosu_group_close(&rotation->groups[i]);
	ethosu_group_close(&rotation->resident);
	free(rotation->groups);
	*rotation = (struct ethosu_rotation){ 0 };
}
