/* SPDX-License-Identifier: MIT */
/* The charts of a model's page. Each puts its own heading, or nothing if it lacks the figures. */
#ifndef TOOLS_TABLES_PAGE_CHARTS_H
#define TOOLS_TABLES_PAGE_CHARTS_H

#include "render/html/chart.h"
#include "render/html/page.h"
#include "tables/layer_tables.h"

void put_timeline(struct result *page, const struct model_view *view);
void put_latency_chart(struct result *page, const struct section *section);
void put_time_chart(struct result *page, const struct model_view *view);
void put_bandwidth_chart(struct result *page, const struct profile *profile);
void put_roofline(struct result *page, const struct model_view *view);

/* layer_marks.c has what they share. */

/* "#3 Conv2D stem: 41.2 us, 7.5% of the NPU's time, limited by DRAM", and then @more. Free it. */
char *describe_layer(const struct profile *profile, size_t layer, const char *more);
/* The class that has a bound's colour. */
const char *bound_style(enum bound bound);
/* The entries of a legend for those colours. */
void put_bound_keys(FILE *out, const struct breakdown *breakdown);
/* In microseconds, or in thousands of cycles if the clock rate is not known. */
double chart_time(const struct breakdown *breakdown, double cycles);
const char *chart_time_unit(const struct breakdown *breakdown);

#endif /* TOOLS_TABLES_PAGE_CHARTS_H */
