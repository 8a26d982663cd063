/* SPDX-License-Identifier: MIT */
/* Folds the samples of all the inferences in a recording, stream by stream. */
#ifndef LIB_ANALYSIS_FOLD_H
#define LIB_ANALYSIS_FOLD_H

#include "series.h"
#include "stream_matcher.h"

struct folded_stream {
	uint64_t runs;
	uint64_t ended_runs; /* those in which QREAD was seen to reach its end */
	uint64_t active_runs; /* those that began with npu_active in a counter */
	/* By event, or NULL: from the runs that counted it exactly from start to end. */
	struct series **events;
	struct series *durations; /* the active cycles of such runs */

	/* For when those are too few: the time that samples found each operation running. */
	struct moments *dwell; /* in ns, or in cycles for a log; runs that missed it are left out */
	uint64_t dwell_runs;
	double dwell_step; /* what one sample stands for */
};

struct fold {
	const struct network *network;
	size_t num_streams;
	struct folded_stream *streams;
	int active_event; /* the position of npu_active, or -1 */

	uint64_t samples;
	uint64_t inferences;
	uint64_t failed, unmatched, inexact; /* parts of @inferences */
	uint64_t foreign; /* the part of @unmatched that ended at a length that no stream has */
	uint32_t unmatched_length;
	uint32_t regioncfg;
	uint64_t first_ns, last_ns; /* of any inference */
	double inference_ns, inference_cycles; /* sums from BEGIN to END */
	double busy_cycles; /* the same with active cycles, where they are known */

	struct stream_matcher matcher;
	struct series_pool pool;
};

/*
 * Reads the rest of @recording. The streams are those of @given if it is not NULL,
 * else the recording's own.
 */
int fold_recording(struct fold *fold, struct recording *recording, const struct network *given,
		   struct ethosu_mon_error *error);
void fold_free(struct fold *fold);

#endif /* LIB_ANALYSIS_FOLD_H */
