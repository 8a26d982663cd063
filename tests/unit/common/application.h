/* SPDX-License-Identifier: MIT */
/* Recordings of an imaginary application, with several models and all that can go wrong. */
#ifndef TESTS_APPLICATION_H
#define TESTS_APPLICATION_H

#include "recording/writer.h"

#define APP_MAX_MODELS 3
#define APP_FIRST_PID 100
/* From a job's begin to its end, beside the NPU's active time. */
#define APP_DRIVER_NS 10000

/* Each runs in a process of its own. An operation takes simulated_cycles() of a default simulation. */
struct app_model {
	const struct network *network;
	uint64_t frames; /* 200 */
	double slowdown; /* every operation takes 1 + this times as long */
	uint64_t queued_ns; /* of each job */
	uint64_t cpu_ns; /* before each job, and after the last */
	uint64_t stall_every, stall_ns; /* every nth frame waits this much longer in the queue */
	double traffic; /* port 1 moves 1 + this times as much */
};

struct application {
	struct app_model models[APP_MAX_MODELS]; /* they take turns, until each has its frames */
	const char *events; /* "npu_active" */
	uint64_t clock_hz; /* what the recording claims; a cycle is always 1 ns */
	uint32_t macs_per_cycle; /* 256 */
	bool hides_frames; /* the runtime's calls are not seen */
	bool hides_queue;
	uint64_t warmup;

	uint64_t spoilt_job; /* counted from 1 */
	uint32_t spoilt_flags; /* ETHOSU_MON_INFERENCE_GAP or _FAILED */
	uint64_t lost_jobs;
	uint64_t max_size;
	bool killed; /* the recorder is, so there is no closing record */
	struct recording_ending ending; /* it exits with 0 */
};

/* Writes it to @file, and leaves that at its start. Returns @file. */
FILE *record_application(const struct application *application, FILE *file);

/* Makes a layer of each operation, named @prefix and its number. */
void name_operations(struct network *network, const char *model_name, const char *prefix);
/* Three convolutions that are like nothing in the demo network. */
void make_detector(struct network *network);

#endif /* TESTS_APPLICATION_H */
