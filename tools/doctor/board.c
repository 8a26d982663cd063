// SPDX-License-Identifier: MIT
#include "board.h"

#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "findings.h"

#define ARM_CHANNEL "/sys/bus/rpmsg/devices/*.ethos-u-0.0.*"

static const struct node_kind {
	const char *compatible;
	enum stack stack;
} node_kinds[] = {
	{ "arm,ethos-u55", STACK_MAINLINE }, { "arm,ethos-u65", STACK_MAINLINE },
	{ "arm,ethos-u85", STACK_MAINLINE }, { "arm,ethosu-direct", STACK_DIRECT },
	{ "arm,ethosu", STACK_NXP },	     { "arm,ethosu-rproc", STACK_ARM_RPMSG },
};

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

static void add_node(struct board *board, const char *path, const struct node_kind *kind)
{
	struct file_text status = doctor_read(path, "status");
	struct board_node *node = &board->nodes[board->num_nodes++];

	*node = (struct board_node){
		.path = must(strndup(path, strlen(path) - strlen("/"))),
		.compatible = kind->compatible,
		.stack = kind->stack,
		.enabled = !*status.text || !strncmp(status.text, "ok", 2),
	};
	/* NXP took over the name of Arm's first stack, but its messages are its own. */
	if (node->stack == STACK_NXP && !is_compatible(DEVICE_TREE, "fsl,imx93"))
		node->stack = STACK_ARM_RPMSG;
	if (node->enabled && !board->stack)
		board->stack = node->stack;
}

static void add_if_npu(struct board *board, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(node_kinds) && board->num_nodes < BOARD_MAX_NODES; i++) {
		if (is_compatible(path, node_kinds[i].compatible)) {
			add_node(board, path, &node_kinds[i]);
			return;
		}
	}
}

void board_find(struct board *board)
{
	char pattern[PATH_MAX] = DEVICE_TREE "/*/";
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

	/* Under a vendor's own remoteproc driver, only the firmware's channel shows it. */
	if (!board->stack && !glob(ARM_CHANNEL, 0, NULL, &found)) {
		board->stack = STACK_ARM_RPMSG;
		globfree(&found);
	}
}

void board_free(struct board *board)
{
	for (size_t i = 0; i < board->num_nodes; i++)
		free(board->nodes[i].path);
}
