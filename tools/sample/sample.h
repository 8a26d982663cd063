/* SPDX-License-Identifier: MIT */
/* The formats of the sampling command that the library has no back end for. */
#ifndef TOOLS_SAMPLE_SAMPLE_H
#define TOOLS_SAMPLE_SAMPLE_H

#include <ethosu-mon.h>

struct sample {
	const struct ethosu_mon_record *record;
	const struct ethosu_mon_status *status;
	const struct ethosu_mon_events *events;
	const char *gap; /* the cause of one since the sample before, or NULL */
};

typedef void sample_writer(FILE *out, const struct sample *sample);

void sample_csv_header(FILE *out, const struct ethosu_mon_events *events);
sample_writer sample_csv;
sample_writer sample_json;

#endif /* TOOLS_SAMPLE_SAMPLE_H */
