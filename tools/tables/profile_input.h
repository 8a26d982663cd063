/* SPDX-License-Identifier: MIT */
/* Reads a recording for a command. Each function returns an exit code, having printed any error. */
#ifndef TOOLS_TABLES_PROFILE_INPUT_H
#define TOOLS_TABLES_PROFILE_INPUT_H

#include "layers/profile.h"

/* Free the profile in either case. */
int profile_load(struct profile *profile, const char *path, const struct profile_inputs *inputs);
/* For --strict: fails if anything is missing or hung, or a deadline is not known to be met. */
int profile_check_strictly(const struct profile *profile);

#endif /* TOOLS_TABLES_PROFILE_INPUT_H */
