/* SPDX-License-Identifier: MIT */
/* What /proc says of a process. All numbers are those of our own PID namespace. */
#ifndef TOOLS_MEASURE_CAPTURE_PROC_H
#define TOOLS_MEASURE_CAPTURE_PROC_H

#include <stdio.h>

#include "cli/user.h"

bool proc_is_ours(void);
/* Returns its list of mappings and its real user, or NULL. */
FILE *proc_open_maps(pid_t pid, struct user *user);
/* The thread of @pid that calls itself @inner_tid in its own namespace, or 0. */
pid_t proc_find_thread(pid_t pid, pid_t inner_tid);

#endif /* TOOLS_MEASURE_CAPTURE_PROC_H */
