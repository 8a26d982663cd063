// SPDX-License-Identifier: MIT
#include "traced.h"

#include "cli/alloc.h"
#include "units.h"

/* Each round counts every event once. More than one shows how much runs differ. */
#define ROUNDS 12
#define MAX_FRAMES 96
/* Each run places an edge only to within microseconds, so a short model needs many more. */
#define MIN_CYCLES 20000000

static int take_and_sum_cycles(const struct record *record, void *data)
{
	struct profiler *profiler = data;

	if (record->kind == RECORD_END)
		profiler->job_cycles += record->monitor->inference->cycles;
	return recorder_take(record, &profiler->recorder);
}

/* A slow model gets fewer rounds, but always a whole one. */
static int stop_when_enough(struct recorder *recorder)
{
	const struct profiler *profiler = (struct profiler *)recorder;
	const struct ethosu_mon_status *status = recorder->measurement.source->status;
	uint64_t frames = status->inferences / profiler->jobs_per_frame;
	bool enough_frames = frames / status->num_groups >= ROUNDS ||
			     frames + status->num_groups > MAX_FRAMES;

	if (frames % status->num_groups == 0)
		recorder->measurement.run.stop |=
			(enough_frames && profiler->job_cycles >= MIN_CYCLES) ||
			monotonic_ns() - status->start_ns > STAGE_LIMIT_NS;
	return 0;
}

int traced_measure(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	struct measurement *m = &recorder->measurement;
	int ret = profiler_load(profiler);

	if (ret)
		return ret;
	source_run_model(m->source, recorder->model, profiler->job);
	m->plan.consumer = (struct consumer){ take_and_sum_cycles, profiler };
	if (!options_set_length(&recorder->options))
		recorder->after_batch = stop_when_enough;
	return recorder_run(recorder);
}
