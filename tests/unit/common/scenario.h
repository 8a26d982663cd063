/* SPDX-License-Identifier: MIT */
/* Writes a recording job by job, of an imaginary NPU at 1 GHz that counts npu_active. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "frames/frames.h"
#include "recording/writer.h"

#define SCENARIO_START_NS 1000000000
/* From a job's begin to its end, beside its active time. */
#define SCENARIO_DRIVER_NS 5000

/* One stream in one process. */
struct scenario_stream {
	uint32_t pid;
	const char *comm;
	const struct network *network; /* for samples and the length, or NULL */
	size_t index;
	uint32_t length; /* with no network */
	uint64_t address;
	uint64_t cycles; /* its operations take equal parts of them */
};

struct scenario {
	struct recording_writer writer;
	struct ethosu_mon_status status;
	struct ethosu_mon_record record; /* its time is now */
	struct ethosu_mon_inference inference;
	uint64_t values[2], counts[2];
	uint32_t source_flags;
	struct recording_source source;
	FILE *file;
	struct frames *live; /* if set, it gets each record as from a live measurement */
	uint32_t tid; /* of the jobs and events from now on */

	/* For the next job only. */
	uint64_t queued_ns, wake_ns;
	uint32_t job_flags;
	bool has_no_samples;
};

/* Without SOURCE_EXACT_BOUNDARIES, jobs have no process and no address. */
struct scenario *scenario_new(uint32_t source_flags, uint64_t warmup);
/* The same with a writer that keeps only this much time, and saves it at the end. */
struct scenario *scenario_new_last(uint32_t source_flags, uint64_t warmup, uint64_t keep_ns);
void scenario_add_model(struct scenario *scenario, const struct network *model);
void scenario_wait(struct scenario *scenario, uint64_t ns);
/* mac_active rises by 10 (n + 1) in operation n, which has one sample, at its start. */
void scenario_run(struct scenario *scenario, const struct scenario_stream *stream);
void scenario_sample_idle(struct scenario *scenario);
/* A job that never ends, of the process that ran last. */
void scenario_begin_job(struct scenario *scenario);
void scenario_set_clock(struct scenario *scenario, uint64_t clock_hz);
void scenario_lose_job(struct scenario *scenario, const struct scenario_stream *stream);
/* The system sleeps for this long. */
void scenario_suspend(struct scenario *scenario, uint64_t ns);

/* It gets the present time and thread. */
void scenario_put_event(struct scenario *scenario, struct app_event event);
void scenario_event(struct scenario *scenario, enum app_event_type type, uint32_t pid, uint64_t id);
/* As the shim tells of a stream's first run. */
void scenario_use(struct scenario *scenario, const struct scenario_stream *stream);
/* Likewise of each run. */
void scenario_submit(struct scenario *scenario, const struct scenario_stream *stream);

/* Frees it, and returns the recording, at its start. */
FILE *scenario_finish(struct scenario *scenario);

#endif /* TESTS_SCENARIO_H */
