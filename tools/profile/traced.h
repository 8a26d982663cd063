/* SPDX-License-Identifier: MIT */
/* Runs a model a few times while the driver counts each job, and traces it if it can. */
#ifndef TOOLS_PROFILE_TRACED_H
#define TOOLS_PROFILE_TRACED_H

#include "profiler.h"

/* Returns an exit code. */
int traced_measure(struct profiler *profiler);

#endif /* TOOLS_PROFILE_TRACED_H */
