// SPDX-License-Identifier: MIT
#include "board.h"

#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "findings.h"
#include "stack/node.h"

static bool is_compatible(const char *node, const char *compatible)
{
	struct file_text list = doctor_read(node, "compatible");
	char *rest = list.text;
	const char *word;

	while ((word = strsep(&rest, " ")))
		if (!strcmp(word, compatible))
			return true;
	return false;
}

/* Returns the name by which the node at @path belongs to @stack, or NULL. */
static const char *find_name(const struct stack *stack, const char *path)
{
	const char *const *name = stack->compatibles;

	while (*name && !is_compatible(path, *name))
		name++;
	return *name && (!stack->machine || is_compatible(DEVICE_TREE, stack->machine)) ? *name :
											  NULL;
}

static void add_if_npu(struct board *board, const char *path)
{
	const struct stack *const *stack = ethosu_stacks;
	struct board_node *node;
	struct file_text status;

	while (*stack && !find_name(*stack, path))
		stack++;
	if (!*stack || board->num_nodes == BOARD_MAX_NODES)
		return;

	status = doctor_read(path, "status");
	node = &board->nodes[board->num_nodes++];
	*node = (struct board_node){
		.path = must(strndup(path, strlen(path) - strlen("/"))),
		.compatible = find_name(*stack, path),
		.stack = *stack,
		.enabled = !*status.text || !strncmp(status.text, "ok", 2),
	};
	if (node->enabled && !board->stack)
		board->stack = node->stack;
}

void board_find(struct board *board)
{
	char pattern[PATH_MAX] = DEVICE_TREE "/*/";
	struct stack_node node;
	glob_t found;

	*board = (struct board){
		.has_device_tree = !access(DEVICE_TREE, F_OK),
		.is_rz_g3e = is_compatible(DEVICE_TREE, "renesas,r9a09g047"),
	};

	/* One level of the tree at a time. */
	while (strlen(pattern) + 2 < sizeof(pattern) && !glob(pattern, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			add_if_npu(board, found.gl_pathv[i]);
		globfree(&found);
		memcpy(strchr(pattern, '\0'), "*/", sizeof("*/"));
	}

	for (const struct stack *const *stack = ethosu_stacks; *stack && !board->stack; stack++)
		if ((*stack)->channel && ethosu_path_find((*stack)->channel, NULL, 0))
			board->stack = *stack;
	/* A kernel with no sysfs shows no device tree either. */
	if (!board->has_device_tree && ethosu_stack_find_node(0, &node))
		board->stack = node.stack;
}

void board_free(struct board *board)
{
	for (size_t i = 0; i < board->num_nodes; i++)
		free(board->nodes[i].path);
}
