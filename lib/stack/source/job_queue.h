/* SPDX-License-Identifier: MIT */
/*
 * Programs report their jobs when they learn of them. This holds the reports back until they can
 * become records: in the order in which the jobs ran, with the clock's rate, and with any suspend.
 */
#ifndef LIB_STACK_SOURCE_JOB_QUEUE_H
#define LIB_STACK_SOURCE_JOB_QUEUE_H

#include "clock_gauge.h"
#include "job_records.h"
#include "module_queue.h"
#include "sleep_watch.h"

struct held_job {
	struct counted_job job;
	bool gauged;
};

/* Set the first group and zero the rest. */
struct job_queue {
	struct job_records *records;
	const struct stack_counting *counting;
	struct module_queue *module; /* or NULL */
	struct job_counting planned; /* what is counted if no application interferes */

	struct held_job *jobs; /* by the time of submission */
	size_t count, room;
	uint64_t lost;
	struct clock_gauge gauge;
	size_t jobs_without_rate; /* in a row */
	struct sleep_watch sleep;
	bool owes_sleep_gap;
};

/* Copies @report and its @trace. The report of a job's end replaces an earlier one. */
void job_queue_add(struct job_queue *queue, const struct job_origin *origin,
		   const struct job_report *report, const void *trace);

enum job_queue_urge {
	DELIVER_ENDED, /* and begin a job only once it has run for long */
	DELIVER_BEGUN, /* begin any that is under way, since a sample follows */
	DELIVER_ALL, /* nothing more will be added */
};

void job_queue_deliver(struct job_queue *queue, enum job_queue_urge urge);
void job_queue_free(struct job_queue *queue);

#endif /* LIB_STACK_SOURCE_JOB_QUEUE_H */
