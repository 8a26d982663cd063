// SPDX-License-Identifier: MIT
/* ethosu-mon profile: runs a model and reports on it, or ranks several builds. */
#include "cli/alloc.h"
#include "cli/vela_options.h"
#include "commands.h"
#include "measure/child.h"
#include "ranking.h"
#include "run.h"
#include "tables/profile_input.h"
#include "tables/view.h"
#include "units.h"

/* When it runs until the figures are precise, a short interval needs fewer runs. */
#define SHORT_INTERVAL_NS (25 * NS_PER_US)
#define INTERVAL_NS (100 * NS_PER_US)

static int profile_one(struct profiler *profiler, struct view *view)
{
	struct recorder *recorder = &profiler->recorder;
	struct options *options = &recorder->options;
	struct profile profile = { 0 };
	struct output output = { 0 };
	bool refused = false;
	int ret;

	if (!options->interval_ns)
		options->interval_ns = options_set_length(options) ? INTERVAL_NS :
								     SHORT_INTERVAL_NS;
	if (recorder->path && !output_is_file(recorder->path))
		return usage_error("--save needs a regular file, since the report is read from it");

	ret = output_open(&output, options->output);
	if (!ret)
		ret = profiler_run(profiler, options->operands[0], &refused);
	if (!ret)
		ret = profiler_read_back(profiler, &profile);
	if (!ret)
		ret = view_show(view, &profile, options->format, &output);
	if (!ret && options->strict)
		ret = profile_check_strictly(&profile);
	profile_free(&profile);
	/* The report on the rest of a refused model is kept. */
	return recorder_close(recorder, output_finish(&output, ret)) ?: refused ? EXIT_FAILURE : 0;
}

static void put_ranking(struct result *result, struct timed_build *builds, size_t count)
{
	struct value gain;

	rank_builds(builds, count);
	gain = build_gain(&builds[0], &builds[1]);
	if (is_clear_gain(gain))
		result_say(
			result, SAY_ANSWER,
			"%s is the fastest. It takes %.1f%% less NPU time than the next (+/- %.1f%%).",
			builds[0].path, 100 * gain.number, 100 * gain.margin);
	else if (value_is_known(gain))
		result_say(result, SAY_ANSWER,
			   "%s and %s are the fastest, with no clear difference.", builds[0].path,
			   builds[1].path);
	put_builds(result, builds, count, count);
}

static int profile_several(const struct recorder *recorder)
{
	static const char *const
		names[] = { [RESULT_TEXT] = "table", [RESULT_JSON] = "json", [RESULT_CSV] = "csv" };
	const struct options *options = &recorder->options;
	const char *wanted = format_at(&view_format_table, options->format)->name;
	size_t count = options->num_operands, format = 0;
	struct output output = { 0 };
	struct timed_build *builds;
	struct result *result;
	bool failed = false;

	while (format < ARRAY_SIZE(names) && strcmp(names[format] ?: "", wanted) != 0)
		format++;
	if (format == ARRAY_SIZE(names))
		return usage_error("several models give a table, json or csv, but not %s", wanted);
	if (recorder->path || recorder->files.database || recorder->files.per_layer)
		return usage_error("--save, --debug-db and --per-layer are for one model");
	if (output_open(&output, options->output) || output_begin(&output))
		return output_finish(&output, EXIT_FAILURE);

	builds = must_new(count, sizeof(*builds));
	for (size_t i = 0; i < count; i++) {
		builds[i] = untimed_build(must(strdup(options->operands[i])), i);
		if (child_was_signalled()) {
			builds[i].problem = "it was not run";
			continue;
		}
		print_note("Timing %s (%zu of %zu)", builds[i].path, i + 1, count);
		failed |= time_build(&builds[i], options) != 0;
	}
	result = result_open(output.file, format);
	put_ranking(result, builds, count);
	result_close(result);
	free_builds(builds, count);
	free(builds);
	return output_finish(&output, 0) ?: failed ? EXIT_FAILURE : 0;
}

int cmd_profile(int argc, char **argv)
{
	static struct profiler profiler;
	struct recorder *recorder = &profiler.recorder;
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
		.usage = "profile [OPTIONS] MODEL...",
		.about =
			"Runs a model on inputs of zeroes, and shows which layers take the time and what to\n"
			"change. MODEL is a .tflite file that Vela has compiled, or ExecuTorch's .pte file.\n"
			"It runs until the figures are precise, unless -t, -n or --inferences sets a length.\n"
			"Where the driver can count, it needs no kernel module, and runs the model\n"
			"at most 100 times.\n"
			"With several builds of a model, it times each and ranks them.\n"
			"To get the names of layers, run Vela with " VELA_FLAGS ".\n",
		.examples =
			"  ethosu-mon profile net_vela.tflite\n"
			"  ethosu-mon profile net_vela.tflite --save before.data -f html -o net.html\n"
			"  ethosu-mon profile old_vela.tflite new_vela.tflite\n",
		.takes = (TAKES_MEASUREMENT & ~TAKES_COMMAND) | TAKES_CLOCK,
		.format_table = view_format_table,
		.own = own,
		.min_operands = 1,
		.max_operands = SIZE_MAX,
	};

	options_parse(&syntax, argc, argv, &recorder->options);
	if (recorder->options.num_operands > 1)
		return profile_several(recorder);
	return profile_one(&profiler, &view);
}
