/* SPDX-License-Identifier: MIT */
/* Splits each stream's time and counts among its operations, and adds them up by layer. */
#ifndef LIB_LAYERS_ATTRIBUTION_H
#define LIB_LAYERS_ATTRIBUTION_H

#include "breakdown.h"
#include "fold.h"

/*
 * Gives each cost its cycles, its counts and its MACs. @network has the streams of the fold.
 * Free @breakdown in either case.
 */
int attribute(const struct fold *fold, const struct network *network, struct breakdown *breakdown,
	      struct ethosu_mon_error *error);
void breakdown_free(struct breakdown *breakdown);

#endif /* LIB_LAYERS_ATTRIBUTION_H */
