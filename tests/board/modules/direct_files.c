// SPDX-License-Identifier: GPL-2.0-only
/* The stand-in for Arm's direct-drive driver: its device node, buffers, networks and inferences. */
#include <linux/anon_inodes.h>
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "direct_driver.h"

/* kmalloc() gives no more in one piece. */
#define MAX_NETWORK_BYTES SZ_4M
#define MAX_BUFFER_BYTES SZ_64M
/* The fields of CONFIG that must match: not the weight decoders of U85, or the SHRAM of U65 */
#define U85_CONFIG_MASK 0xf80007ff
#define U65_CONFIG_MASK 0xf80000ff

struct buffer {
	size_t size;
	u64 batch;
	unsigned int place;
	u8 content[];
};

struct network {
	struct direct *npu;
	struct arm_payload *payload;
	const void *commands;
	u32 size;
};

struct inference {
	struct direct_job job;
	struct file *network;
};

static ssize_t buffer_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	struct buffer *buffer = file->private_data;

	if (!size)
		return -EINVAL;
	return simple_read_from_buffer(to, size, offset, buffer->content, buffer->size);
}

static ssize_t buffer_write(struct file *file, const char __user *from, size_t size, loff_t *offset)
{
	struct buffer *buffer = file->private_data;

	if (!size)
		return -EINVAL;
	return simple_write_to_buffer(buffer->content, buffer->size, offset, from, size) ?: -ENOSPC;
}

static loff_t buffer_llseek(struct file *file, loff_t offset, int whence)
{
	return fixed_size_llseek(file, offset, whence, ((struct buffer *)file->private_data)->size);
}

static long buffer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct buffer *buffer = file->private_data;

	if (command != ARM_BUFFER_CLEAR)
		return -ENOTTY;
	memset(buffer->content, 0, buffer->size);
	file->f_pos = 0;
	return 0;
}

static int buffer_release(struct inode *inode, struct file *file)
{
	kvfree(file->private_data);
	return 0;
}

/* Like the real one's, it cannot be mapped. */
static const struct file_operations buffer_fops = {
	.owner = THIS_MODULE,
	.read = buffer_read,
	.write = buffer_write,
	.llseek = buffer_llseek,
	.unlocked_ioctl = buffer_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = buffer_release,
};

static int create_buffer(size_t size, u64 batch, unsigned int place)
{
	struct buffer *buffer;
	struct file *file;
	int fd;

	if (!size)
		return -EINVAL;
	buffer = size <= MAX_BUFFER_BYTES ? kvzalloc(sizeof(*buffer) + size, GFP_KERNEL) : NULL;
	if (!buffer)
		return -ENOMEM;
	*buffer = (struct buffer){ size, batch, place };
	file = anon_inode_getfile("ethosu-buffer", &buffer_fops, buffer, O_RDWR);
	if (IS_ERR(file)) {
		kvfree(buffer);
		return PTR_ERR(file);
	}
	file->f_mode |= FMODE_LSEEK;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(file);
	else
		fd_install(fd, file);
	return fd;
}

/* A 32-bit program is served as a 32-bit kernel would. Its sizes take one word each, not two. */
static int create_buffers(u32 __user *request, unsigned int words)
{
	static atomic64_t batches;
	u64 batch = atomic64_inc_return(&batches);
	u32 count;

	if (get_user(count, request))
		return -EFAULT;
	if (!count || count > ARM_MAX_FDS)
		return -EINVAL;
	for (u32 i = 0; i < count; i++) {
		u64 size = 0;
		int fd;

		if (copy_from_user(&size, request + words * (1 + i), 4 * words))
			return -EFAULT;
		fd = create_buffer(size, batch, i);
		if (fd < 0)
			return fd;
		if (put_user(fd, request + words * (1 + ARM_MAX_FDS) + i))
			return -EFAULT;
	}
	return 0;
}

/* They must come from one batch, in order. */
static bool are_buffers(const u32 *fds, u32 count)
{
	unsigned int place = 0;
	bool valid = true;
	u64 batch = 0;

	for (u32 i = 0; i < count && valid; i++) {
		struct file *file = fget(fds[i]);
		const struct buffer *buffer;

		if (!file)
			return false;
		buffer = file->f_op == &buffer_fops ? file->private_data : NULL;
		valid = buffer && (!i || (buffer->batch == batch && buffer->place >= place));
		if (valid) {
			batch = buffer->batch;
			place = buffer->place;
		}
		fput(file);
	}
	return valid;
}

static long inference_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct direct_job *job = file->private_data;
	struct arm_result result;

	/* It cancels nothing, and says that it has. */
	if (command == ARM_INFERENCE_CANCEL)
		return put_user(ARM_OK, (u32 __user *)argument);
	if (command != ARM_INFERENCE_STATUS)
		return -ENOTTY;
	mutex_lock(&job->npu->lock);
	result = job->result;
	mutex_unlock(&job->npu->lock);
	return copy_to_user((void __user *)argument, &result, sizeof(result)) ? -EFAULT : 0;
}

static __poll_t inference_poll(struct file *file, poll_table *wait)
{
	struct direct_job *job = file->private_data;

	poll_wait(file, &job->waiters, wait);
	return READ_ONCE(job->done) ? EPOLLIN : 0;
}

static void free_inference(struct inference *inference)
{
	direct_withdraw(&inference->job);
	fput(inference->network);
	kfree(inference);
}

static int inference_release(struct inode *inode, struct file *file)
{
	free_inference(file->private_data);
	return 0;
}

static const struct file_operations inference_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = inference_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = inference_poll,
	.release = inference_release,
};

static int create_inference(struct file *network_file, const struct arm_inference *request)
{
	const struct network *network = network_file->private_data;
	struct inference *inference;
	struct direct_job *job;
	int ret;

	if (request->ifm.count > ARM_MAX_FDS || request->ofm.count > ARM_MAX_FDS ||
	    !request->ofm.count)
		return -EFAULT;
	if (!are_buffers(request->ifm.fds, request->ifm.count) ||
	    !are_buffers(request->ofm.fds, request->ofm.count) ||
	    !are_buffers(&request->intermediate, !!request->intermediate) ||
	    !are_buffers(&request->constant, !!request->constant))
		return -EINVAL;
	inference = kcalloc(1, sizeof(*inference), GFP_KERNEL);
	if (!inference)
		return -ENOMEM;
	inference->network = get_file(network_file);
	job = &inference->job;
	job->npu = network->npu;
	job->commands = virt_to_phys(network->commands);
	job->size = network->size;
	for (int n = 0; n < ARM_EVENTS; n++)
		job->result.pmu.events[n] = (u8)request->pmu.events[n];
	job->result.pmu.count_cycles = !!request->pmu.count_cycles;
	INIT_LIST_HEAD(&job->link);
	init_waitqueue_head(&job->waiters);

	ret = direct_submit(job);
	if (!ret)
		ret = anon_inode_getfd("ethosu-inference", &inference_fops, inference,
				       O_RDWR | O_CLOEXEC);
	if (ret < 0)
		free_inference(inference);
	return ret;
}

static long network_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct arm_inference request;

	if (command != ARM_INFERENCE_CREATE)
		return -ENOTTY;
	if (copy_from_user(&request, (void __user *)argument, sizeof(request)))
		return -EFAULT;
	return create_inference(file, &request);
}

static void free_network(struct network *network)
{
	kfree(network->payload);
	kfree(network);
}

static int network_release(struct inode *inode, struct file *file)
{
	free_network(file->private_data);
	return 0;
}

static const struct file_operations network_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = network_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = network_release,
};

static bool suits(const struct direct *npu, const struct arm_payload *payload)
{
	u32 mask = npu->u85 ? U85_CONFIG_MASK : U65_CONFIG_MASK;

	return payload->features == ARM_SEPARATE_IO && !((payload->config ^ npu->config) & mask) &&
	       payload->id >> 28 == npu->id >> 28 && payload->id >> 20 <= npu->id >> 20 &&
	       !payload->cache_size[1] && payload->cache_size[0] <= npu->sram_bytes;
}

static bool find_commands(struct network *network, size_t size)
{
	const struct arm_payload *payload = network->payload;
	u64 start = offsetof(struct arm_payload, metadata_magic) + (u64)payload->metadata_length;
	u64 end = offsetof(struct arm_payload, metadata_length) + (u64)payload->entry_length;

	network->commands = (u8 *)payload + start;
	network->size = end - start;
	return payload->magic == ARM_COP2 && (u16)payload->version == 1 &&
	       payload->length <= size - offsetof(struct arm_payload, entry_type) &&
	       payload->entry_type == ARM_ENTRY_STREAM && payload->metadata_magic == ARM_VEUM &&
	       (u16)payload->metadata_version == 1 && payload->data_length >= 20 && start < end &&
	       end <= size && IS_ALIGNED(start, 16) && IS_ALIGNED(end, 4);
}

static int create_network(struct direct *npu, void __user *argument)
{
	struct arm_network request;
	struct network *network;
	int ret = -EINVAL;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (in_compat_syscall())
		request.size = (u32)request.size;
	if (request.type != ARM_NETWORK_USER_BUFFER || request.size < sizeof(struct arm_payload))
		return -EINVAL;
	network = request.size <= MAX_NETWORK_BYTES ? kcalloc(1, sizeof(*network), GFP_KERNEL) :
						      NULL;
	if (!network)
		return -ENOMEM;
	network->npu = npu;
	network->payload = kmalloc(request.size, GFP_KERNEL);
	if (!network->payload)
		ret = -ENOMEM;
	else if (copy_from_user(network->payload, u64_to_user_ptr(request.data), request.size))
		ret = -EFAULT;
	else if (find_commands(network, request.size) && suits(npu, network->payload))
		ret = anon_inode_getfd("ethosu-network", &network_fops, network,
				       O_RDWR | O_CLOEXEC);
	if (ret < 0)
		free_network(network);
	return ret;
}

static int get_capabilities(const struct direct *npu, void __user *argument)
{
	static const u8 edges[] = { 0, 4, 8, 12, 16, 20, 28, 32 };
	struct arm_capabilities has = {
		.log2_macs = npu->config & 0xf,
		.stream_version = npu->config >> 4 & 0xf,
		.custom_dma = npu->config >> 27 & 1,
		.type = ARM_TYPE_DIRECT,
		.driver_minor = 1,
		.driver_major = 6,
	};

	for (int i = 0; i < ARRAY_SIZE(has.id_fields); i++)
		has.id_fields[i] = (npu->id & GENMASK(edges[i + 1] - 1, 0)) >> edges[i];
	return copy_to_user(argument, &has, sizeof(has)) ? -EFAULT : 0;
}

static long node_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	static const u32 version[] = { 6, 1, 0 };
	struct direct *npu = &direct_npus[iminor(file_inode(file)) % DIRECT_NPUS];
	void __user *argument = (void __user *)address;

	if (command == (in_compat_syscall() ? ARM_BUFFERS_CREATE_32 : ARM_BUFFERS_CREATE_64))
		return create_buffers(argument, in_compat_syscall() ? 1 : 2);
	switch (command) {
	case ARM_DRIVER_VERSION:
		return copy_to_user(argument, version, sizeof(version)) ? -EFAULT : 0;
	case ARM_CAPABILITIES:
		return get_capabilities(npu, argument);
	case ARM_NETWORK_CREATE:
		return create_network(npu, argument);
	default:
		return -ENOTTY;
	}
}

const struct file_operations direct_node_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = node_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
