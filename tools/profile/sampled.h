/* SPDX-License-Identifier: MIT */
/* Runs a model in a child process, and samples it until the figures are good enough. */
#ifndef TOOLS_PROFILE_SAMPLED_H
#define TOOLS_PROFILE_SAMPLED_H

#include "profiler.h"

/* The body of the child process. @data is the profiler. */
int sampled_run_model(void *data);
/* Returns an exit code. */
int sampled_measure(struct profiler *profiler);

#endif /* TOOLS_PROFILE_SAMPLED_H */
