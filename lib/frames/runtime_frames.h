/* SPDX-License-Identifier: MIT */
/*
 * Puts jobs into the frames whose edges the runtime gave. Edges may come long before
 * their jobs, so they wait until the jobs have reached their time.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_RUNTIME_FRAMES_H
#define LIB_FRAMES_RUNTIME_FRAMES_H

#include "sections.h"

#define MAX_RUNNING_FRAMES 64

struct running_frame {
	struct frame_edges edges;
	struct open_frame frame;
};

/* Set @sections, and leave the rest 0. */
struct runtime_frames {
	struct sections *sections;

	struct app_event *edges; /* a ring, in order of time */
	size_t first_edge, num_edges, capacity;
	struct running_frame running[MAX_RUNNING_FRAMES];
	size_t num_running;
	bool after_loss; /* frames before the next job may have lost theirs */
};

int runtime_frames_add_edge(struct runtime_frames *runtime, const struct app_event *edge);
int runtime_frames_add_loss(struct runtime_frames *runtime);
/* Opens and closes frames up to this job. If polling found it, that may show its process. */
int runtime_frames_reach_job(struct runtime_frames *runtime, struct job *job);
/* The frame that the job is part of, or NULL. */
struct running_frame *runtime_frames_find(struct runtime_frames *runtime, const struct job *job);

int runtime_frames_advance(struct runtime_frames *runtime, uint64_t now_ns);
int runtime_frames_finish(struct runtime_frames *runtime);
void runtime_frames_free(struct runtime_frames *runtime);

#endif /* LIB_FRAMES_RUNTIME_FRAMES_H */
