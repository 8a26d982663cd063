/* SPDX-License-Identifier: MIT */
/* Turns the driver's records, which follow hardware counters, into the user's. */
#ifndef LIB_PMU_DECODER_H
#define LIB_PMU_DECODER_H

#include "pmu/export/backend.h"
#include "sample_runs.h"
#include "uapi/ethosu_pmu.h"

#define ETHOSU_NUM_RECORD_TYPES (ETHOSU_MON_RECORD_CHANGE + 1)

/* The AUX ring. */
struct ethosu_ring {
	const unsigned char *data;
	size_t size; /* a power of two */
	const __u64 *head;
	__u64 *tail;
};

struct ethosu_handler {
	ethosu_mon_callback callback;
	void *data;
};

/* An event that is being counted: *value = offset + the record's 64-bit word number @word. */
struct ethosu_tap {
	uint64_t *value;
	uint64_t offset;
	size_t word;
};

/* Sorted by config, to find the events in a counter: with turns, they change at every job. */
struct ethosu_lookup {
	uint32_t config;
	uint32_t index; /* in the list */
};

/* What the user chose. */
struct ethosu_delivery {
	struct ethosu_writer writer;
	struct ethosu_handler handlers[ETHOSU_NUM_RECORD_TYPES];
	struct ethosu_run_handler runs;
	uint64_t interval_ns;
	bool per_inference;
	bool merge;
};

struct ethosu_decoder {
	struct ethosu_delivery to;
	struct ethosu_mon_record record;
	struct ethosu_mon_inference inference;
	struct ethosu_mon_status status;

	struct ethosu_lookup *lookup;
	struct ethosu_tap *taps, *earlier_taps;
	size_t num_taps;
	uint64_t cycles_offset;
	size_t tapped_size; /* no shorter record holds every tap's word */
	uint64_t *values;
	uint64_t *begin_values;
	uint64_t *counts;
	bool *counting;
	bool *whole;
	bool retapped_in_job; /* since the last BEGIN */

	uint64_t last_registers; /* for merging */
	bool running; /* between a SETUP and a STOP */
	bool ended; /* nothing more is delivered */
	int write_error;

	/* For the monitor, which resets them. */
	uint32_t configs[ETHOSU_PMU_MAX_COUNTERS];
	bool counters_changed;
	bool events_moved; /* perf may have switched every group on */
};

/* @decoder is zeroed, or has been used before. */
int ethosu_decoder_start(struct ethosu_decoder *decoder, const struct ethosu_delivery *to,
			 struct ethosu_mon_error *error);
/* Delivers and frees the records that have been published. */
int ethosu_decoder_drain(struct ethosu_decoder *decoder, const struct ethosu_ring *ring,
			 struct ethosu_mon_error *error);
/* Reports a gap that the driver does not know of. */
void ethosu_decoder_add_gap(struct ethosu_decoder *decoder, uint32_t cause, uint64_t since_ns);
/* Delivers the last sample, unless that has been done. */
void ethosu_decoder_finish(struct ethosu_decoder *decoder);
void ethosu_decoder_free(struct ethosu_decoder *decoder);

#endif /* LIB_PMU_DECODER_H */
