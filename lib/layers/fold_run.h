/* SPDX-License-Identifier: MIT */
/* The samples of one job. They wait here until its END says which stream they are of. */
#ifndef LIB_LAYERS_FOLD_RUN_H
#define LIB_LAYERS_FOLD_RUN_H

#include "recording/reader.h"

/* A longer run is thinned. */
#define MAX_PENDING 32768

struct pending_sample {
	uint32_t position; /* QREAD, and later the operation */
	double weight; /* the time that it stands for */
};

struct run {
	bool traced; /* its samples follow every change of QREAD */
	size_t num_events; /* those that were counting when it began */
	uint16_t events[RECORDING_MAX_COUNTING];
	uint64_t begin_values[RECORDING_MAX_COUNTING];

	bool lost_samples;
	bool last_running;
	uint64_t seen, stride;
	uint64_t last_cycles;
	uint64_t stopped_at; /* of a trace: npu_active in the first sample after its end, or 0 */
	size_t count;
	struct pending_sample samples[MAX_PENDING];
	float values[]; /* for each sample, the job's events as counted from its BEGIN */
};

/* Free it. NULL if there is no memory. */
struct run *run_new(void);
void run_begin(struct run *run, const struct recording *recording);
/* Reads on for as long as samples follow. Returns whether the recording is now at one. */
bool run_add_samples(struct run *run, struct recording *recording, bool is_at_sample);
/* Returns false if QREAD went backwards: a loop, or two runs that look like one. */
bool run_check_order(struct run *run, const struct network_stream *stream);
/* After that, turns each position into an operation. */
void run_locate_samples(struct run *run, const struct network_stream *stream);

#endif /* LIB_LAYERS_FOLD_RUN_H */
