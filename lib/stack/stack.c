// SPDX-License-Identifier: MIT
#include "stack.h"

#include <glob.h>
#include <string.h>

/* Where two have the same name in the device tree, the one that needs a certain machine is first. */
const struct stack *const ethosu_stacks[] = { &ethosu_accel_stack, &ethosu_direct_stack,
					      &ethosu_nxp_stack, &ethosu_arm_rpmsg_stack, NULL };

const struct stack *ethosu_stack_of_owner(const char *owner)
{
	const struct stack *const *stack = ethosu_stacks;

	while (*stack && !((*stack)->owner && !strcmp((*stack)->owner, owner)))
		stack++;
	return *stack;
}

static bool owns(const struct stack *stack, const char *path)
{
	struct stat node;

	return stack->owns && !stat(path, &node) && stack->owns(&node);
}

const struct stack *ethosu_stack_of_node(const char *path)
{
	const struct stack *const *stack = ethosu_stacks;

	while (*stack && !owns(*stack, path))
		stack++;
	return *stack;
}

bool ethosu_stack_find_node(size_t index, struct stack_node *node)
{
	*node = (struct stack_node){ 0 };
	for (const struct stack *const *stack = ethosu_stacks; *stack && !node->stack; stack++) {
		glob_t found;

		if (!(*stack)->nodes || glob((*stack)->nodes, 0, NULL, &found))
			continue;
		for (size_t i = 0; i < found.gl_pathc && !node->stack; i++) {
			if (!owns(*stack, found.gl_pathv[i]) || index--)
				continue;
			node->stack = *stack;
			snprintf(node->path, sizeof(node->path), "%s", found.gl_pathv[i]);
		}
		globfree(&found);
	}
	return node->stack;
}
