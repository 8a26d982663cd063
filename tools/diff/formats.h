/* SPDX-License-Identifier: MIT */
/* The ways to show a comparison. */
#ifndef TOOLS_DIFF_FORMATS_H
#define TOOLS_DIFF_FORMATS_H

#include "compare/gate.h"

struct diff {
	struct comparison_list list;
	struct gate_limits limits;
	struct text_list failures; /* of the gate */
	struct text_list warnings;
};

void write_diff_table(FILE *out, const struct diff *diff);
void write_diff_csv(FILE *out, const struct diff *diff);
void write_diff_json(FILE *out, const struct diff *diff);
void write_diff_markdown(FILE *out, const struct diff *diff);
void write_diff_html(FILE *out, const struct diff *diff);

#endif /* TOOLS_DIFF_FORMATS_H */
