/* SPDX-License-Identifier: GPL-2.0-only */
/* The SoC around one emulated NPU, as the stand-in owners see it. */
#ifndef NPU_BOARD_H
#define NPU_BOARD_H

#include <linux/clk-provider.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/platform_device.h>
#include <linux/pm_domain.h>
#include <linux/reset-controller.h>

#include "npu_board_ioctl.h"

struct npu_board;

/* As numbered in the device tree */
enum {
	NPU_BOARD_CORE_CLOCK,
	NPU_BOARD_APB_CLOCK,
	NPU_BOARD_AXI_CLOCK,
	NPU_BOARD_CLOCKS
};

struct npu_board_clock {
	struct clk_hw hw;
	struct npu_board *board;
	unsigned int gate;
	unsigned long fixed_hz;
};

/* It lives for ever: the module cannot be unbound or unloaded. */
struct npu_board {
	void __iomem *control;
	struct generic_pm_domain domain;
	struct npu_board_clock clocks[NPU_BOARD_CLOCKS];
	struct reset_controller_dev resets;
	unsigned long held_resets;
	bool rate_unknown;
	bool old_nxp_abi;
	struct miscdevice file;
};

extern struct npu_board *npu_first_board;

/* The board of the NPU @dev. Only a board with one NPU can lack a power domain. */
static inline struct npu_board *npu_board_of(struct device *dev)
{
	if (!dev->pm_domain)
		return npu_first_board;
	return container_of(pd_to_genpd(dev->pm_domain), struct npu_board, domain);
}

/* A stand-in's platform_driver.remove, which returns an int before Linux 6.11 */
#define npu_remove_result typeof(((struct platform_driver *)NULL)->remove(NULL))

/* @request must come from kmalloc(), since the device reads it by physical address. */
enum ethosu_answer npu_board_request(struct npu_board *board, struct ethosu_request *request);
/* Fails the run, for something that would have harmed the real driver. */
void npu_board_breach(const char *rule, const char *what);

int npu_board_add_node(const struct file_operations *fops);
void npu_board_remove_node(void);

/* Within npu_board.ko */
extern const struct file_operations npu_board_fops;

#endif /* NPU_BOARD_H */
