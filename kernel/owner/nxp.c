// SPDX-License-Identifier: GPL-2.0-only
/* Following the Cortex-M firmware that owns the NPU under NXP's BSP. */

#include <linux/delay.h>
#include <linux/of.h>

#include "../ethosu_pmu.h"

/* Nothing says when it has reset the NPU into a mode that Linux may read. Give it time. */
#define STARTUP_NS	(10 * NSEC_PER_MSEC)

static int firmware_started(struct rproc_subdev *subdev)
{
	ethosu_unblock(container_of(subdev, struct ethosu_npu, subdev), ETHOSU_BLOCK_FIRMWARE,
		       STARTUP_NS);
	return 0;
}

static void firmware_stopping(struct rproc_subdev *subdev, bool crashed)
{
	ethosu_block(container_of(subdev, struct ethosu_npu, subdev), ETHOSU_BLOCK_FIRMWARE);
}

static void follow(struct ethosu_npu *npu)
{
	phandle handle;

	if (of_property_read_u32(npu->dev->of_node, "fsl,cm33-proc", &handle))
		return;
	npu->rproc = rproc_get_by_phandle(handle);
	if (!npu->rproc)
		return;

	npu->subdev.start = firmware_started;
	npu->subdev.stop = firmware_stopping;
	mutex_lock(&npu->rproc->lock);
	rproc_add_subdev(npu->rproc, &npu->subdev);
	if (npu->rproc->state == RPROC_RUNNING || npu->rproc->state == RPROC_ATTACHED) {
		/* It may only just have started. Waiting here costs the first event no gap. */
		fsleep(STARTUP_NS / NSEC_PER_USEC);
		ethosu_unblock(npu, ETHOSU_BLOCK_FIRMWARE, 0);
	}
	mutex_unlock(&npu->rproc->lock);
}

static void unfollow(struct ethosu_npu *npu)
{
	mutex_lock(&npu->rproc->lock);
	ethosu_block(npu, ETHOSU_BLOCK_FIRMWARE);
	rproc_remove_subdev(npu->rproc, &npu->subdev);
	mutex_unlock(&npu->rproc->lock);
	rproc_put(npu->rproc);
	npu->rproc = NULL;
}

void ethosu_firmware_listen(struct ethosu_npu *npu, bool listen)
{
	if (listen && !npu->rproc)
		follow(npu);
	else if (!listen && npu->rproc)
		unfollow(npu);
}
