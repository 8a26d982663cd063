// SPDX-License-Identifier: MIT
#include "profiler.h"

#include <errno.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "model/formats/model.h"
#include "model/stream/refusal.h"
#include "stack/job.h"
#include "stack/regions.h"
#include "units.h"

static struct stream_refusal explain_refusal(const struct profiler *profiler, size_t index)
{
	struct stream_refusal refusal;

	ethosu_stream_explain_refusal(ethosu_mon_model_get_stream(profiler->recorder.model, index),
				      &refusal);
	return refusal;
}

static int put_warnings(struct recorder *recorder)
{
	uint64_t fast_scratch = region_shared_size(recorder->model, 0, REGION_FAST_SCRATCH);
	struct profiler *profiler = (struct profiler *)recorder;
	const struct ethosu_mon_job *job = profiler->job;

	for (size_t i = 0; i < job->num_streams; i++)
		if (job->refused[i])
			measure_warn(&recorder->measurement, "refused_stream",
				     "the driver refused command stream %zu, so its layers have no "
				     "time here: %s",
				     i, explain_refusal(profiler, i).text);
	if (fast_scratch && !job->sram_size)
		measure_warn(
			&recorder->measurement, "fast_scratch",
			"the model's %s of fast scratch do not fit in the board's %s of SRAM, and "
			"are in main memory: see Vela's --arena-cache-size",
			format_bytes((double)fast_scratch).text,
			format_bytes(job->npu.sram_bytes).text);
	if (recorder->measurement.source->by_driver)
		profiler_name_process(profiler, getpid());
	return 0;
}

int profiler_load(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	const char *device = recorder->measurement.source->node.path;
	struct ethosu_mon_error error;

	if (ethosu_job_create_partial(recorder->model, device, &profiler->job, &error))
		return failure("%s", error.message);
	for (size_t i = 0; i < profiler->job->num_streams; i++) {
		if (profiler->job->refused[i])
			print_error(
				"the driver refuses this model, so an application cannot run it: "
				"command stream %zu: %s",
				i, explain_refusal(profiler, i).text);
		else
			profiler->jobs_per_frame++;
	}
	/* The first job has to wake or reset the NPU, which says nothing about the model. */
	if (ethosu_mon_job_run(profiler->job, RUN_TIMEOUT_MS, &error))
		return failure("%s", error.message);
	recorder->sram_bytes = profiler->job->npu.sram_bytes;
	recorder->after_header = put_warnings;

	/* The option counts frames, and the measurement counts jobs. */
	recorder->options.inferences = MIN(recorder->options.inferences,
					   UINT64_MAX / profiler->jobs_per_frame) *
				       profiler->jobs_per_frame;
	recorder->jobs_per_turn = profiler->jobs_per_frame;
	return 0;
}

void profiler_name_process(struct profiler *profiler, pid_t pid)
{
	const struct app_event use = { .type = APP_MODEL_USE,
				       .pid = pid,
				       .time_ns = monotonic_ns() };

	recording_put_app_event(&profiler->recorder.writer, &use);
}

int profiler_read_back(const struct profiler *profiler, struct profile *profile)
{
	const struct recorder *recorder = &profiler->recorder;
	/* Opened anew, so that reading does not move the writer's position. */
	char *link = text_printf("/proc/self/fd/%d", recorder->writer.fd);
	const char *name = recorder->path ?: "the recording";
	FILE *file = fopen(link, "rbe");
	struct ethosu_mon_error error;
	int ret;

	free(link);
	if (!file)
		return failure("cannot read %s back: %s", name, strerror(errno));
	ret = profile_read(profile, file, name, &(struct profile_inputs){ 0 }, &error);
	return library_status(ret, &error);
}
