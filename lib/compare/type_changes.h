/* SPDX-License-Identifier: MIT */
/* How the time of each type of operator changed. That compares even different models. */
#ifndef LIB_COMPARE_TYPE_CHANGES_H
#define LIB_COMPARE_TYPE_CHANGES_H

#include "layers/profile.h"
#include "model/pairing.h"

/* Arrays of two hold A's and then B's. */
struct type_change {
	char key[OPERATOR_KEY_SIZE]; /* the same for every compiler's spelling */
	const char *name;
	size_t num_layers[2];
	struct estimate cycles[2];
};

/* The largest change comes first. */
struct type_changes {
	struct type_change *items; /* for free() */
	size_t count;
};

/* Returns 0 or -ENOMEM. */
int list_type_changes(struct type_changes *changes, const struct operator_totals *a,
		      const struct operator_totals *b);

#endif /* LIB_COMPARE_TYPE_CHANGES_H */
