// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stand-in for NXP's Ethos-U driver, with its ioctls and its quirks. It touches no
 * NPU register and has no runtime PM: it boots the Cortex-M33 and sends it messages.
 */
#include <linux/debugfs.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>
#include <linux/remoteproc.h>
#include <linux/uaccess.h>

#include "nxp_driver.h"

#define CAPABILITIES_TIMEOUT_S 2

/* Open files outlive an unbinding, so the device keeps its pool until the module goes. */
static struct device *pool_owner;

static DEFINE_MUTEX(boot_lock);
/* Under boot_lock; NULL while unbound */
static struct rproc *cm33;
/* From then on, the driver tells the firmware of each system suspend. */
static bool was_opened;
static struct dentry *excuse_file;

/* It succeeds even if the firmware does not boot. Closing stops nothing. */
static int device_open(struct inode *inode, struct file *file)
{
	if (mutex_lock_interruptible(&boot_lock))
		return -ERESTARTSYS;
	if (!cm33 || rproc_set_firmware(cm33, "ethosu_firmware") || atomic_read(&cm33->power))
		dev_err_ratelimited(pool_owner, "the remote processor is running\n");
	else if (rproc_boot(cm33) || nxp_channel_wait())
		dev_err(pool_owner, "could not boot a remote processor\n");
	else
		nxp_lpm_override();
	WRITE_ONCE(was_opened, true);
	mutex_unlock(&boot_lock);
	return nonseekable_open(inode, file);
}

static int get_capabilities(void __user *argument)
{
	struct nxp_capabilities_reply reply;
	struct nxp_capabilities result;
	u64 request;
	int ret = nxp_ask(NXP_MESSAGE_CAPABILITIES, &request, sizeof(request), &reply,
			  CAPABILITIES_TIMEOUT_S);

	if (ret)
		return ret;
	memcpy(result.id_fields, reply.id_fields, sizeof(result.id_fields));
	memcpy(result.config_fields, reply.config_fields, sizeof(result.config_fields));
	memcpy(result.driver_version, reply.driver_version, sizeof(result.driver_version));
	return copy_to_user(argument, &result, sizeof(result)) ? -EFAULT : 0;
}

static long handle_ioctl(void *object, unsigned int command, void __user *argument)
{
	struct nxp_network_create network;
	u32 capacity;

	switch (command) {
	case NXP_PING:
		return nxp_send(NXP_MESSAGE_PING, "", 0);
	case NXP_VERSION_REQ:
		return nxp_send(NXP_MESSAGE_VERSION, "", 0);
	case NXP_CAPABILITIES_REQ:
		return get_capabilities(argument);
	case NXP_BUFFER_CREATE:
		if (copy_from_user(&capacity, argument, sizeof(capacity)))
			return 0;
		return nxp_buffer_create(pool_owner, capacity);
	case NXP_NETWORK_CREATE:
		if (copy_from_user(&network, argument, sizeof(network)))
			return 0;
		return nxp_network_create(&network);
	default:
		return nxp_unknown_ioctl(command);
	}
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return nxp_locked_ioctl(handle_ioctl, file, command, argument);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.unlocked_ioctl = device_ioctl,
};

static int claim_pool(struct device *dev)
{
	int ret = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(32));

	if (ret || pool_owner)
		return ret;
	ret = of_reserved_mem_device_init(dev);
	if (!ret)
		pool_owner = dev;
	return ret;
}

static void set_core(struct rproc *core)
{
	mutex_lock(&boot_lock);
	cm33 = core;
	WRITE_ONCE(was_opened, false);
	/* The real driver is never unbound, so files that outlive it break no rule. */
	nxp_channel_excuse(!core);
	mutex_unlock(&boot_lock);
}

static int nxp_probe(struct platform_device *pdev)
{
	struct rproc *core;
	u32 phandle;
	int ret;

	if (of_property_read_u32(pdev->dev.of_node, "fsl,cm33-proc", &phandle))
		return -ENODEV;
	ret = claim_pool(&pdev->dev);
	if (ret)
		return ret;
	core = rproc_get_by_phandle(phandle);
	if (!core)
		return -EPROBE_DEFER;
	ret = nxp_channel_init();
	if (ret)
		goto put_core;
	ret = nxp_lpm_init();
	if (ret)
		goto close_channel;
	set_core(core);
	ret = npu_board_add_node(&device_fops);
	if (!ret)
		return 0;

	set_core(NULL);
	nxp_lpm_exit();
close_channel:
	nxp_channel_exit();
put_core:
	rproc_put(core);
	return ret;
}

/* The real driver is built in. This one stops the firmware before its NPU loses power. */
static npu_remove_result nxp_remove(struct platform_device *pdev)
{
	struct rproc *core = cm33;

	npu_board_remove_node();
	set_core(NULL);
	while (atomic_read(&core->power) && !rproc_shutdown(core))
		;
	nxp_lpm_exit();
	nxp_channel_exit();
	rproc_put(core);
	return (npu_remove_result)0;
}

/* It waits for no answer. */
static int send_power_request(u32 request)
{
	mutex_lock(&nxp_lock);
	if (READ_ONCE(was_opened))
		nxp_send(NXP_MESSAGE_POWER, &request, sizeof(request));
	mutex_unlock(&nxp_lock);
	return 0;
}

static int nxp_suspend(struct device *dev)
{
	return send_power_request(NXP_SUSPEND);
}

static int nxp_resume(struct device *dev)
{
	return send_power_request(NXP_RESUME);
}

static DEFINE_SIMPLE_DEV_PM_OPS(nxp_pm_ops, nxp_suspend, nxp_resume);

static const struct of_device_id nxp_ids[] = {
	{ .compatible = "arm,ethosu" },
	{},
};
MODULE_DEVICE_TABLE(of, nxp_ids);

static struct platform_driver nxp_driver = {
	.probe = nxp_probe,
	.remove = nxp_remove,
	.driver = {
		.name = "ethosu",
		.of_match_table = nxp_ids,
		.pm = pm_sleep_ptr(&nxp_pm_ops),
	},
};

static int excuse_open(struct inode *inode, struct file *file)
{
	nxp_channel_excuse(true);
	return 0;
}

static int excuse_release(struct inode *inode, struct file *file)
{
	nxp_channel_excuse(false);
	return 0;
}

static const struct file_operations excuse_fops = {
	.owner = THIS_MODULE,
	.open = excuse_open,
	.release = excuse_release,
};

static int __init nxp_init(void)
{
	int ret;

	nxp_channel_excuse(true);
	ret = platform_driver_register(&nxp_driver);
	if (!ret)
		excuse_file = debugfs_create_file("npu_restarting", 0400, NULL, NULL, &excuse_fops);
	return ret;
}
module_init(nxp_init);

static void __exit nxp_exit(void)
{
	debugfs_remove(excuse_file);
	platform_driver_unregister(&nxp_driver);
	if (pool_owner)
		of_reserved_mem_device_release(pool_owner);
}
module_exit(nxp_exit);

MODULE_DESCRIPTION("Stand-in for NXP's Ethos-U driver on the virtual board");
MODULE_LICENSE("GPL");
