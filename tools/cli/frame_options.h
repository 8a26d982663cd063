/* SPDX-License-Identifier: MIT */
/* The options that choose frames and judge them. */
#ifndef TOOLS_CLI_FRAME_OPTIONS_H
#define TOOLS_CLI_FRAME_OPTIONS_H

#include "frames/frames.h"
#include "options.h"

#define MAX_DEADLINES 64

struct deadlines {
	struct deadline items[MAX_DEADLINES];
	size_t count;
};

struct frame_choices {
	uint32_t pid;
	uint64_t warmup;
	struct deadlines deadlines;
};

const char *option_pid(const char *text, void *target); /* uint32_t */
const char *option_deadline(const char *text, void *target); /* struct deadlines */

#define PID_OPTION(target) { "pid", 'p', "PID", "show only this process", option_pid, target }
#define DEADLINES_OPTION(target)                                                                 \
	{ "deadline",	   0,	  "[MODEL=]TIME", "count the frames that take longer than this", \
	  option_deadline, target }
#define WARMUP_OPTION(target) \
	{ "warmup", 0, "N", "leave out the first N frames of each model", option_count, target }
#define FRAME_OPTIONS(choices)                                                \
	PID_OPTION(&(choices)->pid), DEADLINES_OPTION(&(choices)->deadlines), \
		WARMUP_OPTION(&(choices)->warmup)

#endif /* TOOLS_CLI_FRAME_OPTIONS_H */
