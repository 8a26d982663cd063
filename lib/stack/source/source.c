// SPDX-License-Identifier: MIT
#include "source.h"

#include <string.h>

#include "driver.h"
#include "error.h"
#include "module.h"

/* The firmware's trace is exact, so it is used unless the module was told to take samples. */
static bool prefers_trace(const struct source_wishes *wishes,
			  const struct ethosu_mon_npu_info *info)
{
	return info->firmware_trace && wishes->layers &&
	       (wishes->own_model || (wishes->command && !info->samples_in_jobs));
}

/* With no module to name them, NPUs are numbered as their device nodes are. */
static bool parse_number(const char *name, size_t *number)
{
	*number = 0;
	if (!name)
		return true;
	if (!strncasecmp(name, "ethosu_", strlen("ethosu_")))
		name += strlen("ethosu_");
	*number = name[0] - '0';
	return *number < 10 && !name[1];
}

/* The nodes of one stack and the module's PMUs both come in the order of probing. */
static struct stack_node node_of(const struct ethosu_mon_npu_info *info)
{
	struct stack_node node = { ethosu_stack_of_owner(info->owner), "" };
	size_t number;

	if (*info->accel_path)
		snprintf(node.path, sizeof(node.path), "%s", info->accel_path);
	else if (!node.stack || !parse_number(info->name, &number) ||
		 !ethosu_stack_find_node(number, &node))
		node = (struct stack_node){ ethosu_stack_of_owner(info->owner), "" };
	return node;
}

/* @error already says that the module has no such NPU. */
static int open_without_module(const struct source_wishes *wishes, struct source **source,
			       struct ethosu_mon_error *error)
{
	struct stack_node node;
	size_t number;

	if (!parse_number(wishes->npu, &number) || !ethosu_stack_find_node(number, &node) ||
	    !node.stack->counting)
		return -ENODEV;
	if (!wishes->command && !wishes->own_model)
		return fail(
			error, ENODEV,
			"without the ethosu_pmu module, only `stat` and `record` work, and only "
			"on a program that they start: add `-- COMMAND`, or run "
			"'modprobe ethosu_pmu'");
	return driver_source_open(&node, number, wishes->layers, NULL, source, error);
}

int source_open(const struct source_wishes *wishes, struct source **source,
		struct ethosu_mon_error *error)
{
	const struct ethosu_mon_npu_info *info;
	struct ethosu_mon_npu *npu;
	struct stack_node node;
	int ret = ethosu_mon_npu_open(wishes->npu, &npu, error);

	if (ret)
		return ret == -ENODEV ? open_without_module(wishes, source, error) : ret;
	info = ethosu_mon_npu_get_info(npu);
	node = node_of(info);
	if (!prefers_trace(wishes, info) || !*node.path || !node.stack->counting)
		return module_source_open(npu, &node, wishes, source, error);

	ret = driver_source_open(&node, 0, true, npu, source, error);
	ethosu_mon_npu_close(npu);
	return ret;
}
