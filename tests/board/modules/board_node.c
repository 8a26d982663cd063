// SPDX-License-Identifier: GPL-2.0-only
/* /dev/ethosu0 as NXP's driver makes it: for root only, with no parent or attributes. */
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/module.h>

#include "npu_board.h"

static struct class node_class;
static int major;

int npu_board_add_node(const struct file_operations *fops)
{
	struct device *node;
	int ret;

	node_class = (struct class){ .name = "ethosu" };
	ret = class_register(&node_class);
	if (ret)
		return ret;
	major = register_chrdev(0, "ethosu", fops);
	if (major < 0) {
		class_unregister(&node_class);
		return major;
	}
	node = device_create(&node_class, NULL, MKDEV(major, 0), NULL, "ethosu0");
	if (IS_ERR(node))
		npu_board_remove_node();
	return PTR_ERR_OR_ZERO(node);
}
EXPORT_SYMBOL_GPL(npu_board_add_node);

void npu_board_remove_node(void)
{
	device_destroy(&node_class, MKDEV(major, 0));
	unregister_chrdev(major, "ethosu");
	class_unregister(&node_class);
}
EXPORT_SYMBOL_GPL(npu_board_remove_node);
