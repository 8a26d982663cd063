/* SPDX-License-Identifier: MIT */
/* record --last: keeps a stretch of time in memory, and saves it when something goes wrong. */
#ifndef TOOLS_RECORD_LAST_H
#define TOOLS_RECORD_LAST_H

#include "measure/recorder.h"

#define DEFAULT_MAX_FILES 10

/* Set the first group, and leave the rest 0. */
struct last_stretch {
	struct recorder recorder; /* first, as its hooks are given the recorder */
	uint64_t length_ns;
	uint64_t max_files;

	uint64_t misses, files;
	const char *reason; /* why a file is due, or NULL */
	uint64_t looked_ns, saved_ns; /* the records' time at the latest look and the latest file */
	uint64_t asked_ns; /* when a signal came, until the records have reached that */
	bool saw_hang, told_full;
	int error;
};

/* Each returns an exit code, having printed any error. */

/* Call it before recorder_open(). */
int last_prepare(struct last_stretch *last);
/* In place of recorder_finish(). */
int last_finish(struct last_stretch *last, int ret);

#endif /* TOOLS_RECORD_LAST_H */
