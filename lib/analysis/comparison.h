/* SPDX-License-Identifier: MIT */
/* Two profiles, layer by layer. */
#ifndef LIB_ANALYSIS_COMPARISON_H
#define LIB_ANALYSIS_COMPARISON_H

#include "profile.h"

enum change_kind {
	CHANGE_NOISE,
	CHANGE_SLOWER,
	CHANGE_FASTER,
	CHANGE_ONLY_A,
	CHANGE_ONLY_B,
	CHANGE_UNRESOLVED,
};

struct change {
	const struct profile_layer *rows[2]; /* in A and B; one may be NULL */
	const struct layer *layer; /* that of B, or else of A */
	double cycles[2];
	double difference; /* B less A */
	double noise; /* a difference up to this may be chance */
	enum change_kind kind;
};

struct comparison {
	const struct profile *profiles[2];
	struct change total;
	struct change *layers; /* by the size of their change, and those with no match last */
	size_t num_layers;
	double median_change; /* as a fraction of A's median; NAN if either is not known */

	double limit; /* of --fail-above, as a fraction; NAN for no gate */
	char *gate_failure; /* why it failed, or NULL */
};

/* @comparison->profiles and @comparison->limit are set, and the rest is 0. Returns 0 or -ENOMEM. */
int compare(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

const char *change_name(enum change_kind kind);
/* Why the cycles of the two cannot be held against each other, or NULL. */
const char *comparison_mismatch(const struct comparison *comparison);

#endif /* LIB_ANALYSIS_COMPARISON_H */
