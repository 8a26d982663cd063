// SPDX-License-Identifier: GPL-2.0-only
/*
 * Standing between NXP's driver and its rpmsg endpoint.
 *
 * That driver is built in and has no hooks, and its kernels may have no kprobes.
 * So we replace the endpoint's callback, and the "send" of its operations. NXP's
 * driver serves one channel, and so does this file.
 */

#include <linux/ktime.h>
#include <linux/rpmsg.h>
#include <linux/uaccess.h>

#include "nxp_rpmsg.h"
#include "stragglers.h"

#define CHANNEL_NAME		"rpmsg-ethosu-channel"
#define MAGIC			0x41457631
#define TYPE_FIRST		1
#define TYPE_REQUEST		4
#define TYPE_REPLY		5
#define TYPE_POWER		14
#define TYPE_LAST		15
#define OLD_REQUEST_BYTES	104

/* NXP's probe lets open() return before we can wrap. In this time a job could come and go. */
#define SLOW_PROBE_NS		(10 * NSEC_PER_MSEC)

struct ethosu_nxp_header {
	u32 magic;
	u32 type;
	u32 length;
};

struct ethosu_nxp_message {
	struct ethosu_nxp_header header;
	union {
		struct ethosu_nxp_request request;
		struct ethosu_nxp_reply reply;
	};
};

/* Whether "send" takes a const pointer differs between kernels, and CFI tells them apart. */
#define SEND_IS_CONST	__same_type(rpmsg_send, int (struct rpmsg_endpoint *, const void *, int))
#define send_data_t	typeof(__builtin_choose_expr(SEND_IS_CONST, (const void *)0, (void *)0))

/*
 * struct rpmsg_endpoint_ops is private to the rpmsg core, and has had up to 10 members.
 * This has room for many more. That "send" is the second is checked before it is relied on.
 */
struct ethosu_endpoint_ops {
	void *first;
	int (*send)(struct rpmsg_endpoint *ept, send_data_t data, int len);
	void *rest[30];
};

static struct {
	const struct ethosu_nxp_listener *listener;
	void *data;
	struct rpmsg_driver bus_finder;
	bool stopping;

	struct rpmsg_device *channel;	/* the one that is wrapped, under wrap_mutex */
	const struct rpmsg_endpoint_ops *inner_ops;
	int (*inner_send)(struct rpmsg_endpoint *ept, send_data_t data, int len);
	rpmsg_rx_cb_t inner_cb;
	struct ethosu_endpoint_ops ops;
	atomic_t senders;
	u64 probe_ns;
	bool ever_wrapped;
} tap;

static DEFINE_MUTEX(wrap_mutex);
static DEFINE_MUTEX(send_mutex);

/* Returns its type, having told of anything but a request or a reply; or 0 if it is unknown. */
static u32 ethosu_nxp_classify(const void *data, int len)
{
	struct ethosu_nxp_header header = {};
	bool known;

	if (len >= (int)sizeof(header))
		memcpy(&header, data, sizeof(header));
	known = header.magic == MAGIC && header.type >= TYPE_FIRST && header.type <= TYPE_LAST;

	if (header.type == TYPE_REQUEST || header.type == TYPE_REPLY)
		known &= header.length <= len - sizeof(header);
	if (header.type == TYPE_REQUEST)
		known &= header.length == len - sizeof(header) &&
			 (header.length == sizeof(struct ethosu_nxp_request) ||
			  header.length == OLD_REQUEST_BYTES);
	if (header.type == TYPE_REPLY)
		known &= header.length == sizeof(struct ethosu_nxp_reply);

	if (!known)
		tap.listener->news(tap.data, NXP_MESSAGE_MISSED);
	else if (header.type == TYPE_POWER)
		tap.listener->news(tap.data, NXP_POWER_CHANGE);
	return known ? header.type : 0;
}

static int ethosu_nxp_send_request(struct rpmsg_endpoint *ept, const void *data, int len)
{
	struct ethosu_nxp_message message = {};
	u32 type;
	int ret;

	memcpy(&message, data, len);
	type = message.request.tail[message.header.length == OLD_REQUEST_BYTES ? 0 : 2];

	mutex_lock(&send_mutex);
	tap.listener->request(tap.data, &message.request, type);
	ret = tap.inner_send(ept, &message, len);
	if (ret)
		tap.listener->unsent(tap.data, message.request.id);
	mutex_unlock(&send_mutex);
	return ret;
}

static int ethosu_nxp_send(struct rpmsg_endpoint *ept, send_data_t data, int len)
{
	int ret;

	atomic_inc(&tap.senders);
	if (ethosu_nxp_classify(data, len) == TYPE_REQUEST)
		ret = ethosu_nxp_send_request(ept, data, len);
	else
		ret = tap.inner_send(ept, data, len);
	atomic_dec(&tap.senders);
	return ret;
}

/* Runs under the endpoint's cb_lock. NXP's driver loops for ever if a length changes. */
static int ethosu_nxp_receive(struct rpmsg_device *rpdev, void *data, int len, void *priv, u32 src)
{
	void *payload = data + sizeof(struct ethosu_nxp_header);
	struct ethosu_nxp_reply reply;

	if (len && ethosu_nxp_classify(data, len) == TYPE_REPLY) {
		memcpy(&reply, payload, sizeof(reply));
		tap.listener->reply(tap.data, &reply);
		memcpy(payload, &reply, sizeof(reply));
	}
	return tap.inner_cb(rpdev, data, len, priv, src);
}

static void ethosu_nxp_set_callback(struct rpmsg_endpoint *ept, rpmsg_rx_cb_t cb)
{
	/* virtio_rpmsg_bus creates a channel under its name service's lock, of the same class. */
	mutex_lock_nested(&ept->cb_lock, SINGLE_DEPTH_NESTING);
	ept->cb = cb;
	mutex_unlock(&ept->cb_lock);
}

/* What lies past the real end is copied too, if it can be read. Nothing ever calls it. */
static void ethosu_nxp_copy_ops(const void *ops)
{
	for (size_t at = 0; at < sizeof(tap.ops); at += sizeof(void *))
		if (copy_from_kernel_nofault((void *)&tap.ops + at, ops + at, sizeof(void *)))
			break;
}

static void ethosu_nxp_wrap(struct rpmsg_device *rpdev)
{
	struct rpmsg_endpoint *ept = rpdev->ept;
	const struct ethosu_endpoint_ops *ops = ept ? (const void *)ept->ops : NULL;

	if (tap.channel || !ops || !ops->send || !ept->cb) {
		tap.listener->news(tap.data, NXP_CHANNEL_HIDDEN);
		return;
	}

	tap.channel = rpdev;
	tap.ever_wrapped = true;
	tap.inner_cb = ept->cb;
	tap.inner_ops = ept->ops;
	tap.inner_send = ops->send;
	ethosu_nxp_copy_ops(ops);
	tap.ops.send = ethosu_nxp_send;

	/* Replies first, so that none to a changed request can pass us. */
	tap.listener->news(tap.data, NXP_CHANNEL_FOUND);
	ethosu_nxp_set_callback(ept, ethosu_nxp_receive);
	/* Pairs with the address dependency in rpmsg_send(), which takes no lock. */
	smp_store_release(&ept->ops, (const struct rpmsg_endpoint_ops *)&tap.ops);
}

static void ethosu_nxp_unwrap(struct rpmsg_device *rpdev)
{
	if (tap.channel == rpdev) {
		WRITE_ONCE(rpdev->ept->ops, tap.inner_ops);
		ethosu_nxp_set_callback(rpdev->ept, tap.inner_cb);
		tap.channel = NULL;
	}
	if (!tap.channel)
		tap.listener->news(tap.data, NXP_CHANNEL_GONE);
}

static bool ethosu_nxp_is_channel(struct device *dev)
{
	return !strncmp(container_of(dev, struct rpmsg_device, dev)->id.name, CHANNEL_NAME,
			RPMSG_NAME_SIZE);
}

/* The device's lock keeps its driver, and so its endpoint. */
static void ethosu_nxp_follow(struct device *dev, bool wrapped)
{
	struct rpmsg_device *rpdev = container_of(dev, struct rpmsg_device, dev);

	device_lock_assert(dev);
	if (!dev->driver || !ethosu_nxp_is_channel(dev))
		return;

	mutex_lock(&wrap_mutex);
	if (!wrapped)
		ethosu_nxp_unwrap(rpdev);
	else if (tap.channel != rpdev && !tap.stopping)
		ethosu_nxp_wrap(rpdev);
	mutex_unlock(&wrap_mutex);
}

static int ethosu_nxp_bus_changed(struct notifier_block *nb, unsigned long action, void *dev)
{
	if (!ethosu_nxp_is_channel(dev))
		return NOTIFY_DONE;

	if (action == BUS_NOTIFY_BIND_DRIVER)
		tap.probe_ns = ktime_get_ns();
	if (action == BUS_NOTIFY_BOUND_DRIVER || action == BUS_NOTIFY_UNBIND_DRIVER)
		ethosu_nxp_follow(dev, action == BUS_NOTIFY_BOUND_DRIVER);
	if (action == BUS_NOTIFY_BOUND_DRIVER && ktime_get_ns() - tap.probe_ns > SLOW_PROBE_NS)
		tap.listener->news(tap.data, NXP_MESSAGE_MISSED);
	return NOTIFY_OK;
}

static struct notifier_block bus_notifier = {
	.notifier_call = ethosu_nxp_bus_changed,
};

static int ethosu_nxp_visit(struct device *dev, void *wrapped)
{
	device_lock(dev);
	ethosu_nxp_follow(dev, wrapped);
	device_unlock(dev);
	return 0;
}

/* Weak, so that on other boards insmod works whether or not the rpmsg module is loaded. */
#pragma weak __register_rpmsg_driver
#pragma weak unregister_rpmsg_driver
#pragma weak rpmsg_send

static struct {
	int (*add)(struct rpmsg_driver *driver, struct module *owner);
	void (*remove)(struct rpmsg_driver *driver);
	int (*send)(struct rpmsg_endpoint *ept, send_data_t data, int len);
} rpmsg_core = { __register_rpmsg_driver, unregister_rpmsg_driver, rpmsg_send };

static int ethosu_nxp_send_nothing(struct rpmsg_endpoint *ept, send_data_t data, int len)
{
	return 0;
}

/* Sends through an endpoint that has only our "send". The core refuses if it looks elsewhere. */
static bool ethosu_nxp_ops_are_as_known(void)
{
	static const struct ethosu_endpoint_ops ops = { .send = ethosu_nxp_send_nothing };
	struct rpmsg_endpoint ept = { .ops = (const void *)&ops };
	typeof(rpmsg_core.send) send = READ_ONCE(rpmsg_core.send);

	return send && !send(&ept, NULL, 0);
}

/* The bus is private too, but any driver that is registered on it points to it. */
static bool ethosu_nxp_find_bus(void)
{
	typeof(rpmsg_core.remove) remove = READ_ONCE(rpmsg_core.remove);
	typeof(rpmsg_core.add) add = READ_ONCE(rpmsg_core.add);

	tap.bus_finder.drv.name = KBUILD_MODNAME;
	if (!add || add(&tap.bus_finder, THIS_MODULE))
		return false;
	remove(&tap.bus_finder);
	return true;
}

const char *ethosu_nxp_rpmsg_start(const struct ethosu_nxp_listener *listener, void *data)
{
	if (IS_ENABLED(CONFIG_RANDSTRUCT) || IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		return "this kernel lays out rpmsg's structures in another way";
	if (tap.listener)
		return "only one NPU can be followed through NXP's firmware";

	if (!ethosu_nxp_find_bus())
		return "rpmsg_core must be loaded before ethosu_pmu";
	if (!ethosu_nxp_ops_are_as_known())
		return "this kernel's rpmsg endpoints have other operations than are known";

	tap.listener = listener;
	tap.data = data;
	if (bus_register_notifier(tap.bus_finder.drv.bus, &bus_notifier)) {
		tap.listener = NULL;
		return "the rpmsg bus cannot be watched";
	}
	bus_for_each_dev(tap.bus_finder.drv.bus, NULL, &tap, ethosu_nxp_visit);
	return NULL;
}

/* Once this returns, no task is in this file's code, and the listener is not called again. */
void ethosu_nxp_rpmsg_stop(void)
{
	struct device *dev;

	/* Not through the bus: a channel that is being removed leaves its list first. */
	mutex_lock(&wrap_mutex);
	tap.stopping = true;
	dev = tap.channel ? get_device(&tap.channel->dev) : NULL;
	mutex_unlock(&wrap_mutex);
	if (dev)
		ethosu_nxp_visit(dev, NULL);
	put_device(dev);

	/* The notifier stays until now, in case the channel goes meanwhile. */
	bus_unregister_notifier(tap.bus_finder.drv.bus, &bus_notifier);

	if (tap.ever_wrapped)
		ethosu_wait_for_stragglers(&tap.senders);
}
