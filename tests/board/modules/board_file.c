// SPDX-License-Identifier: GPL-2.0-only
/* /dev/npu-boardN: the way to the control window, the clock and the direct driver. */
#include <linux/clk.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "npu_board.h"

/* kmalloc() gives no more in one piece. */
#define MAX_STREAM_BYTES SZ_4M
#define MAX_STALL_NS (2ULL * NSEC_PER_SEC)

struct board_file {
	struct npu_board *board;
	/* Under board->owner_lock */
	void *stream;
	size_t stream_bytes;
};

void npu_board_set_runner(struct device *dev, npu_job_runner *run_job)
{
	struct npu_board *board = npu_board_of(dev);

	mutex_lock(&board->owner_lock);
	board->owner = dev;
	board->run_job = run_job;
	mutex_unlock(&board->owner_lock);
}
EXPORT_SYMBOL_GPL(npu_board_set_runner);

static int pass_request(struct npu_board *board, void __user *argument)
{
	struct ethosu_request *request = memdup_user(argument, sizeof(*request));
	int ret;

	if (IS_ERR(request))
		return PTR_ERR(request);
	npu_board_request(board, request);
	ret = copy_to_user(argument, request, sizeof(*request)) ? -EFAULT : 0;
	kfree(request);
	return ret;
}

static int set_clock(struct npu_board *board, u64 __user *argument)
{
	u64 hz;

	if (get_user(hz, argument))
		return -EFAULT;
	return clk_set_rate(board->clocks[NPU_BOARD_CORE_CLOCK].hw.clk, hz);
}

static void spin_until(void *end)
{
	while (ktime_before(ktime_get(), *(ktime_t *)end))
		udelay(5);
}

static int stall(u64 __user *argument)
{
	ktime_t end;
	u64 ns;

	if (get_user(ns, argument))
		return -EFAULT;
	if (ns > MAX_STALL_NS)
		return -EINVAL;
	end = ktime_add_ns(ktime_get(), ns);
	on_each_cpu(spin_until, &end, true);
	return 0;
}

static int load_stream(struct board_file *file, void __user *argument)
{
	struct npu_board_stream stream;
	void *commands;

	if (copy_from_user(&stream, argument, sizeof(stream)))
		return -EFAULT;
	if (!stream.bytes || stream.bytes > MAX_STREAM_BYTES)
		return -EFBIG;
	commands = memdup_user(u64_to_user_ptr(stream.commands), stream.bytes);
	if (IS_ERR(commands))
		return PTR_ERR(commands);

	mutex_lock(&file->board->owner_lock);
	swap(file->stream, commands);
	file->stream_bytes = stream.bytes;
	mutex_unlock(&file->board->owner_lock);
	kfree(commands);
	return 0;
}

static int infer(struct board_file *file, void __user *argument)
{
	struct npu_board *board = file->board;
	struct npu_board_counting counting;
	int ret;

	if (copy_from_user(&counting, argument, sizeof(counting)))
		return -EFAULT;
	if (mutex_lock_killable(&board->owner_lock))
		return -EINTR;
	if (board->run_job && file->stream)
		ret = board->run_job(board->owner, virt_to_phys(file->stream), file->stream_bytes,
				     &counting);
	else
		ret = board->run_job ? -EINVAL : -ENODEV;
	mutex_unlock(&board->owner_lock);

	if (!ret && copy_to_user(argument, &counting, sizeof(counting)))
		return -EFAULT;
	return ret;
}

static long board_ioctl(struct file *filp, unsigned int command, unsigned long address)
{
	struct board_file *file = filp->private_data;
	void __user *argument = (void __user *)address;

	switch (command) {
	case NPU_BOARD_REQUEST:
		return pass_request(file->board, argument);
	case NPU_BOARD_SET_CLOCK:
		return set_clock(file->board, argument);
	case NPU_BOARD_STALL:
		return stall(argument);
	case NPU_BOARD_LOAD:
		return load_stream(file, argument);
	case NPU_BOARD_INFER:
		return infer(file, argument);
	default:
		return -ENOTTY;
	}
}

static int board_open(struct inode *inode, struct file *filp)
{
	struct miscdevice *misc = filp->private_data;
	struct board_file *file = kcalloc(1, sizeof(*file), GFP_KERNEL);

	if (!file)
		return -ENOMEM;
	file->board = container_of(misc, struct npu_board, file);
	filp->private_data = file;
	return 0;
}

static int board_release(struct inode *inode, struct file *filp)
{
	struct board_file *file = filp->private_data;

	kfree(file->stream);
	kfree(file);
	return 0;
}

const struct file_operations npu_board_fops = {
	.owner = THIS_MODULE,
	.open = board_open,
	.release = board_release,
	.unlocked_ioctl = board_ioctl,
};
