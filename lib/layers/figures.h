/* SPDX-License-Identifier: MIT */
/* The figures of a layer, an operation or a whole model. Every format and the API read this table. */
#ifndef LIB_LAYERS_FIGURES_H
#define LIB_LAYERS_FIGURES_H

#include "profile.h"
#include "value.h"

/* What a figure is of: an operation, else a layer, else the whole model. */
struct subject {
	const struct profile *profile;
	const struct profile_layer *layer;
	const struct profile_op *op;
	const struct cost *cost;
};

enum figure_flag {
	FIGURE_HAS_MARGIN = 1 << 0, /* programs also get KEY_margin */
	FIGURE_IN_SUMMARY = 1 << 1, /* in every table for people */
	FIGURE_IN_TABLE = 1 << 2, /* only in those that have room for more */
	FIGURE_LOW_IS_BAD = 1 << 3,
};

struct layer_figure {
	const char *key;
	const char *heading; /* see figure_heading() */
	enum value_unit unit;
	const char *help;
	struct value (*get)(const struct subject *subject);
	unsigned int flags;
	const char *sort_name; /* a shorter name for --sort, or NULL */
};

/* It ends with a row whose key is NULL. */
extern const struct layer_figure layer_figures[];

struct subject subject_of_model(const struct profile *profile);
struct subject subject_of_layer(const struct profile *profile, const struct profile_layer *layer);
struct subject subject_of_op(const struct profile *profile, const struct profile_op *op);

/* By its key or its name for --sort, in any case. NULL if there is none. */
const struct layer_figure *figure_find(const char *name);
/* A port's figures are headed by the memory behind it. */
const char *figure_heading(const struct layer_figure *figure, const struct profile *profile);
/* For sorting: the worst subject has the highest rank, and one with no value -INFINITY. */
double figure_rank(const struct layer_figure *figure, const struct subject *subject);

/* The mean count of the recording's event at this position. */
struct value subject_event_count(const struct subject *subject, size_t event);

#endif /* LIB_LAYERS_FIGURES_H */
