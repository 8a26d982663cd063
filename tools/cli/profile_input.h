/* SPDX-License-Identifier: MIT */
/* Reading a profile for a command. Each function returns an exit code, having printed any error. */
#ifndef TOOLS_CLI_PROFILE_INPUT_H
#define TOOLS_CLI_PROFILE_INPUT_H

#include "layers/profile.h"

/* As profile_open(), and it prints the warnings. */
int load_profile(struct profile *profile, const char *path, const struct profile_inputs *inputs);
/* With @strict, EXIT_GATE for a gap, a lost record or a damaged or short recording. */
int check_strict(const struct profile *profile, bool strict);

#endif /* TOOLS_CLI_PROFILE_INPUT_H */
