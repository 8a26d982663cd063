/* SPDX-License-Identifier: MIT */
/* The part of measure.h that tells the user of gaps, losses, throttling and cost. */
#ifndef TOOLS_MEASURE_MEASURE_QUALITY_H
#define TOOLS_MEASURE_MEASURE_QUALITY_H

#include "measure.h"

/* At each record of these types. */
void quality_see_gap(struct measurement *m, const struct ethosu_mon_record *record);
void quality_see_lost(struct measurement *m);
void quality_see_change(struct measurement *m);

/* At the end. The second returns an exit code. */
void quality_sum_up(const struct measurement *m);
int quality_check_strict(const struct measurement *m);

#endif /* TOOLS_MEASURE_MEASURE_QUALITY_H */
