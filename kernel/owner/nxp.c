// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting under NXP's BSP, where firmware on a Cortex-M33 drives the NPU.
 *
 * The firmware programs all four counters for each job, with the events that the
 * request names, and returns their counts in its reply. So we put our events in the
 * places that the application left empty, and empty them again in the reply.
 */

#include <linux/module.h>
#include <linux/of.h>
#include <linux/sizes.h>

#include "../compat.h"
#include "../state.h"
#include "identify.h"
#include "nxp_queue.h"
#include "nxp_totals.h"

static bool firmware_owner;
module_param(firmware_owner, bool, 0444);
MODULE_PARM_DESC(firmware_owner, "On NXP's BSP, also read the NPU's registers for samples inside a job");

/* The owner's node describes none of this. The firmware chooses the SRAM. */
static const struct ethosu_nxp_soc {
	const char *compatible;
	phys_addr_t base;
	u32 config;
	u32 sram_bytes;
} socs[] = {
	{ "fsl,imx93", 0x4a900000, 0x10003008, 384 * SZ_1K },
};

static const struct ethosu_nxp_soc *ethosu_nxp_find_soc(void)
{
	for (int i = 0; i < ARRAY_SIZE(socs); i++)
		if (of_machine_is_compatible(socs[i].compatible))
			return &socs[i];
	return NULL;
}

static int ethosu_nxp_identify(struct ethosu_npu *npu)
{
	const struct ethosu_nxp_soc *soc = ethosu_nxp_find_soc();
	struct ethosu_nxp *nxp = npu->owner_data;
	const char *fault;

	if (nxp->listening)
		return 0;
	if (!soc)
		return ethosu_identify_refuse(npu, "firmware drives it, and this SoC is not known");
	if (firmware_owner && ethosu_identify_map(npu, soc->base, SZ_4K))
		return -ENOMEM;

	ethosu_identify_set_product(npu, soc->config);
	npu->board.sram_bytes = soc->sram_bytes;
	npu->board.samples_in_jobs = firmware_owner;
	npu->board.firmware_trace = true;
	npu->board.counts_at_end = true;
	npu->board.counts_jobs = true;
	npu->board.times_jobs = true;
	npu->state->exact_jobs = true;
	ethosu_nxp_forget_clock(npu);

	fault = ethosu_nxp_queue_start(npu);
	if (fault)
		return ethosu_identify_refuse(npu, fault);
	nxp->listening = true;
	return 0;
}

static int ethosu_nxp_create(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = kzalloc_obj(*nxp, GFP_KERNEL);

	npu->owner_data = nxp;
	return nxp ? 0 : -ENOMEM;
}

static void ethosu_nxp_destroy(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (nxp->listening)
		ethosu_nxp_queue_stop(npu);
	kfree(nxp);
}

const struct ethosu_owner ethosu_nxp_owner = {
	.name = "firmware",
	.create = ethosu_nxp_create,
	.destroy = ethosu_nxp_destroy,
	.identify = ethosu_nxp_identify,
	.read = ethosu_nxp_read,
	.assign = ethosu_nxp_assign,
};
