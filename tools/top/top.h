/* SPDX-License-Identifier: MIT */
/* What "ethosu-mon top" shows, and the ways of showing it. */
#ifndef TOOLS_TOP_TOP_H
#define TOOLS_TOP_TOP_H

#include <ethosu-mon.h>

#include "frames/sections.h"
#include "units.h"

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
	const struct section *section; /* its figures are the next interval's */
	uint64_t seen_ns;
	uint64_t total_frames;
	double max_ns; /* since top began */
	/* The slowest frame of interval N is at N % TOP_MODEL_HISTORY, or 0 if there was none. */
	double history_ns[TOP_MODEL_HISTORY];

	uint64_t frames, failed_frames;
	bool mixed;
	double load;
	struct summary latency_ns;
	double npu_ns, queued_ns, cpu_ns; /* medians */
};

/* Reads or writes through one memory port. */
struct top_flow {
	const char *port;
	const char *direction;
	double bytes_per_s;
	bool estimated;
};

/* The last whole interval. Any double is NAN if it is not known. */
struct top_view {
	const struct ethosu_mon_npu_info *info;
	uint64_t clock_hz;
	uint64_t interval_ns;
	bool exact_boundaries;
	double seconds;
	double load;
	bool load_estimated;
	uint64_t frames;
	uint64_t jobs, failed_jobs;
	double job_mean_ns, job_max_ns; /* of the jobs that did not fail */
	struct top_flow flows[TOP_NUM_FLOWS];
	uint32_t gap_cause; /* why the figures are too low, or 0 */

	/* Those that ran a frame lately, busiest first. */
	const struct top_model *models[MAX_SECTIONS];
	size_t num_models;
	/* Where jobs do not name their process, those that have the NPU open. */
	struct top_process processes[TOP_MAX_PROCESSES];
	size_t num_processes;

	uint64_t num_intervals;
	double history[TOP_HISTORY]; /* the load of interval N is at N % TOP_HISTORY */
};

/* A line for the interval, or one for each model. */
void top_print_line(FILE *out, const struct top_view *view);
void top_print_frames(FILE *out, const struct top_view *view);

/* Fills in the processes that have the NPU's device node open. */
void top_find_users(struct top_view *view);

/* Returns false, having said why, if the terminal cannot be taken over. */
bool top_screen_open(void);
void top_screen_draw(const struct top_view *view);
/* Follows keys and resizes. Returns true if the user asked to leave. */
bool top_screen_handle_input(const struct top_view *view);
void top_screen_close(void);

#endif /* TOOLS_TOP_TOP_H */
