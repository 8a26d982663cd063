// SPDX-License-Identifier: MIT
#include "commands.h"
#include "common/message.h"
#include "common/vela_options.h"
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
		.options = { .interval_ns = DEFAULT_RECORDING_INTERVAL_NS,
			     .output = DEFAULT_RECORDING },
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
			"Records the NPU's jobs for `report` and `diff`, by default into " DEFAULT_RECORDING
			".\n"
			"A file that is there already is kept as FILE.old. It samples every 100us, and\n"
			"only while the NPU works; on NXP's BSP it takes the firmware's trace instead.\n"
			"The default events take turns on the counters, so give them 200 ms and 30 frames\n"
			"or more. COMMAND's frames, its command streams and the models that it opens are\n"
			"stored too. Use --model for a model that COMMAND does not read from a file.\n",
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
