/* SPDX-License-Identifier: MIT */
/* Frames as parts of a result, for `stat` and `report` alike. */
#ifndef TOOLS_TABLES_FRAMES_TABLES_H
#define TOOLS_TABLES_FRAMES_TABLES_H

#include "frames/frames.h"
#include "render/result.h"

/* "latency_ms", "npu_ms" and so on, and the same for people. */
extern const char *const frame_time_keys[NUM_FRAME_TIMES];
extern const char *const frame_time_names[NUM_FRAME_TIMES];
/* "marks", "runtime", "model" or "jobs" */
extern const char *const frame_source_names[];

/* For programs. */

/* The fields "count", "mean" and so on, into the group or row that is open. */
void summary_put(struct result *result, struct summary summary, enum quality quality);
/* The members "models", "slowest" and others. A section's index is its place in the first. */
void put_frames_data(struct result *result, const struct frame_totals *totals);
/* A table of frames, which the caller ends. */
void begin_frame_rows(struct result *result);
void put_frame_row(struct result *result, const struct frame *frame,
		   const struct frame_totals *totals);

/* For people. */

void put_section_title(struct result *result, const struct section *section);
/* Whether it met its deadline, if it has one. */
void put_section_deadline(struct result *result, const struct section *section);
/* Where the time goes, and the pace of the frames. With @full, also how their latency is spread. */
void put_section_times(struct result *result, const struct section *section,
		       const struct frame_totals *totals, bool full);
/* At most @max of the CPU's costliest steps. */
void put_cpu_steps(struct result *result, const struct section *section, size_t max);
/* At most @max of those that missed the deadline, or took clearly longer than usual. */
void put_slowest_frames(struct result *result, const struct section *section,
			const struct frame_totals *totals, size_t max);
/* All of these, briefly. */
void put_section(struct result *result, const struct section *section,
		 const struct frame_totals *totals);

#endif /* TOOLS_TABLES_FRAMES_TABLES_H */
