/* SPDX-License-Identifier: MIT */
/* Follows the descriptors that the application has of NXP's driver. */
#ifndef PRELOAD_NXP_H
#define PRELOAD_NXP_H

#include <poll.h>

#include "nxp_inference.h"

/* Makes any request, on any descriptor, through @real. */
int nxp_ioctl(int fd, uint32_t request, void *argument, ioctl_function real);
bool nxp_is_request(uint32_t request);

/* Whether a poll() may concern an inference. */
bool nxp_has_inferences(void);
/* After a poll() that began at @since_ns and found something ready. */
void nxp_polled(const struct pollfd *fds, nfds_t count, uint64_t since_ns);
/* Before any close(). */
void nxp_closing(int fd);

#endif /* PRELOAD_NXP_H */
