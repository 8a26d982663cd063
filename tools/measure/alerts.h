/* SPDX-License-Identifier: MIT */
/* Tells the user of gaps, losses and throttling as they happen, and applies --strict. */
#ifndef TOOLS_MEASURE_ALERTS_H
#define TOOLS_MEASURE_ALERTS_H

#include "frames/frames.h"
#include "recording/record.h"

#define MAX_ALERT_CAUSES 16

/* Set the first group, and leave the rest 0. */
struct alerts {
	uint64_t interval_ns; /* as it was asked for */
	bool quiet; /* the command shows all this its own way */

	struct {
		uint32_t cause;
		uint64_t count;
	} gaps[MAX_ALERT_CAUSES];
	struct ethosu_mon_status excused; /* what had gone wrong when the results began */
	/* From the frames' periods that are over. */
	uint64_t earlier_misses;
	bool was_unproven;
	bool told_lost, told_throttled, told_polling;
};

/* Samples are of no interest. */
void alerts_add(struct alerts *alerts, const struct record *record);
/* The results start after @record, so --strict ignores the gaps and losses that are over. */
void alerts_excuse(struct alerts *alerts, const struct record *record);
/* Call it before the frames start a new period. */
void alerts_end_period(struct alerts *alerts, const struct frame_totals *frames);
/* @frames may be NULL. */
void alerts_sum_up(const struct alerts *alerts, const struct ethosu_mon_status *status,
		   const struct frame_totals *frames);
/* Returns an exit code. */
int alerts_check_strict(const struct alerts *alerts, const struct ethosu_mon_status *status,
			const struct frame_totals *frames);

#endif /* TOOLS_MEASURE_ALERTS_H */
