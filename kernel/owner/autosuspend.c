// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following the owner's runtime PM, so that the NPU can sleep while events exist.
 *
 * The owner wakes the NPU before it queues a job, and keeps it awake until the job has
 * ended. So the counts are saved before a suspend, and the PMU is set up again after a
 * resume. The rpm tracepoints fire under the device's power lock. "rpm_status" would be
 * simpler, but Linux 6.1 lacks it.
 */

#include "../lock.h"
#include "../state.h"
#include "autosuspend.h"
#include "power.h"

struct clk_core;

static bool ethosu_is_asleep(struct ethosu_npu *npu)
{
	return READ_ONCE(npu->state->blocked) & ETHOSU_BLOCK_ASLEEP;
}

static void ethosu_set_asleep(struct ethosu_npu *npu, bool asleep)
{
	if (asleep == ethosu_is_asleep(npu))
		return;

	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_ASLEEP, asleep);
	if (asleep)
		WRITE_ONCE(npu->state->waker, NULL);
	else
		npu->state->awake_ns = ktime_get_ns();
}

/* This attempt may still fail. No job can come before it has, as each needs the power lock. */
static void ethosu_rpm_suspend(void *data, struct device *dev, int flags)
{
	struct ethosu_npu *npu = data;

	if (dev == npu->dev && !(flags & RPM_ASYNC) && !atomic_read(&dev->power.usage_count))
		ethosu_set_asleep(npu, true);
}

/* The owner calls this for each job. A thread that woke the NPU earlier did so for no job. */
static void ethosu_rpm_resume(void *data, struct device *dev, int flags)
{
	struct ethosu_npu *npu = data;
	struct ethosu_state *state = npu->state;

	if (dev != npu->dev)
		return;

	if (ethosu_is_asleep(npu) && !READ_ONCE(state->waker)) {
		state->waking_ns = ktime_get_ns();
		WRITE_ONCE(state->waker, current);
	} else if (READ_ONCE(state->waker) == current) {
		WRITE_ONCE(state->waker, NULL);
	}
}

static void ethosu_rpm_return(void *data, struct device *dev, unsigned long ip, int ret)
{
	struct ethosu_npu *npu = data;

	if (dev == npu->dev)
		ethosu_set_asleep(npu, dev->power.runtime_status != RPM_ACTIVE);
}

/*
 * Fault recovery suspends the NPU in mid-job, with no rpm tracepoint. Before any clock
 * stops, wait for a reading that found the NPU still active.
 */
static void ethosu_clock_stopping(void *data, struct clk_core *core)
{
	struct ethosu_npu *npu = data;

	if (!READ_ONCE(npu->state->blocked) && !ethosu_runtime_pm_is_active(npu))
		ethosu_unlock(npu, ethosu_lock(npu));
}

static const struct ethosu_probe probe_table[ETHOSU_MAX_PROBES] = {
	{ "rpm_suspend", ethosu_rpm_suspend },
	{ "rpm_resume", ethosu_rpm_resume },
	{ "rpm_return_int", ethosu_rpm_return },
	{ "clk_disable", ethosu_clock_stopping },
};

bool ethosu_autosuspend_follow(struct ethosu_npu *npu, struct ethosu_probes *probes)
{
	bool follows = ethosu_probes_add(probes, probe_table, npu);

	spin_lock_irq(&npu->dev->power.lock);
	ethosu_set_asleep(npu, follows && npu->dev->power.runtime_status != RPM_ACTIVE);
	spin_unlock_irq(&npu->dev->power.lock);
	return follows;
}
