/* SPDX-License-Identifier: MIT */
/* The log of QREAD that a vendor's own program can print. */
#ifndef LIB_STACK_LOG_H
#define LIB_STACK_LOG_H

#include <ethosu-mon.h>

/*
 * Writes the log as a recording, to @fd. The log does not name its NPU, so @model
 * must; it may be NULL.
 */
int stack_convert_log(FILE *log, const char *path, const struct ethosu_mon_model *model, int fd,
		      struct ethosu_mon_error *error);

#endif /* LIB_STACK_LOG_H */
