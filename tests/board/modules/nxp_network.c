// SPDX-License-Identifier: GPL-2.0-only
/* The stand-in for NXP's driver: networks. The private data of one is its buffer, or NULL. */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "nxp_driver.h"

#define INFO_TIMEOUT_S 30

static void copy_tensors(struct nxp_tensors *to, const struct nxp_message_tensors *from)
{
	to->count = from->count;
	for (u32 i = 0; i < from->count; i++) {
		to->bytes[i] = from->bytes[i];
		to->types[i] = from->types[i];
		to->offsets[i] = from->offsets[i];
		to->ranks[i] = from->ranks[i];
		for (u32 side = 0; side < from->ranks[i]; side++)
			to->shapes[i][side] = from->shapes[i][side];
	}
}

static int ask_for_info(struct nxp_buffer *network, struct nxp_network_info *info)
{
	struct nxp_network_info_request request = { .network = nxp_network_place(network) };
	struct nxp_network_info_reply reply;
	int ret = nxp_ask(NXP_MESSAGE_NETWORK_INFO, &request, sizeof(request), &reply,
			  INFO_TIMEOUT_S);

	if (ret)
		return ret;
	if (reply.status != NXP_OK)
		return -EBADF;
	if (reply.inputs.count > NXP_MESSAGE_BUFFERS || reply.outputs.count > NXP_MESSAGE_BUFFERS)
		return -ENFILE;
	strscpy(info->description, reply.description, sizeof(info->description));
	info->is_vela = reply.is_vela;
	copy_tensors(&info->inputs, &reply.inputs);
	copy_tensors(&info->outputs, &reply.outputs);
	return 0;
}

static int get_info(struct nxp_buffer *network, void __user *argument)
{
	struct nxp_network_info *info = memdup_user(argument, sizeof(*info));
	int ret;

	if (IS_ERR(info))
		return 0;
	ret = ask_for_info(network, info);
	if (!ret && copy_to_user(argument, info, sizeof(*info)))
		ret = -EFAULT;
	kfree(info);
	return ret;
}

/* Like the real driver, these return 0, which is no descriptor, for a bad pointer. */
static int create_inference(struct nxp_buffer *network, void __user *argument)
{
	struct nxp_inference_create request = {};
	struct nxp_old_inference_create old;

	if (!nxp_has_old_abi()) {
		if (copy_from_user(&request, argument, sizeof(request)))
			return 0;
	} else {
		if (copy_from_user(&old, argument, sizeof(old)))
			return 0;
		request.ifm = old.ifm;
		request.ofm = old.ofm;
		request.type = old.type;
		request.pmu = old.pmu;
	}
	return nxp_inference_create(network, &request);
}

static long handle_ioctl(void *network, unsigned int command, void __user *argument)
{
	if (command == NXP_NETWORK_INFO)
		return get_info(network, argument);
	if (command == (nxp_has_old_abi() ? NXP_OLD_INFERENCE_CREATE : NXP_NEW_INFERENCE_CREATE))
		return create_inference(network, argument);
	return nxp_unknown_ioctl(command);
}

static long network_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return nxp_locked_ioctl(handle_ioctl, file, command, argument);
}

static int network_release(struct inode *inode, struct file *file)
{
	nxp_buffer_put(file->private_data);
	return 0;
}

static const struct file_operations network_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = network_ioctl,
	.release = network_release,
};

int nxp_network_create(const struct nxp_network_create *request)
{
	struct nxp_buffer *buffer = NULL;
	int fd;

	if (request->type == NXP_NETWORK_BUFFER) {
		buffer = nxp_buffer_get(request->fd);
		if (!buffer)
			return -EINVAL;
		nxp_buffer_clean(buffer, 0, buffer->capacity);
	}
	fd = anon_inode_getfd("ethosu-network", &network_fops, buffer, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		nxp_buffer_put(buffer);
	return fd;
}
