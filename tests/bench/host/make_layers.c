// SPDX-License-Identifier: MIT
/* Usage: make_layers COUNT. Writes a recording of a model with at least that many layers to stdout. */
#include "../../unit/common/application.h"
#include "../../unit/common/simulation.h"
#include "cli/message.h"

#define CYCLES_PER_STREAM 10000000

int main(int argc, char **argv)
{
	uint64_t count = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
	struct network network = { 0 };
	FILE *file;
	int byte;

	if (!count)
		return usage_error("usage: make_layers COUNT");
	/* Streams of different lengths are easy to tell apart. */
	while (network.num_ops < count)
		add_demo_stream(&network, CYCLES_PER_STREAM + 200000 * network.num_streams);
	name_operations(&network, "large.tflite", "block/convolution_");

	file = simulate(&(struct simulation){
		.network = &network,
		.events =
			"npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received",
		.inferences = 30 * network.num_streams,
	});
	while ((byte = getc_unlocked(file)) != EOF)
		putchar_unlocked(byte);
	fclose(file);
	network_free(&network);
	return 0;
}
