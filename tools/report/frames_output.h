/* SPDX-License-Identifier: MIT */
/* Frames as text, JSON and CSV, for both `stat` and `report`. */
#ifndef TOOLS_REPORT_FRAMES_OUTPUT_H
#define TOOLS_REPORT_FRAMES_OUTPUT_H

#include "frames/frames.h"
#include "render/json.h"

#define SLOWEST_SHOWN 3
/* With fewer frames, a histogram adds nothing to the table of times. */
#define MIN_FRAMES_FOR_SPREAD 5

/* "Frame latency", "NPU" and so on: the rows of that table. */
extern const char *const frame_time_names[NUM_FRAME_TIMES];

/* Its title, its latency and where that goes, a histogram, and its slowest frames. */
void frames_put_section(FILE *out, const struct section *section,
			const struct frame_totals *totals);

/* The members "models" and "slowest". A section's index is its place in the first. */
void frames_put_json(struct json *json, const struct frame_totals *totals);

void json_summary(struct json *json, const char *key, struct summary summary);

/* "latency_ms", "npu_ms" and so on: keys in JSON, and columns in CSV. */
extern const char *const frame_time_keys[NUM_FRAME_TIMES];
/* "runtime", "model" or "repetition" */
extern const char *const frame_source_names[];

void frames_put_csv_header(FILE *out);
void frames_put_csv_row(FILE *out, const struct frame *frame, const struct frame_totals *totals);

#endif /* TOOLS_REPORT_FRAMES_OUTPUT_H */
