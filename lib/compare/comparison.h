/* SPDX-License-Identifier: MIT */
/* Two recordings, A and B, model by model. Arrays of two hold A's and then B's. */
#ifndef LIB_COMPARE_COMPARISON_H
#define LIB_COMPARE_COMPARISON_H

#include "layer_changes.h"
#include "model_pairs.h"
#include "setting_changes.h"
#include "type_changes.h"

/* Of one model. If only one recording has it, there is nothing but @pair. */
struct comparison {
	struct model_pair pair;
	struct change total;
	struct change_list layers;
	struct type_changes types;
	struct setting_changes settings;
	double median_change; /* in NPU cycles, as a share of A's; NAN if either is not known */
	char *answer; /* one sentence: which is faster, and by how much */
	char *cause; /* sentences */
	bool has_cause; /* if not, @cause says only that nothing changed */
};

static inline bool has_both_sides(const struct comparison *comparison)
{
	return comparison->pair.profiles[0] && comparison->pair.profiles[1];
}

struct comparison_list {
	const struct profile *recordings[2];
	struct comparison *models; /* the first has both sides */
	size_t count;
};

/* That of B, or else of A. */
const struct section *comparison_section(const struct comparison *comparison);

/* Takes the first profile of each recording. Free @list in either case. */
int compare_recordings(struct comparison_list *list, const struct profile *a,
		       const struct profile *b, struct ethosu_mon_error *error);
void comparison_list_free(struct comparison_list *list);

#endif /* LIB_COMPARE_COMPARISON_H */
