// SPDX-License-Identifier: MIT
/* Usage: decode_model CYCLES. Has libethosu-mon open a demo network of about that length. */
#include <ethosu-mon.h>
#include <stdlib.h>

#include "cli/message.h"
#include "common/demo_network.h"

int main(int argc, char **argv)
{
	struct ethosu_mon_model *model;
	struct ethosu_mon_error error;
	size_t size;
	void *file;
	int ret;

	if (argc != 2)
		return usage_error("usage: decode_model CYCLES");
	file = must(demo_network_build("u65", 256, strtoull(argv[1], NULL, 10), &size));
	ret = library_status(ethosu_mon_model_open_memory(file, size, &model, &error), &error);
	if (!ret) {
		printf("%zu operations\n",
		       ethosu_mon_stream_get_num_operations(ethosu_mon_model_get_stream(model, 0)));
		ethosu_mon_model_close(model);
	}
	free(file);
	return ret;
}
