/* SPDX-License-Identifier: MIT */
/* What to change so that a model runs faster, and the most that each change can save. */
#ifndef LIB_ADVICE_ADVICE_H
#define LIB_ADVICE_ADVICE_H

#include <stdbool.h>
#include <stddef.h>

struct profile;

struct advice {
	const char *id; /* such as "memory_mode" */
	const char *title; /* the change, in a few words */
	char *text; /* whole sentences: what was measured, the change, the layers and the saving */
	char *command; /* to paste, or NULL */
	size_t *layers; /* indexes into the profile's layers, largest saving first */
	size_t num_layers;
	double saves_at_most; /* a share of the frame, or NAN if it cannot be said */
	bool uncertain; /* that share is */
};

/* Largest saving first, and then those with none. */
struct advice_list {
	struct advice *items;
	size_t count;
};

/* Needs the verdict. Returns 0 or -ENOMEM. */
int profile_advise(struct profile *profile);
void advice_list_free(struct advice_list *list);

#endif /* LIB_ADVICE_ADVICE_H */
