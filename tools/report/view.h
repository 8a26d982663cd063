/* SPDX-License-Identifier: MIT */
/* Which layers of a profile to show, in what order and format. */
#ifndef TOOLS_REPORT_VIEW_H
#define TOOLS_REPORT_VIEW_H

#include "cli/format.h"
#include "cli/options.h"
#include "cli/output.h"
#include "layers/profile.h"

/* It starts as zeroes. */
struct view {
	size_t sort;
	const char *layer; /* a number, or part of a name or operator */
	uint64_t top;
	bool operations;

	/* Set by view_for(). A format is given the first section. */
	struct profile *profile;
	const struct profile_layer **rows;
	size_t num_rows;
};

const char *option_sort(const char *text, void *target);

/* The entries for a subcommand's own options. */
#define VIEW_OPTIONS(view)                                                                      \
	{ "sort",      's',                                                                     \
	  "KEY",       "order, time, excess (over Vela's), mac, bytes, name or operator",       \
	  option_sort, &(view)->sort },                                                         \
		{ "top",                                                                        \
		  0,                                                                            \
		  "N",                                                                          \
		  "show only the first N layers, by time unless sorted",                        \
		  option_positive,                                                              \
		  &(view)->top },                                                               \
		{ "layer",     'l',                                                             \
		  "LAYER",     "show the operations of a layer, by number or part of its name", \
		  option_text, &(view)->layer },                                                \
	{                                                                                       \
		"operations", 0, NULL, "show the operations of every layer", option_flag,       \
			&(view)->operations                                                     \
	}

/* For struct syntax; the format that it yields is for view_show(). */
extern const struct format_table view_format_table;

/* The same choice of rows, from another section. Free it. */
struct view view_for(const struct view *view, struct profile *profile);
void view_free(struct view *view);
bool view_is_in_order(const struct view *view);
/* A usage error if --layer matches nothing in any section. */
int view_check_layer(const char *wanted, const struct profile *first);

/* Shows every section. Returns an exit code, having printed any error. */
int view_show(const struct view *view, struct profile *profile, size_t format,
	      struct output *output);

/* The formats, which return an exit code too. */
int write_table(FILE *out, const struct view *view);
int write_csv(FILE *out, const struct view *view);
int write_json(FILE *out, const struct view *view);
int write_html(FILE *out, const struct view *view);
/* The first comes before the output is emptied, and rewinds the recording for the second. */
int prepare_trace(const struct profile *profile);
int write_trace(FILE *out, const struct view *view);
int write_frames(FILE *out, const struct view *view);

#endif /* TOOLS_REPORT_VIEW_H */
