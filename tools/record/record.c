// SPDX-License-Identifier: MIT
#include "commands.h"
#include "common/message.h"
#include "common/vela_options.h"
#include "recorder.h"
#include "units.h"

int cmd_record(int argc, char **argv)
{
	static struct recorder recorder = {
		.options = { .interval_ns = DEFAULT_RECORDING_INTERVAL_NS,
			     .output = DEFAULT_RECORDING },
		.inferences_per_turn = 4,
		.turn_latency_ns = 20 * NS_PER_MS,
	};
	const struct option_spec own[] = {
		{ "max-size", 0, "SIZE", "stop before the file outgrows this, such as 100M",
		  option_size, &recorder.writer.max_size },
		VELA_OPTIONS(&recorder.files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "record [OPTIONS] [-- COMMAND]",
		.about =
			"Records inferences for `report` and `diff`, by default into " DEFAULT_RECORDING
			".\n"
			"A file that is there already is kept as FILE.old. It samples every 100us, and\n"
			"only while the NPU works. The default events take turns on the counters, so give\n"
			"them 200 ms and 30 inferences or more. The commands that COMMAND gives to\n"
			"accel/ethosu are stored too; --model adds the names of their layers.\n",
		.examples = "  ethosu-mon record -- ./my-app\n"
			    "  ethosu-mon record --model net_vela.tflite -t 10s -o field.data\n",
		.takes = TAKES_MEASUREMENT | TAKES_MODEL | TAKES_CLOCK,
		.own = own,
	};
	int ret;

	options_parse(&syntax, argc, argv, &recorder.options);
	recorder.path = recorder.options.output;
	ret = recorder_open(&recorder) ?: recorder_finish(&recorder, recorder_run(&recorder));
	if (recorder.measurement.measured && !recorder.measurement.status->inferences)
		print_warning("no inference ran, so there is nothing to report");
	return recorder_close(&recorder, ret);
}
