// SPDX-License-Identifier: MIT
/* Writes variants of the demo network, for this board's first NPU. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/demo_network.h"
#include "common/npu.h"
#include "common/npu_arguments.h"
#include "model/formats/model.h"

#define MAX_EXTRA_CHANNELS 64

static const char usage[] =
	"Usage: npu-network CYCLES EXTRA_CHANNELS >FILE\n"
	"Writes a demo network of roughly CYCLES, and then adds up to 64 channels to each layer.\n";

static unsigned long parse_number(const char *text, unsigned long limit)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (end == text || *end || number > limit)
		errx(NPU_EXIT_USAGE, "'%s' is not a number from 0 to %lu", text, limit);
	return number;
}

int main(int argc, char **argv)
{
	uint32_t config;
	size_t size;
	void *file;

	if (argc != 3) {
		fputs(usage, stderr);
		return NPU_EXIT_USAGE;
	}
	config = npu_truth(0, "config");
	file = demo_network_build_for_board(ethosu_config_product(config),
					    ethosu_config_macs(config),
					    parse_number(argv[1], 400000000),
					    parse_number(argv[2], MAX_EXTRA_CHANNELS), &size);
	if (!file)
		errx(EXIT_FAILURE, "cannot build the network");
	if (fwrite(file, 1, size, stdout) != size || fflush(stdout))
		err(EXIT_FAILURE, "cannot write the network");
	free(file);
	return 0;
}
