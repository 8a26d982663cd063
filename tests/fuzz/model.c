// SPDX-License-Identifier: MIT
/* A .tflite or .pte file. What it gives must also come back from a recording. */
#include "fuzz.h"
#include "model/load.h"

static void check_round_trip(const struct model_facts *facts)
{
	struct model_facts copy = { 0 };
	uint8_t *bytes;
	size_t size;

	if (facts_encode(facts, &bytes, &size, NULL) || facts_decode(&copy, bytes, size, NULL) ||
	    copy.num_cpu_operators != facts->num_cpu_operators ||
	    copy.num_steps != facts->num_steps)
		abort();
	facts_free(&copy);
	free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct network network = { 0 };

	if (!network_load(&network, fuzz_file(data, size), &(struct vela_files){ 0 }, NULL, NULL)) {
		check_round_trip(&network.facts);
		network_label_rest(&network);
	}
	network_free(&network);
	return 0;
}
