/* SPDX-License-Identifier: MIT */
/* Turns the totals and the frames of an interval into what top shows. */
#ifndef TOOLS_TOP_INTERVAL_H
#define TOOLS_TOP_INTERVAL_H

#include "frames/tally.h"
#include "top.h"

/* The events that top would like to count. */
#define TOP_EVENTS "npu_active,axi0_read_bytes,axi0_write_bytes,axi1_read_bytes,axi1_write_bytes"

/* The jobs of each process in the interval under way. It starts as zeroes. */
struct job_counts {
	struct top_process processes[TOP_MAX_PROCESSES];
	size_t count;
};

void top_count_job(struct job_counts *counts, const struct ethosu_mon_inference *job);
/* Moves @counts into the view. */
void top_list_processes(struct top_view *view, struct job_counts *counts);
void top_end_interval(struct top_view *view, const struct tally *tally,
		      const struct frame_totals *frames);

#endif /* TOOLS_TOP_INTERVAL_H */
