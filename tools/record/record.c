// SPDX-License-Identifier: MIT
#include "cli/message.h"
#include "cli/vela_options.h"
#include "commands.h"
#include "last.h"
#include "units.h"

#define ONLY_TOTALS "the report will have frames and totals but no layers"

/* What is known before the first job is said then, so that nobody records for an hour in vain. */
static int warn_at_start(struct recorder *recorder)
{
	struct measurement *m = &recorder->measurement;

	if (!m->source->info->samples_in_jobs)
		measure_warn(
			m, "no_samples",
			"the module takes no samples inside jobs on this board, so " ONLY_TOTALS
			". For layers, start the application with `record -- COMMAND`, or run "
			"`ethosu-mon profile MODEL`");
	return 0;
}

/* A program that runs already shows only the model that it has mapped, at its first job. */
static int warn_of_no_model(struct recorder *recorder)
{
	const struct source *source = recorder->measurement.source;
	static bool has_looked;

	if (has_looked || recorder->options.command || !source->status->inferences)
		return 0;
	has_looked = true;
	if (!recorder->has_streams && source->info->samples_in_jobs)
		print_warning(
			"no compiled model was found in the program that runs, so " ONLY_TOTALS
			". For layers, give --model here or to `report`, or start the "
			"application with `record -- COMMAND`");
	return 0;
}

static void sum_up(struct recorder *recorder)
{
	const struct measurement *m = &recorder->measurement;

	if (m->frames && m->plan.frames->deadlines.count)
		print_note("Frames that are known to have missed their deadline: %s",
			   format_count(measure_missed_deadlines(m)).text);
	measure_print_cost(m);

	if (recorder->writer.error || recorder->writer.full)
		return;
	warn_of_no_model(recorder);
	if (!m->source->status->inferences && !recorder->writer.open_job_ns)
		print_warning("no job ran on the NPU");
	else if (recorder->options.command && !recorder->has_streams)
		print_warning(
			"neither commands nor a compiled model were captured from COMMAND, so "
			"give --model to `report`. Note that " SHIM_LIMITS);
}

static int record(struct last_stretch *last)
{
	struct recorder *recorder = &last->recorder;
	int ret = last->length_ns ? last_prepare(last) : 0;

	ret = ret ?: recorder_open(recorder) ?: recorder_run(recorder);
	ret = last->length_ns ? last_finish(last, ret) : recorder_finish(recorder, ret);
	if (recorder->measurement.run.measured)
		sum_up(recorder);
	return recorder_close(recorder, ret);
}

int cmd_record(int argc, char **argv)
{
	static struct frame_choices choices;
	static struct last_stretch last = {
		.recorder = {
			.options = { .interval_ns = 100 * NS_PER_US, .output = DEFAULT_RECORDING },
			.jobs_per_turn = 4,
			.after_header = warn_at_start,
			.after_batch = warn_of_no_model,
			.measurement.plan.frames = &choices,
		},
	};
	struct recorder *recorder = &last.recorder;
	const struct option_spec own[] = {
		FRAME_OPTIONS(&choices),
		{ "last", 0, "TIME", "keep only this much, and save it when a deadline is missed",
		  option_time, &last.length_ns },
		{ "max-files", 0, "N", "with --last, write at most FILE.1 to FILE.N; by default 10",
		  option_positive, &last.max_files },
		{ "max-size", 0, "SIZE", "stop before the file outgrows this, such as 100M",
		  option_size, &recorder->writer.max_size },
		VELA_OPTIONS(&recorder->files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "record [OPTIONS] [-- COMMAND]",
		.about =
			"Records what COMMAND does on the NPU, for `report` and `diff`. The default file is\n" DEFAULT_RECORDING
			". If the file exists, the old one is kept as FILE.old.\n"
			"It takes a sample every 100 us while the NPU works. On NXP's BSP it uses the\n"
			"firmware's trace instead. Record at least 30 frames and 200 ms of NPU time.\n"
			"It finds the models that COMMAND opens. If it misses one, give --model.\n"
			"With --last, it writes a file only for a missed deadline, a hung job or SIGUSR2.\n",
		.examples =
			"  ethosu-mon record --warmup 1 -- ./my-app\n"
			"  ethosu-mon record --model net_vela.tflite -t 10s -o field.data\n"
			"  ethosu-mon record --last 2s --deadline 33ms -o late.data -- ./my-app\n",
		.takes = TAKES_MEASUREMENT | TAKES_MODELS | TAKES_CLOCK,
		.own = own,
	};

	options_parse(&syntax, argc, argv, &recorder->options);
	if (last.max_files && !last.length_ns)
		return usage_error("--max-files needs --last");
	last.max_files = last.max_files ?: DEFAULT_MAX_FILES;
	recorder->path = recorder->options.output;
	return record(&last);
}
