/* SPDX-License-Identifier: MIT */
/*
 * Turns records into jobs and jobs into frames, and keeps each model and process apart,
 * in bounded memory. Every command does that with this code, live or from a recording.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_FRAMES_H
#define LIB_FRAMES_FRAMES_H

#include "frame.h"
#include "recording/record.h"

struct frames;

struct deadline {
	/* A model's file name, with or without its suffix, or a mark's name. NULL for all others. */
	const char *model;
	uint64_t ns;
};

/* All are optional. What they point to must outlive the analysis. */
struct frame_options {
	uint32_t pid; /* keep only this process */
	uint64_t clock_hz; /* in place of the rate in the records */
	const struct network *models; /* each takes the place of the same model in the records */
	size_t num_models;
	const struct deadline *deadlines;
	size_t num_deadlines;
	bool (*has_exited)(uint32_t pid); /* for frames_restart() */
	/* For each whole frame. Frames of different sections may come out of order. */
	void (*on_frame)(const struct frame *frame, void *data);
	void *data;
};

struct frame_totals {
	struct section **sections;
	size_t num_sections;
	uint32_t pid; /* the only process that counts, or 0 */
	uint64_t warmup; /* frames of each section */
	uint64_t start_ns; /* of the measurement */
	uint64_t deadline_ns; /* of the models that have none of their own, or 0 */
	const struct deadline *deadlines;
	size_t num_deadlines;
	bool used_order; /* streams of equal length were told apart by their order */
	bool full; /* a limit on processes, streams or sections was reached */
	uint64_t warmup_gaps; /* gaps before the first job that counts */

	/* These start again with each period. */
	uint64_t jobs; /* all that ended, with those below */
	uint64_t left_out_jobs;
	uint64_t failed_jobs;
	uint64_t stray_jobs; /* in no frame, as their stream or their place cannot be told */
	uint64_t interleaved_jobs; /* of a model that unnamed processes ran in turns */

	/* These are as of the last frames_advance(), or the end. */
	uint64_t missed_deadlines;
	uint64_t
		unproven_deadlines; /* not known to be missed or met, or for a model that never ran */
	uint64_t unfinished_jobs; /* they have begun and not ended. The NPU runs one at a time */
	uint64_t hung_jobs; /* those of them that have taken far longer than usual */
	struct job unfinished_job;
	uint64_t unfinished_job_ns; /* how long that one has run */
	uint64_t unfinished_ns; /* the same for the oldest frame that was under way at the end */
	/* Those that the user named, as far as a recording shows that. */
	const struct network **named_models;
	size_t num_named_models;
};

/* @active_event is the position of npu_active, or -1. NULL if there is no memory. */
struct frames *frames_start(const struct recording_source *source, int active_event,
			    const struct frame_options *options);
void frames_free(struct frames *frames);

/* Takes any record. Of the samples it needs only the last. */
int frames_add(struct frames *frames, const struct record *record);
/* After a RECORD_END, its job. NULL if that is to be ignored, as only a part of it was seen. */
const struct job *frames_last_job(const struct frames *frames);

/* Brings the totals up to @now_ns. If a record has reached that, no figure is changed by this. */
int frames_advance(struct frames *frames, uint64_t now_ns);
/*
 * Clears the figures for a new period. If room is running short, it forgets the processes
 * that have exited, and then the remaining sections and tracks get new indexes.
 */
void frames_restart(struct frames *frames);

/* Kept up to date in place. */
const struct frame_totals *frames_totals(const struct frames *frames);
/* The first deadline that names a model which has not run, or NULL. */
const struct deadline *frames_unused_deadline(const struct frame_totals *totals);
/*
 * Where processes ran a model in turns, the few jobs that were put down to one of several
 * equal streams came just before that was noticed, and may be of any.
 */
bool track_is_doubtful(const struct frame_totals *totals, const struct track *track);

#endif /* LIB_FRAMES_FRAMES_H */
