// SPDX-License-Identifier: MIT
#include "node.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

#include "error.h"
#include "stack.h"

bool ethosu_file_has(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t room;

	if (!file)
		return false;
	while (!found && getline(&line, &room, file) > 0)
		found = strstr(line, text);
	free(line);
	fclose(file);
	return found;
}

bool ethosu_path_find(const char *pattern, char *path, size_t size)
{
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return false;
	if (path)
		snprintf(path, size, "%s", found.gl_pathv[0]);
	globfree(&found);
	return true;
}

/* Some kernels have no sysfs. */
bool ethosu_node_is_vendors(const struct stat *node)
{
	char line[32];

	snprintf(line, sizeof(line), "%3u ethosu\n", major(node->st_rdev));
	return S_ISCHR(node->st_mode) && ethosu_file_has("/proc/devices", line);
}

/* A container may hide the device tree itself, but not what the kernel has made of it. */
bool ethosu_node_is_bound(const char *compatible)
{
	char line[64], path[PATH_MAX];
	bool found = false;
	glob_t drivers;

	if (glob("/sys/bus/platform/devices/*/driver", 0, NULL, &drivers))
		return false;
	snprintf(line, sizeof(line), "=%s\n", compatible);
	for (size_t i = 0; i < drivers.gl_pathc && !found; i++) {
		const char *link = drivers.gl_pathv[i];

		snprintf(path, sizeof(path), "%.*s/uevent", (int)(strrchr(link, '/') - link), link);
		found = ethosu_file_has(path, line);
	}
	globfree(&drivers);
	return found;
}

int ethosu_stack_open(const struct stack *stack, const char *path, struct ethosu_mon_error *error)
{
	int device, ret = stack->check ? stack->check(false, error) : 0;

	if (ret)
		return ret;
	device = open(path, O_RDWR | O_CLOEXEC);
	if (device < 0)
		return fail_errno(error, "cannot open %s", path);
	ret = stack->check ? stack->check(true, error) : 0;
	if (ret)
		close(device);
	return ret ?: device;
}
