// SPDX-License-Identifier: GPL-2.0-only
/* The stand-in for NXP's driver: its end of the rpmsg channel. */
#include <linux/module.h>
#include <linux/rpmsg.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "nxp_driver.h"

#define CHANNEL_TIMEOUT_S 5

/* Guards the three below, and every buffer and inference. */
DEFINE_MUTEX(nxp_lock);
static struct rpmsg_device *channel;
static DEFINE_XARRAY_ALLOC(calls);
static u32 next_id;

static DECLARE_WAIT_QUEUE_HEAD(channel_waiters);
static atomic_t excuses;

static const u32 reply_bytes[] = {
	[NXP_MESSAGE_INFERENCE_REPLY] = sizeof(struct nxp_inference_reply),
	[NXP_MESSAGE_VERSION_REPLY] = 4,
	[NXP_MESSAGE_CAPABILITIES_REPLY] = sizeof(struct nxp_capabilities_reply),
	[NXP_MESSAGE_NETWORK_INFO_REPLY] = sizeof(struct nxp_network_info_reply),
};

int nxp_call_add(struct nxp_call *call)
{
	return min(xa_alloc_cyclic(&calls, &call->id, call, xa_limit_31b, &next_id, GFP_KERNEL), 0);
}

void nxp_call_remove(struct nxp_call *call)
{
	xa_erase(&calls, call->id);
}

void nxp_channel_excuse(bool excused)
{
	atomic_add(excused ? 1 : -1, &excuses);
}

int nxp_send(enum nxp_message_type type, const void *payload, size_t size)
{
	struct {
		struct nxp_header header;
		u8 payload[sizeof(struct nxp_inference_request)];
	} message = { { NXP_MAGIC, type, size } }, sent;
	int ret;

	if (!channel) {
		if (!atomic_read(&excuses))
			npu_board_breach("no-channel", "a message that oopses NXP's driver");
		return -ENODEV;
	}
	memcpy(message.payload, payload, size);
	sent = message;
	ret = rpmsg_send(channel->ept, &sent, sizeof(sent.header) + size);
	if (memcmp(&sent.header, &message.header, sizeof(sent.header)))
		npu_board_breach("message-length", "the header of a request was changed");
	return ret;
}

struct question {
	struct nxp_call call;
	struct completion answered;
	void *reply;
};

static void question_answered(struct nxp_call *call, const void *payload)
{
	struct question *question = container_of(call, struct question, call);

	memcpy(question->reply, payload, reply_bytes[call->reply_type]);
	complete(&question->answered);
}

int nxp_ask(enum nxp_message_type type, void *request, size_t size, void *reply,
	    unsigned int timeout_s)
{
	struct question question = {
		.call = { .reply_type = type + 1, .replied = question_answered },
		.reply = reply,
	};
	int ret = nxp_call_add(&question.call);

	if (ret)
		return ret;
	init_completion(&question.answered);
	*(u64 *)request = question.call.id;
	ret = nxp_send(type, request, size);
	if (!ret) {
		mutex_unlock(&nxp_lock);
		if (!wait_for_completion_timeout(&question.answered, timeout_s * HZ))
			ret = -ETIME;
		mutex_lock(&nxp_lock);
	}
	nxp_call_remove(&question.call);
	return ret;
}

static void dispatch(const struct nxp_header *header, int length)
{
	u32 bytes = header->type < ARRAY_SIZE(reply_bytes) ? reply_bytes[header->type] : 0;
	struct nxp_call *call;
	u64 id;

	if (header->type == NXP_MESSAGE_PONG)
		return;
	if (!bytes || header->length != bytes || length != sizeof(*header) + bytes) {
		npu_board_breach("message-length", "a reply on which NXP's driver loops for ever");
		return;
	}
	if (header->type == NXP_MESSAGE_VERSION_REPLY)
		return;
	memcpy(&id, header + 1, sizeof(id));
	call = xa_load(&calls, (u32)id);
	if (call && call->reply_type == header->type)
		call->replied(call, header + 1);
}

static int message_arrived(struct rpmsg_device *from, void *data, int length, void *priv, u32 src)
{
	if (dev_get_drvdata(&from->dev) != &calls || priv || src != NXP_CHANNEL_ADDRESS)
		npu_board_breach("bad-request", "the channel's callback got wrong arguments");
	mutex_lock(&nxp_lock);
	dispatch(data, length);
	mutex_unlock(&nxp_lock);
	return 0;
}

/* Their owners are never told: the real driver leaves such inferences running for ever. */
static void abandon_calls(void)
{
	struct nxp_call *call;
	unsigned long id;

	xa_for_each(&calls, id, call)
		if (call->abandoned)
			call->abandoned(call);
}

static int channel_probe(struct rpmsg_device *new)
{
	char greeting[] = "good morning, NPU";

	dev_set_drvdata(&new->dev, &calls);
	rpmsg_send(new->ept, greeting, strlen(greeting));

	mutex_lock(&nxp_lock);
	abandon_calls();
	WRITE_ONCE(channel, new);
	mutex_unlock(&nxp_lock);
	wake_up_all(&channel_waiters);
	return 0;
}

static void channel_remove(struct rpmsg_device *old)
{
	mutex_lock(&nxp_lock);
	WRITE_ONCE(channel, NULL);
	mutex_unlock(&nxp_lock);
}

int nxp_channel_wait(void)
{
	long left = wait_event_interruptible_timeout(channel_waiters, READ_ONCE(channel),
						     CHANNEL_TIMEOUT_S * HZ);

	return left > 0 ? 0 : -ETIME;
}

static const struct rpmsg_device_id channel_ids[] = {
	{ .name = NXP_CHANNEL_NAME },
	{},
};

static struct rpmsg_driver channel_driver = {
	.drv.name = "ethosu",
	.id_table = channel_ids,
	.probe = channel_probe,
	.callback = message_arrived,
	.remove = channel_remove,
};

int nxp_channel_init(void)
{
	return register_rpmsg_driver(&channel_driver);
}

/* The firmware must have stopped, since this frees buffers that it was given. */
void nxp_channel_exit(void)
{
	unregister_rpmsg_driver(&channel_driver);
	mutex_lock(&nxp_lock);
	abandon_calls();
	mutex_unlock(&nxp_lock);
}
