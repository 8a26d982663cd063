/* SPDX-License-Identifier: MIT */
/* A file with the shim in it, from which COMMAND can preload it. */
#ifndef TOOLS_MEASURE_CAPTURE_SHIM_FILE_H
#define TOOLS_MEASURE_CAPTURE_SHIM_FILE_H

#include <ethosu-mon/error.h>
#include <stdbool.h>

/* It starts as zeroes. */
struct shim_file {
	char *path;
	bool temporary;
};

/* Returns 0 or a negative errno. */
int shim_file_find(struct shim_file *shim, struct ethosu_mon_error *error);
void shim_file_release(struct shim_file *shim);

#endif /* TOOLS_MEASURE_CAPTURE_SHIM_FILE_H */
