// SPDX-License-Identifier: GPL-2.0-only
/* /dev/npu-boardN: the way to the control window and the clock. */
#include <linux/clk.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include "npu_board.h"

#define MAX_STALL_NS (2ULL * NSEC_PER_SEC)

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

static long board_ioctl(struct file *filp, unsigned int command, unsigned long address)
{
	struct npu_board *board = container_of(filp->private_data, struct npu_board, file);
	void __user *argument = (void __user *)address;

	switch (command) {
	case NPU_BOARD_REQUEST:
		return pass_request(board, argument);
	case NPU_BOARD_SET_CLOCK:
		return set_clock(board, argument);
	case NPU_BOARD_STALL:
		return stall(argument);
	default:
		return -ENOTTY;
	}
}

const struct file_operations npu_board_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = board_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
