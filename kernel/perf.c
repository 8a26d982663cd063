// SPDX-License-Identifier: GPL-2.0-only
/*
 * The perf callbacks.
 *
 * To change one event, perf removes them all and adds them again, while the NPU
 * runs on. So add and del only note what is wanted, and pmu_enable commits the
 * difference: an event that stays loses no count, and a sampler no record.
 */

#include <linux/capability.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "ethosu_pmu.h"

/* In hw.flags. */
#define EVENT_WANTED	BIT(0)	/* between add and del */
#define EVENT_COUNTING	BIT(1)	/* as of the last commit */
#define EVENT_IN_GAP	BIT(2)	/* when its count was last brought up to date */

/* A sampling leader reads its siblings one by one. The first read can check for them all. */
#define RECENT_CHECK_NS	(10 * NSEC_PER_USEC)

static enum cpuhp_state hotplug_state;

static struct ethosu_sampler *sampler_of(struct perf_event *event)
{
	return event->pmu_private;
}

static bool add_to_group(struct ethosu_npu *npu, struct ethosu_demand *demand,
			 struct perf_event *member)
{
	/* perf record samples our counts from a cpu-clock leader. */
	if (member->pmu != &npu->pmu)
		return is_software_event(member);
	return ethosu_demand_add(npu, demand, member->attr.config);
}

static bool group_fits(struct ethosu_npu *npu, struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct ethosu_demand demand = {};

	if (leader == event)
		return true;
	if (ethosu_joining_deadlocks(leader, &npu->pmu))
		return false;

	for_each_sibling_event(sibling, leader)
		if (!add_to_group(npu, &demand, sibling))
			return false;
	return add_to_group(npu, &demand, leader) && add_to_group(npu, &demand, event);
}

static void ethosu_event_destroy(struct perf_event *event)
{
	kfree(sampler_of(event));
	ethosu_power_put(to_ethosu_npu(event->pmu));
}

static int ethosu_event_init(struct perf_event *event)
{
	struct ethosu_npu *npu = to_ethosu_npu(event->pmu);
	struct ethosu_sampler *sampler = NULL;
	int ret;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	/* perf makes these checks itself, but only after we would have woken the NPU. */
	if (!perfmon_capable())
		return -EACCES;
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	if (event_has_any_exclude_flag(event) || event->cpu < 0 ||
	    (event->attach_state & PERF_ATTACH_TASK))
		return -EINVAL;

	if (!ethosu_config_valid(npu->product, event->attr.config) || !group_fits(npu, event))
		return -EINVAL;

	if (event->attr.config == ETHOSU_PMU_EVENT_SAMPLER)
		sampler = ethosu_sampler_create(event);
	else if (event->attr.config1 || event->attr.config2)
		return -EINVAL;
	if (IS_ERR(sampler))
		return PTR_ERR(sampler);

	ret = ethosu_power_get(npu);
	if (ret) {
		kfree(sampler);
		return ret;
	}
	/* A sibling holds its leader's context mutex, which nests inside the hotplug lock. */
	if (event->group_leader == event)
		flush_work(&npu->listen_work);

	INIT_LIST_HEAD(&event->active_entry);
	event->pmu_private = sampler;
	event->hw.flags = 0;
	event->cpu = READ_ONCE(npu->cpu);
	event->destroy = ethosu_event_destroy;
	return 0;
}

static u64 total_of(struct ethosu_npu *npu, struct perf_event *event)
{
	switch (event->attr.config) {
	case EVENT_CYCLE:
		return npu->now.cycles;
	case ETHOSU_PMU_EVENT_GAPS:
		return npu->gaps;
	case ETHOSU_PMU_EVENT_SAMPLER:
		return sampler_of(event)->samples;
	default:
		return event->hw.idx < 0 ? 0 : npu->now.counts[event->hw.idx];
	}
}

static void note_open_gap(struct ethosu_npu *npu, struct perf_event *event)
{
	event->hw.flags &= ~EVENT_IN_GAP;
	if (event->attr.config == ETHOSU_PMU_EVENT_GAPS && (ethosu_open_gap(npu) || npu->uncounted))
		event->hw.flags |= EVENT_IN_GAP;
}

/* A gap that outlasts a read counts again, so that every interval it touches shows it. */
static void accumulate(struct ethosu_npu *npu, struct perf_event *event)
{
	u64 total = total_of(npu, event);
	u64 delta = total - local64_xchg(&event->hw.prev_count, total);

	local64_add(delta + !!(event->hw.flags & EVENT_IN_GAP), &event->count);
	note_open_gap(npu, event);
}

static void begin_counting(struct ethosu_npu *npu, struct perf_event *event)
{
	event->hw.idx = ethosu_counters_find(npu->counters.config, event->attr.config);
	local64_set(&event->hw.prev_count, total_of(npu, event));
	note_open_gap(npu, event);
	if (sampler_of(event))
		ethosu_sampler_start(npu, sampler_of(event));
	event->hw.flags |= EVENT_COUNTING;
}

static void drop_unwanted(struct ethosu_npu *npu)
{
	struct perf_event *event, *next;

	list_for_each_entry_safe(event, next, &npu->events, active_entry) {
		if (event->hw.flags & EVENT_WANTED)
			continue;
		if (sampler_of(event))
			ethosu_sampler_stop(npu, sampler_of(event));
		if (event->hw.flags & EVENT_COUNTING)
			accumulate(npu, event);
		event->hw.flags &= ~EVENT_COUNTING;
		list_del_init(&event->active_entry);
	}
}

static void find_uncounted(struct ethosu_npu *npu)
{
	bool known = npu->uncounted;
	struct perf_event *event;

	npu->uncounted = false;
	list_for_each_entry(event, &npu->events, active_entry)
		npu->uncounted |= event->attr.config != EVENT_NPU_ACTIVE &&
				  event->attr.config != ETHOSU_PMU_EVENT_GAPS && !sampler_of(event);
	if (npu->uncounted && !known)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_OWNER);
}

static void commit(struct ethosu_npu *npu)
{
	struct perf_event *event;

	if (npu->active)
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
	drop_unwanted(npu);
	if (list_empty(&npu->events)) {
		ethosu_deactivate(npu);
		return;
	}

	ethosu_counters_assign(npu);
	if (!npu->active) {
		npu->active = true;
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
	}
	ethosu_samplers_refresh(npu);
	if (npu->owner->leaves_only_job_timer)
		find_uncounted(npu);

	list_for_each_entry(event, &npu->events, active_entry)
		if (!(event->hw.flags & EVENT_COUNTING))
			begin_counting(npu, event);
	ethosu_timer_reschedule(npu);
}

static void ethosu_pmu_disable(struct pmu *pmu)
{
	/* The counters run on: see the top of this file. */
}

static void ethosu_pmu_enable(struct pmu *pmu)
{
	struct ethosu_npu *npu = to_ethosu_npu(pmu);
	unsigned long flags;

	if (READ_ONCE(npu->dirty_cpu) != smp_processor_id())
		return;

	flags = ethosu_lock(npu);
	WRITE_ONCE(npu->dirty_cpu, -1);
	commit(npu);
	ethosu_unlock(npu, flags);
}

static int ethosu_event_add(struct perf_event *event, int mode)
{
	struct ethosu_npu *npu = to_ethosu_npu(event->pmu);
	unsigned long flags = ethosu_lock(npu);
	int ret = -EAGAIN;

	/* An event that was opened during a migration can be on another CPU than the rest. */
	if (list_empty(&npu->events))
		npu->event_cpu = smp_processor_id();

	if (npu->event_cpu == smp_processor_id() &&
	    ethosu_demand_add(npu, &npu->demand, event->attr.config)) {
		if (list_empty(&event->active_entry))
			list_add_tail(&event->active_entry, &npu->events);
		event->hw.flags |= EVENT_WANTED;
		WRITE_ONCE(npu->dirty_cpu, npu->event_cpu);
		ret = 0;
	}
	ethosu_unlock(npu, flags);
	return ret;
}

static void ethosu_event_del(struct perf_event *event, int mode)
{
	struct ethosu_npu *npu = to_ethosu_npu(event->pmu);
	unsigned long flags = ethosu_lock(npu);

	ethosu_demand_remove(&npu->demand, event->attr.config);
	event->hw.flags &= ~EVENT_WANTED;
	WRITE_ONCE(npu->dirty_cpu, npu->event_cpu);
	ethosu_unlock(npu, flags);
}

/* BPF and tracepoint events get here from anywhere, even from under our lock. */
static bool can_lock_for(struct perf_event *event)
{
	return !in_nmi() && !__this_cpu_read(ethosu_locking) && (event->hw.flags & EVENT_COUNTING);
}

/*
 * perf stops any event of a PMU with AUX rings when its buffer changes, and
 * does not start it again. Only a sampler has to obey; the others count on.
 */
static void switch_sampler(struct perf_event *event,
			   void (*action)(struct ethosu_npu *, struct ethosu_sampler *))
{
	struct ethosu_npu *npu = to_ethosu_npu(event->pmu);
	unsigned long flags;

	if (!sampler_of(event) || !can_lock_for(event))
		return;

	flags = ethosu_lock(npu);
	ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
	action(npu, sampler_of(event));
	ethosu_timer_reschedule_soon(npu);
	ethosu_unlock(npu, flags);
}

static void ethosu_event_start(struct perf_event *event, int mode)
{
	switch_sampler(event, ethosu_sampler_start);
}

static void ethosu_event_stop(struct perf_event *event, int mode)
{
	/* Without this flag, perf is throttling a sibling. The sampler has its own throttle. */
	if (mode & PERF_EF_UPDATE)
		switch_sampler(event, ethosu_sampler_stop);
}

static void read_one(struct ethosu_npu *npu, struct perf_event *event)
{
	if (sampler_of(event))
		ethosu_sampler_read(npu, sampler_of(event));
	accumulate(npu, event);
}

static void read_group(struct ethosu_npu *npu, struct perf_event *leader)
{
	struct perf_event *event;

	list_for_each_entry(event, &npu->events, active_entry)
		if (event->group_leader == leader && (event->hw.flags & EVENT_COUNTING))
			read_one(npu, event);
	npu->group_read = ETHOSU_GROUP_READ_DONE;
}

static void ethosu_event_read(struct perf_event *event)
{
	struct ethosu_npu *npu = to_ethosu_npu(event->pmu);
	unsigned long flags;

	if (!can_lock_for(event))
		return;

	flags = ethosu_lock(npu);
	if (npu->group_read != ETHOSU_GROUP_READ_DONE) {
		u64 now_ns = ktime_get_ns();

		ethosu_update(npu, now_ns, now_ns - npu->checked_ns < RECENT_CHECK_NS ?
					   ETHOSU_CHECK_QUICK : ETHOSU_CHECK_FULL);
		if (npu->group_read == ETHOSU_GROUP_READ_PENDING)
			read_group(npu, event->group_leader);
		else
			read_one(npu, event);
	}
	ethosu_timer_reschedule_soon(npu);
	ethosu_unlock(npu, flags);
}

/* One reading of the registers serves a whole group: its first read does them all. */
static void ethosu_start_txn(struct pmu *pmu, unsigned int txn_flags)
{
	if (txn_flags & PERF_PMU_TXN_READ)
		WRITE_ONCE(to_ethosu_npu(pmu)->group_read, ETHOSU_GROUP_READ_PENDING);
}

static int ethosu_commit_txn(struct pmu *pmu)
{
	WRITE_ONCE(to_ethosu_npu(pmu)->group_read, ETHOSU_GROUP_READ_NONE);
	return 0;
}

static void ethosu_cancel_txn(struct pmu *pmu)
{
	ethosu_commit_txn(pmu);
}

static void set_migrating(struct ethosu_npu *npu, bool migrating)
{
	unsigned long flags = ethosu_lock(npu);

	npu->migrating = migrating;
	ethosu_unlock(npu, flags);
}

static int ethosu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct ethosu_npu *npu = hlist_entry(node, struct ethosu_npu, cpuhp_node);
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);

	if (npu->cpu != cpu || target >= nr_cpu_ids)
		return 0;

	/* The events stop for a grace period, and learn of that gap as they start again. */
	set_migrating(npu, true);
	WRITE_ONCE(npu->cpu, target);
	perf_pmu_migrate_context(&npu->pmu, cpu, target);
	set_migrating(npu, false);
	return 0;
}

int ethosu_perf_register(struct ethosu_npu *npu)
{
	int ret;

	npu->pmu = (struct pmu) {
		.module = THIS_MODULE,
		.attr_groups = npu->groups,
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
		.start_txn = ethosu_start_txn,
		.commit_txn = ethosu_commit_txn,
		.cancel_txn = ethosu_cancel_txn,
		.setup_aux = ethosu_ring_setup,
		.free_aux = ethosu_ring_free,
	};

	npu->cpu = -1;
	ret = cpuhp_state_add_instance_nocalls(hotplug_state, &npu->cpuhp_node);
	if (ret)
		return ret;

	/* The PMU must exist by the time that its CPU can go offline. */
	cpus_read_lock();
	npu->cpu = cpumask_first(cpu_online_mask);
	ret = perf_pmu_register(&npu->pmu, npu->name, -1);
	if (ret)
		npu->cpu = -1;
	cpus_read_unlock();

	if (ret)
		cpuhp_state_remove_instance_nocalls(hotplug_state, &npu->cpuhp_node);
	return ret;
}

void ethosu_perf_unregister(struct ethosu_npu *npu)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &npu->cpuhp_node);
	perf_pmu_unregister(&npu->pmu);
}

int ethosu_perf_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/arm/ethosu:online", NULL,
					  ethosu_cpu_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return 0;
}

void ethosu_perf_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
