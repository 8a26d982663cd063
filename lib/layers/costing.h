/* SPDX-License-Identifier: MIT */
/* Derives the figures of each operation and layer from its counts. */
#ifndef LIB_LAYERS_COSTING_H
#define LIB_LAYERS_COSTING_H

#include "breakdown.h"

/* Completes every cost that attribute() began. Returns 0 or -ENOMEM. */
int derive_costs(struct breakdown *breakdown, const struct memory_map *memory);

#endif /* LIB_LAYERS_COSTING_H */
