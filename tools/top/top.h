/* SPDX-License-Identifier: MIT */
/* What "ethosu-mon top" shows, and the ways of showing it. */
#ifndef TOOLS_TOP_TOP_H
#define TOOLS_TOP_TOP_H

#include <ethosu-mon.h>

#include "frames/frame.h"
#include "units.h"
#include "value.h"

#define TOP_HISTORY 512
#define TOP_MODEL_HISTORY 64
#define TOP_MAX_PROCESSES 128
#define TOP_NUM_FLOWS 4

struct top_process {
	struct process_name name;
	uint64_t jobs; /* in the interval */
};

/* One model in one process. */
struct top_model {
	uint64_t serial; /* of its section */
	struct process_name process;
	bool shared, mixed;
	char name[128]; /* may be empty */

	/* Since top began. */
	uint64_t seen_ns;
	uint64_t total_frames;
	struct value slowest;
	/* The slowest frame of interval N is at N % TOP_MODEL_HISTORY, or 0 if there was none. */
	double history_ns[TOP_MODEL_HISTORY];

	uint64_t frames, failed_frames;
	struct value load, max_latency;
	struct value latency, npu, queued, cpu; /* medians */
};

/* Reads or writes through one memory port. */
struct top_flow {
	const char *port;
	const char *direction;
	struct value bandwidth;
	double full_bytes_per_s; /* at a load of 100%, as last seen; or 0 */
};

/* The last whole interval, and what top remembers of the earlier ones. */
struct top_view {
	const struct ethosu_mon_npu_info *info;
	uint64_t clock_hz;
	uint64_t interval_ns;
	bool exact_boundaries;
	double seconds;
	struct value load, job_rate;
	struct value job_mean, job_max; /* of the jobs that did not fail */
	uint64_t frames, failed_jobs;
	uint64_t unfinished_jobs, unfinished_ns;
	bool hangs;
	struct top_flow flows[TOP_NUM_FLOWS];
	uint32_t gap_cause; /* why the figures are too low, or 0 */

	/* The busiest first. Those that ran a frame lately come before all others. */
	struct top_model *models;
	size_t num_models, num_recent;
	/* Where jobs do not name their process, those that have the NPU open. */
	struct top_process processes[TOP_MAX_PROCESSES];
	size_t num_processes;

	bool has_header; /* top_print_frames() has printed it */
	uint64_t num_intervals;
	double history[TOP_HISTORY]; /* the load of interval N is at N % TOP_HISTORY, or NAN */
};

/* A line for the interval, or one for each model. */
void top_print_line(FILE *out, const struct top_view *view);
void top_print_frames(FILE *out, struct top_view *view);

/* Fills in the processes that have the NPU's device node open. */
void top_find_users(struct top_view *view, const char *node);

/* Returns false, having said why, if the terminal cannot be taken over. */
bool top_screen_open(void);
void top_screen_draw(const struct top_view *view);
/* Follows keys and resizes. Returns true if the user asked to leave. */
bool top_screen_handle_input(const struct top_view *view);
void top_screen_close(void);

#endif /* TOOLS_TOP_TOP_H */
