/* SPDX-License-Identifier: MIT */
/* Where results go. Each function returns an exit code, having printed any error. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file; /* fully buffered */
	const char *name;
	bool created;
	bool begun;
	bool failed;
};

/* NULL, "-" and "/dev/stdout" are stdout. A file keeps what it holds until output_begin(). */
int output_open(struct output *output, const char *path);
/* Call it before the first write, once nothing else can go wrong at the start. */
int output_begin(struct output *output);
int output_flush(struct output *output);
/* Reports a write that failed with errno @code, once. A closed pipe is no error. */
int output_fail(struct output *output, int code);
/* Removes a new file that was never begun. Does nothing if it was never opened. */
int output_close(struct output *output);

#endif /* TOOLS_COMMON_OUTPUT_H */
