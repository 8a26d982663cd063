// SPDX-License-Identifier: GPL-2.0-only
/* The perf callbacks, and CPU hotplug. */

#include <linux/bitfield.h>
#include <linux/capability.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "accounts.h"
#include "compat.h"
#include "events.h"
#include "lock.h"
#include "owner/power.h"
#include "pmu.h"
#include "sampler/ring.h"
#include "sampler/samplers.h"
#include "sampler/timer.h"
#include "slots.h"
#include "sysfs.h"
#include "update.h"
#include "watchdog.h"

/* A sampling leader reads its siblings one by one. The first read can check for them all. */
#define RECENT_CHECK_NS	(10 * NSEC_PER_USEC)

static enum cpuhp_state hotplug_state;

static bool ethosu_group_add(struct ethosu_pmu *pmu, struct ethosu_slots *slots,
			     struct perf_event *member)
{
	/* perf record samples our counts from a cpu-clock leader. */
	if (member->pmu != &pmu->pmu)
		return is_software_event(member);
	if (!ethosu_event_needs_slot(member) || (member->hw.flags & ETHOSU_EVENT_IN_TURNS))
		return true;
	return ethosu_slots_add(slots, &pmu->npu->board, ethosu_count_of(member)->info,
				member->attr.config) >= 0;
}

static bool ethosu_group_fits(struct ethosu_pmu *pmu, struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct ethosu_slots slots = {};

	if (leader == event)
		return true;
	if (ethosu_joining_deadlocks(leader, &pmu->pmu))
		return false;

	for_each_sibling_event(sibling, leader)
		if (!ethosu_group_add(pmu, &slots, sibling))
			return false;
	return ethosu_group_add(pmu, &slots, leader) && ethosu_group_add(pmu, &slots, event);
}

static int ethosu_event_parse(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);
	struct perf_event *leader = event->group_leader;
	int ret;

	if (ethosu_event_is_sampler(event)) {
		struct ethosu_sampler *sampler = ethosu_sampler_create(event);

		if (IS_ERR(sampler))
			return PTR_ERR(sampler);
		count->sampler = sampler;
		return 0;
	}

	if (event->attr.config1 || event->attr.config2)
		return -EINVAL;
	ret = ethosu_board_check_config(&npu->board, event->attr.config);
	if (ret)
		return ret;

	count->info = ethosu_product_find_event(npu->board.product, event->attr.config);
	if (ethosu_event_needs_slot(event) && leader->pmu == event->pmu &&
	    ethosu_event_is_sampler(leader))
		count->turn_jobs = FIELD_GET(ETHOSU_PMU_SAMPLER_TURN_JOBS, leader->attr.config2);
	event->hw.flags = count->turn_jobs ? ETHOSU_EVENT_IN_TURNS : 0;
	return 0;
}

/* Where counts come only with a job's end, an event gets those of whole jobs. */
static int ethosu_event_open_account(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);
	unsigned long flags;

	if (!npu->board.counts_at_end || count->turn_jobs ||
	    !(ethosu_event_is_hardware(event) || event->attr.config == ETHOSU_PMU_EVENT_JOBS))
		return 0;

	flags = ethosu_lock(npu);
	count->account = ethosu_account_open(npu, event);
	ethosu_unlock(npu, flags);
	return min(count->account, 0);
}

static void ethosu_event_free_count(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_count *count = ethosu_count_of(event);

	if (count->account >= 0) {
		unsigned long flags = ethosu_lock(npu);

		ethosu_account_close(npu, count->account);
		ethosu_unlock(npu, flags);
	}
	kfree(count->sampler);
	kfree(count);
}

static bool ethosu_event_keeps_awake(const struct perf_event *event)
{
	return ethosu_event_is_sampler(event) &&
	       !(event->attr.config2 & ETHOSU_PMU_SAMPLER_MAY_SLEEP);
}

static void ethosu_event_destroy(struct perf_event *event)
{
	struct ethosu_npu *npu = to_ethosu_pmu(event->pmu)->npu;

	ethosu_event_free_count(npu, event);
	ethosu_power_put(npu, ethosu_event_keeps_awake(event));
}

static int ethosu_event_prepare(struct ethosu_pmu *pmu, struct perf_event *event)
{
	int ret = ethosu_event_parse(pmu->npu, event);

	if (ret)
		return ret;
	if (!ethosu_group_fits(pmu, event))
		return -EINVAL;
	ret = ethosu_event_open_account(pmu->npu, event);
	if (ret)
		return ret;
	return ethosu_power_get(pmu->npu, ethosu_event_keeps_awake(event));
}

static int ethosu_event_init(struct perf_event *event)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);
	struct ethosu_count *count;
	int ret;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* perf makes most of these checks itself, but only after we may have woken the NPU. */
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	if (event_has_any_exclude_flag(event) || (event->attach_state & PERF_ATTACH_TASK))
		return -EINVAL;
	/* perf adds up the counts of all CPUs that it is given, and each would be the whole. */
	if (event->cpu != READ_ONCE(pmu->cpu))
		return -EINVAL;
	/* Last, since "perf stat -e cycles" tries us too, and would stop at this error. */
	if (!perfmon_capable())
		return -EACCES;

	count = kzalloc_obj(*count, GFP_KERNEL);
	if (!count)
		return -ENOMEM;
	count->account = -1;
	event->pmu_private = count;
	ret = ethosu_event_prepare(pmu, event);
	if (ret) {
		ethosu_event_free_count(pmu->npu, event);
		return ret;
	}

	INIT_LIST_HEAD(&event->active_entry);
	event->destroy = ethosu_event_destroy;
	return 0;
}

static bool ethosu_pmu_commit_is_due(struct ethosu_pmu *pmu)
{
	return READ_ONCE(pmu->dirty_cpu) == smp_processor_id();
}

static void ethosu_pmu_disable(struct pmu *perf_pmu)
{
	/* The counters run on: see the top of events.c. */
}

static void ethosu_pmu_enable(struct pmu *perf_pmu)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(perf_pmu);
	struct ethosu_npu *npu = pmu->npu;
	unsigned long flags;
	bool was_active;

	if (!ethosu_pmu_commit_is_due(pmu))
		return;

	flags = ethosu_lock(npu);
	WRITE_ONCE(pmu->dirty_cpu, -1);
	was_active = npu->state->active;
	ethosu_events_commit(npu);
	ethosu_timer_reschedule(npu);
	ethosu_unlock(npu, flags);

	if (!was_active)
		ethosu_watchdog_start(npu);
}

/* BPF and tracepoint events get here from anywhere, even from under our lock. */
static bool ethosu_can_lock(void)
{
	return !in_nmi() && !__this_cpu_read(ethosu_locking);
}

/* For a start or stop that no commit will follow. */
static void ethosu_event_switch(struct ethosu_npu *npu, struct perf_event *event,
				void (*action)(struct ethosu_npu *, struct perf_event *))
{
	unsigned long flags = ethosu_lock(npu);

	ethosu_update_if_active(npu);
	action(npu, event);
	ethosu_timer_reschedule_soon(npu);
	ethosu_unlock(npu, flags);
}

static void ethosu_event_start(struct perf_event *event, int flags)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);

	event->hw.state = 0;
	if (!ethosu_pmu_commit_is_due(pmu) && ethosu_can_lock() &&
	    !(event->hw.flags & (ETHOSU_EVENT_COUNTING | ETHOSU_EVENT_IN_TURNS)))
		ethosu_event_switch(pmu->npu, event, ethosu_event_begin_counting);
}

/* Without PERF_EF_UPDATE perf is throttling a sibling, and the count catches up later. */
static void ethosu_event_stop(struct perf_event *event, int flags)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);

	if (!(flags & PERF_EF_UPDATE)) {
		event->hw.state |= PERF_HES_STOPPED;
		return;
	}

	if (!ethosu_pmu_commit_is_due(pmu)) {
		/*
		 * perf stops any event of a PMU with AUX rings when its buffer changes,
		 * and does not start it again. That is meant only for a sampler.
		 */
		if (!ethosu_event_is_sampler(event) || !ethosu_can_lock())
			return;
		if (event->hw.flags & ETHOSU_EVENT_COUNTING)
			ethosu_event_switch(pmu->npu, event, ethosu_event_end_counting);
	}
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int ethosu_event_add(struct perf_event *event, int flags)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);
	struct ethosu_npu *npu = pmu->npu;
	unsigned long irq_flags = ethosu_lock(npu);
	int ret = -EAGAIN;

	/* An event that was opened during a migration can be on another CPU than the rest. */
	if (ethosu_events_are_gone(npu) && pmu->dirty_cpu < 0)
		pmu->event_cpu = smp_processor_id();
	if (pmu->event_cpu == smp_processor_id())
		ret = ethosu_events_add(npu, event);
	if (!ret)
		WRITE_ONCE(pmu->dirty_cpu, pmu->event_cpu);
	ethosu_unlock(npu, irq_flags);
	if (ret)
		return ret;

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		ethosu_event_start(event, PERF_EF_RELOAD);
	return 0;
}

static void ethosu_event_del(struct perf_event *event, int flags)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);
	unsigned long irq_flags = ethosu_lock(pmu->npu);

	ethosu_events_del(pmu->npu, event);
	WRITE_ONCE(pmu->dirty_cpu, pmu->event_cpu);
	ethosu_unlock(pmu->npu, irq_flags);
	ethosu_event_stop(event, PERF_EF_UPDATE);
}

static void ethosu_event_read_group(struct ethosu_npu *npu, struct perf_event *leader)
{
	struct perf_event *event;

	ethosu_for_each_event(event, npu)
		if (event->group_leader == leader && (event->hw.flags & ETHOSU_EVENT_COUNTING))
			ethosu_event_read_count(npu, event);
}

static void ethosu_event_read(struct perf_event *event)
{
	struct ethosu_pmu *pmu = to_ethosu_pmu(event->pmu);
	struct ethosu_npu *npu = pmu->npu;
	unsigned long flags;
	u64 now_ns;

	if (!ethosu_can_lock() || !(event->hw.flags & ETHOSU_EVENT_COUNTING) ||
	    pmu->group_read == ETHOSU_GROUP_READ_DONE)
		return;

	flags = ethosu_lock(npu);
	now_ns = ktime_get_ns();
	ethosu_update(npu, now_ns, now_ns - npu->state->checked_ns < RECENT_CHECK_NS ?
				   ETHOSU_CHECK_QUICK : ETHOSU_CHECK_FULL);
	if (pmu->group_read == ETHOSU_GROUP_READ_PENDING) {
		ethosu_event_read_group(npu, event->group_leader);
		pmu->group_read = ETHOSU_GROUP_READ_DONE;
	} else {
		ethosu_event_read_count(npu, event);
	}
	ethosu_timer_reschedule_soon(npu);
	ethosu_unlock(npu, flags);
}

/* One reading of the registers serves a whole group: its first read does them all. */
static void ethosu_pmu_start_txn(struct pmu *perf_pmu, unsigned int txn_flags)
{
	if (txn_flags & PERF_PMU_TXN_READ)
		WRITE_ONCE(to_ethosu_pmu(perf_pmu)->group_read, ETHOSU_GROUP_READ_PENDING);
}

static void ethosu_pmu_cancel_txn(struct pmu *perf_pmu)
{
	WRITE_ONCE(to_ethosu_pmu(perf_pmu)->group_read, ETHOSU_GROUP_READ_NONE);
}

static int ethosu_pmu_commit_txn(struct pmu *perf_pmu)
{
	ethosu_pmu_cancel_txn(perf_pmu);
	return 0;
}

static void ethosu_pmu_set_migrating(struct ethosu_npu *npu, bool migrating)
{
	unsigned long flags = ethosu_lock(npu);

	npu->state->migrating = migrating;
	ethosu_unlock(npu, flags);
}

static int ethosu_pmu_offline_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct ethosu_pmu *pmu = hlist_entry(node, struct ethosu_pmu, cpuhp_node);
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);

	if (pmu->cpu != cpu || target >= nr_cpu_ids)
		return 0;

	/* The events stop for a grace period, and learn of that gap as they start again. */
	ethosu_pmu_set_migrating(pmu->npu, true);
	WRITE_ONCE(pmu->cpu, target);
	perf_pmu_migrate_context(&pmu->pmu, cpu, target);
	ethosu_pmu_set_migrating(pmu->npu, false);
	return 0;
}

static int ethosu_pmu_add_to_perf(struct ethosu_pmu *pmu)
{
	int ret = cpuhp_state_add_instance_nocalls(hotplug_state, &pmu->cpuhp_node);

	if (ret)
		return ret;

	/* The PMU must exist by the time that its CPU can go offline. */
	cpus_read_lock();
	pmu->cpu = cpumask_first(cpu_online_mask);
	ret = perf_pmu_register(&pmu->pmu, pmu->npu->name, -1);
	if (ret)
		pmu->cpu = -1;
	cpus_read_unlock();

	if (ret)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &pmu->cpuhp_node);
	return ret;
}

int ethosu_pmu_register(struct ethosu_npu *npu)
{
	struct ethosu_pmu *pmu = kzalloc_obj(*pmu, GFP_KERNEL);
	int ret;

	if (!pmu)
		return -ENOMEM;

	pmu->npu = npu;
	pmu->cpu = -1;
	pmu->dirty_cpu = -1;
	pmu->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = ethosu_event_init,
		.pmu_disable = ethosu_pmu_disable,
		.pmu_enable = ethosu_pmu_enable,
		.add = ethosu_event_add,
		.del = ethosu_event_del,
		.start = ethosu_event_start,
		.stop = ethosu_event_stop,
		.read = ethosu_event_read,
		.start_txn = ethosu_pmu_start_txn,
		.commit_txn = ethosu_pmu_commit_txn,
		.cancel_txn = ethosu_pmu_cancel_txn,
#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)
		.setup_aux = ethosu_ring_setup,
		.free_aux = ethosu_ring_free,
#endif
	};

	ret = ethosu_sysfs_create(pmu);
	if (ret)
		goto free;
	ret = ethosu_pmu_add_to_perf(pmu);
	if (ret)
		goto free_sysfs;

	npu->pmu = pmu;
	return sysfs_create_link(&pmu->pmu.dev->kobj, &npu->dev->kobj, "device");

free_sysfs:
	ethosu_sysfs_free(pmu);
free:
	kfree(pmu);
	return ret;
}

void ethosu_pmu_unregister(struct ethosu_npu *npu)
{
	struct ethosu_pmu *pmu = npu->pmu;

	if (!pmu)
		return;

	cpuhp_state_remove_instance_nocalls(hotplug_state, &pmu->cpuhp_node);
	perf_pmu_unregister(&pmu->pmu);
	ethosu_sysfs_free(pmu);
	kfree(pmu);
}

int ethosu_pmu_setup_hotplug(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/arm/ethosu:online", NULL,
					  ethosu_pmu_offline_cpu);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void ethosu_pmu_remove_hotplug(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
