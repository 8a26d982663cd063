/* SPDX-License-Identifier: MIT */
/* Turns the totals and the frames of an interval into what top shows. */
#ifndef TOOLS_TOP_INTERVAL_H
#define TOOLS_TOP_INTERVAL_H

#include "frames/tally.h"
#include "top.h"

/* What top remembers between intervals. It starts as zeroes. */
struct top_memory {
	struct top_process processes[TOP_MAX_PROCESSES]; /* of the interval under way */
	size_t num_processes;
	struct top_model models[MAX_SECTIONS]; /* by the index of their section */
	struct {
		bool known;
		double beats_per_cycle;
	} flows[TOP_NUM_FLOWS];
};

/* The events that top would like to count. */
#define TOP_EVENTS \
	"npu_active,axi0_read_bytes,axi0_write_bytes,axi1_read_bytes,axi1_write_bytes,cycle"

void top_count_job(struct top_memory *memory, const struct ethosu_mon_inference *job);
void top_end_interval(struct top_view *view, struct top_memory *memory, const struct tally *tally,
		      const struct frame_totals *frames);
void top_forget_models(struct top_view *view, struct top_memory *memory);

#endif /* TOOLS_TOP_INTERVAL_H */
