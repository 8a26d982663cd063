// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for the Linux half of NXP's Ethos-U stack. It touches no NPU
 * register and has no runtime PM: it boots the Cortex-M33 and sends it messages.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/remoteproc.h>

#include "npu_board.h"

/* From the core's start until the firmware announces its rpmsg channel */
#define BOOT_MS 20

static int firmware_infer(struct device *dev, struct ethosu_inference *inference)
{
	struct npu_board *board = npu_board_of(dev);
	struct rproc *cm33 = dev_get_drvdata(dev);
	int ret;

	if (READ_ONCE(cm33->state) == RPROC_OFFLINE) {
		ret = rproc_boot(cm33);
		if (ret)
			return ret;
		msleep(BOOT_MS);
	}

	ret = npu_board_tell_firmware(board, ETHOSU_FIRMWARE_INFER, inference);
	if (ret)
		return ret;
	/* A reply always comes: after a hang, and when the core is stopped, too. */
	wait_for_completion(&board->firmware_reply);
	return npu_board_tell_firmware(board, ETHOSU_FIRMWARE_GET_REPLY, inference);
}

static void firmware_leave(struct device *dev)
{
	struct rproc *cm33 = dev_get_drvdata(dev);

	if (READ_ONCE(cm33->state) == RPROC_RUNNING)
		rproc_shutdown(cm33);
	rproc_put(cm33);
}

static const struct npu_owner_ops firmware_ops = {
	.infer = firmware_infer,
	.leave = firmware_leave,
};

static int firmware_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct rproc *cm33;
	u32 phandle;

	if (!dev->pm_domain || of_property_read_u32(dev->of_node, "fsl,cm33-proc", &phandle))
		return -ENODEV;
	cm33 = rproc_get_by_phandle(phandle);
	if (!cm33)
		return -EPROBE_DEFER;
	dev_set_drvdata(dev, cm33);
	npu_board_add_owner(dev, &firmware_ops);
	return 0;
}

static int firmware_suspend(struct device *dev)
{
	return npu_board_tell_firmware(npu_board_of(dev), ETHOSU_FIRMWARE_SUSPEND, NULL);
}

static int firmware_resume(struct device *dev)
{
	return npu_board_tell_firmware(npu_board_of(dev), ETHOSU_FIRMWARE_RESUME, NULL);
}

static DEFINE_SIMPLE_DEV_PM_OPS(firmware_pm_ops, firmware_suspend, firmware_resume);

static const struct of_device_id firmware_ids[] = {
	{ .compatible = "arm,ethosu" },
	{},
};
MODULE_DEVICE_TABLE(of, firmware_ids);

static struct platform_driver firmware_driver = {
	.probe = firmware_probe,
	.remove = npu_board_remove_owner,
	.driver = {
		.name = "npu-firmware",
		.of_match_table = firmware_ids,
		.pm = pm_sleep_ptr(&firmware_pm_ops),
	},
};
module_platform_driver(firmware_driver);

MODULE_DESCRIPTION("Stand-in for NXP's Ethos-U driver on the virtual board");
MODULE_LICENSE("GPL");
