/* SPDX-License-Identifier: MIT */
/* The tables of a profile, for a terminal of 100 columns. */
#ifndef TOOLS_REPORT_LAYER_TABLE_H
#define TOOLS_REPORT_LAYER_TABLE_H

#include "view.h"

/* The view's layers, and the CPU operators among them. */
void put_layer_table(FILE *out, const struct view *view);
void put_operator_table(FILE *out, const struct profile *profile);

#endif /* TOOLS_REPORT_LAYER_TABLE_H */
