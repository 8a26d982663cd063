/* SPDX-License-Identifier: MIT */
/* Turns what NXP's firmware says of each job into the records that a monitor gives. */
#ifndef TOOLS_MEASURE_SOURCE_FIRMWARE_RECORDS_H
#define TOOLS_MEASURE_SOURCE_FIRMWARE_RECORDS_H

#include "source.h"
#include "stack/nxp/nxp.h"

struct firmware_job {
	uint32_t pid;
	const char *comm;
	uint64_t stream_id;
	uint32_t length; /* of its stream, or 0 */
	uint64_t submitted_ns;
	uint64_t waited_ns; /* when the application began to wait for it */
	uint64_t seen_ns; /* when it learnt of the end */
	uint32_t num_turns;
	bool whole_model;
	struct nxp_result result;
};

/* Set the first group and zero the rest, and then start it. */
struct firmware_records {
	const struct ethosu_mon_events *events;
	struct source_callback callbacks[NUM_RECORD_TYPES];
	struct ethosu_mon_status status;

	bool ended; /* by a callback, or by firmware_records_finish() */
	uint64_t traced_jobs;
	uint64_t last_end_ns;
	struct ethosu_mon_record record;
	struct ethosu_mon_inference inference;
	int counters[ETHOSU_MON_MAX_EVENTS]; /* where each event is counted */
	bool counting[ETHOSU_MON_MAX_EVENTS], whole[ETHOSU_MON_MAX_EVENTS];
	uint64_t values[ETHOSU_MON_MAX_EVENTS], counts[ETHOSU_MON_MAX_EVENTS];
};

/* @first is what the firmware is likely to count first. */
void firmware_records_start(struct firmware_records *records, const struct nxp_counting *first);
void firmware_records_add(struct firmware_records *records, const struct firmware_job *job);
void firmware_records_lose(struct firmware_records *records, uint64_t jobs);
/* A sample between jobs. */
void firmware_records_sample(struct firmware_records *records, uint64_t time_ns);
void firmware_records_finish(struct firmware_records *records, uint64_t time_ns);

#endif /* TOOLS_MEASURE_SOURCE_FIRMWARE_RECORDS_H */
