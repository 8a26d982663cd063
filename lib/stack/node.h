/* SPDX-License-Identifier: MIT */
/*
 * Tells device nodes apart through sysfs. Asking the driver is not safe: on
 * Renesas' kernel DRM_IOCTL_VERSION causes a kernel warning, and other drivers
 * use the same request numbers for other things. The preloaded shim uses this too.
 */
#ifndef LIB_STACK_NODE_H
#define LIB_STACK_NODE_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define ACCEL_MAJOR 261

static inline bool node_links_to_ethosu(const struct stat *node, const char *link)
{
	char path[80], target[256] = "";

	snprintf(path, sizeof(path), "/sys/dev/char/%u:%u/%s", major(node->st_rdev),
		 minor(node->st_rdev), link);
	return S_ISCHR(node->st_mode) && readlink(path, target, sizeof(target) - 1) > 0 &&
	       !strcmp(strrchr(target, '/') ?: "", "/ethosu");
}

static inline bool node_is_accel(const struct stat *node)
{
	/* A container may have no sysfs. Then the node's class has to do. */
	if (access("/sys/dev/char", F_OK))
		return S_ISCHR(node->st_mode) && major(node->st_rdev) == ACCEL_MAJOR;
	return node_links_to_ethosu(node, "device/driver") &&
	       !node_links_to_ethosu(node, "subsystem");
}

/* Several vendors' drivers create nodes of this name. */
#define VENDOR_NODES "/dev/ethosu[0-9]*"

bool ethosu_node_is_vendors(const struct stat *node);
/* Whether a driver has a device whose node in the device tree has this name. */
bool ethosu_node_is_bound(const char *compatible);
/* Whether a line of the file at @path holds @text. */
bool ethosu_file_has(const char *path, const char *text);
/* Copies the first path that matches @pattern to @path, unless that is NULL. */
bool ethosu_path_find(const char *pattern, char *path, size_t size);

#endif /* LIB_STACK_NODE_H */
