/* SPDX-License-Identifier: MIT */
/* Reads a recording one record at a time, in memory that does not grow with its length. */
#ifndef LIB_RECORDING_READER_H
#define LIB_RECORDING_READER_H

#include "chunks.h"
#include "model_reader.h"
#include "record.h"

/* A warning from the time of recording. */
struct recorded_note {
	char *id; /* for programs, such as "fast_scratch" */
	char *text;
};

/* What is left of a SAMPLES record. */
struct sample_run {
	size_t count;
	struct run_column {
		const uint8_t *cursor;
		size_t width;
		uint64_t mask;
	} columns[RUN_MAX_COLUMNS];
};

/* All is as of the latest record. */
struct recording {
	const char *path;
	uint32_t version;
	struct recording_source source;
	size_t num_events;
	char *event_names[ETHOSU_MON_MAX_EVENTS];
	int active_event; /* the position of npu_active, or -1 */
	struct recorded_models models;
	struct network captured;
	struct recorded_note notes[RECORDING_MAX_NOTES];
	size_t num_notes;

	struct ethosu_mon_record monitor;
	uint64_t values[ETHOSU_MON_MAX_EVENTS];
	uint64_t interval_ns, clock_hz;
	size_t num_counting;
	uint16_t counting[RECORDING_MAX_COUNTING];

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
	struct sample_run run;
	uint32_t pid, tid;
	char comm[PROCESS_NAME_SIZE];
	struct ethosu_mon_inference inference;
	struct ethosu_mon_status totals;
	struct app_event app_event;
	uint64_t dropped_sample_ns;
	uint64_t begin_values[ETHOSU_MON_MAX_EVENTS], counts[ETHOSU_MON_MAX_EVENTS];
	bool is_counting[ETHOSU_MON_MAX_EVENTS], whole[ETHOSU_MON_MAX_EVENTS];
	struct recording_losses before; /* its start, if it holds only a last stretch */
	int held_tag; /* of a record that has been read and not yet given, or 0 */
	size_t models_given;
	bool is_open, stop_given;
	bool has_setup;
	bool unsure; /* the latest SETUP may have been in a damaged chunk */
};

/* Reads the source and the events. @file stays the caller's. Always close @recording. */
int recording_open(struct recording *recording, FILE *file, const char *path,
		   struct ethosu_mon_error *error);
/* Returns 1 with the next @record, 0 after the RECORD_STOP, or a negative errno. */
int recording_read(struct recording *recording, struct record *record,
		   struct ethosu_mon_error *error);
/* The step below that: returns the tag of the file's next record, 0 at the end, or the same. */
int recording_next(struct recording *recording, struct ethosu_mon_error *error);
void recording_close(struct recording *recording);

#endif /* LIB_RECORDING_READER_H */
