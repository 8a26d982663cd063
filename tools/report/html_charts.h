/* SPDX-License-Identifier: MIT */
/* The charts of the HTML page, as inline SVG. */
#ifndef TOOLS_REPORT_HTML_CHARTS_H
#define TOOLS_REPORT_HTML_CHARTS_H

#include "analysis/profile.h"

void put_time_chart(FILE *out, const struct profile *profile);
void put_bandwidth_chart(FILE *out, const struct profile *profile);

#endif /* TOOLS_REPORT_HTML_CHARTS_H */
