/* SPDX-License-Identifier: MIT */
/* The charts of the HTML page, as inline SVG. */
#ifndef PROFILE_HTML_CHARTS_H
#define PROFILE_HTML_CHARTS_H

#include "profile.h"

void put_time_chart(FILE *out, const struct profile *profile);
void put_bandwidth_chart(FILE *out, const struct profile *profile);

#endif /* PROFILE_HTML_CHARTS_H */
