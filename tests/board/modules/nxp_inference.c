// SPDX-License-Identifier: GPL-2.0-only
/* The stand-in for NXP's driver: inferences. */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "nxp_driver.h"

#define CANCEL_TIMEOUT_MS 2000
/* What the driver's stack may hold where it sets nothing */
#define GARBAGE 0x5a

struct buffer_list {
	u32 count;
	struct nxp_buffer *buffers[NXP_MAX_FDS];
};

/* It lives while its file is open or a reply is due. */
struct inference {
	struct nxp_call call;
	bool is_open;
	unsigned int replies_due;
	struct nxp_buffer *network;
	struct buffer_list ifm, ofm;
	struct nxp_layout layout;
	enum nxp_inference_type type;
	struct nxp_result result;
	bool done;
	wait_queue_head_t waiters;
};

static int get_buffers(struct buffer_list *list, const struct nxp_fds *fds)
{
	for (list->count = 0; list->count < fds->count; list->count++) {
		list->buffers[list->count] = nxp_buffer_get(fds->fds[list->count]);
		if (!list->buffers[list->count])
			return -EINVAL;
	}
	return 0;
}

static void put_buffers(struct buffer_list *list)
{
	for (u32 i = 0; i < list->count; i++)
		nxp_buffer_put(list->buffers[i]);
}

static void free_if_unused(struct inference *inference)
{
	if (inference->is_open || inference->replies_due)
		return;
	nxp_call_remove(&inference->call);
	put_buffers(&inference->ifm);
	put_buffers(&inference->ofm);
	nxp_buffer_put(inference->network);
	kfree(inference);
}

static void expect_replies(struct inference *inference, int change)
{
	inference->replies_due += change;
	for (u32 i = 0; i < inference->ofm.count; i++) {
		atomic_add(change, &inference->ofm.buffers[i]->writers);
		WRITE_ONCE(inference->ofm.buffers[i]->cache_is_stale, true);
	}
}

static void fill_request(const struct inference *inference, struct nxp_inference_request *request)
{
	memset(request, GARBAGE, sizeof(*request));
	request->id = inference->call.id;
	request->ifm_count = inference->ifm.count;
	for (u32 i = 0; i < inference->ifm.count; i++)
		request->ifm[i] = nxp_buffer_content(inference->ifm.buffers[i]);

	/* Of an ofm buffer, the firmware gets the room after the content. */
	request->ofm_count = inference->ofm.count;
	for (u32 i = 0; i < inference->ofm.count; i++) {
		const struct nxp_buffer *buffer = inference->ofm.buffers[i];
		u32 used = buffer->window.offset + buffer->window.size;

		request->ofm[i].address = buffer->address + used;
		request->ofm[i].size = buffer->capacity - used;
	}

	request->network = nxp_network_place(inference->network);
	for (int n = 0; n < NXP_COUNTERS; n++)
		request->events[n] = inference->result.pmu.events[n];
	request->count_cycles = (u8)inference->result.pmu.count_cycles;
	if (nxp_has_old_abi()) {
		request->old_type = inference->type;
	} else {
		request->arena_offset = inference->layout.arena_offset;
		request->flash_offset = inference->layout.flash_offset;
		request->type = inference->type;
	}
}

static int start(struct inference *inference)
{
	const struct nxp_arena_ranges *inputs = &inference->layout.inputs;
	struct nxp_inference_request request;
	int ret;

	inference->result.status = NXP_ERROR;
	WRITE_ONCE(inference->done, false);
	for (u32 i = 0; i < inputs->count; i++)
		nxp_buffer_clean(inference->ifm.buffers[0], inputs->offsets[i], inputs->sizes[i]);
	for (u32 i = 0; i < inference->ofm.count; i++)
		if (nxp_buffer_is_dirty(inference->ofm.buffers[i]))
			npu_board_breach("dirty-output", "an ofm buffer was written to");

	fill_request(inference, &request);
	ret = nxp_send(NXP_MESSAGE_INFERENCE, &request, NXP_REQUEST_BYTES(nxp_has_old_abi()));
	if (ret)
		return ret;
	inference->result.status = NXP_RUNNING;
	expect_replies(inference, 1);
	return 0;
}

static enum nxp_status take_results(struct inference *inference,
				    const struct nxp_inference_reply *reply)
{
	struct nxp_result *result = &inference->result;

	for (u32 i = 0; i < inference->ofm.count; i++) {
		struct nxp_buffer *buffer = inference->ofm.buffers[i];

		if (nxp_buffer_resize(buffer, buffer->window.offset,
				      (u64)buffer->window.size + reply->ofm_sizes[i]))
			return NXP_ERROR;
	}
	/* The next INVOKE asks for what this reply says was counted. */
	for (int n = 0; n < NXP_COUNTERS; n++) {
		result->pmu.events[n] = reply->events[n];
		result->counts[n] = reply->counts[n];
	}
	result->pmu.count_cycles = reply->count_cycles;
	result->cycles = reply->cycles;
	return NXP_OK;
}

static void inference_replied(struct nxp_call *call, const void *payload)
{
	struct inference *inference = container_of(call, struct inference, call);
	struct nxp_inference_reply reply;

	if (!inference->replies_due) {
		npu_board_breach("bad-request", "a second reply, which frees a live inference");
		return;
	}
	memcpy(&reply, payload, sizeof(reply));
	inference->result.status = NXP_ERROR;
	if (reply.status == NXP_OK)
		inference->result.status = take_results(inference, &reply);
	expect_replies(inference, -1);
	/* Pairs with inference_poll(), which takes no lock. */
	smp_store_release(&inference->done, true);
	wake_up_interruptible(&inference->waiters);
	free_if_unused(inference);
}

static void inference_abandoned(struct nxp_call *call)
{
	struct inference *inference = container_of(call, struct inference, call);

	expect_replies(inference, -inference->replies_due);
	free_if_unused(inference);
}

/* The real driver sends this under the wrong type, so it stops nothing and is never answered. */
static int cancel(struct inference *inference, u32 __user *status)
{
	u64 request[] = { U32_MAX, inference->call.id };
	int ret;

	if (inference->done)
		return put_user(NXP_ERROR, status);
	inference->result.status = NXP_ABORTING;
	ret = nxp_send(NXP_MESSAGE_CAPABILITIES, request, sizeof(request));
	if (ret)
		return ret;
	mutex_unlock(&nxp_lock);
	schedule_timeout_uninterruptible(msecs_to_jiffies(CANCEL_TIMEOUT_MS));
	mutex_lock(&nxp_lock);
	return -EIO;
}

static long handle_ioctl(void *object, unsigned int command, void __user *argument)
{
	struct inference *inference = object;
	struct nxp_result ignored;
	long unread;

	if (command == NXP_INFERENCE_STATUS)
		return copy_to_user(argument, &inference->result, sizeof(ignored)) ? -EFAULT : 0;
	if (command == NXP_INFERENCE_CANCEL)
		return cancel(inference, argument);
	if (command != NXP_INFERENCE_INVOKE || nxp_has_old_abi())
		return nxp_unknown_ioctl(command);
	/* With a bad pointer, the real driver starts nothing and returns a positive number. */
	unread = copy_from_user(&ignored, argument, sizeof(ignored));
	return unread ? unread : start(inference);
}

static long inference_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return nxp_locked_ioctl(handle_ioctl, file, command, argument);
}

static __poll_t inference_poll(struct file *file, poll_table *wait)
{
	struct inference *inference = file->private_data;
	const struct nxp_arena_ranges *outputs = &inference->layout.outputs;

	poll_wait(file, &inference->waiters, wait);
	/* Pairs with inference_replied(). */
	if (!smp_load_acquire(&inference->done))
		return 0;
	for (u32 i = 0; i < outputs->count; i++)
		nxp_buffer_invalidate(inference->ifm.buffers[0], outputs->offsets[i],
				      outputs->sizes[i]);
	for (u32 i = 0; i < inference->ofm.count; i++)
		nxp_buffer_invalidate(inference->ofm.buffers[i], 0,
				      inference->ofm.buffers[i]->capacity);
	return EPOLLIN;
}

static int inference_release(struct inode *inode, struct file *file)
{
	struct inference *inference = file->private_data;

	mutex_lock(&nxp_lock);
	inference->is_open = false;
	free_if_unused(inference);
	mutex_unlock(&nxp_lock);
	return 0;
}

static const struct file_operations inference_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = inference_ioctl,
	.poll = inference_poll,
	.release = inference_release,
};

/* The real driver takes these, and then overruns an array or follows a null pointer. */
static bool would_corrupt_kernel(struct nxp_buffer *network,
				 const struct nxp_inference_create *request)
{
	if (request->ifm.count > NXP_MESSAGE_BUFFERS || request->ofm.count > NXP_MESSAGE_BUFFERS)
		return true;
	return !nxp_has_old_abi() &&
	       (!network || !request->ifm.count || request->layout.inputs.count > NXP_MAX_FDS ||
		request->layout.outputs.count > NXP_MAX_FDS);
}

static int set_up(struct inference *inference, const struct nxp_inference_create *request)
{
	if (get_buffers(&inference->ifm, &request->ifm) ||
	    get_buffers(&inference->ofm, &request->ofm))
		return -EINVAL;
	for (u32 i = 0; i < inference->ifm.count; i++)
		nxp_buffer_clean(inference->ifm.buffers[i], 0, inference->ifm.buffers[i]->capacity);

	inference->layout = request->layout;
	inference->type = request->type == NXP_OP ? NXP_OP : NXP_MODEL;
	inference->result.status = NXP_ERROR;
	for (int n = 0; n < NXP_COUNTERS; n++)
		inference->result.pmu.events[n] = (u8)request->pmu.events[n];
	inference->result.pmu.count_cycles = request->pmu.count_cycles;
	return nxp_has_old_abi() ? start(inference) : 0;
}

int nxp_inference_create(struct nxp_buffer *network, const struct nxp_inference_create *request)
{
	struct inference *inference;
	int ret;

	if (request->ifm.count > NXP_MAX_FDS || request->ofm.count > NXP_MAX_FDS)
		return -EFAULT;
	if (would_corrupt_kernel(network, request)) {
		npu_board_breach("bad-request", "too many or too few buffers for NXP's driver");
		return -EINVAL;
	}
	inference = kcalloc(1, sizeof(*inference), GFP_KERNEL);
	if (!inference)
		return -ENOMEM;
	init_waitqueue_head(&inference->waiters);
	inference->call.reply_type = NXP_MESSAGE_INFERENCE_REPLY;
	inference->call.replied = inference_replied;
	inference->call.abandoned = inference_abandoned;
	ret = nxp_call_add(&inference->call);
	if (ret) {
		kfree(inference);
		return ret;
	}
	inference->network = network;
	if (network)
		kref_get(&network->count);

	ret = set_up(inference, request);
	if (!ret)
		ret = anon_inode_getfd("ethosu-inference", &inference_fops, inference,
				       O_RDWR | O_CLOEXEC);
	inference->is_open = ret >= 0;
	free_if_unused(inference);
	return ret;
}
