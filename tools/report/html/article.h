/* SPDX-License-Identifier: MIT */
/* The part of the page that shows one model. Each slot of profile.html is given this as its data. */
#ifndef TOOLS_REPORT_HTML_ARTICLE_H
#define TOOLS_REPORT_HTML_ARTICLE_H

#include "report/view.h"
#include "units.h"

struct article {
	struct view view;
	char **labels; /* of its layers, and then of its CPU operators */
	bool *has_row; /* by layer: --top and --layer leave some out of the table */
};

static inline const struct profile *profile_of(const void *article)
{
	return ((const struct article *)article)->view.profile;
}

/* The id of a layer's row, in @buffer, or NULL if it has none. */
const char *layer_target(const struct article *article, size_t layer, struct quantity *buffer);
/* "#3 Conv2D stem: 41.2 us, 7.5% of the NPU's time, limited by DRAM", and then @more. Free it. */
char *describe_layer(const struct article *article, size_t layer, const char *more);

/* The class that has a bound's colour. */
const char *bound_style(enum bound bound);
/* The legend of those colours. */
void put_bound_keys(FILE *out, const void *article);

#endif /* TOOLS_REPORT_HTML_ARTICLE_H */
