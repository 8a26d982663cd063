// SPDX-License-Identifier: MIT
#include "cli/message.h"
#include "cli/vela_options.h"
#include "commands.h"
#include "recorder.h"
#include "units.h"

#define ONLY_TOTALS "the report will have frames and totals but no layers"

/* What is known before the first job is said then, so that nobody records for an hour in vain. */
static int warn_at_start(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;

	if (!m->info->samples_in_jobs)
		measure_warn(
			m, "no_samples",
			"the module takes no samples inside jobs on this board, so " ONLY_TOTALS
			". For layers, start the application with `record -- COMMAND`, or run "
			"`ethosu-mon profile MODEL`");
	else if (!recorder->options.command && !recorder->has_streams)
		print_warning(
			"a program that runs already does not show its commands, so " ONLY_TOTALS
			". For layers, give a model that Vela has compiled with --model, here or to "
			"`report`, or start the application with `record -- COMMAND`");
	return 0;
}

static int warn_at_end(struct recorder *recorder, int ret)
{
	const struct measurement *m = &recorder->measurement;

	if (!m->measured || recorder->writer.error || recorder->writer.full)
		return ret;
	if (!m->status->inferences)
		print_warning("no job ran on the NPU");
	else if (recorder->options.command && !recorder->has_streams)
		print_warning(
			"neither commands nor a compiled model were captured from COMMAND, so "
			"give --model to `report`. Note that " SHIM_LIMITS);
	return ret;
}

int cmd_record(int argc, char **argv)
{
	static struct recorder recorder = {
		.options = { .interval_ns = 100 * NS_PER_US, .output = DEFAULT_RECORDING },
		.inferences_per_turn = 4,
		.turn_latency_ns = 20 * NS_PER_MS,
		.after_header = warn_at_start,
	};
	const struct option_spec own[] = {
		{ "warmup", 0, "N", "have reports leave out the first N frames of each model",
		  option_count, &recorder.warmup },
		{ "max-size", 0, "SIZE", "stop before the file outgrows this, such as 100M",
		  option_size, &recorder.writer.max_size },
		VELA_OPTIONS(&recorder.files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "record [OPTIONS] [-- COMMAND]",
		.about =
			"Records what COMMAND does on the NPU, for `report` and `diff`. The default file is\n" DEFAULT_RECORDING
			". If the file exists, the old one is kept as FILE.old.\n"
			"It takes a sample every 100 us while the NPU works. On NXP's BSP it uses the\n"
			"firmware's trace instead. Record at least 30 frames and 200 ms of NPU time.\n"
			"It finds the models that COMMAND opens. If it misses one, give --model.\n",
		.examples = "  ethosu-mon record --warmup 1 -- ./my-app\n"
			    "  ethosu-mon record --model net_vela.tflite -t 10s -o field.data\n",
		.takes = TAKES_MEASUREMENT | TAKES_MODEL | TAKES_CLOCK,
		.own = own,
	};
	int ret;

	options_parse(&syntax, argc, argv, &recorder.options);
	recorder.path = recorder.options.output;
	ret = recorder_open(&recorder);
	if (!ret)
		ret = recorder_finish(&recorder, recorder_run(&recorder));
	return recorder_close(&recorder, warn_at_end(&recorder, ret));
}
