// SPDX-License-Identifier: MIT
/* A model's facts as a recording holds them, which are then matched to a captured stream. */
#include "fuzz.h"
#include "model/load.h"
#include "model/stream/stream_commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t commands[] = { OP_CONV, OP_POOL, OP_POOL, OP_STOP };
	struct network network = { 0 }, captured = { 0 };

	if (network_add_stream(&captured, "u65", commands, sizeof(commands), NULL))
		abort();
	if (!facts_decode(&network.facts, data, size, NULL))
		network_adopt_streams(&network, &captured, NULL);
	network_free(&network);
	network_free(&captured);
	return 0;
}
