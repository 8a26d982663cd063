/* SPDX-License-Identifier: MIT */
/* The options that `stat` and `report` share for frames. */
#ifndef TOOLS_CLI_FRAME_OPTIONS_H
#define TOOLS_CLI_FRAME_OPTIONS_H

#include "options.h"

const char *option_pid(const char *text, void *target); /* uint32_t */

#define PID_OPTION(target) { "pid", 'p', "PID", "show only this process", option_pid, target }
#define DEADLINE_OPTION(target)                                                            \
	{                                                                                  \
		"deadline",  0,	    "TIME", "count the frames that take longer than this", \
		option_time, target                                                        \
	}

#endif /* TOOLS_CLI_FRAME_OPTIONS_H */
