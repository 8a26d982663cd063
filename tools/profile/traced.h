/* SPDX-License-Identifier: MIT */
/* Runs a model a few times under NXP's firmware, whose trace has every layer's counts. */
#ifndef TOOLS_PROFILE_TRACED_H
#define TOOLS_PROFILE_TRACED_H

#include "profiler.h"

/* Returns an exit code. */
int traced_measure(struct profiler *profiler);

#endif /* TOOLS_PROFILE_TRACED_H */
