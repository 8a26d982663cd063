/* SPDX-License-Identifier: MIT */
/* stat's figures as the tables of each format. */
#ifndef TOOLS_STAT_TABLES_H
#define TOOLS_STAT_TABLES_H

#include "render/result.h"
#include "repeats.h"

struct stat_view {
	const struct figures *figures;
	const struct repeats *repeats; /* with -r, and else NULL */
	const char *named; /* the list of -e, or NULL */
	const char *separator; /* of -x */
	struct note_list *hints; /* those that people have been given */
	bool has_intervals;
	bool continues; /* it is not the first interval */
};

typedef void stat_tables(struct result *result, const struct stat_view *view);

/* The frames and a row for each event, for people. */
stat_tables stat_put_summary;
/* The same rows with perf's columns, for -x. */
stat_tables stat_put_perf_rows;
/* Everything, nested, for JSON. */
stat_tables stat_put_object;
/* Everything, with a row for each figure, for CSV. */
stat_tables stat_put_rows;

/* With -r, in place of the frames of one run. */
void stat_put_repeated_models(struct result *result, const struct repeats *repeats);

#endif /* TOOLS_STAT_TABLES_H */
