/* SPDX-License-Identifier: MIT */
/* Lays the samples of all the runs of each stream over one another. */
#ifndef LIB_LAYERS_FOLD_H
#define LIB_LAYERS_FOLD_H

#include "cost.h"
#include "frames/frames.h"
#include "lateness.h"
#include "recording/reader.h"
#include "series.h"

struct folded_stream {
	uint64_t runs;
	uint64_t ended_runs; /* those in which QREAD was seen to reach its end */
	uint64_t active_runs; /* those that began with npu_active in a counter */
	/* By event, or NULL: from the runs that counted it exactly from start to end. */
	struct series **events;
	struct series *durations; /* the active cycles of such runs */
	uint64_t timed_runs; /* their number, as the series may be thinned */
	/* From an exact trace, in place of @events: each operation's count in each run. */
	struct moments **traced;
	struct trace_loop loop;

	/*
	 * For when those are too few: the time that samples found each operation running. It is in
	 * ns, without the runs that missed the operation. From an exact trace it is in cycles.
	 */
	struct moments *dwell;
	uint64_t dwell_runs;
	double dwell_step; /* what one sample stands for */
};

/* All that was folded of a recording. It starts as zeroes. */
struct folding {
	const struct recording *recording;
	const struct frame_totals *frames;
	struct folded_track **tracks;
	size_t num_tracks;
	size_t cells;
	struct series_pool pool;
	struct run *run;
};

/* One section's part of that. */
struct fold {
	const struct recording *recording;
	const struct section *section;
	size_t num_streams;
	struct folded_stream *streams; /* of the section's network; they point into the folding */
	struct estimate *frame_counts; /* by event */
	int active_event; /* the position of npu_active, or -1 */
	bool exact_trace;
	bool jobs_are_layers; /* each job is one operation, so its own counts need no samples */

	uint64_t failed, unmatched; /* jobs of the section; the second are not of its streams */
	uint64_t jobs, inexact; /* the section's, and those of them whose counts are left out */
	uint64_t samples;
	uint32_t regioncfg;
	bool has_regioncfg;
	uint64_t first_ns, last_ns; /* of any of its jobs */
	double inference_ns, inference_cycles; /* sums from BEGIN to END */
	double busy_cycles; /* the same with active cycles, where they are known */
	uint64_t clock_hz; /* the mean rate of its jobs, or else that of the recording, or 0 */
	bool clock_varies;
};

/* Reads the rest of the recording, and gives every record to @frames too. */
int fold_recording(struct folding *folding, struct recording *recording, struct frames *frames,
		   struct ethosu_mon_error *error);
/* Whether QREAD was seen at the end of the track's stream in any job. */
bool folding_saw_end(const struct folding *folding, const struct track *track);
void folding_free(struct folding *folding);

/* @clock_hz is for jobs that have no rate of their own. Returns 0 or -ENOMEM. */
int fold_section(struct fold *fold, const struct folding *folding, const struct section *section,
		 uint64_t clock_hz);
void fold_free(struct fold *fold);

/* From the clock, or else from the jobs' cycles and times. 0 if it is not known. */
double fold_cycles_per_ns(const struct fold *fold);
/* Of all of a frame's jobs. NAN unless most frames are exact. */
double fold_median_cycles(const struct fold *fold);
/* From the section's first job to its last, or NAN. */
double fold_load(const struct fold *fold);

#endif /* LIB_LAYERS_FOLD_H */
