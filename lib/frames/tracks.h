/* SPDX-License-Identifier: MIT */
/*
 * Tells which stream of which process a job ran. The NPU shows at most a stream's
 * length and address, so the rest comes from the known models, from what the
 * application was seen to submit, and from the order of the jobs.
 */
#ifndef LIB_FRAMES_TRACKS_H
#define LIB_FRAMES_TRACKS_H

#include "processes.h"

#define MAX_TRACKS 8192

struct tracks;

struct tracks_summary {
	size_t count;
	bool used_order;
	bool full;
};

/* NULL if there is no memory. */
struct tracks *tracks_new(struct processes *processes);
void tracks_free(struct tracks *tracks);
const struct tracks_summary *tracks_summary(const struct tracks *tracks);

/* Sets the job's @track and @interleaved. Returns 0 or -ENOMEM. */
int tracks_identify(struct tracks *tracks, struct job *job);
/* How long the slowest stream of the process takes when nothing delays it, or 0. A @pid of 0 means any. */
uint64_t tracks_usual_ns(const struct tracks *tracks, uint32_t pid);
/* The other tracks get new indexes. */
void tracks_forget_process(struct tracks *tracks, uint32_t pid);

#endif /* LIB_FRAMES_TRACKS_H */
