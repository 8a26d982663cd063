/* SPDX-License-Identifier: MIT */
/* Finds, for each model of one recording, the same model in another. */
#ifndef LIB_COMPARE_MODEL_PAIRS_H
#define LIB_COMPARE_MODEL_PAIRS_H

#include "layers/profile.h"

struct model_pair {
	const struct profile *profiles[2]; /* in A and B; one may be NULL */
	bool unrelated; /* nothing shows that they are one model, but no other pair was found */
};

/*
 * Takes the first profile of each recording. The first pair has both sides. A profile is
 * in several pairs if more processes ran its model in the other recording. Free @pairs.
 */
int pair_models(const struct profile *a, const struct profile *b, struct model_pair **pairs,
		size_t *count, struct ethosu_mon_error *error);

bool ran_same_commands(const struct profile *a, const struct profile *b);
/* Why the cycles of the two cannot be held against each other, or NULL. */
const char *hardware_mismatch(const struct profile *a, const struct profile *b);
/* A clock that is measured, or made by a PLL, is not the same to the hertz every time. */
bool clocks_differ(uint64_t a_hz, uint64_t b_hz);

#endif /* LIB_COMPARE_MODEL_PAIRS_H */
