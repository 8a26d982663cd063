/* SPDX-License-Identifier: MIT */
/* How each layer changed between two profiles. Arrays of two hold A's and then B's. */
#ifndef LIB_COMPARE_LAYER_CHANGES_H
#define LIB_COMPARE_LAYER_CHANGES_H

#include "layers/profile.h"

/* In standard errors: enough that chance alone rarely marks even one of a hundred layers. */
#define NOISE_ERRORS 4

enum change_kind {
	CHANGE_NOISE,
	CHANGE_SLOWER,
	CHANGE_FASTER,
	CHANGE_ONLY_A,
	CHANGE_ONLY_B,
	CHANGE_UNRESOLVED,
};

struct change {
	const struct profile_layer *rows[2]; /* one may be NULL, and both are for a total */
	const struct layer *layer; /* that of B, or else of A */
	const struct cost *costs[2]; /* never NULL: that of a missing layer is all unknown */
	double difference; /* in cycles, B less A */
	double noise; /* a difference up to this may be chance */
	enum change_kind kind;
};

/* By the size of their change, and those with no match last. */
struct change_list {
	struct change *items; /* for free() */
	size_t count;
};

static inline bool is_real_change(const struct change *change)
{
	return change->kind == CHANGE_SLOWER || change->kind == CHANGE_FASTER;
}

const char *change_name(enum change_kind kind);
struct change change_between(const struct cost *a, const struct cost *b);
/* The layers of unrelated models are never paired, however alike they look. */
int list_layer_changes(struct change_list *list, const struct profile *a, const struct profile *b,
		       bool related, struct ethosu_mon_error *error);

#endif /* LIB_COMPARE_LAYER_CHANGES_H */
