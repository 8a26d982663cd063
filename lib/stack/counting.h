/* SPDX-License-Identifier: MIT */
/*
 * Some drivers count a job when its request asks them to. This is what is asked
 * and what is answered, in the same form for every stack. The preloaded shim uses it too.
 */
#ifndef LIB_STACK_COUNTING_H
#define LIB_STACK_COUNTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOB_COUNTERS 8
#define JOB_MAX_WANTED 255
#define TRACE_COUNTERS 4

enum stack_id {
	STACK_ACCEL = 1,
	STACK_DIRECT,
	STACK_ARM_RPMSG,
	STACK_NXP,
};

enum job_mode {
	JOBS_WATCH, /* report streams and submissions, and change no request */
	JOBS_COUNT, /* have the driver count, and report each job */
	JOBS_TRACE, /* have it write its trace too */
};

/* What to do with each job. */
struct job_request {
	uint8_t stack; /* an enum stack_id */
	uint8_t mode; /* an enum job_mode */
	uint8_t num_counters;
	uint8_t active; /* the ordinal of npu_active */
	uint8_t num_wanted;
	uint8_t wanted[JOB_MAX_WANTED]; /* distinct ordinals */
};

struct job_counting {
	uint32_t events[JOB_COUNTERS]; /* ordinals; 0 for none */
	uint32_t count_cycles;
};

/* A moment at which QREAD or STATUS was seen to have changed. */
struct trace_slot {
	uint64_t cycles; /* since the last job that had its cycles counted */
	uint32_t qread, status;
	struct {
		uint32_t event, count;
	} counters[TRACE_COUNTERS];
};

enum job_state {
	JOB_AWAITED, /* its program has begun to wait. Another report follows if it ends */
	JOB_DONE,
	JOB_FAILED,
};

/* Times are those of CLOCK_MONOTONIC. */
struct job_report {
	uint64_t submitted_ns;
	uint64_t waited_ns; /* when its program began to wait for it */
	uint64_t seen_ns; /* when that learnt of its end */
	uint64_t cycles;
	uint64_t start_cycles; /* the cycle counter as the NPU started; 0 if that is not known */
	uint64_t counts[JOB_COUNTERS];
	struct job_counting counting;
	uint32_t num_turns; /* how many sets of events its stream goes through */
	uint32_t trace_length; /* in slots; 0 if there is no whole trace */
	uint8_t state; /* an enum job_state */
	uint8_t whole_model; /* it may hold several streams, and operators for another processor */
};

/*
 * To count a job's cycles, firmware starts the cycle counter and zeroes it. From then on it runs
 * freely, and the traces of later jobs show it, from which the clock's rate follows. So we ask for
 * cycles only until it runs, and again after a reset of the NPU has stopped it.
 */
struct cycle_counter {
	bool runs;
	uint64_t last_seen;
};

static inline void cycle_counter_follow(struct cycle_counter *counter,
					const struct job_report *report)
{
	counter->runs = report->start_cycles && report->start_cycles != counter->last_seen;
	counter->last_seen = report->start_cycles;
}

/* The counter that has this event, or -1. Drivers take the low 8 bits of an ordinal. */
static inline int job_find_counter(const struct job_counting *counting, uint8_t event)
{
	for (int i = 0; i < JOB_COUNTERS; i++)
		if ((uint8_t)counting->events[i] == event)
			return i;
	return -1;
}

/*
 * Puts wanted events into the counters that @counting leaves free, and returns
 * how many turns it takes to count them all. Most figures are a share of
 * npu_active, so that event is in every turn. @turn may be any number.
 */
static inline unsigned int job_fill_turn(struct job_counting *counting,
					 const struct job_request *request, unsigned int turn)
{
	unsigned int free_counters[JOB_COUNTERS], num_free = 0, num_waiting = 0, num_turns;
	const struct job_counting taken = *counting;
	uint8_t waiting[JOB_MAX_WANTED];

	for (unsigned int i = JOB_COUNTERS; i-- > 0;)
		if (i < request->num_counters && !taken.events[i])
			free_counters[num_free++] = i;
	for (unsigned int i = 0; i < request->num_wanted; i++) {
		uint8_t event = request->wanted[i];

		if (job_find_counter(&taken, event) >= 0)
			continue;
		if (event == request->active && num_free)
			counting->events[free_counters[--num_free]] = event;
		else
			waiting[num_waiting++] = event;
	}
	if (!num_free || !num_waiting)
		return 1;

	num_turns = (num_waiting + num_free - 1) / num_free;
	for (unsigned int i = 0; i < num_free && i < num_waiting; i++)
		counting->events[free_counters[num_free - 1 - i]] =
			waiting[(turn % num_turns * num_free + i) % num_waiting];
	return num_turns;
}

#endif /* LIB_STACK_COUNTING_H */
