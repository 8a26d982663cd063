// SPDX-License-Identifier: MIT
#include "fuzz.h"
#include "model/network.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct network network = { 0 };
	struct ethosu_mon_error error;
	struct ethosu_mon_model *model;

	if (ethosu_mon_model_open_memory(data, size, &model, &error))
		return 0;
	if (!network_add_model(&network, model, "fuzz", NULL))
		network_label_rest(&network);
	network_free(&network);
	ethosu_mon_model_close(model);
	return 0;
}
