/* SPDX-License-Identifier: MIT */
/* What is behind the handles of <ethosu-profile.h>. */
#ifndef LIB_API_HANDLES_H
#define LIB_API_HANDLES_H

#include <ethosu-profile.h>

#include "advice/advice.h"
#include "layers/profile.h"

struct ethosu_mon_layer {
	const struct profile *profile;
	const struct profile_layer *row;
};

struct ethosu_mon_advice {
	const struct ethosu_mon_profile *owner;
	const struct advice *item;
};

struct ethosu_mon_profile {
	const struct profile *profile;
	struct ethosu_mon_layer *layers;
	struct ethosu_mon_layer **slowest; /* every layer, of which @num_ranked have a rank */
	size_t num_ranked;
	struct advice_list advice_list;
	struct ethosu_mon_advice *advice;
};

/* @handle starts as zeroes. Returns 0 or -ENOMEM. Free it in either case. */
int profile_handle_init(struct ethosu_mon_profile *handle, const struct profile *profile);
void profile_handle_free(struct ethosu_mon_profile *handle);

#endif /* LIB_API_HANDLES_H */
