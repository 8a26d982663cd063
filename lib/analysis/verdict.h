/* SPDX-License-Identifier: MIT */
/* Derives each layer's figures from its counts, and says what bounds the network. */
#ifndef LIB_ANALYSIS_VERDICT_H
#define LIB_ANALYSIS_VERDICT_H

#include "cost.h"

struct profile;

struct verdict {
	enum bound bound;
	enum bound npu_bound; /* the same, but never the CPU */
	double time_share[NUM_BOUNDS]; /* spent in layers with each bound */
	char *text;
};

/* Returns 0 or -ENOMEM. */
int profile_judge(struct profile *profile);
void verdict_free(struct verdict *verdict);

double role_count(const struct profile *profile, const struct cost *cost, enum role role);
const char *bound_name(const struct profile *profile, enum bound bound); /* NULL if unknown */

#endif /* LIB_ANALYSIS_VERDICT_H */
