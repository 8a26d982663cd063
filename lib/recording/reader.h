/* SPDX-License-Identifier: MIT */
/* Reads a recording one record at a time, in memory that does not grow with its length. */
#ifndef LIB_RECORDING_READER_H
#define LIB_RECORDING_READER_H

#include "app_event.h"
#include "chunks.h"
#include "format.h"
#include "model_reader.h"

struct recorded_inference {
	uint64_t begin_ns;
	uint64_t begin_cycles;
	uint64_t queued_ns; /* how long it waited, plus 1; 0 if not known */
	/* From its END: */
	uint32_t flags; /* ETHOSU_MON_INFERENCE_* */
	uint32_t whole; /* a bit for each of @counting whose count is exact */
	uint32_t length;
	uint64_t qbase;
	uint32_t regioncfg;
};

/* A warning from the time of recording. */
struct recorded_note {
	char *id; /* for programs, such as "fast_scratch" */
	char *text;
};

/* All is as of the latest record. */
struct recording {
	const char *path;
	uint32_t version;
	struct recording_source source;
	size_t num_events;
	char *event_names[ETHOSU_MON_MAX_EVENTS];
	struct recorded_models models;
	struct network captured;
	struct recorded_note notes[RECORDING_MAX_NOTES];
	size_t num_notes;

	uint64_t time_ns;
	uint64_t cycles;
	uint64_t values[ETHOSU_MON_MAX_EVENTS];
	uint32_t qread, status, flags;
	uint64_t interval_ns, clock_hz;
	size_t num_counting;
	uint16_t counting[RECORDING_MAX_COUNTING];
	uint32_t pid;
	char comm[PROCESS_NAME_SIZE];
	struct recorded_inference inference;
	struct app_event app_event;
	uint32_t gap_cause;

	uint64_t gaps, lost_samples, lost_inferences, missed_samples;
	uint64_t damaged_chunks; /* damaged chunks that follow one another count as one */
	uint64_t damaged_bytes;
	uint64_t damaged_ns; /* the time that they covered; version 1 does not say */
	bool clock_changed;
	bool at_end;
	bool stopped; /* it has its closing record, so it was not cut short */
	bool hit_max_size;
	struct recording_ending ending;

	/* Private. */
	struct chunk_reader chunks;
	const uint8_t *cursor, *end;
	bool has_setup;
	bool unsure; /* the latest SETUP may have been in a damaged chunk */
};

/* @file stays the caller's. Always close @recording. */
int recording_open(struct recording *recording, FILE *file, const char *path,
		   struct ethosu_mon_error *error);
/* Returns the tag of the next record, 0 at the end, or a negative errno. */
int recording_next(struct recording *recording, struct ethosu_mon_error *error);
void recording_close(struct recording *recording);

#endif /* LIB_RECORDING_READER_H */
