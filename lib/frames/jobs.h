/* SPDX-License-Identifier: MIT */
/* Makes jobs of a monitor's records. */
#ifndef LIB_FRAMES_JOBS_H
#define LIB_FRAMES_JOBS_H

#include "frames.h"

#define RECENT_JOBS 64

struct recent_job {
	struct process_name process;
	const struct network *model;
	uint64_t begin_ns, end_ns;
};

/* Set the first three members, and leave the rest 0. */
struct jobs {
	uint32_t source_flags;
	int active_event;
	uint64_t clock_hz; /* in place of that of the records, or 0 */

	bool in_job;
	struct job job; /* the latest, which is whole after its END */

	uint64_t ended, endless;
	struct process_name first_of_name[8];
	struct recent_job recent[RECENT_JOBS];
	size_t num_recent;
};

void jobs_begin(struct jobs *jobs, const struct record *record);
/* Returns false if the job must count as lost, since only a part of it was seen. */
bool jobs_end(struct jobs *jobs, const struct record *record);
/* Finds the process that the job waited for, among the jobs that are remembered. */
void jobs_find_wait(const struct jobs *jobs, struct job *job);
void jobs_remember(struct jobs *jobs, const struct job *job);
/* When the job before the latest ended, or 0. */
uint64_t jobs_idle_since(const struct jobs *jobs);

#endif /* LIB_FRAMES_JOBS_H */
