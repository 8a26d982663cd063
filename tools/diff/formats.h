/* SPDX-License-Identifier: MIT */
/* The ways to show a comparison. */
#ifndef TOOLS_DIFF_FORMATS_H
#define TOOLS_DIFF_FORMATS_H

#include "analysis/comparison.h"

void write_comparison_table(FILE *out, const struct comparison *comparison);
void write_comparison_csv(FILE *out, const struct comparison *comparison);
void write_comparison_json(FILE *out, const struct comparison *comparison);

#endif /* TOOLS_DIFF_FORMATS_H */
