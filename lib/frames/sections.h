/* SPDX-License-Identifier: MIT */
/*
 * Owns the sections, and counts their frames. Without the runtime's edges, it also
 * puts frames together from the order of their jobs.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_SECTIONS_H
#define LIB_FRAMES_SECTIONS_H

#include "frames.h"
#include "processes.h"

#define MAX_SECTIONS 128

/* A frame that is under way. It starts as zeroes. */
struct open_frame {
	struct job *jobs;
	size_t num_jobs, capacity;
	bool partial;
	bool failed;
};

/* What the runtime says of a frame. */
struct frame_edges {
	struct process_name process;
	uint64_t interpreter;
	uint64_t start_ns, end_ns;
};

/* Set the first two members, and the totals' start and deadline. */
struct sections {
	struct frame_options options;
	struct processes processes;
	struct frame_totals totals;
	uint64_t warmup_end_ns;
	uint64_t stop_ns; /* the last moment that was seen, or 0 */
};

int open_frame_add_job(struct open_frame *frame, const struct job *job);

/* Gives a track of a compiled model its section. Others keep none. */
int sections_place_track(struct sections *sections, const struct job *job);
/* A new section for the tracks of @pattern, which it takes over. -ENOSPC at the limit. */
int sections_add_pattern(struct sections *sections, struct track **pattern, size_t length,
			 const struct process_name *process);

/* These take jobs outside the runtime's frames. The first needs its track to have a section. */
int sections_add_job(struct sections *sections, const struct job *job);
void sections_add_failure(struct sections *sections, const struct job *job);
void sections_add_loss(struct sections *sections);

/* The section of an interpreter's earlier frames, or NULL. */
struct section *sections_find_interpreter(struct sections *sections,
					  const struct frame_edges *edges);
/* Whether a frame of the runtime that is under way will count as warm-up. */
bool sections_is_warmup(struct sections *sections, const struct frame_edges *edges,
			const struct open_frame *frame);
/* Counts a frame of the runtime, and leaves @frame empty. */
int sections_add_runtime_frame(struct sections *sections, const struct frame_edges *edges,
			       struct open_frame *frame);

/* Takes a frame that the end cut off, and that was still running at @until_ns. */
void sections_add_unfinished(struct sections *sections, uint64_t start_ns, uint64_t until_ns);
/* Counts the frames that are still open. */
int sections_finish(struct sections *sections);
void sections_restart(struct sections *sections);
void sections_free(struct sections *sections);

#endif /* LIB_FRAMES_SECTIONS_H */
