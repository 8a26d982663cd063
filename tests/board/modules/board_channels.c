// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keep the board's channels to the host out of system suspend. Resuming resets
 * a virtio device, which 9p does not survive, nor an open serial port on Linux 7.3.
 */

#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>

static int __init board_channels_init(void)
{
	struct platform_device *pdev;
	struct device_node *node;

	for_each_compatible_node(node, NULL, "virtio,mmio") {
		pdev = of_find_device_by_node(node);
		if (!pdev)
			continue;
		dev_pm_syscore_device(&pdev->dev, true);
		put_device(&pdev->dev);
	}
	return 0;
}
module_init(board_channels_init);

MODULE_DESCRIPTION("Keeps the virtual board's output and shared folder alive across suspend");
MODULE_LICENSE("GPL");
