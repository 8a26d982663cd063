// SPDX-License-Identifier: GPL-2.0-only
/* Keeping the snapshot up to date: whether the NPU may be read, and the gaps when it was not. */

#include "hot_path.h"

DEFINE_PER_CPU(bool, ethosu_locking);

/* Returns why no register may be touched, as the cause of a gap, or 0. */
u32 ethosu_unreachable(struct ethosu_npu *npu)
{
	lockdep_assert_held(&npu->lock);

	if (unlikely(npu->blocked)) {
		if (npu->blocked & ETHOSU_BLOCK_UNHELD)
			return ETHOSU_PMU_GAP_ABSENT;
		if (npu->blocked & ETHOSU_BLOCK_SLEEP)
			return ETHOSU_PMU_GAP_SLEEP;
		return ETHOSU_PMU_GAP_GATED;
	}

	if (!ethosu_runtime_active(npu) || npu->now.time_ns < npu->usable_ns)
		return ETHOSU_PMU_GAP_GATED;
	return 0;
}

static u32 mark_unreadable(struct ethosu_npu *npu, u32 cause)
{
	npu->state = cause == ETHOSU_PMU_GAP_ABSENT ? ETHOSU_ABSENT : ETHOSU_GATED;
	npu->now.flags = ETHOSU_PMU_RECORD_IN_GAP | ETHOSU_PMU_RECORD_UNREADABLE;
	npu->now.status = 0;
	npu->now.qread = 0;
	return cause;
}

static u32 read_npu(struct ethosu_npu *npu, enum ethosu_check check)
{
	u32 lost = ethosu_unreachable(npu);

	if (unlikely(lost))
		return mark_unreadable(npu, lost);

	/* STATUS first: if it says idle, the counts include all of the last job. */
	npu->now.status = ethosu_read(npu, NPU_STATUS);
	if (unlikely(npu->now.status & STATUS_RESETTING))
		return mark_unreadable(npu, ETHOSU_PMU_GAP_RESET);
	/* In the common case, ethosu_counters_fetch() is sure to read it. */
	if (npu->state != ETHOSU_OURS || npu->owner->zeroes_every_job)
		npu->now.qread = ethosu_read(npu, NPU_QREAD);

	lost = npu->owner->read(npu, check);
	npu->now.flags = npu->state == ETHOSU_OURS ? 0 : ETHOSU_PMU_RECORD_IN_GAP;
	return lost;
}

void ethosu_report_gap(struct ethosu_npu *npu, u32 cause)
{
	npu->gaps++;
	if (cause != ETHOSU_PMU_GAP_OWNER)
		npu->job.info.flags |= ETHOSU_PMU_INFERENCE_GAP;
	ethosu_samplers_gap(npu, cause);
}

/* The gap that an event starts in, if it starts now. */
u32 ethosu_open_gap(struct ethosu_npu *npu)
{
	if (npu->migrating)
		return ETHOSU_PMU_GAP_HOTPLUG;
	return npu->gap;
}

static void track_gap(struct ethosu_npu *npu, u32 lost)
{
	if (lost && lost != npu->gap)
		ethosu_report_gap(npu, lost);
	npu->gap = npu->state == ETHOSU_OURS ? 0 : lost;
}

static void poll_npu(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check)
{
	struct ethosu_snapshot before = npu->now;
	u32 lost;

	npu->was_running = before.status & STATUS_RUNNING;
	npu->was_zeroed = npu->zeroed;
	npu->zeroed = false;
	npu->now.time_ns = now_ns;
	lost = read_npu(npu, check);

	/* "Idle" must also mean that the counts include nothing of the next job. */
	if (!(npu->now.flags & ETHOSU_PMU_RECORD_UNREADABLE) &&
	    !(npu->now.status & STATUS_RUNNING) &&
	    (ethosu_read(npu, NPU_STATUS) & STATUS_RUNNING)) {
		npu->now.status = ethosu_read(npu, NPU_STATUS) | STATUS_RUNNING;
		npu->now.qread = ethosu_read(npu, NPU_QREAD);
	}

	ethosu_inference_find_begin(npu, &before, lost);
	track_gap(npu, lost);
	ethosu_inference_find_end(npu);
}

/* Brings npu->now up to date, and tells the samplers of any gap or polled boundary. */
void ethosu_update(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check)
{
	npu->read_ns = npu->now.time_ns;
	if (npu->poll_ns || npu->owner->zeroes_every_job) {
		poll_npu(npu, now_ns, check);
	} else {
		npu->now.time_ns = now_ns;
		track_gap(npu, read_npu(npu, check));
	}
	if (check != ETHOSU_CHECK_QUICK || npu->owner->zeroes_every_job)
		npu->checked_ns = now_ns;
}

/* Call straight after an update, so that the state can be trusted. */
static void give_up_pmu(struct ethosu_npu *npu)
{
	if (npu->state == ETHOSU_OURS)
		ethosu_counters_disarm(npu);
}

void ethosu_deactivate(struct ethosu_npu *npu)
{
	give_up_pmu(npu);
	ethosu_timer_stop(npu);
	npu->active = false;
	npu->state = ETHOSU_UNUSED;
	npu->gap = 0;
	npu->uncounted = false;
	npu->in_job = false;
	npu->poll_ns = 0;
	npu->zeroed = false;
}

static void update_if_active(struct ethosu_npu *npu)
{
	if (npu->active)
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_FULL);
}

/* Saves the counts so far. Once this returns, no register is being touched. */
void ethosu_block(struct ethosu_npu *npu, unsigned int reason)
{
	unsigned long flags = ethosu_lock(npu);

	update_if_active(npu);
	give_up_pmu(npu);
	npu->blocked |= reason;
	update_if_active(npu);
	ethosu_unlock_and_kick(npu, flags);
}

void ethosu_unblock(struct ethosu_npu *npu, unsigned int reason, u64 delay_ns)
{
	unsigned long flags = ethosu_lock(npu);

	npu->blocked &= ~reason;
	if (delay_ns)
		npu->usable_ns = ktime_get_ns() + delay_ns;
	/* Whatever is still in the way belongs to the gap that is already open. */
	if (npu->gap)
		npu->gap = ethosu_unreachable(npu) ?: npu->gap;
	update_if_active(npu);
	ethosu_unlock_and_kick(npu, flags);
}

void ethosu_set_clock(struct ethosu_npu *npu, u64 hz)
{
	unsigned long flags = ethosu_lock(npu);

	update_if_active(npu);
	npu->clock_hz = hz;
	ethosu_samplers_refresh(npu);
	ethosu_unlock_and_kick(npu, flags);
}

void ethosu_set_traced(struct ethosu_npu *npu, bool traced)
{
	unsigned long flags = ethosu_lock(npu);

	update_if_active(npu);
	npu->traced = traced;
	ethosu_samplers_refresh(npu);
	ethosu_unlock_and_kick(npu, flags);
}
