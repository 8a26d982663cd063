// SPDX-License-Identifier: GPL-2.0-only
/* Learning which NPU a node describes. */

#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/of_address.h>
#include <linux/platform_device.h>

#include "../lock.h"
#include "../products.h"
#include "../state.h"
#include "identify.h"
#include "power.h"

#define RETRY_MS	20

int ethosu_identify_refuse(struct ethosu_npu *npu, const char *why)
{
	dev_notice(npu->dev, "ethosu_pmu: not monitored: %s\n", why);
	return -ENODEV;
}

int ethosu_identify_map(struct ethosu_npu *npu, phys_addr_t base, resource_size_t size)
{
	if (!npu->board.regs)
		npu->board.regs = ioremap(base, size);
	return npu->board.regs ? 0 : -ENOMEM;
}

/* @config names a known product. */
void ethosu_identify_set_product(struct ethosu_npu *npu, u32 config)
{
	struct ethosu_board *board = &npu->board;

	board->product = ethosu_product_from_config(config);
	board->pmu_regs = board->regs + board->product->pmu_offset;
	board->macs_per_cycle = BIT(FIELD_GET(NPU_CONFIG_LOG2_MACS, config));
	board->slots = GENMASK(board->product->counters - 1, 0);
	npu->state->now.nr_counts = board->product->counters;
}

/* Returns what is wrong, or NULL. */
static const char *ethosu_identify_read(struct ethosu_npu *npu, resource_size_t size)
{
	const struct ethosu_product *product;

	npu->board.id = ethosu_read(npu, NPU_ID);
	npu->board.config = ethosu_read(npu, NPU_CONFIG);
	product = ethosu_product_from_config(npu->board.config);
	if (!product)
		return "CONFIG names an unknown product";
	if (size < product->pmu_offset + PMU_END)
		return "its PMU lies outside the node's registers";

	ethosu_identify_set_product(npu, npu->board.config);
	if (FIELD_GET(PMCR_COUNTERS, ethosu_pmu_read(npu, PMCR)) != product->counters)
		return "PMCR does not agree with CONFIG";
	return NULL;
}

/* Any fault is tried again, since a reset in the middle makes every register read 0. */
static const char *ethosu_identify_try(struct ethosu_npu *npu, resource_size_t size,
				       bool (*is_powered)(struct ethosu_npu *npu))
{
	const char *fault = "its owner does not keep it powered through runtime PM";
	unsigned long flags = ethosu_lock(npu);

	if (!npu->state->blocked && is_powered(npu) &&
	    !(ethosu_read_status(npu, 0) & STATUS_RESETTING))
		fault = ethosu_identify_read(npu, size);
	ethosu_unlock(npu, flags);
	return fault;
}

static u32 ethosu_identify_sram_bytes(struct device_node *npu_node)
{
	struct device_node *node = of_parse_phandle(npu_node, "sram", 0);
	struct resource res;
	u32 bytes = 0;

	if (node && !of_address_to_resource(node, 0, &res))
		bytes = resource_size(&res);
	of_node_put(node);
	return bytes;
}

/* For an owner whose node has the NPU's registers. */
int ethosu_identify_by_node(struct ethosu_npu *npu, bool (*is_powered)(struct ethosu_npu *npu))
{
	struct platform_device *pdev = to_platform_device(npu->dev);
	struct resource *res = platform_get_resource(pdev, IORESOURCE_MEM, 0);
	unsigned long timeout = jiffies + msecs_to_jiffies(ETHOSU_RECOVERY_MS);
	const char *fault;
	int ret;

	if (!res || resource_size(res) < PMU_END)
		return ethosu_identify_refuse(npu, "its node describes no registers");
	ret = ethosu_identify_map(npu, res->start, resource_size(res));
	if (ret)
		return ret;

	for (;;) {
		/* Anew each time: while runtime PM is disabled, taking it wakes nothing. */
		ret = ethosu_power_get(npu, true);
		if (ret)
			return ret;
		fault = ethosu_identify_try(npu, resource_size(res), is_powered);
		ethosu_power_put(npu, true);
		if (!fault)
			break;
		if (time_after(jiffies, timeout))
			return ethosu_identify_refuse(npu, fault);
		msleep(RETRY_MS);
	}

	npu->board.sram_bytes = ethosu_identify_sram_bytes(npu->dev->of_node);
	npu->board.samples_in_jobs = true;
	return 0;
}
