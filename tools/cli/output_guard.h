/* SPDX-License-Identifier: MIT */
/* Which files an output must not replace. */
#ifndef TOOLS_CLI_OUTPUT_GUARD_H
#define TOOLS_CLI_OUTPUT_GUARD_H

#include <stdbool.h>

/* Keeps the pointer. An output that is opened with that very pointer may still replace it. */
void output_protect(const char *path);

/*
 * A usage error if @path is protected, or holds a model, one of Vela's files or, unless
 * the output is one too, a recording.
 */
int output_check_replaceable(const char *path, bool by_recording);

enum recording_worth {
	RECORDING_GOOD, /* it has jobs, and its measurement ended well */
	RECORDING_FAILED,
	RECORDING_UNREADABLE, /* it may be any other file, or of a later version */
};

enum recording_worth recording_worth_of(const char *path);

#endif /* TOOLS_CLI_OUTPUT_GUARD_H */
