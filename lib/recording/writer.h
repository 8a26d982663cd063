/* SPDX-License-Identifier: MIT */
/* Encodes a monitor's records, and what is known of the application, into a recording. */
#ifndef LIB_RECORDING_WRITER_H
#define LIB_RECORDING_WRITER_H

#include "fields.h"
#include "history.h"
#include "record.h"

#define WRITER_CHUNK_SIZE (32 << 10)

struct ethosu_decoder;
struct ethosu_pmu_record;

struct counted_event {
	uint64_t value; /* as last written */
	size_t index;
};

struct chunk_buffer {
	struct field_writer fields;
	uint8_t bytes[CHUNK_HEADER_SIZE + WRITER_CHUNK_SIZE + FIELDS_MAX_SIZE];
};

/* Set @fd or @keep_ns, and any others of the first group. Leave the rest 0. */
struct recording_writer {
	int fd;
	uint64_t max_size;
	/* In place of a file: keep this much time in memory, in at most so many bytes. */
	uint64_t keep_ns, keep_bytes;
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
	uint32_t status, flags, pid, tid, setup_flags;
	char comm[PROCESS_NAME_SIZE];
	struct counted_event *counting_end;
	struct counted_event counting[RECORDING_MAX_COUNTING];
	uint64_t values[ETHOSU_MON_MAX_EVENTS]; /* of those that are not counting */
	uint64_t open_job_ns; /* when the job that has not ended began, or 0 */
	uint64_t dropped_sample_ns; /* of the latest one outside a job */
	struct recording_losses losses;
	struct app_event last_timed; /* its type is 0 at the start of a chunk */
	struct history history;
	/* The monitor's records, the application's frames, and what holds for all that follows. */
	struct chunk_buffer measured, timed, described;
};

/* Those that return an int give nonzero once the recording is full or a write has failed. */

/* @events may be NULL. */
int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events);

/* Takes any record of the stream, by way of the calls below. */
int recording_write(struct recording_writer *writer, const struct record *record);

/* Descriptions. They go into the file ahead of the monitor's records that are still waiting. */

/* Its number, for APP_MODEL_USE, is @num_models before the call. */
int recording_put_model(struct recording_writer *writer, const struct network *network);
int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size);
int recording_put_app_event(struct recording_writer *writer, const struct app_event *event);
int recording_put_note(struct recording_writer *writer, const char *id, const char *text);

/* The monitor's records. */

/* Takes a SAMPLE, with the writer as @data. Those outside a job are dropped. */
int recording_put_sample(const struct ethosu_mon_record *record, void *data);
/*
 * The same for @count plain samples that follow each other in the module's ring, at a
 * fraction of the cost. @decoder has taken all the records before them.
 */
int recording_put_samples(struct recording_writer *writer, const struct ethosu_pmu_record *first,
			  size_t count, const struct ethosu_decoder *decoder);
/* Takes any record of a monitor. Only a CHANGE and a LOST need @status. */
int recording_put(struct recording_writer *writer, const struct ethosu_mon_record *record,
		  const struct ethosu_mon_status *status);
/* For a monitor that is configured again, with a list that is the start of the first. */
void recording_restart_totals(struct recording_writer *writer);

int recording_flush(struct recording_writer *writer);
/* Returns 0 or the errno of the first write that failed. */
int recording_finish(struct recording_writer *writer, const struct ethosu_mon_status *status);
/* With @keep_ns, writes what is in memory as a whole recording. Returns 0 or an errno. */
int recording_save(struct recording_writer *writer, int fd, const struct ethosu_mon_status *status);
/* Needed only with @keep_ns. */
void recording_writer_free(struct recording_writer *writer);

#endif /* LIB_RECORDING_WRITER_H */
