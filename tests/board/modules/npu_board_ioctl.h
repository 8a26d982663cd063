/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/npu-boardN, one for each emulated NPU */
#ifndef NPU_BOARD_IOCTL_H
#define NPU_BOARD_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>
#ifndef __KERNEL__
#include <stdint.h>
#endif

#include "../qemu/ethosu-control.h"

/* Passes a request to the device's control window. */
#define NPU_BOARD_REQUEST _IOWR('N', 0xe0, struct ethosu_request)
/* Calls clk_set_rate() on the core clock. */
#define NPU_BOARD_SET_CLOCK _IOW('N', 0xe1, __u64)
/* Every CPU keeps its interrupts off for this many nanoseconds, at most 2 s. */
#define NPU_BOARD_STALL _IOW('N', 0xe4, __u64)

#endif /* NPU_BOARD_IOCTL_H */
