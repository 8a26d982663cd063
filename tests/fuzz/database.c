// SPDX-License-Identifier: MIT
/* By its start, the input is tried as one of Vela's or ExecuTorch's files beside a good model. */
#include "fuzz.h"
#include "model/formats/flatbuffer.h"
#include "model/formats/torch_names.h"
#include "model/load.h"
#include "model/vela/vela_build.h"

static void load(const struct vela_files *files)
{
	struct network network = { 0 };

	if (!network_load(&network, getenv("FUZZ_MODEL"), files, NULL, NULL))
		network_label_rest(&network);
	network_free(&network);
}

static void name_from_torch(const char *graph, const char *records)
{
	struct layer layer = { .operator_name = "Conv2D", .name = "conv_out", .source_index = 1 };
	struct network network = { 0 };

	network_add_layer(&network, &layer);
	torch_name_layers(&network, graph, records, NULL);
	network_free(&network);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct byte_span input = { data, size };
	const char *path = fuzz_file(data, size);
	struct build summary = { 0 };

	if (fb_has_identifier(input, "TOSA"))
		name_from_torch(path, NULL);
	else if (span_starts_with(input, "["))
		name_from_torch(NULL, path);
	else if (span_starts_with(input, "<"))
		load(&(struct vela_files){ .database = path });
	else if (span_starts_with(input, "experiment"))
		build_read_summary(&summary, path, NULL);
	else
		load(&(struct vela_files){ .database = "tests/unit/data/demo_debug.xml",
					   .per_layer = path });
	build_free(&summary);
	return 0;
}
