/* SPDX-License-Identifier: MIT */
/* The fields that a report and a comparison both have. */
#ifndef TOOLS_TABLES_PROFILE_FIELDS_H
#define TOOLS_TABLES_PROFILE_FIELDS_H

#include "layers/figures.h"
#include "render/result.h"

static inline struct value value_unless_zero(enum value_unit unit, uint64_t count)
{
	return count ? value_count(unit, count) : value_unknown(unit, NULL);
}

static inline bool figure_is_in_table(const struct layer_figure *figure)
{
	return figure->flags & (FIGURE_IN_SUMMARY | FIGURE_IN_TABLE);
}

/* A column of a table of layers, for values of this unit. */
struct field layer_field(const struct result *result, enum value_unit unit);
struct field figure_field(const struct result *result, const struct layer_figure *figure);
/* The list "uncertain": the figures that are so in any of the subjects. */
void put_uncertain_figures(struct result *result, const struct subject *subjects, size_t count);

struct quantity format_shape(struct shape shape);
/* For programs. */
void put_shape(struct result *result, struct shape shape);
void put_layer_identity(struct result *result, const struct layer *layer);

/* TensorFlow Lite joins the names of fused operators with ";". This is the first. Free it. */
char *short_name(const char *name);
/* For people: its operator, and its short name or else its shape. */
void put_layer_names(struct result *result, const struct layer *layer);
/* Its whole name and its shape. Free it. */
char *describe_whole_layer(const struct layer *layer);

/* Such as "ethos-u65-256 at 1 GHz". Free it. */
char *describe_npu(const struct profile *profile);
/* For programs: what was measured, and how much of it. */
void put_profile_summary(struct result *result, const struct profile *profile);
/* CSV has no place for notes, so each row has the ids of those that are problems. */
void put_problem_ids(struct result *result, const struct profile *const *profiles, size_t count);

#endif /* TOOLS_TABLES_PROFILE_FIELDS_H */
