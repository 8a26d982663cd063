/* SPDX-License-Identifier: MIT */
/* What to change so that a model runs faster. A saving is given only where a test measures it. */
#ifndef LIB_ADVICE_ADVICE_H
#define LIB_ADVICE_ADVICE_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_ADVICE 4

struct profile;

struct advice {
	const char *id; /* such as "memory_mode" */
	char *title; /* the change or the finding, in a few words */
	char *text; /* whole sentences: what was measured, and the change */
	char *command; /* to paste, or NULL */
	size_t *layers; /* indexes into the profile's layers, those that matter most first */
	size_t num_layers;
	double saves_at_most; /* a share of the frame, or NAN if nothing is promised */
	bool uncertain; /* that share is */
};

/* What the board requires comes first, then the changes that concern most time, then plain facts. */
struct advice_list {
	struct advice *items;
	size_t count;
};

/* Returns 0 or -ENOMEM. Free the list in either case. */
int advise(const struct profile *profile, struct advice_list *list);
void advice_list_free(struct advice_list *list);

#endif /* LIB_ADVICE_ADVICE_H */
