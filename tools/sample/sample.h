/* SPDX-License-Identifier: MIT */
/* The formats of the sampling command that the library has no back end for. */
#ifndef TOOLS_SAMPLE_SAMPLE_H
#define TOOLS_SAMPLE_SAMPLE_H

#include "measure/measure.h"

/* @gap names the cause of a gap since the sample before, or is NULL. */
typedef void sample_writer(const struct measurement *m, const struct ethosu_mon_record *sample,
			   const char *gap);

void sample_csv_header(const struct measurement *m);
sample_writer sample_csv;
sample_writer sample_json;

#endif /* TOOLS_SAMPLE_SAMPLE_H */
