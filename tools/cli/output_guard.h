/* SPDX-License-Identifier: MIT */
/* Which files an output must not replace. */
#ifndef TOOLS_CLI_OUTPUT_GUARD_H
#define TOOLS_CLI_OUTPUT_GUARD_H

#include <stdbool.h>

/* Says that the command reads @path. It keeps the pointer. */
void output_protect(const char *path);

/*
 * NULL, or words for what would be destroyed with the file @name in @folder: a protected
 * file, a model, one of Vela's files or, unless the output is one too, a recording.
 */
const char *output_would_destroy(int folder, const char *name, bool by_recording);

#endif /* TOOLS_CLI_OUTPUT_GUARD_H */
