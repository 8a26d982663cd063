// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following the owner's runtime PM, so that the NPU can sleep while events exist.
 *
 * The owner wakes the NPU before it queues a job, and keeps it awake until the job has
 * ended. So the counts are saved just before its suspend callback, and the PMU is set up
 * again just after its resume callback, which resets the NPU. No notifier comes at those
 * two moments, and vendors' kernels have no tracepoints. But the PM core and genpd ask a
 * device's type before its bus, and a platform device has no type. So we give it one.
 */

#include <linux/iopoll.h>
#include <linux/pm_domain.h>

#include "../events.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "autosuspend.h"
#include "power.h"
#include "stragglers.h"

static atomic_t callers;

/* NULL if the module is being unloaded. Either way, the caller must lower the count again. */
static struct ethosu_autosuspend *ethosu_autosuspend_enter(struct device *dev)
{
	const struct device_type *type;

	atomic_inc(&callers);
	type = READ_ONCE(dev->type);
	return type ? container_of(type, struct ethosu_autosuspend, type) : NULL;
}

/* Fault recovery and system sleep force a suspend, with runtime PM disabled. */
static int ethosu_fall_asleep(struct ethosu_autosuspend *autosuspend, bool forced)
{
	struct ethosu_npu *npu = autosuspend->npu;
	struct ethosu_state *state = npu->state;
	unsigned long flags = ethosu_lock(npu);

	ethosu_update_if_active(npu);
	if (!forced) {
		state->kept_awake = autosuspend->awake_for_perfmon && state->use == ETHOSU_FOREIGN;
		ethosu_update_setup(npu);
	}
	if (!forced && state->kept_awake) {
		ethosu_unlock_and_kick(npu, flags);
		/* So that the PM core tries again after the delay. */
		pm_runtime_mark_last_busy(npu->dev);
		return -EBUSY;
	}

	if (forced && state->active && !state->blocked)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_GATED);
	ethosu_block(npu, ETHOSU_BLOCK_ASLEEP);
	WRITE_ONCE(state->waker, NULL);
	if (state->active && state->job_ended)
		ethosu_events_next_turn(npu);
	ethosu_unlock_and_kick(npu, flags);
	return 0;
}

static void ethosu_wake_up(struct ethosu_npu *npu)
{
	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_ASLEEP, false);
	npu->state->awake_ns = ktime_get_ns();
}

static int ethosu_runtime_suspend(struct device *dev)
{
	struct ethosu_autosuspend *autosuspend = ethosu_autosuspend_enter(dev);
	int ret = autosuspend ? ethosu_fall_asleep(autosuspend, !pm_runtime_enabled(dev)) : 0;

	if (!ret) {
		ret = pm_generic_runtime_suspend(dev);
		if (ret && autosuspend)
			ethosu_wake_up(autosuspend->npu);
	}
	atomic_dec(&callers);
	return ret;
}

static int ethosu_runtime_resume(struct device *dev)
{
	struct ethosu_autosuspend *autosuspend = ethosu_autosuspend_enter(dev);
	int ret = pm_generic_runtime_resume(dev);

	if (!ret && autosuspend)
		ethosu_wake_up(autosuspend->npu);
	atomic_dec(&callers);
	return ret;
}

/*
 * Only the time of waking needs a tracepoint, since the power domain's part comes before our
 * callback. The owner gets here for each job. A thread that woke the NPU earlier did so for none.
 */
static void ethosu_rpm_resume(void *data, struct device *dev, int flags)
{
	struct ethosu_npu *npu = data;
	struct ethosu_state *state = npu->state;

	if (dev != npu->dev)
		return;

	if ((READ_ONCE(state->blocked) & ETHOSU_BLOCK_ASLEEP) && !READ_ONCE(state->waker)) {
		state->waking_ns = ktime_get_ns();
		WRITE_ONCE(state->waker, current);
	} else if (READ_ONCE(state->waker) == current) {
		WRITE_ONCE(state->waker, NULL);
	}
}

static const struct ethosu_probe probe_table[ETHOSU_MAX_PROBES] = {
	{ "rpm_resume", ethosu_rpm_resume },
};

static int ethosu_ignore_domain(struct notifier_block *nb, unsigned long action, void *data)
{
	return NOTIFY_DONE;
}

/* Other kinds of power domain may call the driver directly. Only genpd takes a notifier. */
static bool ethosu_pm_asks_type(struct device *dev)
{
	struct notifier_block trial = { .notifier_call = ethosu_ignore_domain };

	return !dev->pm_domain ||
	       (!dev_pm_genpd_add_notifier(dev, &trial) && !dev_pm_genpd_remove_notifier(dev));
}

static bool ethosu_autosuspend_wrap(struct ethosu_autosuspend *autosuspend, struct device *dev)
{
	if (dev->type || !ethosu_pm_asks_type(dev))
		return dev->type == &autosuspend->type;

	autosuspend->ops = *dev->bus->pm;
	autosuspend->ops.runtime_suspend = ethosu_runtime_suspend;
	autosuspend->ops.runtime_resume = ethosu_runtime_resume;
	autosuspend->type.pm = &autosuspend->ops;
	/* The PM core reads it with no lock. */
	smp_store_release(&dev->type, &autosuspend->type);
	return true;
}

bool ethosu_autosuspend_follow(struct ethosu_autosuspend *autosuspend, struct ethosu_npu *npu)
{
	struct device *dev = npu->dev;
	bool enabled;

	autosuspend->npu = npu;
	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_ASLEEP, false);
	if (!ethosu_autosuspend_wrap(autosuspend, dev))
		return false;

	/* Wait out what may have begun without us. Then it is awake, and we hear of all else. */
	if (read_poll_timeout(pm_runtime_enabled, enabled, enabled, USEC_PER_MSEC,
			      ETHOSU_RECOVERY_MS * USEC_PER_MSEC, false, dev) ||
	    pm_runtime_resume_and_get(dev))
		return false;

	autosuspend->followed = true;
	ethosu_probes_add(&autosuspend->probes, probe_table, npu);
	ethosu_power_put_runtime_pm(dev);
	return true;
}

/* The type stays, so that only unloading has to wait for stragglers. */
void ethosu_autosuspend_detach(struct ethosu_autosuspend *autosuspend)
{
	ethosu_probes_remove(&autosuspend->probes);
	autosuspend->followed = false;
}

void ethosu_autosuspend_destroy(struct ethosu_autosuspend *autosuspend)
{
	struct device *dev;

	if (!autosuspend->type.pm)
		return;

	dev = autosuspend->npu->dev;
	WRITE_ONCE(dev->type, NULL);
	/* A resume may hold our callback while it waits for a supplier. This waits for its end. */
	pm_runtime_get_sync(dev);
	ethosu_power_put_runtime_pm(dev);
	ethosu_wait_for_stragglers(&callers);
}
