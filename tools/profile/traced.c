// SPDX-License-Identifier: MIT
#include "traced.h"

#include "cli/alloc.h"
#include "units.h"

/* Each round counts every event once. More than one shows how much runs differ. */
#define ROUNDS 12
#define MAX_FRAMES 96
/* Each run places an edge only to within microseconds, so a short model needs many more. */
#define SHORTEST_NS (100 * NS_PER_MS)

/* A slow model gets fewer rounds, but always a whole one. */
static int stop_when_enough(struct recorder *recorder)
{
	const struct profiler *profiler = (struct profiler *)recorder;
	const struct ethosu_mon_status *status = recorder->measurement.source->status;
	uint64_t frames = status->inferences / profiler->jobs_per_frame;
	uint64_t elapsed_ns = monotonic_ns() - status->start_ns;

	if (frames % status->num_groups == 0 && elapsed_ns >= SHORTEST_NS)
		recorder->measurement.run.stop |= frames / status->num_groups >= ROUNDS ||
						  frames + status->num_groups > MAX_FRAMES ||
						  elapsed_ns > STAGE_LIMIT_NS;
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
	if (!options_set_length(&recorder->options))
		recorder->after_batch = stop_when_enough;
	return recorder_run(recorder);
}
