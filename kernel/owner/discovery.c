// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arm Ethos-U NPU performance monitor: finding the NPUs.
 *
 * A counter is of use only while inferences run, and by then their driver, the
 * owner, has the NPU's node, registers and interrupt. So this driver binds and
 * claims nothing, and follows the owner through a bus notifier.
 */

#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>

#include "../accounts.h"
#include "../compat.h"
#include "../events.h"
#include "../pmu.h"
#include "../sampler/samplers.h"
#include "../sampler/timer.h"
#include "../task_pmu.h"
#include "../update.h"
#include "../watchdog.h"
#include "power.h"

static const struct of_device_id ethosu_of_match[] = {
	{ .compatible = "arm,ethos-u55", .data = &ethosu_mainline_owner },
	{ .compatible = "arm,ethos-u65", .data = &ethosu_mainline_owner },
	{ .compatible = "arm,ethos-u85", .data = &ethosu_mainline_owner },
#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_DIRECT)
	{ .compatible = "arm,ethosu-direct", .data = &ethosu_direct_owner },
#endif
#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_NXP)
	{ .compatible = "arm,ethosu", .data = &ethosu_nxp_owner },
#endif
	{}
};
MODULE_DEVICE_TABLE(of, ethosu_of_match);

/* NPUs stay until the module goes: unregistering a PMU would end its users' events. */
static LIST_HEAD(npus);
static DEFINE_MUTEX(npus_mutex);
static atomic_t nr_named;

/* Each part is gone before the parts that it calls. */
static void ethosu_npu_free(struct ethosu_npu *npu)
{
	ethosu_power_destroy(npu);
	ethosu_watchdog_destroy(npu);
	if (npu->owner_data)
		npu->owner->destroy(npu);
	ethosu_timer_destroy(npu);
	kfree(npu->events);
	ethosu_accounts_destroy(npu);
	kfree(npu->samplers);
	kfree(npu->state);

	if (npu->board.regs)
		iounmap(npu->board.regs);
	put_device(npu->dev);
	kfree(npu);
}

static struct ethosu_npu *ethosu_npu_create(struct device *dev, const struct ethosu_owner *owner)
{
	struct ethosu_npu *npu = kzalloc_obj(*npu, GFP_KERNEL);

	if (!npu)
		return NULL;

	npu->dev = get_device(dev);
	npu->owner = owner;
	raw_spin_lock_init(&npu->lock);
	if (ethosu_state_create(npu) || ethosu_samplers_create(npu) ||
	    ethosu_accounts_create(npu) || ethosu_events_create(npu) || ethosu_timer_create(npu) ||
	    owner->create(npu) || ethosu_watchdog_create(npu) || ethosu_power_create(npu)) {
		ethosu_npu_free(npu);
		return NULL;
	}

	list_add_tail(&npu->node, &npus);
	return npu;
}

static struct ethosu_npu *ethosu_npu_for_device(struct device *dev)
{
	const struct of_device_id *match = of_match_node(ethosu_of_match, dev->of_node);
	struct ethosu_npu *npu;

	if (!match)
		return NULL;

	mutex_lock(&npus_mutex);
	list_for_each_entry(npu, &npus, node)
		if (npu->dev == dev)
			goto unlock;
	npu = ethosu_npu_create(dev, match->data);
unlock:
	mutex_unlock(&npus_mutex);
	return npu;
}

/* Only now, so that a node that no driver binds takes no name. */
static void ethosu_npu_name(struct ethosu_npu *npu)
{
	unsigned int index = atomic_fetch_inc(&nr_named);

	snprintf(npu->name, sizeof(npu->name), "ethosu_%u", index);
	snprintf(npu->task_name, sizeof(npu->task_name), "ethosu_task_%u", index);
}

static int ethosu_npu_attach(struct ethosu_npu *npu)
{
	int ret = ethosu_power_attach(npu);

	if (ret || npu->pmu)
		return ret;
	ret = npu->owner->identify(npu);
	if (ret)
		return ret;
	ethosu_npu_name(npu);
	ret = ethosu_pmu_register(npu);
	if (ret)
		return ret;
	ret = ethosu_task_pmu_register(npu);
	if (ret)
		return ret;

	dev_info(npu->dev, "ethosu_pmu: %s is an ethos-%s-%u under the %s owner\n", npu->name,
		 npu->board.product->name, npu->board.macs_per_cycle, npu->owner->name);
	return 0;
}

static void ethosu_owner_bound(struct ethosu_npu *npu)
{
	int ret;

	device_lock_assert(npu->dev);
	if (ethosu_power_is_attached(npu))
		return;

	ret = ethosu_npu_attach(npu);
	if (ret && ret != -ENODEV)
		dev_err(npu->dev, "ethosu_pmu: cannot attach: %d\n", ret);
}

static int ethosu_bus_changed(struct notifier_block *nb, unsigned long action, void *dev)
{
	struct ethosu_npu *npu;

	if (action != BUS_NOTIFY_BOUND_DRIVER && action != BUS_NOTIFY_UNBIND_DRIVER)
		return NOTIFY_DONE;
	npu = ethosu_npu_for_device(dev);
	if (!npu)
		return NOTIFY_DONE;

	if (action == BUS_NOTIFY_BOUND_DRIVER)
		ethosu_owner_bound(npu);
	else
		ethosu_power_detach(npu);
	return NOTIFY_OK;
}

static struct notifier_block bus_notifier = {
	.notifier_call = ethosu_bus_changed,
};

/* Those that are already bound are named in the device tree's order. */
static void __init ethosu_find_npus(void)
{
	struct device_node *node;

	for_each_matching_node(node, ethosu_of_match) {
		struct platform_device *pdev = of_find_device_by_node(node);
		struct ethosu_npu *npu = pdev ? ethosu_npu_for_device(&pdev->dev) : NULL;

		if (npu) {
			/* Held throughout a probe. */
			device_lock(npu->dev);
			if (npu->dev->driver)
				ethosu_owner_bound(npu);
			else
				dev_info(npu->dev, "ethosu_pmu: waiting for this NPU's driver\n");
			device_unlock(npu->dev);
		}
		platform_device_put(pdev);
	}
	if (list_empty(&npus))
		pr_info("ethosu_pmu: the device tree has no enabled Ethos-U\n");
}

static int __init ethosu_pmu_init(void)
{
	int ret = ethosu_pmu_setup_hotplug();

	if (ret)
		return ret;

	ret = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (ret) {
		ethosu_pmu_remove_hotplug();
		return ret;
	}
	ethosu_find_npus();
	return 0;
}

static void __exit ethosu_pmu_exit(void)
{
	struct ethosu_npu *npu, *next;

	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	list_for_each_entry_safe(npu, next, &npus, node) {
		device_lock(npu->dev);
		ethosu_power_detach(npu);
		device_unlock(npu->dev);
		ethosu_task_pmu_unregister(npu);
		ethosu_pmu_unregister(npu);
		ethosu_npu_free(npu);
	}
	ethosu_pmu_remove_hotplug();
}

/* Late, since perf makes a PMU's sysfs device only once its own bus exists. */
late_initcall(ethosu_pmu_init);
module_exit(ethosu_pmu_exit);

MODULE_DESCRIPTION("Arm Ethos-U NPU performance monitor");
MODULE_LICENSE("GPL");
