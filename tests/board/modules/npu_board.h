/* SPDX-License-Identifier: GPL-2.0-only */
/* The SoC around one emulated NPU, as the stand-in owners see it. */
#ifndef NPU_BOARD_H
#define NPU_BOARD_H

#include <linux/clk-provider.h>
#include <linux/completion.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/platform_device.h>
#include <linux/pm_domain.h>

#include "npu_board_ioctl.h"

struct npu_board;

struct npu_board_clock {
	struct clk_hw hw;
	struct npu_board *board;
	unsigned int gate;
};

struct npu_owner_ops {
	/* Runs one inference and waits for it. Calls never overlap. */
	int (*infer)(struct device *dev, struct ethosu_inference *inference);
	/* The last call, made while the NPU still has power. */
	void (*leave)(struct device *dev);
};

/* It lives for ever: the module cannot be unbound or unloaded. */
struct npu_board {
	void __iomem *control;
	struct generic_pm_domain domain;
	struct npu_board_clock core;
	struct npu_board_clock apb;
	bool rate_unknown;
	struct miscdevice file;
	struct completion firmware_reply;

	struct mutex owner_lock; /* guards the two below, and is held for each inference */
	struct device *owner;
	const struct npu_owner_ops *owner_ops;
};

/* The board whose power domain @dev is in. */
static inline struct npu_board *npu_board_of(struct device *dev)
{
	return container_of(pd_to_genpd(dev->pm_domain), struct npu_board, domain);
}

void npu_board_add_owner(struct device *dev, const struct npu_owner_ops *ops);

/* A stand-in's platform_driver.remove, which returns an int before Linux 6.11 */
#define npu_remove_result typeof(((struct platform_driver *)NULL)->remove(NULL))
npu_remove_result npu_board_remove_owner(struct platform_device *pdev);

/* Sends an ETHOSU_FIRMWARE_ command. @inference may be NULL. */
int npu_board_tell_firmware(struct npu_board *board, enum ethosu_command command,
			    struct ethosu_inference *inference);

/* Within npu_board.ko */
extern const struct file_operations npu_board_fops;
extern struct platform_driver npu_board_cm33_driver;
extern struct npu_board *npu_first_board;
void npu_board_request(struct npu_board *board, struct ethosu_request *request);

#endif /* NPU_BOARD_H */
