/* SPDX-License-Identifier: MIT */
/* Adds up the events and jobs of a period: the whole run, or one interval. totals.h judges them. */
#ifndef LIB_FRAMES_TALLY_H
#define LIB_FRAMES_TALLY_H

#include "frames.h"
#include "recording/record.h"

/* Any more are taken together, with the jobs whose stream cannot be told. */
#define MAX_STREAMS 64
#define MAX_GAP_CAUSES 16

enum job_time {
	TIME_ACTIVE,
	TIME_ELAPSED,
	TIME_QUEUED,
	NUM_TIMES
};

enum job_role {
	JOB_COUNTS,
	JOB_IS_EARLY, /* it began before the measurement, so it is in the totals only */
	JOB_IS_WARMUP,
	JOB_IS_ANOTHERS, /* not of the process that was asked for */
};

/* Some jobs. Those that failed are in none. */
struct population {
	uint64_t jobs;
	double cycles;
	struct distribution times_ns[NUM_TIMES];
	struct distribution *counts; /* of each event, from the jobs that were whole for it */
};

struct stream {
	struct population population;
	const struct track *track; /* NULL for all the others */
	struct process_name process;
};

struct tallied_event {
	uint64_t last_value;
	uint64_t count;
	uint64_t counted_ns, counted_cycles; /* for how long it had a counter */
	bool booked_at_end; /* only jobs that count add to it, when they end */
};

/* The time for which jobs were under way, from their begin to their end. */
struct job_spans {
	uint64_t ended_ns; /* of those that ended, within the period */
	uint64_t earlier_ns; /* of those too, before the period */
	uint64_t open_ns; /* of the one that has not ended, within the period */
};

struct period {
	uint64_t start_ns, end_ns;
	uint64_t cycles;
	uint64_t jobs, failed, unseparated; /* the last two are among the first */
	uint64_t lost, warmup, unfinished, hung;
	uint64_t gaps, gap_ns;
	uint32_t gap_causes[MAX_GAP_CAUSES];
	size_t num_gap_causes;
	bool disturbed; /* by a gap that concerns every event */
	bool unwatched; /* in a gap, jobs may have run that left no record */
	bool approximate;
	bool clock_changed, clock_is_bound;

	double busy_ns; /* npu_active as time, without what belongs to earlier periods */
	uint64_t unclocked_cycles; /* what is missing from that for lack of a clock rate */
	struct job_spans spans;
	uint64_t first_job_ns, last_job_ns; /* the first one's submission and the last one's end */
	uint64_t job_cycles; /* the part of npu_active that is in the jobs that ended */
	struct population all;
	struct stream streams[MAX_STREAMS + 1];
	size_t num_streams;
};

/* Set the first group, and leave the rest 0. */
struct tally {
	const struct ethosu_mon_events *list;
	uint64_t fixed_clock_hz; /* overrides the driver's, unless 0 */
	uint32_t pid; /* unless it is 0, only this process's jobs count */
	bool has_warmup;
	bool counts_come_late; /* the source has a job's counts only when it has ended */

	struct period period;
	struct ethosu_mon_status status; /* as of the latest record */
	uint64_t clock_hz;
	struct tallied_event *events; /* NULL before the first record */
	size_t num_events;
	int active; /* where npu_active is in the list, or -1 */

	/* Private. */
	size_t *counting; /* the events that have had a counter since the last record */
	size_t num_counting;
	uint64_t last_cycles;
	uint32_t open_gap; /* its cause, or 0 */
	bool past_warmup;
};

/* @job is what the frames made of @inference, or NULL. @pid is the process to keep, or 0. */
enum job_role job_role_of(const struct ethosu_mon_inference *inference, const struct job *job,
			  uint32_t pid);

/* Takes any record, after @frames has. The period then reaches up to it. Returns 0 or -ENOMEM. */
int tally_add(struct tally *tally, const struct record *record, const struct frames *frames);
/* Call it once at the end of a period, when @frames has reached that. */
void tally_add_unfinished(struct tally *tally, const struct frame_totals *frames);
/* Starts a new period where this one ends. Call it before frames_restart(). */
int tally_restart(struct tally *tally);
void tally_free(struct tally *tally);

/* Whether a job adds to npu_active, and all that moves with it, only at its end. */
static inline bool tally_books_late(const struct tally *tally)
{
	return tally->counts_come_late || tally->pid || tally->has_warmup;
}

static inline double tally_elapsed_ns(const struct tally *tally)
{
	return (double)(tally->period.end_ns - tally->period.start_ns);
}

#endif /* LIB_FRAMES_TALLY_H */
