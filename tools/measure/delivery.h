/* SPDX-License-Identifier: MIT */
/* Joins what the source and the shim report into one stream, and counts towards the limits. */
#ifndef TOOLS_MEASURE_DELIVERY_H
#define TOOLS_MEASURE_DELIVERY_H

#include "measure.h"

/* Takes the measurement as @data. Returns nonzero once that should end. */
int deliver(const struct record *record, void *data);
/* Sets an entry for each type of a source's records. */
void delivery_choose_callbacks(struct measurement *m, struct source_callback *callbacks);

#endif /* TOOLS_MEASURE_DELIVERY_H */
