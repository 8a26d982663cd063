/* SPDX-License-Identifier: MIT */
/* Where no model is known, the streams that always run in step are taken for one. */
#ifndef LIB_FRAMES_REPETITION_H
#define LIB_FRAMES_REPETITION_H

#include "frame.h"

struct repetition_search {
	const struct job *jobs; /* only those whose track has no section count */
	size_t num_jobs;
	size_t num_tracks; /* above any track's index */
	size_t min_runs; /* a model must have run this often */
	uint64_t start_ns; /* of the measurement */
	bool saw_start;
};

/*
 * Finds the tracks of one frame in their order, in which one may occur more than once.
 * Free *@pattern. Returns their number, 0 if there are none, or -ENOMEM.
 */
int find_repetition(const struct repetition_search *search, struct track ***pattern);

#endif /* LIB_FRAMES_REPETITION_H */
