// SPDX-License-Identifier: GPL-2.0-only
/*
 * The second PMU of an NPU, which counts the jobs of one process and its children.
 *
 * A task sleeps while its job runs, so an event cannot count while it is scheduled in.
 * It holds a counter for as long as it exists, and has an account, to which the jobs that
 * are submitted while it is scheduled in are credited. Inherited events share that account,
 * since a child may exit before its job ends.
 */

#include <linux/capability.h>
#include <linux/module.h>

#include "accounts.h"
#include "compat.h"
#include "events.h"
#include "owner/power.h"
#include "pmu.h"
#include "sampler/timer.h"
#include "state.h"
#include "sysfs.h"
#include "task_pmu.h"
#include "watchdog.h"

static int ethosu_task_event_open(struct ethosu_npu *npu, struct perf_event *event)
{
	unsigned long flags = ethosu_lock(npu);
	int ret;

	/* In the middle of perf's changes on another CPU, counters that are in use look free. */
	while (ethosu_events_are_changing(npu)) {
		ethosu_unlock(npu, flags);
		cpu_relax();
		flags = ethosu_lock(npu);
	}

	ret = ethosu_account_open(npu, event);
	if (ret >= 0) {
		event->hw.idx = ret;
		ret = ethosu_events_reserve(npu, event);
		if (ret)
			ethosu_account_close(npu, event->hw.idx);
	}
	ethosu_unlock_and_kick(npu, flags);
	return ret;
}

static void ethosu_task_event_destroy(struct perf_event *event)
{
	struct ethosu_npu *npu = to_ethosu_pmu(event->pmu)->npu;
	unsigned long flags = ethosu_lock(npu);

	ethosu_account_close(npu, event->hw.idx);
	ethosu_events_unreserve(npu, event);
	ethosu_unlock_and_kick(npu, flags);
	ethosu_power_put(npu, false);
}

static int ethosu_task_event_check(struct ethosu_npu *npu, struct perf_event *event)
{
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	if (event_has_any_exclude_flag(event) || !(event->attach_state & PERF_ATTACH_TASK) ||
	    event->attr.config1 || event->attr.config2)
		return -EINVAL;
	if (!perfmon_capable())
		return -EACCES;

	if (!npu->state->exact_jobs) {
		dev_notice_ratelimited(npu->dev,
				       "ethosu_pmu: cannot count one process, since the NPU's driver does not tell who submits a job. Count all with %s\n",
				       npu->name);
		return -EOPNOTSUPP;
	}
	return ethosu_board_check_config(&npu->board, event->attr.config);
}

static int ethosu_task_event_init(struct perf_event *event)
{
	struct ethosu_npu *npu = to_ethosu_pmu(event->pmu)->npu;
	int ret;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* An error here would fail the fork(). */
	if (event->parent) {
		event->hw.idx = event->parent->hw.idx;
		return 0;
	}

	ret = ethosu_task_event_check(npu, event);
	if (ret)
		return ret;
	ret = ethosu_power_get(npu, false);
	if (ret)
		return ret;
	ret = ethosu_task_event_open(npu, event);
	if (ret) {
		ethosu_power_put(npu, false);
		return ret;
	}

	ethosu_watchdog_start(npu);
	event->destroy = ethosu_task_event_destroy;
	return 0;
}

static void ethosu_task_event_start(struct perf_event *event, int flags)
{
	ethosu_account_enable_for_current(to_ethosu_pmu(event->pmu)->npu, event->hw.idx, true);
	event->hw.state = 0;
}

/* Without PERF_EF_UPDATE perf is only throttling a sibling, which must cost no job. */
static void ethosu_task_event_stop(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_UPDATE)
		ethosu_account_enable_for_current(to_ethosu_pmu(event->pmu)->npu, event->hw.idx,
						  false);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* The count itself changes only when a job ends. */
static void ethosu_task_event_read(struct perf_event *event)
{
	ethosu_account_show_gaps(to_ethosu_pmu(event->pmu)->npu, event->hw.idx, event);
}

static int ethosu_task_event_add(struct perf_event *event, int flags)
{
	ethosu_task_event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		ethosu_task_event_start(event, flags);
	return 0;
}

static void ethosu_task_event_del(struct perf_event *event, int flags)
{
	ethosu_task_event_read(event);
	ethosu_task_event_stop(event, PERF_EF_UPDATE);
}

int ethosu_task_pmu_register(struct ethosu_npu *npu)
{
	struct ethosu_pmu *pmu = kzalloc_obj(*pmu, GFP_KERNEL);
	int ret;

	if (!pmu)
		return -ENOMEM;

	pmu->npu = npu;
	pmu->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = ethosu_sysfs_task_groups(npu->pmu),
		.task_ctx_nr = perf_sw_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = ethosu_task_event_init,
		.add = ethosu_task_event_add,
		.del = ethosu_task_event_del,
		.start = ethosu_task_event_start,
		.stop = ethosu_task_event_stop,
		.read = ethosu_task_event_read,
	};

	ret = perf_pmu_register(&pmu->pmu, npu->task_name, -1);
	if (ret)
		kfree(pmu);
	else
		npu->task_pmu = pmu;
	return ret;
}

void ethosu_task_pmu_unregister(struct ethosu_npu *npu)
{
	if (npu->task_pmu && ethosu_unregister_task_pmu(&npu->task_pmu->pmu))
		kfree(npu->task_pmu);
}
