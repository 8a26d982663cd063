/* SPDX-License-Identifier: MIT */
/* Adds up a monitor's records over a period: the whole run, or one interval. */
#ifndef LIB_FRAMES_TALLY_H
#define LIB_FRAMES_TALLY_H

#include <ethosu-mon.h>

#include "distribution.h"

/* Any more are taken together, as one stream with no identity. */
#define MAX_STREAMS 64
#define MAX_GAP_CAUSES 16

enum inference_time {
	TIME_ACTIVE,
	TIME_ELAPSED,
	TIME_QUEUED,
	NUM_TIMES
};

/* Some jobs. Those that failed are in none. */
struct population {
	uint64_t inferences;
	double cycles;
	struct distribution times_ns[NUM_TIMES];
	struct distribution *counts; /* of each event, from the inferences that were whole for it */
};

struct stream {
	struct population population;
	uint32_t pid;
	uint32_t length;
	uint64_t qbase;
	char comm[24];
};

/* From best to worst. */
enum quality {
	QUALITY_EXACT,
	QUALITY_ESTIMATE, /* scaled up from the turns that it had */
	QUALITY_INCOMPLETE, /* may be too low */
	QUALITY_NOT_COUNTED,
};

struct total {
	uint64_t value;
	enum quality quality;
};

struct busy_time {
	double ns; /* NAN if it is not known */
	enum quality quality;
};

struct tallied_event {
	uint64_t last_value;
	uint64_t count;
	uint64_t counted_ns;
};

struct period {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t inferences;
	uint64_t failed;
	uint64_t unseparated;
	uint64_t lost;
	uint64_t gaps;
	uint32_t gap_causes[MAX_GAP_CAUSES];
	size_t num_gap_causes;
	bool disturbed; /* by a gap that concerns every event */
	bool unwatched; /* in a gap, inferences may have run that left no record */
	bool approximate;
	bool clock_changed;
	double busy_ns; /* npu_active as time, or NAN */
	uint64_t jobs_ns; /* the time from each job's begin to its end */
	uint64_t first_job_ns, last_job_ns; /* the first one's submission and the last one's end */
	uint64_t job_cycles; /* the part of npu_active that is in the jobs that ended */
	struct population all;
	struct stream streams[MAX_STREAMS + 1];
	size_t num_streams;
};

struct tally {
	/* Set by the caller, before the first record. */
	const struct ethosu_mon_events *list;
	const struct ethosu_mon_status *status;
	uint64_t fixed_clock_hz; /* overrides the driver's, unless 0 */
	uint32_t pid; /* unless it is 0, only this process's jobs count */

	struct period period;
	struct tallied_event *events;
	size_t num_events;
	size_t *counting; /* the events that have had a counter since the last record */
	size_t num_counting;
	int active; /* where npu_active is in the list, or -1 */
	uint64_t clock_hz;
	uint64_t clock_since_ns;
	uint64_t gaps_seen;
	uint64_t lost_seen;
};

/* Takes every record but BEGIN. The period then reaches up to it. Returns 0 or -ENOMEM. */
int tally_add(struct tally *tally, const struct ethosu_mon_record *record);
/* Starts a new period at @record, which has been added. Likewise. */
int tally_restart(struct tally *tally, const struct ethosu_mon_record *record);
struct total tally_total(const struct tally *tally, size_t index);
/* For how long a job was running, by the best means that the board has. */
struct busy_time tally_busy_time(const struct tally *tally);
void tally_free(struct tally *tally);

#endif /* LIB_FRAMES_TALLY_H */
