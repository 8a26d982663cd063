/* SPDX-License-Identifier: MIT */
/* Figures derived from events, and named sets of events. The names suit every product. */
#ifndef LIB_PMU_METRICS_H
#define LIB_PMU_METRICS_H

#include <ethosu-mon.h>

enum metric_formula {
	METRIC_SHARE, /* the event over @base */
	METRIC_BYTES, /* the event's beats, as bytes */
	METRIC_BANDWIDTH, /* those bytes over wall time */
	METRIC_BYTES_EACH, /* those bytes for one inference */
	METRIC_LOAD,
	METRIC_RATE,
	METRIC_INFERENCE_TIME,
	METRIC_QUEUED_TIME,
};

struct metric {
	const char *name;
	enum metric_formula formula;
	const char *event; /* as U65 names it */
	const char *base;
	const char *description;
};

struct preset {
	const char *name;
	const char *members[12]; /* events and metrics, then NULL */
	const char *description;
};

/* Each ends with an entry that has no name. */
extern const struct metric metrics[];
extern const struct preset presets[];

/* Where a metric's event and base are in a list, or -1. */
struct metric_sources {
	int event;
	int base;
};

const struct metric *metric_find(const char *name);
/* The event that it rests on, or NULL. */
const char *metric_event(const struct metric *metric, const char *product);
struct metric_sources metric_find_sources(const struct metric *metric, const char *product,
					  const struct ethosu_mon_events *events);

/* The position of the first event with this name, or -1. */
int find_event(const struct ethosu_mon_events *events, const char *name);

#endif /* LIB_PMU_METRICS_H */
