/* SPDX-License-Identifier: MIT */
/* The tables of a comparison. */
#ifndef TOOLS_DIFF_CHANGES_H
#define TOOLS_DIFF_CHANGES_H

#include "compare/comparison.h"
#include "render/result.h"

/* The figures of a whole frame, and the settings that differ. */
void put_frame_changes(struct result *result, const struct comparison *comparison);
/* Unless it @shows_all, people get the largest changes. @model is the comparison's number. */
void put_layer_changes(struct result *result, const struct comparison *comparison, size_t model,
		       bool shows_all);
void put_type_changes(struct result *result, const struct comparison *comparison);
void put_change_chart(struct result *page, const struct comparison *comparison, size_t model);

/* The id of a layer's row on the page. */
struct quantity change_target(const struct comparison *comparison, size_t model,
			      const struct change *change);
/* Such as "12% slower" or "2.1x slower", from A to B. Its text is in @buffer. */
struct value change_in_words(struct value a, struct value b, const char *more, const char *less,
			     struct quantity *buffer);

#endif /* TOOLS_DIFF_CHANGES_H */
