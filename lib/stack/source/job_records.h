/* SPDX-License-Identifier: MIT */
/* Turns what a driver says of each job into the records that a monitor gives. */
#ifndef LIB_STACK_SOURCE_JOB_RECORDS_H
#define LIB_STACK_SOURCE_JOB_RECORDS_H

#include "source.h"

struct counted_job {
	struct job_origin origin;
	struct job_report report;
	struct trace_slot *trace;
	uint64_t queue_ns; /* how long it is known to have waited for other jobs */
	uint64_t clock_hz; /* or 0 */
	bool slept; /* the system was suspended meanwhile */
};

/* Set the first group and zero the rest, and then start it. */
struct job_records {
	const struct ethosu_mon_events *events;
	struct source_callback callbacks[NUM_RECORD_TYPES];
	struct ethosu_mon_status status;
	uint8_t active; /* the ordinal of npu_active */
	uint32_t regioncfg;

	bool ended; /* by a callback, or by job_records_finish() */
	uint64_t traced_jobs, untraced_jobs; /* of those that are done, and are no whole model */
	uint64_t last_end_ns;
	struct ethosu_mon_record record; /* its inference is set while one has begun */
	struct ethosu_mon_inference inference;
	int counters[ETHOSU_MON_MAX_EVENTS]; /* where each event is counted */
	bool counting[ETHOSU_MON_MAX_EVENTS], whole[ETHOSU_MON_MAX_EVENTS];
	uint64_t values[ETHOSU_MON_MAX_EVENTS], counts[ETHOSU_MON_MAX_EVENTS];
};

/* @first is what the driver is likely to count first. */
void job_records_start(struct job_records *records, const struct job_counting *first);
/* Does nothing if it has begun already. */
void job_records_begin(struct job_records *records, const struct counted_job *job);
/* Begins it if need be. One that is still awaited counts as failed. */
void job_records_end(struct job_records *records, const struct counted_job *job);
void job_records_lose(struct job_records *records, uint64_t jobs);
void job_records_sleep(struct job_records *records, uint64_t since_ns, uint64_t until_ns);
void job_records_sample(struct job_records *records, uint64_t time_ns);
void job_records_finish(struct job_records *records, uint64_t time_ns);

/* The cycles that the NPU spent on a job that is done, or 0 if nothing counted them. */
uint64_t job_records_cycles(const struct job_records *records, const struct job_report *report);

#endif /* LIB_STACK_SOURCE_JOB_RECORDS_H */
