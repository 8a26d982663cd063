/* SPDX-License-Identifier: MIT */
/* Splits a frame's latency among the NPU, the queue and the CPU, and adds it to its section. */
#ifndef LIB_FRAMES_FRAME_TIMES_H
#define LIB_FRAMES_FRAME_TIMES_H

#include "frame.h"

/* A job's times, made to lie in its frame and after the job before it. */
struct job_span {
	uint64_t submit_ns, begin_ns, end_ns;
	uint64_t wake_ns; /* a part of the time before @begin_ns */
};

/* @from_ns is the end of the span before, or the frame's start. */
struct job_span job_span(const struct job *job, uint64_t from_ns, uint64_t frame_end_ns);

/*
 * @frame has its process, start, end and jobs, and gets the rest.
 * Returns 0 or -ENOMEM.
 */
int section_add_frame(struct section *section, struct frame *frame);
/* Forgets its frames, and keeps what it knows of the model. */
void section_clear(struct section *section);
/* Gives the frames and stages of @from to @to, which is new. */
void section_move_figures(struct section *to, struct section *from);

#endif /* LIB_FRAMES_FRAME_TIMES_H */
