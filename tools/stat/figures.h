/* SPDX-License-Identifier: MIT */
/* The figures of one period, or the mean of several runs. Every format of stat reads them. */
#ifndef TOOLS_STAT_FIGURES_H
#define TOOLS_STAT_FIGURES_H

#include "cpu_events.h"
#include "frames/totals.h"
#include "note.h"

struct figure {
	const char *name;
	struct value value;
	double spread; /* of a mean of runs: its standard error, as a share of it. Else NAN */

	/* Of an event only. */
	struct value per_job;
	double coverage; /* the share of the period in which it was counted */
};

enum run_figure {
	RUN_ELAPSED,
	RUN_RATES_OVER, /* the part of the period that loads and rates are over */
	RUN_JOBS,
	/* Of several runs, the rest are sums, so that no fault is rounded away. */
	RUN_FAILED,
	RUN_UNSEPARATED,
	RUN_LOST,
	RUN_WARMUP,
	RUN_UNFINISHED,
	RUN_HUNG,
	RUN_GAPS,
	NUM_RUN_FIGURES
};

struct figures {
	/* Set by the caller. */
	const struct ethosu_mon_npu_info *info;
	const struct tally *tally;
	const struct frame_totals *frames;
	const struct cpu_events *cpu;
	size_t num_events; /* to show; the tally may have more */
	bool is_whole_command; /* the period has COMMAND's start-up and exit */

	/* Set by figures_compute(). */
	char time[40]; /* at the period's end, in ISO 8601 */
	struct figure *all; /* the four lists below, one after the other */
	size_t count;
	struct figure *run, *events, *cpu_events;
	struct figure *metrics; /* one for each of metrics[] */
	struct note_list notes;
};

void figures_compute(struct figures *figures);
void figures_free(struct figures *figures);
/* Adds the notes that say where the figures are approximate or incomplete. */
void figures_explain(struct figures *figures);

/* "exact", "estimate", "incomplete" or "not_counted" */
const char *figure_quality(struct value value);
/* A metric that is a time is named for milliseconds. */
double figure_unit(const struct figure *metric);

/* "active_ms", "elapsed_ms" and "queued_ms" */
extern const char *const job_time_keys[NUM_TIMES];

#endif /* TOOLS_STAT_FIGURES_H */
