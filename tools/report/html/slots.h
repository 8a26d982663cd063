/* SPDX-License-Identifier: MIT */
/* The charts and tables of profile.html. Each function takes a struct article. */
#ifndef TOOLS_REPORT_HTML_SLOTS_H
#define TOOLS_REPORT_HTML_SLOTS_H

#include <stdbool.h>
#include <stdio.h>

/* timeline.c */
bool has_timeline(const void *article);
void put_timeline(FILE *out, const void *article);

/* latency.c */
bool has_frame_times(const void *article);
void put_frame_times(FILE *out, const void *article);
bool has_histogram(const void *article);
void put_histogram_chart(FILE *out, const void *article);
void put_slowest_rows(FILE *out, const void *article);

/* layer_charts.c */
void put_time_chart(FILE *out, const void *article);
bool has_traffic(const void *article);
void put_bandwidth_chart(FILE *out, const void *article);

/* roofline.c */
bool has_roofline(const void *article);
void put_roofline(FILE *out, const void *article);

/* layer_tables.c */
void put_operator_rows(FILE *out, const void *article);
bool has_cpu_rows(const void *article);
void put_cpu_operator_rows(FILE *out, const void *article);
void put_layer_rows(FILE *out, const void *article);

#endif /* TOOLS_REPORT_HTML_SLOTS_H */
