/* SPDX-License-Identifier: MIT */
/* A measurement that goes into a recording: what `record` and `profile` share. */
#ifndef TOOLS_MEASURE_RECORDER_H
#define TOOLS_MEASURE_RECORDER_H

#include "measure.h"
#include "recording/writer.h"

#define DEFAULT_RECORDING "ethosu.data"

/*
 * Set the members of the first group, and leave the rest 0. The writer's limits may be set,
 * and so may the plan's @frames and @source.own_model.
 */
struct recorder {
	struct options options;
	const char *path; /* "-" for stdout, or NULL for a temporary file */
	struct vela_files files;
	struct child_spec workload; /* a function that runs in place of COMMAND */
	uint64_t jobs_per_turn; /* if the events must take turns */
	uint64_t latency_ns; /* how long a record may wait, if not as long as is cheapest */
	uint64_t sram_bytes; /* if the NPU's information lacks it */
	int (*after_header)(struct recorder *recorder);
	int (*after_batch)(struct recorder *recorder);

	struct measurement measurement;
	struct recording_writer writer;
	struct output output; /* not opened if the writer keeps its records in memory */
	/* The first model of the options, if any. @model is NULL if it has no stream. */
	const struct network *network;
	struct ethosu_mon_model *model;
	bool has_streams;
	struct ethosu_mon_status earlier; /* the totals of the runs that are over */
};

/* Each returns an exit code, having printed any error. */

/* Opens the models and the NPU, and checks that they suit each other. */
int recorder_open(struct recorder *recorder);
/* Records until the measurement ends. */
int recorder_run(struct recorder *recorder);
/* Runs the workload again into the same recording, with the start of the first list of events. */
int recorder_run_again(struct recorder *recorder, const char *events);
/* If anything was measured, ends the file and says so. Returns @ret unless that fails. */
int recorder_finish(struct recorder *recorder, int ret);
/* Frees all, and returns what measure_close() makes of @ret. */
int recorder_close(struct recorder *recorder, int ret);

/* The measurement's consumer, unless the plan names another. It takes the recorder as @data. */
int recorder_take(const struct record *record, void *data);
/* The events that are recorded unless the options name some. Free it. */
char *recorder_default_events(const struct recorder *recorder);
/* The status of all runs so far, as a recording holds it. */
struct ethosu_mon_status recorder_status(const struct recorder *recorder);

#endif /* TOOLS_MEASURE_RECORDER_H */
