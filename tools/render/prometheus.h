/* SPDX-License-Identifier: MIT */
/*
 * Writes values in OpenMetrics' format, or in the older one that Prometheus' node exporter
 * reads. A value that is not known is left out. One that is not exact gets a sample in
 * "ethosu_caveat" too, with its labels, its family's name and its quality.
 */
#ifndef TOOLS_RENDER_PROMETHEUS_H
#define TOOLS_RENDER_PROMETHEUS_H

#include <stdio.h>

#include "value.h"

struct prometheus;

/* A list of them ends with one that has no name. */
struct label {
	const char *name;
	const char *text;
};

/* Every sample gets the label @common, whose strings must last until the close. */
struct prometheus *prometheus_open(FILE *out, bool is_openmetrics, struct label common);
void prometheus_close(struct prometheus *to);

/* @name lacks "ethosu_" and "_total". @type is "counter", "gauge" or "summary". */
void prometheus_family(struct prometheus *to, const char *name, const char *type, const char *help);
/* Times become seconds. @suffix is "_sum", "_count" or "". @labels may be NULL. */
void prometheus_sample(struct prometheus *to, const char *suffix, const struct label *labels,
		       struct value value);

#endif /* TOOLS_RENDER_PROMETHEUS_H */
