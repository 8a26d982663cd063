/* SPDX-License-Identifier: GPL-2.0-only */
/* Within npu_direct.ko, the stand-in for Arm's direct-drive driver */
#ifndef DIRECT_DRIVER_H
#define DIRECT_DRIVER_H

#include <linux/fs.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "direct_ioctl.h"
#include "npu_board.h"

#define DIRECT_NPUS 2
#define DIRECT_ORDINALS 256
#define DIRECT_MEMORY_SETTINGS 4

/* It lives as long as the module, since open files outlive an unbinding. */
struct direct {
	u32 id, config;
	u64 sram, sram_bytes;

	struct mutex lock; /* guards the rest, and each job's result */
	bool bound, asleep;
	struct list_head queue;
	struct direct_job *running;

	void __iomem *regs;
	void __iomem *pmu;
	unsigned int counters;
	bool u85;
	u32 region_config;
	u32 command_config;
	u32 memory_settings[DIRECT_MEMORY_SETTINGS][3]; /* U85: domain, type and port */
	u16 event_codes[DIRECT_ORDINALS];
	struct work_struct finisher;
	struct delayed_work autosuspend;
	bool suspended;
	/* The line is shared, and an unpowered NPU must not be read. */
	bool expecting_irq;
	atomic_t irq_status;
};

struct direct_job {
	struct direct *npu;
	struct list_head link;
	phys_addr_t commands;
	u32 size;
	struct arm_result result;
	bool done;
	wait_queue_head_t waiters;
};

/* direct_npu.c */
extern struct direct direct_npus[DIRECT_NPUS];

int direct_submit(struct direct_job *job);
/* A job that is running is ended by a reset. */
void direct_withdraw(struct direct_job *job);

/* direct_files.c */
extern const struct file_operations direct_node_fops;

#endif /* DIRECT_DRIVER_H */
