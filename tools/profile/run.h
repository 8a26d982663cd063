/* SPDX-License-Identifier: MIT */
/* Records one model, from opening it to the end of its recording. */
#ifndef TOOLS_PROFILE_RUN_H
#define TOOLS_PROFILE_RUN_H

#include "profiler.h"

/*
 * @profiler has its options, and is otherwise zeroes. Returns an exit code. @refused says
 * whether the driver left out a part of the model. Close the recorder in either case.
 */
int profiler_run(struct profiler *profiler, const char *path, bool *refused);

#endif /* TOOLS_PROFILE_RUN_H */
