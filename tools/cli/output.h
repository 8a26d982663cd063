/* SPDX-License-Identifier: MIT */
/*
 * The one way to write results. It follows links, writes straight to pipes and devices, and
 * refuses what output_guard.h protects. A file is replaced only when the new one is whole,
 * and keeps its owner and mode. Each function returns an exit code, having printed any error.
 */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "replacement.h"

enum output_kind {
	/* The file appears when it is closed. */
	OUTPUT_WHOLE,
	/* It appears at output_begin() and grows. If a write fails, the old one comes back. */
	OUTPUT_LIVE,
	/* It appears at output_begin() and grows. The old one stays, as FILE.old. */
	OUTPUT_RECORDING,
};

struct output {
	FILE *file; /* fully buffered; a recording may use its descriptor instead */
	const char *name;
	enum output_kind kind;
	bool begun;
	bool failed;

	/* Private. */
	bool replaces;
	struct replacement replacement;
	char *kept_as; /* the old file's name from output_begin() on, or NULL */
	char *claim;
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

/* Does nothing if it was never opened. An OUTPUT_WHOLE that is empty replaces nothing. */
int output_close(struct output *output);
/* Closes it, but drops an OUTPUT_WHOLE if @status is 1 or 2. Returns the command's exit code. */
int output_finish(struct output *output, int status);

#endif /* TOOLS_CLI_OUTPUT_H */
