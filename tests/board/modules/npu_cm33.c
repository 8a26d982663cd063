// SPDX-License-Identifier: GPL-2.0-only
/*
 * The i.MX93's Cortex-M33 as a remoteproc, and its channel on the rpmsg bus. They
 * lock and call back as imx_rproc and virtio_rpmsg_bus do. The firmware is in the device.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/remoteproc.h>
#include <linux/rpmsg.h>
#include <linux/slab.h>

#include "../qemu/ethosu-nxp.h"
#include "npu_board.h"

#define FIRST_LOCAL_ADDRESS 1024
#define SEND_TIMEOUT_MS 15000
/* On real boards the channel appears about this long before rproc_boot() returns. */
#define START_MS 20

/* These two are private to the rpmsg core. It takes the operations that we lack as absent. */
struct rpmsg_device_ops {
	void *create_channel, *release_channel;
	struct rpmsg_endpoint *(*create_ept)(struct rpmsg_device *channel, rpmsg_rx_cb_t cb,
					     void *priv, struct rpmsg_channel_info info);
	void *absent[2];
};

struct rpmsg_endpoint_ops {
	void (*destroy_ept)(struct rpmsg_endpoint *endpoint);
	int (*send)(struct rpmsg_endpoint *endpoint, const void *data, int length);
	void *absent[8];
};

/* It lives for ever: the module cannot be unbound or unloaded. */
static struct {
	struct rproc *rproc;
	struct rproc_subdev subdev;
	struct work_struct receiver;
	struct ethosu_request *inbound;

	struct mutex channel_lock; /* guards the two below */
	struct device *virtio;
	struct rpmsg_device *channel;

	struct mutex endpoint_lock; /* guards the one below */
	struct rpmsg_endpoint *endpoint;

	struct mutex send_lock; /* guards the two below */
	struct ethosu_request *outbound;
	bool online;
} cm33;

static void free_endpoint(struct kref *count)
{
	kfree(container_of(count, struct rpmsg_endpoint, refcount));
}

static void destroy_endpoint(struct rpmsg_endpoint *endpoint)
{
	mutex_lock(&cm33.endpoint_lock);
	cm33.endpoint = NULL;
	mutex_unlock(&cm33.endpoint_lock);

	mutex_lock(&endpoint->cb_lock);
	endpoint->cb = NULL;
	mutex_unlock(&endpoint->cb_lock);
	kref_put(&endpoint->refcount, free_endpoint);
}

static enum ethosu_answer try_to_send(const void *data, int length)
{
	enum ethosu_answer answer = ETHOSU_IS_OFF;

	mutex_lock(&cm33.send_lock);
	if (cm33.online) {
		cm33.outbound->command = ETHOSU_FIRMWARE_SEND;
		cm33.outbound->packet.length = length;
		memcpy(cm33.outbound->packet.data, data, length);
		answer = npu_board_request(npu_first_board, cm33.outbound);
	}
	mutex_unlock(&cm33.send_lock);
	return answer;
}

static int send(struct rpmsg_endpoint *endpoint, const void *data, int length)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(SEND_TIMEOUT_MS);
	enum ethosu_answer answer;

	if (length < 0 || length > ETHOSU_PACKET_BYTES)
		return -EMSGSIZE;
	while ((answer = try_to_send(data, length)) == ETHOSU_TRY_LATER) {
		if (time_after(jiffies, deadline))
			return -ERESTARTSYS;
		fsleep(USEC_PER_MSEC);
	}
	/* The real transport looks at the endpoint too, so a stale one shows under KASAN. */
	dev_dbg(&READ_ONCE(endpoint->rpdev)->dev, "sent %d bytes\n", length);
	return answer == ETHOSU_DONE ? 0 : -ENODEV;
}

static const struct rpmsg_endpoint_ops endpoint_ops = {
	.destroy_ept = destroy_endpoint,
	.send = send,
};

static struct rpmsg_endpoint *create_endpoint(struct rpmsg_device *channel, rpmsg_rx_cb_t cb,
					      void *priv, struct rpmsg_channel_info info)
{
	struct rpmsg_endpoint *endpoint = kcalloc(1, sizeof(*endpoint), GFP_KERNEL);

	if (!endpoint)
		return NULL;
	kref_init(&endpoint->refcount);
	mutex_init(&endpoint->cb_lock);
	endpoint->rpdev = channel;
	endpoint->cb = cb;
	endpoint->priv = priv;
	endpoint->ops = &endpoint_ops;
	endpoint->addr = FIRST_LOCAL_ADDRESS;

	mutex_lock(&cm33.endpoint_lock);
	if (cm33.endpoint) {
		kfree(endpoint);
		endpoint = NULL;
	} else {
		cm33.endpoint = endpoint;
	}
	mutex_unlock(&cm33.endpoint_lock);
	return endpoint;
}

static const struct rpmsg_device_ops channel_ops = { .create_ept = create_endpoint };

static void free_channel(struct device *dev)
{
	kfree(container_of(dev, struct rpmsg_device, dev));
}

static struct rpmsg_device *create_channel(void)
{
	struct rpmsg_device *channel = kcalloc(1, sizeof(*channel), GFP_KERNEL);

	if (!channel)
		return NULL;
	strscpy(channel->id.name, NXP_CHANNEL_NAME, sizeof(channel->id.name));
	channel->src = RPMSG_ADDR_ANY;
	channel->dst = NXP_CHANNEL_ADDRESS;
	channel->ops = &channel_ops;
	channel->little_endian = true;
	channel->dev.parent = cm33.virtio;
	channel->dev.release = free_channel;
	return rpmsg_register_device(channel) ? NULL : channel;
}

static void announce(void)
{
	mutex_lock(&cm33.channel_lock);
	if (cm33.virtio && !cm33.channel)
		cm33.channel = create_channel();
	mutex_unlock(&cm33.channel_lock);
}

static void deliver(struct ethosu_packet *packet)
{
	struct rpmsg_endpoint *endpoint;

	mutex_lock(&cm33.endpoint_lock);
	endpoint = cm33.endpoint;
	if (endpoint)
		kref_get(&endpoint->refcount);
	mutex_unlock(&cm33.endpoint_lock);
	if (!endpoint)
		return;

	mutex_lock(&endpoint->cb_lock);
	if (endpoint->cb)
		endpoint->cb(endpoint->rpdev, packet->data, packet->length, endpoint->priv,
			     NXP_CHANNEL_ADDRESS);
	mutex_unlock(&endpoint->cb_lock);
	kref_put(&endpoint->refcount, free_endpoint);
}

static void receive(struct work_struct *work)
{
	cm33.inbound->command = ETHOSU_FIRMWARE_RECEIVE;
	while (npu_board_request(npu_first_board, cm33.inbound) == ETHOSU_DONE) {
		if (cm33.inbound->packet.is_announcement)
			announce();
		else
			deliver(&cm33.inbound->packet);
	}
}

static irqreturn_t packet_arrived(int irq, void *data)
{
	writeq(0, npu_first_board->control + ETHOSU_CONTROL_PACKET_ACK);
	if (READ_ONCE(cm33.online))
		schedule_work(&cm33.receiver);
	return IRQ_HANDLED;
}

static void set_online(bool online)
{
	mutex_lock(&cm33.send_lock);
	WRITE_ONCE(cm33.online, online);
	mutex_unlock(&cm33.send_lock);
}

static void free_virtio(struct device *dev)
{
	kfree(dev);
}

static int start_bus(struct rproc_subdev *subdev)
{
	struct device *virtio = kcalloc(1, sizeof(*virtio), GFP_KERNEL);
	int ret;

	if (!virtio)
		return -ENOMEM;
	virtio->init_name = "virtio1";
	virtio->parent = &cm33.rproc->dev;
	virtio->release = free_virtio;
	ret = device_register(virtio);
	if (ret) {
		put_device(virtio);
		return ret;
	}
	mutex_lock(&cm33.channel_lock);
	cm33.virtio = virtio;
	mutex_unlock(&cm33.channel_lock);

	set_online(true);
	schedule_work(&cm33.receiver);
	msleep(START_MS);
	return 0;
}

/* A reply may be on its way to the endpoint meanwhile, as on the real bus. */
static void stop_bus(struct rproc_subdev *subdev, bool crashed)
{
	set_online(false);
	mutex_lock(&cm33.channel_lock);
	if (cm33.channel)
		device_unregister(&cm33.channel->dev);
	if (cm33.virtio)
		device_unregister(cm33.virtio);
	cm33.channel = NULL;
	cm33.virtio = NULL;
	mutex_unlock(&cm33.channel_lock);
	cancel_work_sync(&cm33.receiver);
}

/* The real bus comes from the firmware's resource table, so it is the newest subdevice. */
static int cm33_prepare(struct rproc *rproc)
{
	rproc_add_subdev(rproc, &cm33.subdev);
	return 0;
}

static int cm33_unprepare(struct rproc *rproc)
{
	rproc_remove_subdev(rproc, &cm33.subdev);
	return 0;
}

static int tell_core(enum ethosu_command command)
{
	enum ethosu_answer answer;

	mutex_lock(&cm33.send_lock);
	cm33.outbound->command = command;
	answer = npu_board_request(npu_first_board, cm33.outbound);
	mutex_unlock(&cm33.send_lock);
	return answer == ETHOSU_DONE ? 0 : -EIO;
}

static int cm33_start(struct rproc *rproc)
{
	/* Other firmware leaves the NPU alone, and announces no channel. */
	return strcmp(rproc->firmware, "ethosu_firmware") ? 0 : tell_core(ETHOSU_FIRMWARE_START);
}

static int cm33_stop(struct rproc *rproc)
{
	return tell_core(ETHOSU_FIRMWARE_STOP);
}

/* remoteproc insists on a firmware file, but there is nothing in it to load. */
static int cm33_load(struct rproc *rproc, const struct firmware *firmware)
{
	return 0;
}

static const struct rproc_ops cm33_ops = {
	.prepare = cm33_prepare,
	.unprepare = cm33_unprepare,
	.start = cm33_start,
	.stop = cm33_stop,
	.load = cm33_load,
};

static int cm33_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	int irq = platform_get_irq(pdev, 0);
	int ret;

	if (irq < 0)
		return irq;
	if (!npu_first_board)
		return -EPROBE_DEFER;
	mutex_init(&cm33.channel_lock);
	mutex_init(&cm33.endpoint_lock);
	mutex_init(&cm33.send_lock);
	INIT_WORK(&cm33.receiver, receive);
	cm33.subdev.start = start_bus;
	cm33.subdev.stop = stop_bus;
	cm33.inbound = devm_kzalloc(dev, sizeof(*cm33.inbound), GFP_KERNEL);
	cm33.outbound = devm_kzalloc(dev, sizeof(*cm33.outbound), GFP_KERNEL);
	cm33.rproc = devm_rproc_alloc(dev, "imx-rproc", &cm33_ops, "ethosu_firmware", 0);
	if (!cm33.inbound || !cm33.outbound || !cm33.rproc)
		return -ENOMEM;
	cm33.rproc->auto_boot = false;

	ret = devm_request_irq(dev, irq, packet_arrived, 0, "cm33", &cm33);
	if (ret)
		return ret;
	return devm_rproc_add(dev, cm33.rproc);
}

static const struct of_device_id cm33_ids[] = {
	{ .compatible = "ethosu-pmu,cm33" },
	{},
};

static struct platform_driver cm33_driver = {
	.probe = cm33_probe,
	.driver = {
		.name = "imx-rproc-stand-in",
		.of_match_table = cm33_ids,
		.suppress_bind_attrs = true,
	},
};
builtin_platform_driver(cm33_driver);

MODULE_DESCRIPTION("The Cortex-M33 of the virtual i.MX93, and its rpmsg channel");
MODULE_LICENSE("GPL");
