/* SPDX-License-Identifier: MIT */
/* Two recordings, A and B, model by model. Arrays of two hold A's and then B's. */
#ifndef LIB_COMPARE_COMPARISON_H
#define LIB_COMPARE_COMPARISON_H

#include "layer_changes.h"
#include "model_pairs.h"
#include "setting_changes.h"

/* Of one model. If only one recording has it, there is nothing but @pair. */
struct comparison {
	struct model_pair pair;
	struct change total;
	struct change_list layers;
	struct setting_changes settings;
	double median_change; /* in NPU cycles, as a share of A's; NAN if either is not known */
	char *cause; /* sentences */
};

struct comparison_list {
	const struct profile *recordings[2];
	struct comparison *models; /* the first has both sides */
	size_t count;
};

/* Takes the first profile of each recording. Free @list in either case. */
int compare_recordings(struct comparison_list *list, const struct profile *a,
		       const struct profile *b, struct ethosu_mon_error *error);
void comparison_list_free(struct comparison_list *list);

#endif /* LIB_COMPARE_COMPARISON_H */
