// SPDX-License-Identifier: MIT
/* Disturbs the emulated NPU. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/npu.h"
#include "common/npu_arguments.h"

struct call {
	unsigned int npu;
	enum ethosu_command command;
	const char *const *words;
	size_t count;
};

static int inject(const struct call *call)
{
	return npu_fault(call->npu, call->command);
}

static int steal(const struct call *call)
{
	return npu_steal(call->npu, call->words, call->count);
}

static int slow_port(const struct call *call)
{
	return npu_slow_port(call->npu, npu_number_argument(call->words[0], 1),
			     npu_number_argument(call->words[1], ETHOSU_MAX_SLOWDOWN));
}

static int set_number(const struct call *call)
{
	return npu_tell(call->npu, call->command, npu_number_argument(call->words[0], UINT32_MAX),
			0);
}

static int set_clock(const struct call *call)
{
	return npu_set_clock(call->npu, npu_number_argument(call->words[0], ETHOSU_CLOCK_MAX_HZ));
}

static int stall(const struct call *call)
{
	return npu_stall(call->npu, npu_time_argument(call->words[0]));
}

static int set_round_trip(const struct call *call)
{
	return npu_set_round_trip(call->npu, npu_time_argument(call->words[0]));
}

static int set_trace(const struct call *call)
{
	return npu_set_firmware_trace(call->npu, npu_number_argument(call->words[0], 1));
}

static int restart_firmware(const struct call *call)
{
	return call->npu ? -ENODEV : npu_restart_firmware();
}

static int crash_firmware(const struct call *call)
{
	return call->npu ? -ENODEV : npu_crash_firmware();
}

static int replace_firmware(const struct call *call)
{
	return call->npu ? -ENODEV : npu_start_other_firmware();
}

static int break_rule(const struct call *call)
{
	struct ethosu_access nowhere = { .offset = 0xff0, .log = true };

	return npu_access(call->npu, &nowhere);
}

#define ANY_NUMBER (-1)

static const struct kind {
	const char *name;
	const char *arguments;
	const char *effect;
	int (*apply)(const struct call *call);
	int count;
	enum ethosu_command command;
} kinds[] = {
	{ "reset", "", "a soft reset, now", inject, 0, ETHOSU_FAULT_RESET },
	{ "steal", "[EVENT...]", "someone else programs the PMU, now (at most an event a counter)",
	  steal, ANY_NUMBER, 0 },
	{ "release", "", "and switches it off again", inject, 0, ETHOSU_FAULT_RELEASE },
	{ "hang", "", "the next job stops half-way", inject, 0, ETHOSU_FAULT_HANG },
	{ "bus-error", "", "the next job faults half-way", inject, 0, ETHOSU_FAULT_BUS_ERROR },
	{ "slow-port", "PORT FACTOR", "memory on port 0 or 1 is 1 (normal) to 1000 times as slow",
	  slow_port, 2, 0 },
	{ "dram-latency", "CYCLES", "from the next job, a read from DRAM takes 0 to 100000 cycles",
	  set_number, 1, ETHOSU_FAULT_DRAM_LATENCY },
	{ "stale-reads", "N", "during jobs, one in N register reads repeats the last (0: none)",
	  set_number, 1, ETHOSU_FAULT_STALE_READS },
	{ "clock", "HZ", "the clock changes, to between 1 MHz and 4 GHz", set_clock, 1, 0 },
	{ "stall", "TIME", "every CPU keeps its interrupts off, for up to 2s", stall, 1, 0 },
	{ "round-trip", "TIME", "the firmware owner's messages take 0 to 1s (normal: 300us)",
	  set_round_trip, 1, 0 },
	{ "trace", "0|1", "with 0, the firmware is too old to write a QREAD trace", set_trace, 1,
	  0 },
	{ "restart", "", "the firmware is stopped and started", restart_firmware, 0, 0 },
	{ "crash", "", "the firmware crashes, and remoteproc recovers it", crash_firmware, 0, 0 },
	{ "other-firmware", "", "the Cortex-M33 now runs something else; restart undoes it",
	  replace_firmware, 0, 0 },
	{ "break-rule", "", "a hardware rule is broken, which fails the run", break_rule, 0, 0 },
	{ 0 },
};

static int usage(FILE *to, int status)
{
	fputs("Usage: npu-fault [-d NPU] KIND [ARGUMENT...]\n\n", to);
	for (const struct kind *kind = kinds; kind->name; kind++)
		fprintf(to, "  %-14s %-12s %s\n", kind->name, kind->arguments, kind->effect);
	return status;
}

static int apply(const struct kind *kind, const struct call *call)
{
	int ret = -EINVAL;

	if (kind->count == ANY_NUMBER || (size_t)kind->count == call->count)
		ret = kind->apply(call);
	if (ret == -EINVAL)
		errx(NPU_EXIT_USAGE, "usage: %s %s: %s", kind->name, kind->arguments, kind->effect);
	if (ret == -ENOENT)
		errx(NPU_EXIT_USAGE, "%s: this NPU lacks one of those events", kind->name);
	if (ret == -EAGAIN)
		errx(EXIT_FAILURE, "%s: the NPU is gated or in reset", kind->name);
	if (ret)
		errx(EXIT_FAILURE, "%s: %s", kind->name, strerror(-ret));
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	const char *device = "0";
	int option;

	while ((option = getopt_long(argc, argv, "d:h", known, NULL)) != -1) {
		if (option == 'h')
			return usage(stdout, EXIT_SUCCESS);
		if (option != 'd')
			return usage(stderr, NPU_EXIT_USAGE);
		device = optarg;
	}
	for (const struct kind *kind = kinds; optind < argc && kind->name; kind++) {
		struct call call = { .command = kind->command,
				     .words = (const char *const *)argv + optind + 1,
				     .count = argc - optind - 1 };

		if (strcmp(kind->name, argv[optind]) != 0)
			continue;
		call.npu = npu_device_argument(device);
		return apply(kind, &call);
	}
	return usage(stderr, NPU_EXIT_USAGE);
}
