/* SPDX-License-Identifier: MIT */
/*
 * Tells which stream of which process a job ran. The NPU shows at most a stream's
 * length and address, so the rest comes from the known models, from what the
 * application was seen to submit, and from the order of the jobs.
 *
 * Calls that return an int give 0 or -ENOMEM.
 */
#ifndef LIB_ANALYSIS_TRACKS_H
#define LIB_ANALYSIS_TRACKS_H

#include "frame.h"

#define MAX_PROCESSES 64
#define MAX_TRACKS 8192
/* In place of the pid of every process after the limit. */
#define SHARED_PID UINT32_MAX

struct tracks;

struct tracks_summary {
	size_t count;
	bool used_order;
	bool full;
};

/* With @saw_start, no process is in the middle of a frame at first. NULL if there is no memory. */
struct tracks *tracks_new(bool saw_start);
void tracks_free(struct tracks *tracks);
const struct tracks_summary *tracks_summary(const struct tracks *tracks);

int tracks_add_model(struct tracks *tracks, const struct network *model);
int tracks_set_captured(struct tracks *tracks, const struct network *captured);
/* Takes an APP_STREAM_USE or an APP_MODEL_USE. */
int tracks_add_use(struct tracks *tracks, const struct app_event *use);

/* @pid itself, or SHARED_PID. */
uint32_t tracks_process_key(struct tracks *tracks, uint32_t pid);
/* The next model from *@position on that the process may be running, or NULL. */
const struct network *tracks_next_model(struct tracks *tracks, uint32_t pid, size_t *position);
/* False if the process's streams are known, and none has this length. */
bool tracks_may_run(struct tracks *tracks, uint32_t pid, uint32_t length);

/* A job was lost, or failed. */
void tracks_add_loss(struct tracks *tracks);
/* Sets the job's @track and @interleaved. */
int tracks_identify(struct tracks *tracks, struct job *job);

#endif /* LIB_ANALYSIS_TRACKS_H */
