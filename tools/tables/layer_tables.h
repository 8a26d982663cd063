/* SPDX-License-Identifier: MIT */
/* A model's tables. */
#ifndef TOOLS_TABLES_LAYER_TABLES_H
#define TOOLS_TABLES_LAYER_TABLES_H

#include "render/result.h"
#include "view.h"

/* layer_data.c, for programs. JSON gets "total", "layers" and "operations". */
void put_layer_data(struct result *result, const struct model_view *view);

/* layer_table.c, for people. */
void put_layer_table(struct result *result, const struct model_view *view);
/* Every figure of each layer that the view has. */
void put_layer_details(struct result *result, const struct model_view *view);
/* The id of a layer's row on the page, in @buffer, or NULL if it has none. */
const char *layer_target(const struct model_view *view, size_t layer, struct quantity *buffer);

/* operator_tables.c, for both. */
void put_operator_types(struct result *result, const struct profile *profile);
/* Its own median time. */
struct value cpu_operator_time(const struct profile *profile, size_t index);
/* If there are more than @max, it has the costliest. */
void put_cpu_operators(struct result *result, const struct profile *profile, size_t max);

#endif /* TOOLS_TABLES_LAYER_TABLES_H */
