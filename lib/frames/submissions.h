/* SPDX-License-Identifier: MIT */
/* Pairs jobs with what the application was seen to submit, for their thread and their commands. */
#ifndef LIB_FRAMES_SUBMISSIONS_H
#define LIB_FRAMES_SUBMISSIONS_H

#include "frame.h"
#include "known_streams.h"

#define MAX_SUBMISSIONS 64

struct submission {
	struct process_name process;
	uint32_t tid;
	uint32_t length; /* or 0 */
	uint64_t time_ns, stream_id;
};

/* Those that have no job yet, oldest first. It starts as zeroes. */
struct submissions {
	struct submission items[MAX_SUBMISSIONS];
	size_t count;
};

/* Takes an APP_JOB_SUBMIT. */
void submissions_add(struct submissions *submissions, const struct app_event *event,
		     const struct known_streams *known);
/* Adds to @job what its submission says. The NPU was idle from @idle_since_ns to its begin. */
void submissions_explain(struct submissions *submissions, struct job *job, uint64_t idle_since_ns);

#endif /* LIB_FRAMES_SUBMISSIONS_H */
