// SPDX-License-Identifier: MIT
#include "run.h"

#include "cli/message.h"
#include "sampled.h"
#include "traced.h"

static int stop_at_once(struct recorder *recorder)
{
	recorder->measurement.run.stop = true;
	return 0;
}

/* There is nothing to run, but the report can list the operators and why they are on the CPU. */
static int record_model_alone(struct recorder *recorder)
{
	recorder->after_batch = stop_at_once;
	recorder->jobs_per_turn = 1;
	return recorder_finish(recorder, recorder_run(recorder));
}

static int measure(struct profiler *profiler, bool *refused)
{
	struct recorder *recorder = &profiler->recorder;
	const struct measurement *m = &recorder->measurement;
	const char *path = recorder->options.model;
	int ret;

	if (!recorder->model && recorder->network->facts.kind != MODEL_PLAIN)
		return record_model_alone(recorder);
	if (!recorder->model)
		return failure("%s has no ethos-u operator: compile it with Vela, and use the "
			       "_vela.tflite file. With Mesa, run `ethosu-mon record -- YOUR_APP` "
			       "and then `ethosu-mon report`",
			       path);
	if (!*m->source->node.path)
		return failure("the NPU's driver has no device node, so %s cannot be run: see "
			       "`ethosu-mon doctor`",
			       path);

	ret = m->source->by_driver ? traced_measure(profiler) : sampled_measure(profiler);
	ret = recorder_finish(recorder, ret);
	*refused = profiler->job && profiler->jobs_per_frame < recorder->network->num_streams;
	ethosu_mon_job_free(profiler->job);
	return ret ? ret : m->run.command_status;
}

int profiler_run(struct profiler *profiler, const char *path, bool *refused)
{
	struct recorder *recorder = &profiler->recorder;

	recorder->measurement.plan.source.own_model = true;
	recorder->options.model = recorder->options.models[0] = path;
	recorder->options.num_models = 1;
	/* The time to wake the NPU is an application's, and would only slow this down. */
	recorder->options.keep_awake = true;
	return recorder_open(recorder) ?: measure(profiler, refused);
}
