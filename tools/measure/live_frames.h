/* SPDX-License-Identifier: MIT */
/* Gives a running measurement to the frame analysis, for `stat` and `top`. */
#ifndef TOOLS_MEASURE_LIVE_FRAMES_H
#define TOOLS_MEASURE_LIVE_FRAMES_H

#include "frames/frames.h"
#include "measure.h"

/* It starts as zeroes, but for any of the @options. */
struct live_frames {
	struct frame_options options;
	struct frames *frames;
	const struct frame_totals *totals;

	/* Private. */
	const struct measurement *m;
	const struct network **models;
	size_t num_models;
	const struct network *captured;
	int active_event;
	uint64_t lost_jobs;
	uint64_t clock_hz, earlier_clock_hz, clock_since_ns;
};

/* Call it once @m has its events. */
void live_frames_start(struct live_frames *live, const struct measurement *m);
void live_frames_free(struct live_frames *live);

/* For the measurement's hooks. */
void live_frames_add_model(struct live_frames *live, const struct network *model);
void live_frames_set_captured(struct live_frames *live, const struct network *captured);
void live_frames_add_app_event(struct live_frames *live, const struct app_event *event);
/* Takes every record but BEGIN. After a sample, the totals reach up to it. */
void live_frames_add_record(struct live_frames *live, const struct ethosu_mon_record *record);

/*
 * Starts a new period. So that a long measurement never runs out of room for new
 * processes, it may forget all sections, and then returns true.
 */
bool live_frames_restart(struct live_frames *live);

#endif /* TOOLS_MEASURE_LIVE_FRAMES_H */
