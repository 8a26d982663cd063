/* SPDX-License-Identifier: MIT */
/* Which software stack drives the NPU, found without the module. */
#ifndef TOOLS_DOCTOR_BOARD_H
#define TOOLS_DOCTOR_BOARD_H

#include "stack/stack.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"
#define BOARD_MAX_NODES 8

struct board_node {
	char *path; /* in sysfs */
	const char *compatible;
	const struct stack *stack;
	bool enabled;
};

struct board {
	bool has_device_tree;
	bool is_rz_g3e;
	const struct stack *stack; /* of the first node that is enabled; or NULL */
	size_t num_nodes;
	struct board_node nodes[BOARD_MAX_NODES];
};

void board_find(struct board *board);
void board_free(struct board *board);

#endif /* TOOLS_DOCTOR_BOARD_H */
