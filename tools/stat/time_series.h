/* SPDX-License-Identifier: MIT */
/*
 * stat's figures as time series, for Prometheus. Counters, sums and counts cover the whole
 * run, and the rest the latest period.
 */
#ifndef TOOLS_STAT_TIME_SERIES_H
#define TOOLS_STAT_TIME_SERIES_H

#include "figures.h"

struct running_time {
	uint64_t count;
	double sum_ns;
};

struct running_section {
	uint64_t serial;
	struct running_time latency, npu;
	uint64_t frames, missed_deadlines;
	bool is_unproven; /* some frame may have missed its deadline unseen */
};

/* Sums over all periods so far. It starts as zeroes. */
struct time_series {
	struct value *totals; /* by position among all figures */
	struct running_time times[NUM_TIMES];
	struct running_section *sections; /* as the frames have them now */
	size_t num_sections;
};

void time_series_add(struct time_series *series, const struct figures *figures);
/* @figures are those that were added last. */
void time_series_write(const struct time_series *series, const struct figures *figures, FILE *out,
		       bool is_openmetrics);
void time_series_free(struct time_series *series);

#endif /* TOOLS_STAT_TIME_SERIES_H */
