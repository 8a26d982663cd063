/* SPDX-License-Identifier: MIT */
/* What the shim knows of each stack's driver. Each has a file of its own. */
#ifndef PRELOAD_DEVICES_H
#define PRELOAD_DEVICES_H

#include "stack/counting.h"

/* Makes the application's own request, and sets errno as that does. */
typedef int (*ioctl_function)(int fd, uint32_t request, void *argument);

struct shim_stack {
	/* It is asked about every ioctl, so it must be quick. */
	bool (*handles)(uint32_t request);
	/* Makes the request through @real, on a descriptor of any driver. errno counts if it fails. */
	int (*ioctl)(int fd, uint32_t request, void *argument, ioctl_function real);
};

extern const struct shim_stack accel_stack, direct_stack, nxp_stack;

static inline const void *user_pointer(uint64_t address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the drivers' interface */
	return (const void *)(uintptr_t)address;
}

#endif /* PRELOAD_DEVICES_H */
