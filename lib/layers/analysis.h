/* SPDX-License-Identifier: MIT */
/* The steps from a folded recording to layers, a verdict and notes. */
#ifndef LIB_LAYERS_ANALYSIS_H
#define LIB_LAYERS_ANALYSIS_H

#include <ethosu-mon/error.h>

struct profile;

int profile_analyse(struct profile *profile, struct ethosu_mon_error *error);
/* The steps that follow attribution, for any number of layers. Returns 0 or -ENOMEM. */
int profile_judge(struct profile *profile);
void profile_free_analysis(struct profile *profile);

#endif /* LIB_LAYERS_ANALYSIS_H */
