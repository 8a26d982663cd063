/* SPDX-License-Identifier: MIT */
/* A file with the shim in it, from which COMMAND can preload it. */
#ifndef TOOLS_MEASURE_CAPTURE_SHIM_FILE_H
#define TOOLS_MEASURE_CAPTURE_SHIM_FILE_H

/*
 * Returns a path to free(), or NULL if there is no safe place. No other user can change the
 * file, or put another one under its name.
 */
char *shim_file_find(void);

#endif /* TOOLS_MEASURE_CAPTURE_SHIM_FILE_H */
