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
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "../ethosu_pmu.h"

static bool firmware_owner;
module_param(firmware_owner, bool, 0444);
MODULE_PARM_DESC(firmware_owner, "Also monitor an NPU that Cortex-M firmware drives (NXP's BSP)");

static const struct of_device_id ethosu_of_match[] = {
	{ .compatible = "arm,ethos-u55", .data = &ethosu_mainline_owner },
	{ .compatible = "arm,ethos-u65", .data = &ethosu_mainline_owner },
	{ .compatible = "arm,ethos-u85", .data = &ethosu_mainline_owner },
	{ .compatible = "arm,ethosu-direct", .data = &ethosu_direct_owner },
	{ .compatible = "arm,ethosu", .data = &ethosu_firmware_owner },
	{}
};
MODULE_DEVICE_TABLE(of, ethosu_of_match);

/* The firmware owner's node has no registers, or has those of its message queues. */
static const struct ethosu_soc {
	const char *compatible;
	phys_addr_t base;
	u32 config;
} firmware_socs[] = {
	{ "fsl,imx93", 0x4a900000, 0x10003008 },
};

/* NPUs stay until the module goes: unregistering a PMU would end its users' events. */
static LIST_HEAD(npus);
static DEFINE_MUTEX(npus_mutex);
static unsigned int nr_npus;

static struct ethosu_npu *create_npu(struct device *dev, const struct ethosu_owner *owner)
{
	struct ethosu_npu *npu = kzalloc_obj(*npu);

	if (!npu)
		return NULL;

	snprintf(npu->name, sizeof(npu->name), "ethosu_%u", nr_npus++);
	npu->dev = get_device(dev);
	npu->owner = owner;
	npu->dirty_cpu = -1;
	raw_spin_lock_init(&npu->lock);
	INIT_LIST_HEAD(&npu->events);
	INIT_LIST_HEAD(&npu->samplers);
	ethosu_timer_init(npu);
	ethosu_power_init(npu);
	list_add_tail(&npu->node, &npus);
	return npu;
}

static void destroy_npu(struct ethosu_npu *npu)
{
	device_lock(npu->dev);
	ethosu_power_detach(npu);
	device_unlock(npu->dev);

	if (npu->registered) {
		ethosu_perf_unregister(npu);
		ethosu_sysfs_free(npu);
	}
	ethosu_power_exit(npu);
	tracepoint_synchronize_unregister();
	ethosu_timer_exit(npu);

	if (npu->regs)
		iounmap(npu->regs);
	put_device(npu->dev);
	kfree(npu);
}

static struct ethosu_npu *npu_for_device(struct device *dev)
{
	const struct of_device_id *match = of_match_node(ethosu_of_match, dev->of_node);
	struct ethosu_npu *npu;

	if (!match)
		return NULL;

	mutex_lock(&npus_mutex);
	list_for_each_entry(npu, &npus, node)
		if (npu->dev == dev)
			goto unlock;
	npu = create_npu(dev, match->data);
unlock:
	mutex_unlock(&npus_mutex);
	return npu;
}

static int refuse(struct ethosu_npu *npu, const char *why)
{
	dev_notice(npu->dev, "ethosu_pmu: not monitored: %s\n", why);
	return -ENODEV;
}

static int map_registers(struct ethosu_npu *npu, phys_addr_t base, resource_size_t size)
{
	npu->regs = npu->regs ?: ioremap(base, size);
	return npu->regs ? 0 : -ENOMEM;
}

static void set_product(struct ethosu_npu *npu, u32 config)
{
	npu->product = ethosu_product_from_config(config);
	npu->pmu_regs = npu->regs + npu->product->pmu_offset;
	npu->macs_per_cycle = BIT(FIELD_GET(NPU_CONFIG_LOG2_MACS, config));
	npu->now.nr_counts = npu->product->counters;
	/* One is kept to show when the firmware has zeroed the rest. */
	npu->usable_counters = npu->product->counters - npu->owner->runs_on_firmware;
}

static int identify_by_soc(struct ethosu_npu *npu)
{
	if (!firmware_owner)
		return refuse(npu, "firmware drives it; load with firmware_owner=1 to share it");

	for (int i = 0; i < ARRAY_SIZE(firmware_socs); i++) {
		const struct ethosu_soc *soc = &firmware_socs[i];

		if (!of_machine_is_compatible(soc->compatible))
			continue;
		if (map_registers(npu, soc->base, SZ_4K))
			return -ENOMEM;
		set_product(npu, soc->config);
		return 0;
	}
	return refuse(npu, "the NPU's address on this SoC is not known");
}

/* Returns what is wrong, or NULL. */
static const char *read_identity(struct ethosu_npu *npu, resource_size_t size)
{
	const struct ethosu_product *product;

	if (ethosu_unreachable(npu) || (ethosu_read(npu, NPU_STATUS) & STATUS_RESETTING))
		return "its owner does not keep it powered through runtime PM";

	npu->id = ethosu_read(npu, NPU_ID);
	npu->config = ethosu_read(npu, NPU_CONFIG);
	product = ethosu_product_from_config(npu->config);
	if (!product)
		return "CONFIG names an unknown product";
	if (size < product->pmu_offset + PMU_END)
		return "its PMU lies outside the node's registers";

	set_product(npu, npu->config);
	if (FIELD_GET(PMCR_COUNTERS, ethosu_pmu_read(npu, PMCR)) != product->counters)
		return "PMCR does not agree with CONFIG";
	return NULL;
}

static int identify_by_registers(struct ethosu_npu *npu)
{
	struct platform_device *pdev = to_platform_device(npu->dev);
	struct resource *res = platform_get_resource(pdev, IORESOURCE_MEM, 0);
	unsigned long flags;
	const char *fault;
	int ret;

	if (!res || resource_size(res) < PMU_END)
		return refuse(npu, "its node describes no registers");

	ret = map_registers(npu, res->start, resource_size(res)) ?: ethosu_power_get(npu);
	if (ret)
		return ret;
	flags = ethosu_lock(npu);
	fault = read_identity(npu, resource_size(res));
	ethosu_unlock(npu, flags);
	ethosu_power_put(npu);
	return fault ? refuse(npu, fault) : 0;
}

static int register_pmu(struct ethosu_npu *npu)
{
	int ret = npu->owner->runs_on_firmware ? identify_by_soc(npu) : identify_by_registers(npu);

	ret = ret ?: ethosu_sysfs_create(npu);
	if (ret)
		return ret;

	ret = ethosu_perf_register(npu);
	if (ret) {
		ethosu_sysfs_free(npu);
		return ret;
	}
	npu->registered = true;
	dev_info(npu->dev, "ethosu_pmu: %s is an ethos-%s-%u under the %s owner\n", npu->name,
		 npu->product->name, npu->macs_per_cycle, npu->owner->name);
	return sysfs_create_link(&npu->pmu.dev->kobj, &npu->dev->kobj, "device");
}

static void owner_bound(struct ethosu_npu *npu)
{
	int ret;

	device_lock_assert(npu->dev);
	if (npu->attached)
		return;

	ret = ethosu_power_attach(npu);
	if (!ret && !npu->registered)
		ret = register_pmu(npu);
	if (ret && ret != -ENODEV)
		dev_err(npu->dev, "ethosu_pmu: cannot attach: %d\n", ret);
}

static int bus_changed(struct notifier_block *nb, unsigned long action, void *dev)
{
	struct ethosu_npu *npu;

	if (action != BUS_NOTIFY_BOUND_DRIVER && action != BUS_NOTIFY_UNBIND_DRIVER)
		return NOTIFY_DONE;
	npu = npu_for_device(dev);
	if (!npu)
		return NOTIFY_DONE;

	if (action == BUS_NOTIFY_BOUND_DRIVER)
		owner_bound(npu);
	else
		ethosu_power_detach(npu);
	return NOTIFY_OK;
}

static struct notifier_block bus_notifier = {
	.notifier_call = bus_changed,
};

/* In the device tree's order, so that names do not depend on which owner probes first. */
static void __init find_npus(void)
{
	struct device_node *node;

	for_each_matching_node(node, ethosu_of_match) {
		struct platform_device *pdev = of_find_device_by_node(node);
		struct ethosu_npu *npu = pdev ? npu_for_device(&pdev->dev) : NULL;

		if (npu) {
			/* Held throughout a probe. */
			device_lock(npu->dev);
			if (npu->dev->driver)
				owner_bound(npu);
			device_unlock(npu->dev);
		}
		platform_device_put(pdev);
	}
}

static int __init ethosu_pmu_init(void)
{
	int ret = ethosu_perf_init();

	if (ret)
		return ret;

	ret = bus_register_notifier(&platform_bus_type, &bus_notifier);
	if (ret) {
		ethosu_perf_exit();
		return ret;
	}
	find_npus();
	return 0;
}

static void __exit ethosu_pmu_exit(void)
{
	struct ethosu_npu *npu, *next;

	bus_unregister_notifier(&platform_bus_type, &bus_notifier);
	list_for_each_entry_safe(npu, next, &npus, node)
		destroy_npu(npu);
	ethosu_perf_exit();
}

/* Late, since perf makes a PMU's sysfs device only once its own bus exists. */
late_initcall(ethosu_pmu_init);
module_exit(ethosu_pmu_exit);

MODULE_DESCRIPTION("Arm Ethos-U NPU performance monitor");
MODULE_LICENSE("GPL");
