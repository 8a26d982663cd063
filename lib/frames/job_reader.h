/* SPDX-License-Identifier: MIT */
/* Reads a recording, and gives its jobs, models and frame edges to the frame analysis. */
#ifndef LIB_FRAMES_JOB_READER_H
#define LIB_FRAMES_JOB_READER_H

#include "models.h"
#include "recording/reader.h"

struct job_reader {
	struct recording *recording;
	struct frame_options options;
	struct frames *frames;
	int active_event; /* the position of npu_active, or -1 */

	bool in_job;
	size_t num_events; /* those that were counting when it began */
	uint16_t events[RECORDING_MAX_COUNTING];
	uint64_t begin_values[RECORDING_MAX_COUNTING];
	struct job job; /* whole after its END */

	uint64_t jobs;
	uint64_t warmup_gaps; /* gaps before the first job that counts */
};

/* @recording has just been opened. Always close the reader. */
int job_reader_open(struct job_reader *reader, struct recording *recording,
		    const struct frame_options *options, struct ethosu_mon_error *error);
/* As recording_next(), but with no END that lacks its BEGIN. The frames are finished at the end. */
int job_reader_next(struct job_reader *reader, struct ethosu_mon_error *error);
/* At an END, the job's count of its event number @slot, or -1 if that is not exact. */
double job_reader_count(const struct job_reader *reader, size_t slot);
void job_reader_close(struct job_reader *reader);

#endif /* LIB_FRAMES_JOB_READER_H */
