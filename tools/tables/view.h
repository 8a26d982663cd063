/* SPDX-License-Identifier: MIT */
/* Which parts of a profile to show, in what order and format. */
#ifndef TOOLS_TABLES_VIEW_H
#define TOOLS_TABLES_VIEW_H

#include "advice/advice.h"
#include "cli/format.h"
#include "cli/options.h"
#include "cli/output.h"
#include "layers/profile.h"

/* It starts as zeroes. */
struct view {
	const char *sort; /* a figure's key, "order", "name" or "operator" */
	const char *layer; /* a number, or part of a name or operator */
	uint64_t top;
	bool operations;
	bool all;
	uint64_t from_ns, to_ns; /* the stretch that a trace shows; the second is 0 if not given */
};

const char *option_sort(const char *text, void *target);
const char *option_start(const char *text, void *target);

/* The entries for a subcommand's own options. */
/* clang-format off */
#define VIEW_OPTIONS(view) \
	{ "all", 0, NULL, "show every layer and every note", option_flag, &(view)->all }, \
	{ "sort", 's', "KEY", "order, time, excess, mac, bytes, name, operator or a JSON key", \
	  option_sort, &(view)->sort }, \
	{ "top", 0, "N", "show only the first N layers, by time unless sorted", \
	  option_positive, &(view)->top }, \
	{ "layer", 'l', "LAYER", "show all about a layer, by number or part of its name", \
	  option_text, &(view)->layer }, \
	{ "operations", 0, NULL, "show the operations of every layer", \
	  option_flag, &(view)->operations }
/* clang-format on */

/* For struct syntax; the format that it yields is for view_show(). */
extern const struct format_table view_format_table;

/* Shows every model of a recording. Returns an exit code, having printed any error. */
int view_show(const struct view *view, const struct profile *first, size_t format,
	      struct output *output);

/* What a view shows of one model. */
struct model_view {
	struct view options;
	const struct profile *profile;
	struct advice_list advice;
	const struct profile_layer **rows;
	size_t num_rows;
	bool *has_row; /* by layer */
};

struct model_view model_view_new(const struct view *view, const struct profile *profile);
/* The same, with no advice. */
struct model_view model_view_of_layers(const struct view *view, const struct profile *profile);
void model_view_free(struct model_view *view);
/* A usage error if --layer matches nothing in any model. */
int view_check_layer(const char *wanted, const struct profile *first);

#endif /* TOOLS_TABLES_VIEW_H */
