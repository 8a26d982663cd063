/* SPDX-License-Identifier: MIT */
/* What a recording says about each layer. A double is NAN where it was not resolved. */
#ifndef LIB_LAYERS_PROFILE_H
#define LIB_LAYERS_PROFILE_H

#include "breakdown.h"
#include "fold.h"
#include "layers/bound/memory_map.h"
#include "layers/bound/verdict.h"
#include "model/vela/vela.h"
#include "note.h"
#include "operator_totals.h"
#include "profile_source.h"
#include "text_list.h"

/* Of one section: one model in one process. It starts as zeroes. */
struct profile {
	struct profile *next; /* the named model's come first, and then those with most NPU time */
	const struct section *section;
	const struct frame_totals *frames; /* of the whole recording */
	struct profile_source *source; /* what the sections share */
	struct recording recording; /* a copy, as of its end; its gaps leave out the warm-up */
	struct fold fold;
	double median_cycles; /* of all of a frame's jobs; NAN unless most frames are exact */
	double npu_load; /* from the first job to the last */

	struct breakdown breakdown;
	struct memory_map memory;
	struct verdict verdict;
	struct operator_totals operators;
	struct note_list note_list; /* where it is approximate or incomplete */
	struct text_list warnings; /* about its inputs; there may be some after an error too */
};

/*
 * Both read a recording or a delegate's log. The second takes over @file.
 * Free the profile in either case.
 */
int profile_open(struct profile *profile, const char *path, const struct profile_inputs *inputs,
		 struct ethosu_mon_error *error);
int profile_read(struct profile *profile, FILE *file, const char *path,
		 const struct profile_inputs *inputs, struct ethosu_mon_error *error);
/* Takes the first section, and frees all. */
void profile_free(struct profile *profile);

/* Reads the recording again, for the frames of every section. Their sections have the same index. */
int profile_walk_frames(const struct profile *profile,
			void (*on_frame)(const struct frame *frame, void *data), void *data,
			struct ethosu_mon_error *error);

/* The network of its layers, or else the compiled model whose jobs did not show their commands. */
static inline const struct network *profile_model(const struct profile *profile)
{
	const struct network *model = profile->section->model, *ran = profile->breakdown.network;

	return !ran->model_name && model && model->num_streams ? model : ran;
}

/* The median time of the CPU operators that run after this many streams, or NAN. */
static inline double profile_cpu_run_ns(const struct profile *profile, size_t jobs_before)
{
	return section_cpu_run_ns(profile->section, jobs_before);
}

#endif /* LIB_LAYERS_PROFILE_H */
