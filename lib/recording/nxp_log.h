/* SPDX-License-Identifier: MIT */
/* The QREAD log that NXP's TensorFlow Lite delegate prints with enable_profiling. */
#ifndef LIB_RECORDING_NXP_LOG_H
#define LIB_RECORDING_NXP_LOG_H

#include <ethosu-mon.h>

/*
 * Writes the log as a recording, to @fd. The log does not name its NPU, so @model
 * must; it may be NULL.
 */
int nxp_log_convert(FILE *log, const char *path, const struct ethosu_mon_model *model, int fd,
		    struct ethosu_mon_error *error);

#endif /* LIB_RECORDING_NXP_LOG_H */
