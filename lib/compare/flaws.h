/* SPDX-License-Identifier: MIT */
/* Whether a recording shows all that happened. Each answer is NULL, or words to follow its name. */
#ifndef LIB_COMPARE_FLAWS_H
#define LIB_COMPARE_FLAWS_H

#include "layers/profile.h"

/* Of the whole recording that @profile is from: "has a gap". */
const char *recording_flaw(const struct profile *profile);
/* Of one model's frames: "has no whole frame". */
const char *section_flaw(const struct profile *profile);

#endif /* LIB_COMPARE_FLAWS_H */
