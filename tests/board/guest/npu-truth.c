// SPDX-License-Identifier: MIT
/* Prints what the emulated NPU itself knows, apart from its PMU registers. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/npu.h"
#include "common/npu_arguments.h"

static const char usage[] =
	"Usage: npu-truth [OPTION...] [NAME...]\n"
	"Prints each event's total since boot, one a line, all of one instant. Other names:\n"
	"reads, writes, dropped_writes, jobs_started, jobs, resets, power_offs, running,\n"
	"clock_on, power_on, firmware_on, firmware_boots, firmware_stuck, old_nxp_abi,\n"
	"clock_hz, config, counters, base, sram_bytes, owner, stale_reads, dram_latency.\n"
	"\n"
	"  -d, --device NPU   0 (default) or 1\n"
	"  --axi-chan VALUE   as a counter would see it with this PMCAXI_CHAN\n"
	"  --port-mask MASK   and with these U85 ports left out\n"
	"  --operations       print the totals of each operation, as CSV\n"
	"  --reset            then forget the operations so far\n";

static void print_beats(const uint64_t beats[2][2])
{
	for (int port = 0; port < 2; port++)
		printf(",%" PRIu64 ",%" PRIu64, beats[port][0], beats[port][1]);
}

static void print_operations(unsigned int npu)
{
	struct ethosu_operation_truth *rows;
	long count = npu_operations(npu, &rows);

	if (count == -EOVERFLOW)
		errx(EXIT_FAILURE, "more streams have run than the device records: use --reset");
	if (count < 0)
		errx(EXIT_FAILURE, "cannot list the operations: %s", strerror((int)-count));

	puts("stream,stream_bytes,offset,kind,runs,cycles,mac_active,"
	     "port0_read,port0_write,port1_read,port1_write,"
	     "own_port0_read,own_port0_write,own_port1_read,own_port1_write");
	for (const struct ethosu_operation_truth *row = rows; row < rows + count; row++) {
		printf("%u,%u,%u,%s,%u,%" PRIu64 ",%" PRIu64, row->stream, row->stream_bytes,
		       row->offset, row->kind, row->runs, row->cycles, row->mac_active);
		print_beats(row->beats);
		print_beats(row->own_beats);
		putchar('\n');
	}
	free(rows);
}

static void print_totals(unsigned int npu, const char *const *names, size_t count,
			 uint32_t axi_chan, uint32_t port_mask)
{
	uint64_t totals[ETHOSU_REQUEST_NAMES];
	int ret;

	if (count > ETHOSU_REQUEST_NAMES)
		errx(NPU_EXIT_USAGE, "at most %d names at a time", ETHOSU_REQUEST_NAMES);
	ret = npu_truths(npu, names, count, axi_chan, port_mask, totals);
	for (size_t i = 0; ret == -ENOENT && i < count; i++)
		if (npu_truths(npu, &names[i], 1, 0, 0, totals))
			errx(NPU_EXIT_USAGE, "this NPU has no event '%s'", names[i]);
	if (ret)
		errx(EXIT_FAILURE, "cannot ask the NPU: %s", strerror(-ret));
	for (size_t i = 0; i < count; i++)
		printf("%" PRIu64 "\n", totals[i]);
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "axi-chan", required_argument, NULL, 'c' },
		{ "port-mask", required_argument, NULL, 'm' },
		{ "operations", no_argument, NULL, 'o' },
		{ "reset", no_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	bool operations = false, reset = false;
	uint32_t axi_chan = 0, port_mask = 0;
	const char *device = "0";
	unsigned int npu;
	int option;

	while ((option = getopt_long(argc, argv, "d:h", known, NULL)) != -1) {
		switch (option) {
		case 'd':
			device = optarg;
			break;
		case 'c':
			axi_chan = npu_number_argument(optarg, 0x7ff);
			break;
		case 'm':
			port_mask = npu_number_argument(optarg, 0xf);
			break;
		case 'o':
			operations = true;
			break;
		case 'r':
			reset = true;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			return option == 'h' ? EXIT_SUCCESS : NPU_EXIT_USAGE;
		}
	}
	if (optind == argc && !operations && !reset)
		errx(NPU_EXIT_USAGE, "name an event; see --help");

	npu = npu_device_argument(device);
	print_totals(npu, (const char *const *)argv + optind, argc - optind, axi_chan, port_mask);
	if (operations)
		print_operations(npu);
	if (reset && npu_forget_operations(npu))
		errx(EXIT_FAILURE, "cannot forget the operations");
	return EXIT_SUCCESS;
}
