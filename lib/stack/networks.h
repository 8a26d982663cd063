/* SPDX-License-Identifier: MIT */
/* For drivers that take each stream as a network, with its weights in a buffer. */
#ifndef LIB_STACK_NETWORKS_H
#define LIB_STACK_NETWORKS_H

#include <unistd.h>

#include "job.h"
#include "regions.h"

/* A descriptor is 0 until it exists. */
struct loaded_network {
	int network;
	int weights; /* shared with later streams */
	bool owns_weights;
};

/* Each returns a descriptor, or a negative errno. */
struct network_ops {
	int (*create_network)(const struct ethosu_mon_job *job, struct byte_span commands,
			      struct ethosu_mon_error *error);
	/* The buffer holds @content and then zeroes. */
	int (*create_buffer)(int device, uint64_t size, struct byte_span content,
			     struct ethosu_mon_error *error);
};

/* Sets @networks to one for each stream. Unload them even if this fails. */
int ethosu_networks_load(const struct ethosu_mon_job *job, const struct ethosu_mon_model *model,
			 const struct network_ops *ops, struct loaded_network **networks,
			 struct ethosu_mon_error *error);
void ethosu_networks_unload(const struct ethosu_mon_job *job, struct loaded_network *networks);

static inline void close_object(int fd)
{
	if (fd > 0)
		close(fd);
}

#endif /* LIB_STACK_NETWORKS_H */
