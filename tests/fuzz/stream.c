// SPDX-License-Identifier: MIT
#include <ethosu-mon.h>
#include <stdlib.h>

#include "fuzz.h"
#include "model/stream/refusal.h"

static void decode(const uint8_t *data, size_t size, const char *product)
{
	const struct ethosu_mon_operation *op;
	struct ethosu_mon_stream *stream;
	struct stream_refusal refusal;
	struct ethosu_mon_error error;
	size_t next = 0;

	if (ethosu_mon_stream_decode(data, size, product, &stream, &error))
		return;
	for (size_t i = 0; (op = ethosu_mon_stream_get_operation(stream, i)); i++) {
		if (op->offset < next || op->offset >= size || !op->name)
			abort();
		next = op->offset + 4;
	}
	ethosu_stream_explain_refusal(stream, &refusal);
	ethosu_mon_stream_free(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	decode(data, size, "u65");
	decode(data, size, "u85");
	return 0;
}
