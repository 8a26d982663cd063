// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the NPU accessible while it has an owner and events exist, and
 * learning when it is not. Touching a gated NPU may hang the bus.
 */

#include <linux/clk.h>
#include <linux/pm_domain.h>
#include <linux/suspend.h>

#include "../compat.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "../watchdog.h"
#include "power.h"

/* What the mainline binding, and Renesas', call the NPU's own clock. A rate is never guessed. */
static const char * const core_clock_names[] = { "core", "mclk" };

struct ethosu_power {
	struct ethosu_npu *npu;
	/* Guards the rest. Never held across a hotplug lock. */
	struct mutex mutex;
	unsigned int users;
	unsigned int wakers;	/* those of them that want it awake */
	bool attached;
	bool may_sleep;
	bool held;
	bool awake;
	bool watching_domain;
	struct clk_bulk_data *clocks;
	int nr_clocks;
	struct clk *core_clock;
	struct notifier_block clock_notifier;
	struct notifier_block domain_notifier;
	struct notifier_block sleep_notifier;
};

void ethosu_power_set_blocked(struct ethosu_npu *npu, u32 reason, bool blocked)
{
	unsigned long flags = ethosu_lock(npu);
	bool resumes = !blocked && npu->state->active;

	if (blocked)
		ethosu_block(npu, reason);
	else
		ethosu_unblock(npu, reason);
	ethosu_unlock_and_kick(npu, flags);

	if (resumes)
		ethosu_watchdog_start(npu);
}

static int ethosu_power_domain_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_power, domain_notifier)->npu;

	if (action == GENPD_NOTIFY_PRE_OFF || action == GENPD_NOTIFY_ON)
		ethosu_power_set_blocked(npu, ETHOSU_BLOCK_DOMAIN, action == GENPD_NOTIFY_PRE_OFF);
	return NOTIFY_OK;
}

static int ethosu_power_sleep_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_power, sleep_notifier)->npu;

	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_SLEEP,
				 action == PM_SUSPEND_PREPARE || action == PM_HIBERNATION_PREPARE ||
				 action == PM_RESTORE_PREPARE);
	return NOTIFY_OK;
}

static void ethosu_power_set_clock(struct ethosu_npu *npu, u64 hz)
{
	unsigned long flags = ethosu_lock(npu);

	ethosu_update_if_active(npu);
	npu->state->clock_hz = hz;
	ethosu_update_setup(npu);
	ethosu_unlock_and_kick(npu, flags);
}

static int ethosu_power_clock_changed(struct notifier_block *nb, unsigned long action, void *data)
{
	struct ethosu_npu *npu = container_of(nb, struct ethosu_power, clock_notifier)->npu;
	struct clk_notifier_data *change = data;

	if (action == POST_RATE_CHANGE)
		ethosu_power_set_clock(npu, change->new_rate);
	return NOTIFY_OK;
}

static void ethosu_power_set_awake(struct ethosu_power *power, bool awake)
{
	struct ethosu_npu *npu = power->npu;
	unsigned long flags = ethosu_lock(npu);

	power->awake = awake;
	ethosu_update_if_active(npu);
	/* The owners that count only during jobs never let it sleep. */
	npu->state->kept_awake = awake && npu->board.idle_cycles;
	ethosu_update_setup(npu);
	ethosu_unlock_and_kick(npu, flags);
}

static int ethosu_power_wake(struct ethosu_power *power)
{
	struct device *dev = power->npu->dev;
	int ret;

	/* Fails while runtime PM is disabled, which is tested for at each access. */
	pm_runtime_get_sync(dev);

	ret = clk_bulk_prepare_enable(power->nr_clocks, power->clocks);
	if (ret)
		ethosu_power_put_runtime_pm(dev);
	else
		ethosu_power_set_awake(power, true);
	return ret;
}

static void ethosu_power_let_sleep(struct ethosu_power *power)
{
	ethosu_power_set_awake(power, false);
	clk_bulk_disable_unprepare(power->nr_clocks, power->clocks);
	ethosu_power_put_runtime_pm(power->npu->dev);
}

static int ethosu_power_hold(struct ethosu_power *power)
{
	struct ethosu_npu *npu = power->npu;
	int ret;

	/* The domain may have been off when we last heard from it. If it is, the NPU sleeps. */
	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_DOMAIN, false);
	ret = dev_pm_genpd_add_notifier(npu->dev, &power->domain_notifier);
	power->watching_domain = !ret;
	if (ret && ret != -ENODEV && ret != -EOPNOTSUPP)
		return ret;

	if (npu->owner->hold)
		npu->owner->hold(npu);
	power->held = true;
	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_UNHELD, false);
	return 0;
}

static void ethosu_power_release(struct ethosu_power *power)
{
	struct ethosu_npu *npu = power->npu;

	ethosu_power_set_blocked(npu, ETHOSU_BLOCK_UNHELD, true);
	if (npu->owner->release)
		npu->owner->release(npu);
	if (power->watching_domain)
		dev_pm_genpd_remove_notifier(npu->dev);
	power->held = false;
}

static int ethosu_power_reconcile(struct ethosu_power *power)
{
	bool hold = power->attached && power->users;
	bool wake = hold && (power->wakers || !power->may_sleep);
	int ret = 0;

	lockdep_assert_held(&power->mutex);
	if (wake && !power->awake)
		ret = ethosu_power_wake(power);
	if (!ret && hold && !power->held)
		ret = ethosu_power_hold(power);
	if (ret)
		dev_err(power->npu->dev, "ethosu_pmu: cannot keep the NPU accessible: %d\n", ret);

	if (!hold && power->held)
		ethosu_power_release(power);
	if (!wake && power->awake)
		ethosu_power_let_sleep(power);
	return ret;
}

int ethosu_power_get(struct ethosu_npu *npu, bool keep_awake)
{
	struct ethosu_power *power = npu->power;
	int ret;

	mutex_lock(&power->mutex);
	power->users++;
	power->wakers += keep_awake;
	ret = ethosu_power_reconcile(power);
	mutex_unlock(&power->mutex);
	if (ret)
		ethosu_power_put(npu, keep_awake);
	return ret;
}

void ethosu_power_put(struct ethosu_npu *npu, bool keep_awake)
{
	struct ethosu_power *power = npu->power;

	mutex_lock(&power->mutex);
	power->users--;
	power->wakers -= keep_awake;
	ethosu_power_reconcile(power);
	mutex_unlock(&power->mutex);
}

static void ethosu_power_watch_core_clock(struct ethosu_power *power)
{
	for (int i = 0; i < power->nr_clocks; i++) {
		struct clk_bulk_data *clock = &power->clocks[i];

		if (!clock->id ||
		    match_string(core_clock_names, ARRAY_SIZE(core_clock_names), clock->id) < 0 ||
		    clk_notifier_register(clock->clk, &power->clock_notifier))
			continue;
		power->core_clock = clock->clk;
		ethosu_power_set_clock(power->npu, clk_get_rate(clock->clk));
		return;
	}
}

/* The owner's probe has finished. This and detach run under the device's lock. */
int ethosu_power_attach(struct ethosu_npu *npu)
{
	struct ethosu_power *power = npu->power;
	int ret = clk_bulk_get_all(npu->dev, &power->clocks);
	bool may_sleep;

	if (ret < 0)
		return ret;

	may_sleep = npu->owner->attach && npu->owner->attach(npu);
	mutex_lock(&power->mutex);
	power->may_sleep = may_sleep;
	power->nr_clocks = ret;
	ethosu_power_watch_core_clock(power);
	WRITE_ONCE(power->attached, true);
	ret = ethosu_power_reconcile(power);
	mutex_unlock(&power->mutex);
	return ret;
}

void ethosu_power_detach(struct ethosu_npu *npu)
{
	struct ethosu_power *power = npu->power;

	if (!power->attached)
		return;

	mutex_lock(&power->mutex);
	WRITE_ONCE(power->attached, false);
	ethosu_power_reconcile(power);
	if (power->core_clock)
		clk_notifier_unregister(power->core_clock, &power->clock_notifier);
	clk_bulk_put_all(power->nr_clocks, power->clocks);
	power->core_clock = NULL;
	power->clocks = NULL;
	power->nr_clocks = 0;
	mutex_unlock(&power->mutex);
	if (npu->owner->detach)
		npu->owner->detach(npu);
}

bool ethosu_power_is_attached(struct ethosu_npu *npu)
{
	return READ_ONCE(npu->power->attached);
}

int ethosu_power_create(struct ethosu_npu *npu)
{
	struct ethosu_power *power = kzalloc_obj(*power, GFP_KERNEL);

	if (!power)
		return -ENOMEM;

	mutex_init(&power->mutex);
	power->npu = npu;
	power->clock_notifier.notifier_call = ethosu_power_clock_changed;
	power->domain_notifier.notifier_call = ethosu_power_domain_changed;
	power->sleep_notifier.notifier_call = ethosu_power_sleep_changed;
	npu->power = power;
	register_pm_notifier(&power->sleep_notifier);
	return 0;
}

void ethosu_power_destroy(struct ethosu_npu *npu)
{
	if (!npu->power)
		return;

	unregister_pm_notifier(&npu->power->sleep_notifier);
	mutex_destroy(&npu->power->mutex);
	kfree(npu->power);
}
