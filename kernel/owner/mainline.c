// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting beside accel/ethosu, and Renesas' backport of it. It leaves the PMU to us
 * unless an application uses its perfmon ioctls. No lock is shared with it, so all
 * that we know of that comes from the registers.
 */

#include "../compat.h"
#include "../counters.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "autosuspend.h"
#include "drm_trace.h"
#include "identify.h"
#include "power.h"

/* It switches perfmons by disabling the PMU and enabling it again. */
#define GRACE_NS	(5 * NSEC_PER_MSEC)

struct ethosu_mainline {
	struct ethosu_counters counters;
	/* That of npu_active, if it has one and all others stand still between jobs too. */
	const struct ethosu_counter *sentinel;
	u64 free_ns;		/* since when another user has seemed to be done */
	struct ethosu_drm_trace *trace;
	struct ethosu_probes perfmon_probes;
	struct ethosu_autosuspend autosuspend;
};

static u32 ethosu_mainline_yield(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	u32 channel = mainline->counters.channel;

	/* The owner never sets the channel filter, so ours would narrow its counts. */
	if (npu->state->use == ETHOSU_OURS && channel && ethosu_pmu_is_enabled(npu) &&
	    ethosu_pmu_read(npu, PMCAXI_CHAN) == channel) {
		ethosu_pmu_write(npu, PMCAXI_CHAN, 0);
		ethosu_pmu_flush(npu);
	}
	npu->state->use = ETHOSU_FOREIGN;
	mainline->free_ns = ETHOSU_NEVER;
	return ETHOSU_PMU_GAP_FOREIGN;
}

/* Takes the PMU if it is free. @lost is why it was not ours, or 0 if that is known already. */
static u32 ethosu_mainline_claim(struct ethosu_npu *npu, enum ethosu_check check, u32 lost)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	struct ethosu_state *state = npu->state;

	/* A perfmon that has come and gone leaves its trace here; a reset does not. */
	if (lost && ethosu_pmu_read(npu, PMCCNTR_CFG) != PMCCNTR_CFG_FREE_RUNNING)
		lost = ethosu_mainline_yield(npu);

	if (ethosu_pmu_is_enabled(npu) &&
	    (state->use == ETHOSU_FOREIGN || !ethosu_counters_are_intact(npu, &mainline->counters)))
		return ethosu_mainline_yield(npu);

	if (state->use == ETHOSU_FOREIGN && check != ETHOSU_CHECK_JOB_START) {
		mainline->free_ns = min(mainline->free_ns, state->now.time_ns);
		if (state->now.time_ns - mainline->free_ns < GRACE_NS)
			return ETHOSU_PMU_GAP_FOREIGN;
	}

	ethosu_counters_arm(npu, &mainline->counters);
	state->use = ETHOSU_OURS;
	return lost;
}

/* What follows a fetch that is in doubt; or none, if the PMU is not ours. */
static noinline u32 ethosu_mainline_check(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	struct ethosu_state *state = npu->state;
	u32 lost = 0;

	if (state->use != ETHOSU_OURS) {
		state->now.qread = ethosu_read(npu, NPU_QREAD);
		lost = ethosu_mainline_claim(npu, check, 0);
	} else {
		lost = ethosu_counters_check(npu, &mainline->counters,
					     state->now.time_ns - state->read_ns,
					     check != ETHOSU_CHECK_QUICK);
		if (lost)
			lost = ethosu_mainline_claim(npu, check, lost);
		else
			ethosu_counters_fold(&mainline->counters, &state->now);
	}

	state->now.flags = state->use == ETHOSU_OURS ? 0 : ETHOSU_PMU_RECORD_IN_GAP;
	ethosu_state_confirm_idle(npu, state);
	return lost;
}

/* Where we follow its sleeps, access is blocked in good time for each. */
static __always_inline bool ethosu_mainline_is_powered(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;

	return likely(mainline->autosuspend.followed) || ethosu_runtime_pm_is_active(npu);
}

static __flatten u32 ethosu_mainline_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	struct ethosu_state *state = npu->state;
	struct ethosu_snapshot *now = &state->now;

	if (unlikely(!ethosu_mainline_is_powered(npu)))
		return ethosu_state_unreadable(state, ETHOSU_PMU_GAP_GATED);

	/* STATUS first: if it says idle, the counts include all of the last job. */
	now->status = ethosu_read_status(npu, now->status);
	if (unlikely(now->status & STATUS_RESETTING))
		return ethosu_state_unreadable(state, ETHOSU_PMU_GAP_RESET);

	/* The next reading would show that the PMU was disabled, but too late for a polled job. */
	if (!(now->status & STATUS_RUNNING) && state->poll_ns && check == ETHOSU_CHECK_QUICK &&
	    !ethosu_pmu_is_enabled(npu))
		check = ETHOSU_CHECK_FULL;

	if (state->use != ETHOSU_OURS ||
	    !ethosu_counters_fetch(npu, &mainline->counters, &now->qread,
				   now->time_ns - state->read_ns) ||
	    (check != ETHOSU_CHECK_QUICK && !ethosu_counters_are_intact(npu, &mainline->counters)))
		return ethosu_mainline_check(npu, check);

	ethosu_counters_fold(&mainline->counters, now);
	ethosu_state_confirm_idle(npu, state);
	return 0;
}

/* STATUS could not show a job that came and went between two polls. */
static __flatten bool ethosu_mainline_is_still_idle(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	const struct ethosu_counter *sentinel = mainline->sentinel;

	return sentinel && ethosu_mainline_is_powered(npu) &&
	       readl_relaxed(sentinel->reg) == sentinel->folded;
}

static void ethosu_mainline_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots,
				   u32 changed)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	int active = ethosu_slots_find(slots, EVENT_NPU_ACTIVE);
	struct ethosu_counters *counters = &mainline->counters;
	struct ethosu_state *state = npu->state;

	ethosu_counters_assign(npu, counters, slots, changed, &state->now);
	if (state->use == ETHOSU_OURS)
		ethosu_counters_reprogram(npu, counters, changed);
	memcpy(state->counted, slots->config, sizeof(state->counted));

	mainline->sentinel = NULL;
	if (active >= 0 && slots->job_only == slots->used)
		mainline->sentinel = &counters->counter[hweight8(slots->used & (BIT(active) - 1))];
}

static void ethosu_mainline_leave(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;

	ethosu_counters_disarm(npu, &mainline->counters);
}

/*
 * A sleep resets the PMU, but the owner still takes its perfmon for running, and we cannot
 * tell. It calls pm_runtime_get_if_active() before it reads the counters, and nowhere else.
 * Leave it the zeroes that it would find without us, and stay away until it disables the PMU.
 */
static void ethosu_mainline_perfmon_reads(void *data, struct device *dev, int rpm_flags)
{
	struct ethosu_npu *npu = data;
	unsigned long flags;

	/* With a negative delay, a write to sysfs fires this tracepoint in the same way. */
	if (dev != npu->dev || rpm_flags || dev->power.autosuspend_delay < 0)
		return;

	flags = ethosu_lock(npu);
	ethosu_update_if_active(npu);
	if (npu->state->use == ETHOSU_OURS) {
		ethosu_mainline_leave(npu);
		ethosu_pmu_write(npu, PMCR, PMCR_ENABLE);
		npu->state->use = ETHOSU_FOREIGN;
		ethosu_update_if_active(npu);
	}
	ethosu_unlock_and_kick(npu, flags);
}

static const struct ethosu_probe perfmon_probe_table[ETHOSU_MAX_PROBES] = {
	{ "rpm_usage", ethosu_mainline_perfmon_reads },
};

static bool ethosu_mainline_attach(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;
	unsigned long flags;

	npu->board.idle_cycles = true;
	npu->board.channel_filter = true;
	mainline->trace = ethosu_drm_trace_start(npu);

	flags = ethosu_lock(npu);
	npu->state->exact_jobs = mainline->trace;
	npu->board.counts_jobs = mainline->trace;
	npu->board.times_jobs = mainline->trace;
	ethosu_unlock(npu, flags);

	/* Without the probe, we could not keep our counts from a perfmon that has slept. */
	mainline->autosuspend.awake_for_perfmon =
		!ethosu_probes_add(&mainline->perfmon_probes, perfmon_probe_table, npu);
	return ethosu_autosuspend_follow(&mainline->autosuspend, npu);
}

static void ethosu_mainline_detach(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;

	ethosu_autosuspend_detach(&mainline->autosuspend);
	ethosu_probes_remove(&mainline->perfmon_probes);
	if (mainline->trace)
		ethosu_drm_trace_stop(mainline->trace);
}

static int ethosu_mainline_identify(struct ethosu_npu *npu)
{
	return ethosu_identify_by_node(npu, ethosu_runtime_pm_is_active);
}

static int ethosu_mainline_create(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = kzalloc_obj(*mainline, GFP_KERNEL);

	npu->owner_data = mainline;
	return mainline ? 0 : -ENOMEM;
}

static void ethosu_mainline_destroy(struct ethosu_npu *npu)
{
	struct ethosu_mainline *mainline = npu->owner_data;

	ethosu_autosuspend_destroy(&mainline->autosuspend);
	kfree(mainline);
}

const struct ethosu_owner ethosu_mainline_owner = {
	.name = "mainline",
	.create = ethosu_mainline_create,
	.destroy = ethosu_mainline_destroy,
	.identify = ethosu_mainline_identify,
	.attach = ethosu_mainline_attach,
	.detach = ethosu_mainline_detach,
	.read = ethosu_mainline_read,
	.is_still_idle = ethosu_mainline_is_still_idle,
	.assign = ethosu_mainline_assign,
	.leave = ethosu_mainline_leave,
};
