/* SPDX-License-Identifier: MIT */
/* The text of a comparison, which the table, Markdown and the page each lay out. */
#ifndef TOOLS_DIFF_ROWS_H
#define TOOLS_DIFF_ROWS_H

#include "compare/comparison.h"
#include "units.h"

/* A figure of the whole model, or a setting. The values may hold users' text. */
struct summary_row {
	const char *label;
	const char *values[2];
	const char *change; /* "+12.5%", or "" */
};

/* A number is "-" if it is not known, and has a "~" if it is uncertain. */
struct layer_row {
	struct quantity indexes[2], cycles[2];
	struct quantity difference, percent, noise;
	struct quantity kilobytes[NUM_PORTS]; /* B less A */
	struct quantity bound; /* "MAC", or "MAC>DRAM" if it changed */
};

static inline bool has_both_sides(const struct comparison *comparison)
{
	return comparison->pair.profiles[0] && comparison->pair.profiles[1];
}

/* The model's name, and the name of its process. Free it. */
char *comparison_title(const struct comparison *comparison);
/* The main cause, or which recording lacks the model. */
const char *comparison_conclusion(const struct comparison *comparison);

void put_summary_rows(FILE *out, const struct comparison *comparison,
		      void (*put)(FILE *out, const struct summary_row *row));
/* The total has the verdict's bound, since only that can be mixed. */
enum bound change_bound(const struct comparison *comparison, const struct change *change,
			size_t side);
struct layer_row layer_row_of(const struct comparison *comparison, const struct change *change);
/* A short name for each of the comparison's layers, or else its shape. For free_labels(). */
char **change_labels(const struct comparison *comparison, size_t width);
/* The memory behind a port if that is the same in both recordings, and otherwise the port. */
const char *port_label(const struct comparison *comparison, unsigned int port);

#endif /* TOOLS_DIFF_ROWS_H */
