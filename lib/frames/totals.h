/* SPDX-License-Identifier: MIT */
/* What a period's tally proves: the totals of its events, and the metrics, each with a quality. */
#ifndef LIB_FRAMES_TOTALS_H
#define LIB_FRAMES_TOTALS_H

#include "pmu/metrics.h"
#include "tally.h"
#include "value.h"

/* Of the event at @index in the tally's list. */
struct value tally_total(const struct tally *tally, size_t index);
/* Its mean count in one job. */
struct value tally_per_job(const struct tally *tally, size_t index);
/* The share of the period in which that event was counted. */
double tally_coverage(const struct tally *tally, size_t index);
/* For how long a job was running, by the best means that the board has. At most the period. */
struct value tally_busy_time(const struct tally *tally);
/* Loads and rates are over @span_ns, which is the period or the part of it that had the jobs. */
struct value tally_metric(const struct tally *tally, const struct ethosu_mon_npu_info *info,
			  const struct metric *metric, double span_ns);

/*
 * Whether the jobs of @stream, or all jobs if it is NULL, may be of different commands.
 * Then they have no mean and no median.
 */
bool tally_is_mixed(const struct tally *tally, const struct stream *stream);
enum quality tally_time_quality(const struct tally *tally, enum job_time time);
/* In units of @unit, and without what a mix of jobs would make meaningless. */
struct summary tally_summarize(const struct distribution *distribution, bool is_mixed, double unit);

/* None of these estimates has a margin, so people must see the mark of a rough one. */
static inline struct value value_marked(struct value value)
{
	if (value.quality == QUALITY_ESTIMATE && value.number)
		value.quality = QUALITY_UNCERTAIN;
	return value;
}

#endif /* LIB_FRAMES_TOTALS_H */
