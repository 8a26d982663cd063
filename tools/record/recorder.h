/* SPDX-License-Identifier: MIT */
/* A measurement that goes into a recording: what `record` and `profile` share. */
#ifndef TOOLS_RECORD_RECORDER_H
#define TOOLS_RECORD_RECORDER_H

#include "measure/measure.h"
#include "model/vela/vela.h"
#include "recording/writer.h"

#define DEFAULT_RECORDING "ethosu.data"

/* Set the members in the second group, and leave the rest 0. Hooks get the recorder as data. */
struct recorder {
	struct recording_writer writer; /* first, so that samples go straight to it */
	struct measurement measurement;
	struct options options;

	const char *path; /* "-" for stdout, or NULL for a temporary file */
	struct vela_files files;
	uint64_t warmup; /* frames */
	uint64_t inferences_per_turn; /* if the events must take turns */
	uint64_t turn_latency_ns;
	uint64_t sram_bytes; /* if the NPU's information lacks it */
	bool own_workload;
	int (*after_header)(struct recorder *recorder);
	int (*after_batch)(struct recorder *recorder);

	struct ethosu_mon_model *model; /* if the options name one that has streams */
	struct network network;
	struct output output;
	bool has_streams;
	struct ethosu_mon_status earlier; /* the totals of the runs that are over */
	uint64_t before_ns; /* no record is older */
};

/* Each returns an exit code, having printed any error. */

/* Opens the model and the NPU, and checks that they suit each other. */
int recorder_open(struct recorder *recorder);
/* The events that are recorded unless the options name some. Free it. */
char *recorder_default_events(const struct recorder *recorder);
/* Records until the measurement ends. */
int recorder_run(struct recorder *recorder);
/* Runs the workload again into the same recording, with the start of the first list of events. */
int recorder_run_again(struct recorder *recorder, const char *events);
/* If anything was measured, ends the file and prints the cost. Returns @ret unless that fails. */
int recorder_finish(struct recorder *recorder, int ret);
/* Frees all, and returns what measure_close() makes of @ret. */
int recorder_close(struct recorder *recorder, int ret);

#endif /* TOOLS_RECORD_RECORDER_H */
