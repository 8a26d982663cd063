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
	       !strcmp(basename(target), "ethosu");
}

/* /dev/ethosu0, which both NXP's driver and Arm's create. */
static inline bool node_is_vendor(const struct stat *node)
{
	return node_links_to_ethosu(node, "subsystem");
}

static inline bool node_is_accel(const struct stat *node)
{
	/* A container may have no sysfs. Then the node's class has to do. */
	if (access("/sys/dev/char", F_OK))
		return S_ISCHR(node->st_mode) && major(node->st_rdev) == ACCEL_MAJOR;
	return node_links_to_ethosu(node, "device/driver") && !node_is_vendor(node);
}

#endif /* LIB_STACK_NODE_H */
