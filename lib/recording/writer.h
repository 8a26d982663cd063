/* SPDX-License-Identifier: MIT */
/* Encodes a monitor's records, and what is known of the application, into a recording. */
#ifndef LIB_RECORDING_WRITER_H
#define LIB_RECORDING_WRITER_H

#include "app_event.h"
#include "fields.h"
#include "format.h"
#include "model/network.h"

#define WRITER_CHUNK_SIZE (32 << 10)

struct counted_event {
	uint64_t value; /* as last written */
	size_t index;
};

struct chunk_buffer {
	struct field_writer fields;
	uint8_t bytes[CHUNK_HEADER_SIZE + WRITER_CHUNK_SIZE + FIELDS_MAX_SIZE];
};

/* Set the first five members, of which all but @fd are optional, and leave the rest 0. */
struct recording_writer {
	int fd;
	uint64_t max_size;
	void (*before_flush)(void *data); /* may put descriptions */
	void *data;
	struct recording_ending ending; /* for recording_finish() */

	int error; /* the errno of a failed write */
	bool full; /* @max_size is reached: only recording_finish() still writes */
	uint64_t size; /* written so far */
	size_t num_models;

	uint8_t *flush_at;
	uint8_t *after_sync;
	uint64_t time_ns, cycles, interval_ns, clock_hz;
	uint32_t status, flags, pid;
	char comm[PROCESS_NAME_SIZE];
	struct counted_event *counting_end;
	struct counted_event counting[RECORDING_MAX_COUNTING];
	uint64_t values[ETHOSU_MON_MAX_EVENTS]; /* of those that are not counting */
	struct chunk_buffer measured, described;
};

/* Those that return an int give nonzero once the recording is full or a write has failed. */

/* @events may be NULL. */
int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events);

/* Descriptions. They go into the file ahead of the monitor's records that are still waiting. */

/* Its number, for APP_MODEL_USE, is @num_models before the call. */
int recording_put_model(struct recording_writer *writer, const struct network *network);
int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size);
int recording_put_app_event(struct recording_writer *writer, const struct app_event *event);
int recording_put_note(struct recording_writer *writer, const char *id, const char *text);

/* The monitor's records. */

/* Takes a SAMPLE, with the writer as @data. Those outside a job are dropped. */
int recording_put_sample(const struct ethosu_mon_record *record, void *data);
/* Takes any record. Only a CHANGE and a LOST need @status. */
int recording_put(struct recording_writer *writer, const struct ethosu_mon_record *record,
		  const struct ethosu_mon_status *status);
/* For a monitor that is configured again, with a list that is the start of the first. */
void recording_restart_totals(struct recording_writer *writer);

int recording_flush(struct recording_writer *writer);
/* Returns 0 or the errno of the first write that failed. */
int recording_finish(struct recording_writer *writer, const struct ethosu_mon_status *status);

#endif /* LIB_RECORDING_WRITER_H */
