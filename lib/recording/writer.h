/* SPDX-License-Identifier: MIT */
/* Encodes a monitor's records into a recording. */
#ifndef LIB_RECORDING_WRITER_H
#define LIB_RECORDING_WRITER_H

#include "model/network.h"
#include "format.h"

#define WRITER_CHUNK_SIZE (32 << 10)
#define WRITER_MAX_RECORD (4 * LAYER_MAX_TEXT)

struct counted_event {
	uint64_t value; /* as last written */
	size_t index;
};

/* Set the first four members, of which all but @fd are optional, and leave the rest 0. */
struct recording_writer {
	int fd;
	uint64_t max_size;
	void (*before_flush)(void *data); /* may call recording_put_captured() */
	void *data;

	int error; /* the errno of a failed write */
	bool full; /* @max_size is reached: only recording_finish() still writes */
	uint64_t size; /* written so far */

	uint8_t *cursor;
	uint8_t *flush_at;
	uint64_t time_ns, cycles, interval_ns;
	uint32_t status, flags, pid;
	char comm[24];
	struct counted_event *counting_end;
	struct counted_event counting[RECORDING_MAX_COUNTING];
	uint64_t values[ETHOSU_MON_MAX_EVENTS]; /* of those that are not counting */
	uint8_t buffer[CHUNK_HEADER_SIZE + WRITER_CHUNK_SIZE + WRITER_MAX_RECORD];
};

/* Those that return an int give nonzero once the recording is full or a write has failed. */

/* @events may be NULL. */
int recording_start(struct recording_writer *writer, const struct recording_source *source,
		    const struct ethosu_mon_events *events);
int recording_put_model(struct recording_writer *writer, const struct network *network);
/* It goes into the file at once, ahead of the records that wait in the buffer. */
int recording_put_captured(struct recording_writer *writer, const void *commands, size_t size);

/* Takes a SAMPLE, with the writer as @data. Those outside an inference are dropped. */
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
