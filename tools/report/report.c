// SPDX-License-Identifier: MIT
#include "cli/frame_options.h"
#include "cli/message.h"
#include "cli/vela_options.h"
#include "commands.h"
#include "measure/recorder.h"
#include "tables/profile_input.h"
#include "tables/view.h"

int cmd_report(int argc, char **argv)
{
	struct profile_inputs inputs = { 0 };
	struct deadlines deadlines = { 0 };
	struct options options = { 0 };
	struct profile profile = { 0 };
	struct output output = { 0 };
	struct view view = { 0 };
	const char *path = NULL;
	const struct option_spec own[] = {
		{ "input", 'i', "FILE", "the same as FILE", option_input, &path },
		PID_OPTION(&inputs.pid),
		DEADLINES_OPTION(&deadlines),
		VIEW_OPTIONS(&view),
		{ "from", 0, "TIME", "start the trace this long after the recording's start",
		  option_start, &view.from_ns },
		{ "to", 0, "TIME", "end the trace there", option_time, &view.to_ns },
		VELA_OPTIONS(&inputs.files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "report [OPTIONS] [FILE]",
		.about =
			"Shows the frames, the layers and the advice for each model in a recording.\n"
			"FILE is " DEFAULT_RECORDING
			" by default. It can also be the profiling log of NXP's\n"
			"delegate. This command needs no NPU.\n",
		.examples = "  ethosu-mon report --model net_vela.tflite --all\n"
			    "  ethosu-mon report --layer 12\n"
			    "  ethosu-mon report --deadline 33ms -f frames -o frames.csv\n"
			    "  ethosu-mon report -f html -o profile.html\n",
		.takes = TAKES_OUTPUT | TAKES_MODELS | TAKES_CLOCK | TAKES_STRICT,
		.format_table = view_format_table,
		.own = own,
		.max_operands = 1,
	};
	int ret;

	options_parse(&syntax, argc, argv, &options);
	if (path && options.num_operands)
		return usage_error("give one recording, not both -i and FILE");
	path = options.num_operands ? options.operands[0] : path ?: DEFAULT_RECORDING;
	if (options.num_models) {
		inputs.model = options.models[0];
		inputs.other_models = &options.models[1];
		inputs.num_other_models = options.num_models - 1;
	}
	inputs.deadlines = deadlines.items;
	inputs.num_deadlines = deadlines.count;
	inputs.clock_hz = options.clock_hz;

	ret = output_open(&output, options.output);
	if (!ret)
		ret = profile_load(&profile, path, &inputs);
	if (!ret)
		ret = view_show(&view, &profile, options.format, &output);
	if (!ret && options.strict)
		ret = profile_check_strictly(&profile);
	profile_free(&profile);
	return output_finish(&output, ret);
}
