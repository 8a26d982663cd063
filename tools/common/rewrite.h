/* SPDX-License-Identifier: MIT */
/* Replaces a file so that a reader sees the old one or the new, never a part. */
#ifndef TOOLS_COMMON_REWRITE_H
#define TOOLS_COMMON_REWRITE_H

#include "stat/results.h"

/* False for stdout, a pipe or a device, which can only be written to. */
bool can_rewrite(const char *path);
/* With no @write it only tries whether it could. Returns an exit code. */
int rewrite(const char *path, results_writer *write, const struct results *results);

#endif /* TOOLS_COMMON_REWRITE_H */
