/* SPDX-License-Identifier: MIT */
/*
 * One inference of NXP's driver, which the shim has the firmware count and trace
 * without the application seeing it. The caller locks.
 */
#ifndef PRELOAD_NXP_INFERENCE_H
#define PRELOAD_NXP_INFERENCE_H

#include "stack/nxp/nxp_abi.h"

/* Makes the application's own request, and sets errno as that does. */
typedef int (*ioctl_function)(int fd, uint32_t request, void *argument);

struct network {
	uint64_t id;
	size_t size;
	unsigned int next_turn;
	bool used;
};

struct inference;

/*
 * Each returns what the application's request returns. The first sets @result,
 * or leaves it alone if there is nothing to follow.
 */
int inference_create(struct network *network, int network_fd, uint32_t request, void *argument,
		     ioctl_function real, struct inference **result);
int inference_invoke(struct inference *inference, void *argument, ioctl_function real);
int inference_status(struct inference *inference, struct nxp_status *status, ioctl_function real);

/* The application's poll(), which began at @since_ns, has found it done. */
void inference_polled(struct inference *inference, uint64_t since_ns);
/* In a new process: the run that is under way is the parent's to report. */
void inference_forked(struct inference *inference);
/* Its descriptor is still open, unless it is @gone. */
void inference_free(struct inference *inference, bool gone);

#endif /* PRELOAD_NXP_INFERENCE_H */
