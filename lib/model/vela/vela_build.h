/* SPDX-License-Identifier: MIT */
/* Vela's options and plan, from its command line or its summary file. */
#ifndef LIB_MODEL_VELA_VELA_BUILD_H
#define LIB_MODEL_VELA_VELA_BUILD_H

#include "model/facts.h"

/* Takes the options in @flags, which it changes. Returns 0 or -ENOMEM. */
int build_read_flags(struct build *build, char *flags);

/* Fills a build that is all zeroes. Free it with build_free(), also after a failure. */
int build_read_summary(struct build *build, const char *path, struct ethosu_mon_error *error);

/* Whether a summary can be that of the model whose own facts are in @build. */
bool build_fits_summary(const struct build *build, const struct build *summary);

/* Moves what the summary adds into @build. */
void build_take_summary(struct build *build, struct build *summary);

#endif /* LIB_MODEL_VELA_VELA_BUILD_H */
