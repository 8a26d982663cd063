/* SPDX-License-Identifier: MIT */
/* Finds, for each layer of one profile, the same layer in another. */
#ifndef LIB_COMPARE_PARTNERS_H
#define LIB_COMPARE_PARTNERS_H

#include "layers/profile.h"

/*
 * Sets @partners[i] to the layer of @b that is layer i of @a, or to NULL. It has room for
 * every layer of @a. A layer whose shape has changed is found by its name or its place.
 */
int find_partners(const struct breakdown *a, const struct breakdown *b,
		  const struct profile_layer **partners, struct ethosu_mon_error *error);

static inline bool have_same_shape(const struct layer *a, const struct layer *b)
{
	return a->shape.height == b->shape.height && a->shape.width == b->shape.width &&
	       a->shape.depth == b->shape.depth;
}

#endif /* LIB_COMPARE_PARTNERS_H */
