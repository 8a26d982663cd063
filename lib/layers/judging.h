/* SPDX-License-Identifier: MIT */
/* Gives a breakdown to the rules in bound/. Each returns 0 or -ENOMEM. */
#ifndef LIB_LAYERS_JUDGING_H
#define LIB_LAYERS_JUDGING_H

#include "breakdown.h"
#include "fold.h"
#include "layers/bound/verdict.h"

int find_memories(const struct breakdown *breakdown, const struct fold *fold,
		  struct memory_map *memory);
/* The costs must be complete. Free @verdict in either case. */
int reach_verdict(const struct breakdown *breakdown, const struct fold *fold,
		  const struct memory_map *memory, struct verdict *verdict);

#endif /* LIB_LAYERS_JUDGING_H */
