/* SPDX-License-Identifier: MIT */
/* A comparison as a result. */
#ifndef TOOLS_DIFF_DIFF_RESULT_H
#define TOOLS_DIFF_DIFF_RESULT_H

#include "compare/gate.h"
#include "render/result.h"

struct diff {
	struct comparison_list list;
	struct gate_limits limits;
	struct text_list failures; /* of the gate */
	struct text_list warnings;
	bool shows_all; /* people get every layer */
};

void write_diff(FILE *out, const struct diff *diff, enum result_format format);

#endif /* TOOLS_DIFF_DIFF_RESULT_H */
