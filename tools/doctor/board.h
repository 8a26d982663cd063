/* SPDX-License-Identifier: MIT */
/* Which software stack drives the NPU, found without the module. */
#ifndef TOOLS_DOCTOR_BOARD_H
#define TOOLS_DOCTOR_BOARD_H

#include <stdbool.h>
#include <stddef.h>

#define DEVICE_TREE "/sys/firmware/devicetree/base"
#define BOARD_MAX_NODES 8

enum stack {
	STACK_NONE,
	STACK_MAINLINE, /* accel/ethosu, also as Renesas ports it to Linux 6.1 */
	STACK_DIRECT, /* Arm's direct drive */
	STACK_NXP, /* NXP's firmware on the Cortex-M33 of an i.MX93 */
	STACK_ARM_RPMSG, /* Arm's firmware on a Cortex-M, which cannot be measured */
};

struct board_node {
	char *path; /* in sysfs */
	const char *compatible;
	enum stack stack;
	bool enabled;
};

struct board {
	bool has_device_tree;
	bool is_rz_g3e;
	enum stack stack; /* of the first node that is enabled */
	size_t num_nodes;
	struct board_node nodes[BOARD_MAX_NODES];
};

void board_find(struct board *board);
void board_free(struct board *board);

#endif /* TOOLS_DOCTOR_BOARD_H */
