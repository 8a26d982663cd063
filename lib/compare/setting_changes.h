/* SPDX-License-Identifier: MIT */
/* What differs between two builds of a model, and between the boards that ran them. */
#ifndef LIB_COMPARE_SETTING_CHANGES_H
#define LIB_COMPARE_SETTING_CHANGES_H

#include "layers/profile.h"

struct setting_change {
	const char *id; /* such as "memory_mode" */
	const char *label; /* such as "--memory-mode" */
	bool chosen; /* it can be a cause; if not, it follows from the others, or is only a name */
	char *values[2]; /* in A and B */
};

/* Only the settings that both recordings know. It starts as zeroes. */
struct setting_changes {
	struct setting_change *items;
	size_t count;
};

/* Returns 0 or -ENOMEM. */
int list_setting_changes(struct setting_changes *changes, const struct profile *a,
			 const struct profile *b);
void setting_changes_free(struct setting_changes *changes);

#endif /* LIB_COMPARE_SETTING_CHANGES_H */
