// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the NPU accessible while it has an owner and events exist, and
 * learning when it is not. Touching a gated NPU may hang the bus.
 */

#include <linux/pm_domain.h>
#include <linux/pm_runtime.h>
#include <linux/suspend.h>

#include "../ethosu_pmu.h"

static int domain_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_npu, domain_notifier);

	if (action == GENPD_NOTIFY_PRE_OFF)
		ethosu_block(npu, ETHOSU_BLOCK_DOMAIN);
	else if (action == GENPD_NOTIFY_ON)
		ethosu_unblock(npu, ETHOSU_BLOCK_DOMAIN, 0);
	return NOTIFY_OK;
}

static int sleep_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_npu, sleep_notifier);

	if (action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
	    action == PM_RESTORE_PREPARE)
		ethosu_block(npu, ETHOSU_BLOCK_SLEEP);
	else
		ethosu_unblock(npu, ETHOSU_BLOCK_SLEEP, 0);
	return NOTIFY_OK;
}

static int clock_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_npu, clock_notifier);
	struct clk_notifier_data *change = data;

	if (action == POST_RATE_CHANGE)
		ethosu_set_clock(npu, change->new_rate);
	return NOTIFY_OK;
}

static void put_runtime_pm(struct ethosu_npu *npu)
{
	pm_runtime_mark_last_busy(npu->dev);
	pm_runtime_put_autosuspend(npu->dev);
}

static int hold(struct ethosu_npu *npu)
{
	int ret;

	/* Fails while runtime PM is disabled, which is tested for at each access. */
	pm_runtime_get_sync(npu->dev);

	ret = clk_bulk_prepare_enable(npu->nr_clocks, npu->clocks);
	if (ret)
		goto put;

	/* The domain may have been off when we last heard from it. */
	ethosu_unblock(npu, ETHOSU_BLOCK_DOMAIN, 0);
	ret = dev_pm_genpd_add_notifier(npu->dev, &npu->domain_notifier);
	npu->watching_domain = !ret;
	if (ret && ret != -ENODEV && ret != -EOPNOTSUPP)
		goto disable_clocks;

	if (npu->owner->shares_interrupt)
		ethosu_interrupt_share(npu);
	npu->held = true;
	ethosu_unblock(npu, ETHOSU_BLOCK_UNHELD, 0);
	return 0;

disable_clocks:
	clk_bulk_disable_unprepare(npu->nr_clocks, npu->clocks);
put:
	put_runtime_pm(npu);
	dev_err(npu->dev, "ethosu_pmu: cannot keep the NPU accessible: %d\n", ret);
	return ret;
}

static void release(struct ethosu_npu *npu)
{
	ethosu_block(npu, ETHOSU_BLOCK_UNHELD);
	ethosu_interrupt_unshare(npu);
	if (npu->watching_domain)
		dev_pm_genpd_remove_notifier(npu->dev);
	clk_bulk_disable_unprepare(npu->nr_clocks, npu->clocks);
	put_runtime_pm(npu);
	npu->held = false;
}

static int reconcile(struct ethosu_npu *npu)
{
	bool wanted = npu->attached && npu->users;
	int ret = 0;

	lockdep_assert_held(&npu->power_mutex);
	if (wanted == npu->held)
		return 0;

	if (wanted)
		ret = hold(npu);
	else
		release(npu);
	schedule_work(&npu->listen_work);
	return ret;
}

/* Apart from hold(), since tracepoints and remoteproc take locks that event_init may not. */
static void listen(struct work_struct *work)
{
	struct ethosu_npu *npu = container_of(work, struct ethosu_npu, listen_work);
	bool held;

	mutex_lock(&npu->power_mutex);
	held = npu->held;
	mutex_unlock(&npu->power_mutex);

	if (npu->owner->schedules_with_drm)
		ethosu_trace_listen(npu, held);
	if (npu->owner->runs_on_firmware)
		ethosu_firmware_listen(npu, held);
}

int ethosu_power_get(struct ethosu_npu *npu)
{
	int ret;

	mutex_lock(&npu->power_mutex);
	npu->users++;
	ret = reconcile(npu);
	if (ret)
		npu->users--;
	mutex_unlock(&npu->power_mutex);
	return ret;
}

void ethosu_power_put(struct ethosu_npu *npu)
{
	mutex_lock(&npu->power_mutex);
	npu->users--;
	reconcile(npu);
	mutex_unlock(&npu->power_mutex);
}

/* Only the mainline binding says which clock is the NPU's own, and a rate is never guessed. */
static void watch_core_clock(struct ethosu_npu *npu)
{
	for (int i = 0; i < npu->nr_clocks; i++) {
		struct clk_bulk_data *clock = &npu->clocks[i];

		if (!clock->id || strcmp(clock->id, "core") ||
		    clk_notifier_register(clock->clk, &npu->clock_notifier))
			continue;
		npu->core_clock = clock->clk;
		ethosu_set_clock(npu, clk_get_rate(clock->clk));
		return;
	}
}

/* The owner's probe has finished. This and detach run under the device's lock. */
int ethosu_power_attach(struct ethosu_npu *npu)
{
	int ret = clk_bulk_get_all(npu->dev, &npu->clocks);

	if (ret < 0)
		return ret;

	mutex_lock(&npu->power_mutex);
	npu->nr_clocks = ret;
	watch_core_clock(npu);
	WRITE_ONCE(npu->attached, true);
	ret = reconcile(npu);
	mutex_unlock(&npu->power_mutex);
	return ret;
}

void ethosu_power_detach(struct ethosu_npu *npu)
{
	if (!npu->attached)
		return;

	mutex_lock(&npu->power_mutex);
	WRITE_ONCE(npu->attached, false);
	reconcile(npu);
	if (npu->core_clock)
		clk_notifier_unregister(npu->core_clock, &npu->clock_notifier);
	clk_bulk_put_all(npu->nr_clocks, npu->clocks);
	npu->core_clock = NULL;
	npu->clocks = NULL;
	npu->nr_clocks = 0;
	mutex_unlock(&npu->power_mutex);
}

void ethosu_power_init(struct ethosu_npu *npu)
{
	mutex_init(&npu->power_mutex);
	INIT_WORK(&npu->listen_work, listen);
	npu->blocked = ETHOSU_BLOCK_UNHELD;
	if (npu->owner->runs_on_firmware)
		npu->blocked |= ETHOSU_BLOCK_FIRMWARE;
	npu->clock_notifier.notifier_call = clock_changed;
	npu->domain_notifier.notifier_call = domain_changed;
	npu->sleep_notifier.notifier_call = sleep_changed;
	register_pm_notifier(&npu->sleep_notifier);
}

void ethosu_power_exit(struct ethosu_npu *npu)
{
	unregister_pm_notifier(&npu->sleep_notifier);
	flush_work(&npu->listen_work);
	mutex_destroy(&npu->power_mutex);
}
