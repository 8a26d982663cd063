// SPDX-License-Identifier: MIT
/* Usage: make_input KIND|SAMPLES. Writes a valid input of that kind to stdout. */
#include "../unit/common/model_files.h"
#include "../unit/common/simulation.h"
#include "cli/message.h"
#include "common/demo_network.h"
#include "model/formats/builtins.h"
#include "model/load.h"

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

static void write_span(struct byte_span span)
{
	fwrite(span.data, 1, span.size, stdout);
}

/* All is of size 1, like the stream of the fuzzer for facts. */
static struct byte_span make_plain_model(void)
{
	static const struct test_operator ops[] = {
		{ BUILTIN_PAD, { 0 }, .side = 1, .depth = 1 },
		{ BUILTIN_CONV_2D, { 1 }, .side = 1, .depth = 1 },
		{ BUILTIN_CONCATENATION, { 2, 2 }, .side = 1, .depth = 2 },
		{ BUILTIN_CONV_2D, { 3 }, .relu6 = true },
	};

	return make_tflite(ops, sizeof(ops) / sizeof(*ops), "");
}

static void write_facts(void)
{
	struct network network = { 0 };
	uint8_t *bytes;
	size_t size;

	if (network_load(&network, save_bytes("plain", make_plain_model()),
			 &(struct vela_files){ 0 }, NULL, NULL) ||
	    facts_encode(&network.facts, &bytes, &size, NULL))
		abort();
	write_span((struct byte_span){ bytes, size });
	free(bytes);
	network_free(&network);
	remove_scratch();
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
	else if (!strcmp(kind, "plain"))
		write_span(make_plain_model());
	else if (!strcmp(kind, "pte"))
		write_span(make_pte(PTE_IN_SEGMENT | PTE_BUNDLED));
	else if (!strcmp(kind, "tosa"))
		write_span(make_tosa("{\"aten_info\": {\"node_name\": \"conv\"}}"));
	else if (!strcmp(kind, "facts"))
		write_facts();
	else if (!strcmp(kind, "stream"))
		fwrite(ethosu_mon_stream_get_commands(network.streams->decoded), 1,
		       network.streams->size, stdout);
	else if (!strcmp(kind, "log"))
		write_log(network.streams);
	else if (samples > 0)
		write_recording(&network, samples);
	else
		ret = usage_error(
			"usage: make_input model|plain|pte|tosa|facts|stream|log|SAMPLES");
	network_free(&network);
	free(model);
	return ret;
}
