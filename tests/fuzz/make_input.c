// SPDX-License-Identifier: MIT
/* Usage: make_input model|stream|log|SAMPLES. Writes a valid input of that kind to stdout. */
#include "../unit/common/simulation.h"
#include "common/demo_network.h"
#include "common/message.h"

#define SMALL_CYCLES 50000
/* With 100 us between samples, an inference of this network has about 4. */
#define LARGE_CYCLES 1000000
#define SAMPLES_PER_INFERENCE 4.25

static void write_log(const struct network_stream *stream)
{
	puts("Ethos_u qread profiling data.");
	for (size_t op = 0; op < stream->num_ops; op++)
		printf("index:%zu,qread:0x%x,status:0x1,cycle count:%zu\n", op,
		       stream->ops[op]->offset, op * 500);
}

static void write_recording(const struct network *network, double samples)
{
	FILE *file = simulate(&(struct simulation){
		.network = network,
		.events =
			"npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received",
		.inferences = (uint64_t)(samples / SAMPLES_PER_INFERENCE),
	});
	int byte;

	while ((byte = getc_unlocked(file)) != EOF)
		putchar_unlocked(byte);
	fclose(file);
}

int main(int argc, char **argv)
{
	const char *kind = argc == 2 ? argv[1] : "";
	double samples = strtod(kind, NULL);
	struct network network = { 0 };
	size_t size;
	void *model = must(demo_network_build("u65", 256, SMALL_CYCLES, &size));
	int ret = 0;

	add_demo_stream(&network, samples > 0 ? LARGE_CYCLES : SMALL_CYCLES);
	if (!strcmp(kind, "model"))
		fwrite(model, 1, size, stdout);
	else if (!strcmp(kind, "stream"))
		fwrite(ethosu_mon_stream_get_commands(network.streams->decoded), 1,
		       network.streams->size, stdout);
	else if (!strcmp(kind, "log"))
		write_log(network.streams);
	else if (samples > 0)
		write_recording(&network, samples);
	else
		ret = usage_error("usage: make_input model|stream|log|SAMPLES");
	network_free(&network);
	free(model);
	return ret;
}
