/* SPDX-License-Identifier: MIT */
/* What "ethosu-mon top" shows, and the two ways of showing it. */
#ifndef TOOLS_TOP_TOP_H
#define TOOLS_TOP_TOP_H

#include <ethosu-mon.h>

#include "units.h"

#define TOP_HISTORY 512
#define TOP_MAX_PROCESSES 128
#define TOP_NUM_FLOWS 4

/* Inferences that ended in one interval. */
struct top_tally {
	uint64_t inferences;
	uint64_t failed;
	uint64_t latency_ns; /* a sum, like the next two */
	uint64_t queued_ns;
	uint64_t active_cycles;
	uint64_t max_latency_ns;
};

struct top_process {
	uint32_t pid;
	char name[24];
	uint64_t seen_ns;
	uint64_t total;
	struct top_tally tally;
};

/* Reads or writes through one memory port. */
struct top_flow {
	const char *port;
	const char *direction;
	double bytes_per_s;
};

/* The last whole interval. Any double is NAN if it is not known. */
struct top_view {
	const struct ethosu_mon_npu_info *info;
	uint64_t clock_hz;
	uint64_t interval_ns;
	bool exact_boundaries;
	double seconds;
	double cycles; /* how many fit in it */
	double load;
	struct top_tally tally;
	struct top_flow flows[TOP_NUM_FLOWS];
	bool flows_estimated;
	uint32_t gap_cause; /* why the figures are too low, or 0 */

	/* Busiest first. Without exact boundaries, those that have the NPU open, with no figures. */
	struct top_process processes[TOP_MAX_PROCESSES];
	size_t num_processes;

	uint64_t num_intervals;
	double history[TOP_HISTORY]; /* the load of interval N is at N % TOP_HISTORY */
};

struct quantity top_format_share(double share);
struct quantity top_format_latency(uint64_t sum_ns, uint64_t inferences);
struct quantity top_format_flow(const struct top_view *view, const struct top_flow *flow);
void top_print_line(FILE *out, const struct top_view *view);

/* Fills in the processes that have the NPU's device node open. */
void top_find_users(struct top_view *view);

/* Returns false, having said why, if the terminal cannot be taken over. */
bool top_screen_open(void);
void top_screen_draw(const struct top_view *view);
/* Follows keys and resizes. Returns true if the user asked to leave. */
bool top_screen_handle_input(const struct top_view *view);
void top_screen_close(void);

#endif /* TOOLS_TOP_TOP_H */
