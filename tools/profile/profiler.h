/* SPDX-License-Identifier: MIT */
/* Runs a model and records it, in the way that suits the board. Calls return an exit code. */
#ifndef TOOLS_PROFILE_PROFILER_H
#define TOOLS_PROFILE_PROFILER_H

#include "layers/profile.h"
#include "measure/recorder.h"

/* How long it measures for one goal, unless the options say. */
#define STAGE_LIMIT_NS (20 * NS_PER_S)
#define RUN_TIMEOUT_MS 30000

struct profiler {
	struct recorder recorder; /* first, as hooks are given the recorder */
	struct ethosu_mon_job *job;
	size_t jobs_per_frame; /* the streams that the driver took */
	uint64_t job_cycles; /* of all jobs so far, where the driver counts */

	/* For sampling. */
	bool (*is_precise)(const struct profile *profile); /* the goal of this stage */
	uint64_t max_samples; /* of this stage */
	uint64_t next_check; /* in jobs */
	bool reached_goal;
	struct rest *rest; /* shared with the child */
};

static inline bool options_set_length(const struct options *options)
{
	return options->duration_ns || options->count || options->inferences;
}

/* Loads the recorder's model into the NPU, and runs it once. */
int profiler_load(struct profiler *profiler);
/* Tells the recording which process runs the model. */
void profiler_name_process(struct profiler *profiler, pid_t pid);
int profiler_read_back(const struct profiler *profiler, struct profile *profile);

#endif /* TOOLS_PROFILE_PROFILER_H */
