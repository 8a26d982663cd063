/* SPDX-License-Identifier: MIT */
/* stat -r: the mean of several runs, and how well it is known. */
#ifndef TOOLS_STAT_REPEATS_H
#define TOOLS_STAT_REPEATS_H

#include "figures.h"

struct mean {
	uint64_t count; /* of the runs in which it was known */
	double sum, squares; /* the second, of the differences from the mean */
	struct value worst; /* for its unit and quality */
};

/* One model in processes of one name. */
struct repeated_model {
	char *name; /* or NULL */
	char comm[PROCESS_NAME_SIZE];
	uint64_t last_run;
	struct mean frames, latency_ns, npu_ns; /* the last two, of each run's median */
	uint64_t missed_deadlines;
	bool has_deadline, is_unproven;
};

/* It starts as zeroes. */
struct repeats {
	uint64_t runs;
	struct repeated_figure *figures;
	struct repeated_model *models;
	size_t num_models;
	struct note_list problems;
};

/* Every run must have the same list of figures. */
void repeats_add(struct repeats *repeats, const struct figures *figures);
/* Turns the latest run's @figures into those of all runs. */
void repeats_apply(const struct repeats *repeats, struct figures *figures);
void repeats_free(struct repeats *repeats);

struct figure mean_figure(const struct mean *mean);
/* The frames of all runs that missed their deadline. */
struct value repeated_misses(const struct repeated_model *model);

#endif /* TOOLS_STAT_REPEATS_H */
