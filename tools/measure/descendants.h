/* SPDX-License-Identifier: MIT */
/* The processes that COMMAND has started, however deep, and even after their parent's end. */
#ifndef TOOLS_MEASURE_DESCENDANTS_H
#define TOOLS_MEASURE_DESCENDANTS_H

#include <stddef.h>
#include <sys/types.h>

/* Call it before COMMAND starts. Children that exist already, such as a shell's tee, are spared. */
void descendants_watch(void);
/* Sends @signal, which may be 0, to all that still run but @spared. Returns their number. */
size_t descendants_signal(int signal, pid_t spared);

#endif /* TOOLS_MEASURE_DESCENDANTS_H */
