// SPDX-License-Identifier: GPL-2.0-only
/* The Cortex-M33 of the firmware owner, as a remoteproc. The firmware itself is in the device. */
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/remoteproc.h>
#include <linux/slab.h>

#include "npu_board.h"

int npu_board_tell_firmware(struct npu_board *board, enum ethosu_command command,
			    struct ethosu_inference *inference)
{
	struct ethosu_request *request = kcalloc(1, sizeof(*request), GFP_KERNEL);
	enum ethosu_answer answer;

	if (!request)
		return -ENOMEM;
	request->command = command;
	if (inference)
		request->inference = *inference;
	npu_board_request(board, request);
	if (inference)
		*inference = request->inference;
	answer = request->answer;
	kfree(request);

	if (answer == ETHOSU_BAD_REQUEST)
		return -EINVAL;
	return answer == ETHOSU_DONE ? 0 : -EIO;
}
EXPORT_SYMBOL_GPL(npu_board_tell_firmware);

static int cm33_start(struct rproc *rproc)
{
	return npu_board_tell_firmware(npu_first_board, ETHOSU_FIRMWARE_START, NULL);
}

static int cm33_stop(struct rproc *rproc)
{
	return npu_board_tell_firmware(npu_first_board, ETHOSU_FIRMWARE_STOP, NULL);
}

/* remoteproc insists on a firmware file, but there is nothing in it to load. */
static int cm33_load(struct rproc *rproc, const struct firmware *firmware)
{
	return 0;
}

static const struct rproc_ops cm33_ops = {
	.start = cm33_start,
	.stop = cm33_stop,
	.load = cm33_load,
};

static irqreturn_t reply_arrived(int irq, void *data)
{
	struct npu_board *board = data;

	writeq(0, board->control + ETHOSU_CONTROL_REPLY_ACK);
	complete(&board->firmware_reply);
	return IRQ_HANDLED;
}

static int cm33_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	int irq = platform_get_irq(pdev, 0);
	struct rproc *rproc;
	int ret;

	if (irq < 0)
		return irq;
	if (!npu_first_board)
		return -EPROBE_DEFER;
	ret = devm_request_irq(dev, irq, reply_arrived, 0, "cm33", npu_first_board);
	if (ret)
		return ret;

	rproc = devm_rproc_alloc(dev, "imx-rproc", &cm33_ops, "npu-firmware", 0);
	if (!rproc)
		return -ENOMEM;
	rproc->auto_boot = false;
	return devm_rproc_add(dev, rproc);
}

static const struct of_device_id cm33_ids[] = {
	{ .compatible = "ethosu-pmu,cm33" },
	{},
};

struct platform_driver npu_board_cm33_driver = {
	.probe = cm33_probe,
	.driver = {
		.name = "npu-board-cm33",
		.of_match_table = cm33_ids,
		.suppress_bind_attrs = true,
	},
};
