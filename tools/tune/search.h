/* SPDX-License-Identifier: MIT */
/* Which builds to try. Each different one that fits the board is timed once. */
#ifndef TOOLS_TUNE_SEARCH_H
#define TOOLS_TUNE_SEARCH_H

#include "model/formats/model.h"
#include "profile/ranking.h"
#include "vela_run.h"

#define MAX_BUILDS 24

/* Set the first three members, and leave the rest 0. */
struct search {
	struct vela vela;
	struct vela_options usual; /* those of the default build */
	const struct options *measuring; /* NULL if there is no NPU to time builds on */

	unsigned int num_made;
	size_t count;
	struct timed_build builds[MAX_BUILDS]; /* the default is first */

	/* Private: for each of those. */
	struct tried {
		struct ethosu_mon_model *model;
		const struct dram_plan *plan;
		unsigned int parts;
	} tried[MAX_BUILDS];
};

/* Returns an exit code. It fails if the default build cannot be made or run. */
int search_run(struct search *search);
void search_free(struct search *search);

#endif /* TOOLS_TUNE_SEARCH_H */
