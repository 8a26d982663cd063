/* SPDX-License-Identifier: MIT */
/* The figures of one period, and the formats that show them. */
#ifndef TOOLS_STAT_RESULTS_H
#define TOOLS_STAT_RESULTS_H

#include "cpu_events.h"
#include "frames/sections.h"
#include "measure/measure.h"
#include "pmu/metrics.h"
#include "text_list.h"

struct metric_result {
	double value; /* NAN if it could not be had */
	enum quality quality;
};

struct running_time {
	uint64_t count;
	double sum_ns;
};

struct running_section {
	struct running_time latency, npu;
	uint64_t frames, missed_deadlines;
};

/* Sums over all periods so far. */
struct running_totals {
	struct running_time times[NUM_TIMES];
	struct running_section sections[MAX_SECTIONS];
	uint64_t inferences, failed, lost, gaps;
	struct total events[ETHOSU_MON_MAX_EVENTS];
	struct total cpu_events[MAX_CPU_EVENTS];
	uint64_t periods;
};

struct results {
	/* Set by the caller. */
	const struct measurement *m;
	const struct tally *tally;
	const struct cpu_events *cpu;
	const struct frame_totals *frames;
	const struct network *model; /* by --model, or NULL */
	struct text_list warnings; /* from watching COMMAND */
	size_t num_events; /* to show; the list may have more */
	uint64_t warmup; /* jobs that were left out */

	/* Set by results_compute(). */
	const struct period *period;
	char time[40]; /* at the period's end, in ISO 8601 */
	struct total totals[ETHOSU_MON_MAX_EVENTS];
	struct metric_result *metrics; /* one for each of metrics[] */
	double rate_ns; /* the part of the period that loads and rates are over */
	struct running_totals running;

	struct text_list notes; /* set by results_explain() */
};

extern const char *const quality_names[];
/* "active", "elapsed" and "queued" */
extern const char *const time_names[NUM_TIMES];

void results_compute(struct results *results);
void results_explain(struct results *results);
/* The sections' indexes start again. */
void results_forget_sections(struct results *results);
void results_free(struct results *results);

static inline const char *results_event_name(const struct results *results, size_t index)
{
	return ethosu_mon_events_get(results->tally->list, index)->name;
}

static inline double results_elapsed_ns(const struct results *results)
{
	return (double)(results->period->end_ns - results->period->start_ns);
}

/* Whether a section has anything to show in this period. */
static inline bool section_is_active(const struct section *section)
{
	return section->frames || section->partial_frames || section->failed_frames;
}

/* A CPU event's total over the number of jobs, or NAN. */
double results_cpu_per_inference(const struct results *results, const struct cpu_event *event);

typedef void results_writer(FILE *out, const struct results *results);

results_writer stat_text;
results_writer stat_csv;
results_writer stat_json;
results_writer stat_prometheus;
results_writer stat_openmetrics;

#endif /* TOOLS_STAT_RESULTS_H */
