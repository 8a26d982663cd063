/* SPDX-License-Identifier: MIT */
/* What doctor's self-check saw while one inference was repeated. */
#ifndef TOOLS_DOCTOR_TRIAL_H
#define TOOLS_DOCTOR_TRIAL_H

#include "doctor.h"

/* An event's counts in the inferences that were counted exactly. */
struct trial_event {
	uint64_t inferences;
	uint64_t sum;
	uint64_t min;
	uint64_t max;
};

/* Time between successive records with no gap in between. */
struct trial_span {
	uint64_t ns;
	uint64_t cycles;
};

enum qread_place {
	QREAD_AT_OPERATION,
	QREAD_AFTER_OPERATION,
	QREAD_AT_WAIT,
	QREAD_AT_SET,
	QREAD_AT_START,
	QREAD_AT_END,
	NUM_QREAD_PLACES,
};

struct trial {
	const struct ethosu_mon_npu_info *info;
	const struct ethosu_mon_events *events;
	const struct ethosu_mon_stream *stream; /* NULL under a COMMAND */
	uint64_t clock_hz;
	const struct stack *stack; /* or NULL */

	uint64_t failed;
	uint64_t longest_ns; /* of the jobs that ended well */
	uint64_t unfinished_since_ns; /* when the last job began, if it has not ended */
	uint64_t last_ns; /* of any record */

	/* Inferences of other lengths than the first, or not counted exactly, are left out. */
	uint32_t length;
	uint64_t inferences;
	uint64_t left_out;
	struct trial_event seen[ETHOSU_MON_MAX_EVENTS];
	uint32_t end_status;
	uint32_t regioncfg;
	uint32_t gap_cause;

	struct trial_span running;
	struct trial_span between_jobs;
	/* While npu_idle had its turn. */
	uint64_t split_cycles;
	uint64_t split_active;
	uint64_t split_idle;

	uint64_t running_samples;
	uint64_t qread_advances;
	uint64_t qread_retreats;
	uint64_t qread_places[NUM_QREAD_PLACES];
};

/* The checks that hold on any working NPU. */
void trial_judge(struct doctor *doctor, const struct trial *trial);
/* Facts about the hardware that its documentation leaves open. */
void trial_describe(struct doctor *doctor, const struct trial *trial);

#endif /* TOOLS_DOCTOR_TRIAL_H */
