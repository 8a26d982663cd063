// SPDX-License-Identifier: MIT
/* ethosu-mon profile: runs a model, records it and reports. */
#include "cli/profile_input.h"
#include "cli/vela_options.h"
#include "commands.h"
#include "report/view.h"
#include "sampled.h"
#include "traced.h"
#include "units.h"

/* When it runs until the figures are precise, a short interval needs fewer runs. */
#define SHORT_INTERVAL_NS (25 * NS_PER_US)
#define INTERVAL_NS (100 * NS_PER_US)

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

static int measure(struct profiler *profiler)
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
		return failure(
			"`profile` cannot start jobs through this board's driver. Run "
			"`ethosu-mon record --model %s -- YOUR_APP` and then `ethosu-mon report`",
			path);

	ret = m->source->by_driver ? traced_measure(profiler) : sampled_measure(profiler);
	ret = recorder_finish(recorder, ret);
	ethosu_mon_job_free(profiler->job);
	return ret ? ret : m->run.command_status;
}

static int report(const struct profiler *profiler, struct view *view, struct output *output)
{
	const struct options *options = &profiler->recorder.options;
	struct profile profile = { 0 };
	int ret = profiler_read_back(profiler, &profile);

	if (!ret)
		ret = view_show(view, &profile, options->format, output);
	if (!ret)
		ret = check_strict(&profile, options->strict);
	profile_free(&profile);
	return ret;
}

int cmd_profile(int argc, char **argv)
{
	static struct profiler profiler = {
		.recorder = { .measurement.plan.source.own_model = true },
	};
	struct recorder *recorder = &profiler.recorder;
	struct options *options = &recorder->options;
	struct output output = { 0 };
	struct view view = { 0 };
	const struct option_spec own[] = {
		{ "save", 0, "FILE", "keep the recording, for `report` and `diff`", option_text,
		  &recorder->path },
		{ "max-size", 0, "SIZE", "stop before the recording outgrows this", option_size,
		  &recorder->writer.max_size },
		VIEW_OPTIONS(&view),
		VELA_OPTIONS(&recorder->files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "profile [OPTIONS] MODEL",
		.about =
			"Runs a model on inputs of zeroes, and shows which layers take the time and what to\n"
			"change. MODEL is a .tflite file that Vela has compiled, or ExecuTorch's .pte file.\n"
			"It runs until the figures are precise, unless -t, -n or --inferences sets a length.\n"
			"Where the driver can count, it needs no kernel module, and runs the model\n"
			"at most 100 times.\n"
			"To get the names of layers, run Vela with " VELA_FLAGS ".\n",
		.examples =
			"  ethosu-mon profile net_vela.tflite\n"
			"  ethosu-mon profile net_vela.tflite --save before.data -f html -o net.html\n",
		.takes = (TAKES_MEASUREMENT & ~TAKES_COMMAND) | TAKES_CLOCK,
		.format_table = view_format_table,
		.own = own,
		.min_operands = 1,
		.max_operands = 1,
	};
	int ret;

	options_parse(&syntax, argc, argv, options);
	options->model = options->operands[0];
	options->models[options->num_models++] = options->model;
	if (!options->interval_ns)
		options->interval_ns = options_set_length(options) ? INTERVAL_NS :
								     SHORT_INTERVAL_NS;

	if (recorder->path && !output_is_file(recorder->path))
		return usage_error("--save needs a regular file, since the report is read from it");

	ret = output_open(&output, options->output);
	if (!ret)
		ret = recorder_open(recorder);
	if (!ret)
		ret = measure(&profiler);
	if (!ret)
		ret = report(&profiler, &view, &output);
	return recorder_close(recorder, output_finish(&output, ret));
}
