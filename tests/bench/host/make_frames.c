// SPDX-License-Identifier: MIT
/* Usage: make_frames COUNT. Writes a recording of that many frames, no two alike, to stdout. */
#include "../../unit/common/scenario.h"
#include "../../unit/common/simulation.h"
#include "cli/message.h"

#define PID 7

int main(int argc, char **argv)
{
	uint64_t count = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	struct network network = { 0 };
	struct scenario_stream stream = { PID, "app", &network, .address = 4096 };
	struct scenario *scenario;
	unsigned int seed = 1;
	FILE *file;
	int byte;

	if (!count)
		return usage_error("usage: make_frames COUNT");
	add_demo_stream(&network, 50000);
	scenario = scenario_new(SOURCE_EXACT_BOUNDARIES | SOURCE_HAS_COMMAND, 0);
	recording_put_model(&scenario->writer, &network);

	while (count--) {
		scenario_event(scenario, APP_FRAME_BEGIN, PID, 1);
		scenario_wait(scenario, 30000 + rand_r(&seed) % 20000);
		scenario->queued_ns = 10000 + rand_r(&seed) % 9000;
		stream.cycles = 50000 + rand_r(&seed) % 5000;
		/* On average, a frame has one sample. */
		scenario->has_no_samples = count % (network.num_ops + 1);
		scenario_run(scenario, &stream);
		scenario_wait(scenario, 30000 + rand_r(&seed) % 20000);
		scenario_event(scenario, APP_FRAME_END, PID, 1);
		scenario_wait(scenario, 1000000);
	}

	file = scenario_finish(scenario);
	while ((byte = getc_unlocked(file)) != EOF)
		putchar_unlocked(byte);
	fclose(file);
	network_free(&network);
	return 0;
}
