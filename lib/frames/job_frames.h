/* SPDX-License-Identifier: MIT */
/*
 * Makes frames of the jobs whose frames' edges were not seen. Such a frame is one run of
 * each of its model's streams, so its latency is only a lower bound.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_FRAMES_JOB_FRAMES_H
#define LIB_FRAMES_JOB_FRAMES_H

#include "sections.h"

/* The job has a track with a section. */
int job_frames_add(struct sections *sections, const struct job *job);
/* The job failed, and may have no track. */
int job_frames_add_failure(struct sections *sections, const struct job *job);
/* Jobs were lost here, so no frame that is under way is whole. */
void job_frames_add_loss(struct sections *sections);
/* Counts the frames that are still open. @running is a job with no end, or NULL. */
int job_frames_finish(struct sections *sections, uint64_t stop_ns, const struct job *running,
		      bool is_hung);

#endif /* LIB_FRAMES_JOB_FRAMES_H */
