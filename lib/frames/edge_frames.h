/* SPDX-License-Identifier: MIT */
/*
 * Follows the frames whose edges the runtime or the application's marks give, and puts
 * jobs into them. A job may be in one of each kind.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_EDGE_FRAMES_H
#define LIB_FRAMES_EDGE_FRAMES_H

#include "runners.h"

#define MAX_RUNNING_FRAMES 128

struct running_frame {
	struct open_frame frame;
	struct runner *runner;
	uint64_t id; /* of its events */
	uint64_t last_step_ns;
	bool is_in_mark; /* the marked frame around it stands for it */
	bool is_outside; /* it began after the last job that was measured */
};

/* Set @sections, and leave the rest 0. */
struct edge_frames {
	struct sections *sections;

	struct runners runners;
	struct running_frame running[MAX_RUNNING_FRAMES];
	size_t num_running;
	bool after_loss; /* frames before the next job may have lost theirs */
	bool after_jobs; /* no more jobs will come */
};

/* Takes the events in order of time, and in step with the jobs. */
int edge_frames_add_event(struct edge_frames *edges, const struct app_event *event);
/* Where polling found the job, the frames that are under way may show its process. */
void edge_frames_name_process(struct edge_frames *edges, struct job *job);
/* Returns 1 if the job is now in a frame that is its model's, 0 if not, or -ENOMEM. */
int edge_frames_add_job(struct edge_frames *edges, struct job *job);
/* Jobs were lost here, so the frames that are under way may lack some. */
void edge_frames_add_loss(struct edge_frames *edges);

/* Later events are of frames whose jobs were not measured. */
void edge_frames_end_jobs(struct edge_frames *edges);
/* Marks the frames of a job with no end. Returns false if it is in none that is its model's. */
bool edge_frames_add_running_job(struct edge_frames *edges, const struct job *job, bool is_hung);
/* Counts the frames that are still under way. */
int edge_frames_finish(struct edge_frames *edges, uint64_t stop_ns);

void edge_frames_forget_process(struct edge_frames *edges, uint32_t pid);
void edge_frames_free(struct edge_frames *edges);

#endif /* LIB_FRAMES_EDGE_FRAMES_H */
