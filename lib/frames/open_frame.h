/* SPDX-License-Identifier: MIT */
/* A frame that is under way. Calls that return an int give 0 or -ENOMEM. */
#ifndef LIB_FRAMES_OPEN_FRAME_H
#define LIB_FRAMES_OPEN_FRAME_H

#include "frame.h"

/* It starts as zeroes. */
struct open_frame {
	enum frame_source source;
	struct process_name process;
	uint32_t tid;
	uint64_t start_ns, end_ns;
	bool saw_loss; /* jobs were lost at about its time, which may have been its own */
	bool partial; /* some of its jobs are missing */
	bool unbounded; /* its start or its end is not known either */
	bool failed;
	bool unfinished; /* it was still running at @end_ns, when the measurement ended */
	bool hung;

	struct job *jobs;
	size_t num_jobs, job_capacity;
	struct timed_part *parts;
	size_t num_parts, part_capacity;
};

/* Empties it, and keeps its memory. */
void open_frame_begin(struct open_frame *frame, enum frame_source source, uint64_t start_ns);
int open_frame_add_job(struct open_frame *frame, const struct job *job);
int open_frame_add_part(struct open_frame *frame, const struct timed_part *part);
bool open_frame_has_track(const struct open_frame *frame, const struct track *track);
void open_frame_free(struct open_frame *frame);

#endif /* LIB_FRAMES_OPEN_FRAME_H */
