/* SPDX-License-Identifier: MIT */
/*
 * Turns jobs into frames, and keeps the frames of each model and process apart, in
 * bounded memory. stat, top, report, diff and the trace all count frames with this.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_FRAMES_H
#define LIB_FRAMES_FRAMES_H

#include "frame.h"

struct frames;

/* All but the first are optional. */
struct frame_options {
	const char *product;
	uint32_t pid; /* keep only this process */
	uint64_t deadline_ns;
	uint64_t warmup; /* leave out this many frames at the start of each section */
	enum workload workload;
	bool saw_start; /* the application began after the measurement */
	/* For each whole frame. Frames of different sections may come out of order. */
	void (*on_frame)(const struct frame *frame, void *data);
	void *data;
};

struct frame_totals {
	struct section **sections;
	size_t num_sections;
	uint64_t deadline_ns;
	uint64_t start_ns; /* of the measurement */
	uint64_t failed_jobs;
	uint64_t stray_jobs; /* in no frame, as their stream or their place cannot be told */
	uint64_t interleaved_jobs; /* of a model that unnamed processes ran in turns */
	uint64_t unfinished_ns; /* the longest that a frame had been running when it all stopped */
	bool used_order; /* streams of equal length were told apart by their order */
	bool full; /* a limit on processes, streams or sections was reached */
};

/* NULL if there is no memory. */
struct frames *frames_new(const struct frame_options *options, uint64_t start_ns);
void frames_free(struct frames *frames);

/* A network must outlive @frames. Models are numbered from 0, for APP_MODEL_USE. */
int frames_add_model(struct frames *frames, const struct network *model);
/* Streams of no known model. Call it again whenever @captured has gained some. */
int frames_set_captured(struct frames *frames, const struct network *captured);
int frames_add_app_event(struct frames *frames, const struct app_event *event);
/* Takes jobs in the order in which they ended. */
int frames_add_job(struct frames *frames, struct job *job);
/* Records were lost here, so no frame that is under way is whole. */
int frames_add_loss(struct frames *frames);

/* Counts the frames that are known to have ended by @now_ns. */
int frames_advance(struct frames *frames, uint64_t now_ns);
/* Call it before frames_finish(), for @unfinished_ns. @running is a job with no end, or NULL. */
void frames_set_stop(struct frames *frames, uint64_t stop_ns, const struct job *running);
/* The same as frames_advance(), at the end. A frame that ends after @end_ns is not whole. */
int frames_finish(struct frames *frames, uint64_t end_ns);
/* Frames that began before @now_ns are warm-up too, even those that are counted later. */
void frames_end_warmup(struct frames *frames, uint64_t now_ns);
/* Clears the figures for a new period, and keeps what was learnt about the models. */
void frames_restart(struct frames *frames);

/* Kept up to date in place. */
const struct frame_totals *frames_totals(const struct frames *frames);

#endif /* LIB_FRAMES_FRAMES_H */
