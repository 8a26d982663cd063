/* SPDX-License-Identifier: MIT */
/*
 * The one way to write results. It writes straight to pipes and devices, and refuses what
 * output_guard.h protects. A report replaces the old file in one step. A measurement cannot
 * be repeated, so it keeps the old file: as FILE.old or, if that file's run did not end well,
 * under a name that is never used again. Each function returns an exit code, having printed
 * any error.
 */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include <stdio.h>

#include "place.h"

enum output_kind {
	OUTPUT_WHOLE, /* a report, which appears when it is closed */
	OUTPUT_TOTALS, /* a measurement that appears when it is closed */
	OUTPUT_LIVE, /* a measurement that appears at output_begin(), and grows */
	OUTPUT_RECORDING, /* the same, but only its owner can read it */
};

struct output {
	FILE *file; /* fully buffered; a recording may use its descriptor instead */
	const char *name;
	enum output_kind kind;
	bool begun;
	bool failed; /* a write has failed */
	bool run_failed; /* set it before closing, if the measurement did not end well */

	/* Private. */
	bool has_place, in_place, published;
	struct place place;
	char temporary[48]; /* the new file's name meanwhile, if it needs one */
	char *marker; /* the name of the file that says "this run has not ended well" */
	int marker_fd;
	bool last_run_failed;
};

/* NULL, "-" and "/dev/stdout" are stdout. After an error it is closed. */
int output_open_as(struct output *output, const char *path, enum output_kind kind);
int output_open(struct output *output, const char *path); /* as OUTPUT_WHOLE */
/* Whether @path is a file or a free name, not stdout, a pipe or a device. */
bool output_is_file(const char *path);

/* Call it once nothing else can go wrong at the start. Until then, closing changes no file. */
int output_begin(struct output *output);
int output_flush(struct output *output);
/* Reports a write that failed with errno @code, once. A closed pipe is no error. */
int output_fail(struct output *output, int code);

/* Does nothing if it was never opened. A report or totals that are empty replace nothing. */
int output_close(struct output *output);
/*
 * Closes it, and returns the command's exit code. Any @status but 0 is a run that failed.
 * A report is dropped if @status is 1 or 2.
 */
int output_finish(struct output *output, int status);

#endif /* TOOLS_CLI_OUTPUT_H */
