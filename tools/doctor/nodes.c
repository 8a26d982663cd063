// SPDX-License-Identifier: MIT
/* Checks each NPU of the device tree, and explains any that the module does not monitor. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"

#define RENESAS_ADVICE                                                                      \
	"Renesas' older BSPs give the NPU to the Cortex-M33, where Linux cannot count it. " \
	"Move to a BSP in which Linux drives it (arm,ethos-u55), such as 4.0.2"

/* Finds the match of @pattern that links to @target, and gives the folder that holds the link. */
static bool find_link(const char *pattern, const char *target, char folder[PATH_MAX])
{
	char wanted[PATH_MAX], resolved[PATH_MAX];
	bool found = false;
	glob_t links;

	if (!realpath(target, wanted) || glob(pattern, 0, NULL, &links))
		return false;

	for (size_t i = 0; i < links.gl_pathc && !found; i++) {
		const char *link = links.gl_pathv[i];

		found = realpath(link, resolved) && !strcmp(resolved, wanted);
		if (found)
			snprintf(folder, PATH_MAX, "%.*s", (int)(strrchr(link, '/') - link), link);
	}
	globfree(&links);
	return found;
}

static bool find_driver(const char *device, char driver[PATH_MAX])
{
	char link[PATH_MAX + 8];

	snprintf(link, sizeof(link), "%s/driver", device);
	return realpath(link, driver);
}

static void explain_unmeasurable(struct doctor *doctor, const struct board *board)
{
	doctor_say(doctor, VERDICT_FAIL, "stack",
		   "%s drives this NPU. ethosu-mon cannot measure this stack: %s",
		   board->stack->name, board->stack->unmeasurable);
	doctor_advise(doctor, "%s",
		      board->is_rz_g3e ? RENESAS_ADVICE :
					 "the board must let Linux drive the NPU, with "
					 "accel/ethosu or Arm's direct driver");
}

static const char *how_to_get_driver(const struct board *board, const struct stack *stack)
{
	if (board->is_rz_g3e)
		return "use the kernel of Renesas' BSP, which has the driver built in";
	return stack->how_to_get_driver;
}

static void check_node(struct doctor *doctor, const struct board *board,
		       const struct board_node *node)
{
	char device[PATH_MAX], driver[PATH_MAX], pmu[PATH_MAX];
	const char *name = node->path + strlen(DEVICE_TREE);

	if (!node->enabled) {
		/* A BSP may describe the NPU once for each stack, and enable one. */
		doctor_say(doctor, board->stack ? VERDICT_INFO : VERDICT_FAIL, "NPU",
			   "%s (%s) is %s", name, node->compatible,
			   doctor_read(node->path, "status").text);
		if (!board->stack)
			doctor_advise(doctor,
				      "boot with a device tree in which its status is \"okay\"");
		return;
	}
	if (node->stack->unmeasurable) {
		doctor_say(doctor, VERDICT_INFO, "NPU", "%s (%s) is behind a Cortex-M", name,
			   node->compatible);
		return;
	}

	if (!find_link("/sys/bus/platform/devices/*/of_node", node->path, device) ||
	    !find_driver(device, driver)) {
		doctor_say(doctor, VERDICT_FAIL, "NPU", "%s (%s) has no driver", name,
			   node->compatible);
		doctor_advise(doctor, "%s\nIf it is there, dmesg says why its probe failed",
			      how_to_get_driver(board, node->stack));
		return;
	}
	doctor_say(doctor, VERDICT_OK, "NPU", "%s (%s) is driven by %s", name, node->compatible,
		   basename(driver));

	if (doctor_module_is_loaded() &&
	    !find_link("/sys/bus/event_source/devices/ethosu_*/device", device, pmu)) {
		doctor_say(doctor, VERDICT_FAIL, "PMU", "ethosu_pmu does not monitor %s", name);
		doctor_advise(doctor, "it logged the reason:\ndmesg | grep ethosu_pmu");
	}
}

void doctor_check_nodes(struct doctor *doctor, const struct board *board)
{
	doctor_heading(doctor, "Board");
	if (!board->has_device_tree && board->stack) {
		doctor_say(doctor, VERDICT_OK, "NPU", "driven by %s", board->stack->name);
		return;
	}
	if (!board->has_device_tree) {
		doctor_say(doctor, VERDICT_FAIL, "NPU", "this machine has no device tree");
		doctor_advise(doctor, "run this on the board. Here, 'ethosu-mon report' and "
				      "'ethosu-mon diff' can read its recordings");
		return;
	}
	doctor_say(doctor, VERDICT_INFO, "model", "%s (%s)", doctor_read(DEVICE_TREE, "model").text,
		   doctor_read(DEVICE_TREE, "compatible").text);

	for (size_t i = 0; i < board->num_nodes; i++)
		check_node(doctor, board, &board->nodes[i]);
	if (board->stack && board->stack->unmeasurable) {
		explain_unmeasurable(doctor, board);
	} else if (!board->num_nodes) {
		doctor_say(doctor, VERDICT_FAIL, "NPU", "the device tree describes no Ethos-U");
		doctor_advise(doctor, "%s",
			      board->is_rz_g3e ? RENESAS_ADVICE :
						 "boot with a device tree that has the NPU's node");
	}
}

static bool check_access(struct doctor *doctor, const char *path, enum verdict without)
{
	struct stat node;

	if (!access(path, R_OK | W_OK))
		return true;
	doctor_say(doctor, without, "models", "cannot be run: %s: %s", path, strerror(errno));
	doctor_advise(doctor, "use sudo%s",
		      !stat(path, &node) && node.st_mode & S_IWGRP ?
			      ", or join the group that owns it" :
			      "");
	return false;
}

static void check_device_node(struct doctor *doctor, const struct stack_node *node,
			      enum verdict without)
{
	const struct stack *stack = node->stack;
	struct ethosu_mon_error error;
	int ret = stack->check ? stack->check(false, &error) : 0;

	if (!ret && !check_access(doctor, node->path, without))
		return;
	if (!ret && stack->check_for_hang)
		ret = stack->check_for_hang(node->path, &error);
	if (ret)
		doctor_say(doctor, VERDICT_FAIL, "models", "cannot be run: %s", error.message);
	else
		doctor_say(doctor, VERDICT_OK, "models", "can be run through %s", node->path);
	doctor->is_unusable |= ret != 0;
}

void doctor_check_device_nodes(struct doctor *doctor, const struct board *board,
			       enum verdict without)
{
	struct stack_node node;
	size_t count = 0;

	for (; ethosu_stack_find_node(count, &node); count++)
		check_device_node(doctor, &node, without);
	if (count || !board->stack || !board->stack->nodes || doctor->verdicts[VERDICT_FAIL])
		return;
	doctor_say(doctor, without, "models", "cannot be run: there is no %s", board->stack->nodes);
	doctor_advise(doctor, "mount devtmpfs, or pass it to this container");
}
