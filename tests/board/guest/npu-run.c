// SPDX-License-Identifier: MIT
/* Runs inferences on the virtual board. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "common/npu.h"
#include "common/npu_arguments.h"

#define NS_PER_S 1000000000

static const char usage[] =
	"Usage: npu-run [OPTION...] MODEL\n"
	"Runs a Vela model, 'demo' or 'demo:TIME' through the NPU's owner.\n"
	"\n"
	"  -n, --count N         inferences (default 1)\n"
	"  -d, --device NPU      0 (default) or 1\n"
	"  --gap TIME            pause between inferences, and between a model's streams\n"
	"  --keep-going          go on after an inference that the NPU failed\n"
	"  --latency             print the median and mean time from submit to done\n"
	"  --perfmon[=global] EVENT,...\n"
	"                        count through the owner's own interface ('' for cycles alone)\n"
	"  --save FILE           write the demo network to FILE, and run nothing\n";

struct options {
	const char *model;
	const char *device;
	const char *save;
	uint64_t count;
	uint64_t gap_ns;
	bool keep_going;
	bool latency;
	bool perfmon;
	bool global;
	size_t num_events;
	const char *events[ETHOSU_MAX_COUNTERS];
};

static void parse_perfmon(struct options *options, const char *scope, char *list)
{
	char *rest;

	if (!list || (scope && strcmp(scope, "global") != 0))
		errx(NPU_EXIT_USAGE, "use --perfmon EVENT,... or --perfmon=global EVENT,...");
	options->perfmon = true;
	options->global = scope;
	for (char *name = strtok_r(list, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
		if (options->num_events == ETHOSU_MAX_COUNTERS)
			errx(NPU_EXIT_USAGE, "more events than the NPU has counters");
		options->events[options->num_events++] = name;
	}
}

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "count", required_argument, NULL, 'n' },
		{ "device", required_argument, NULL, 'd' },
		{ "gap", required_argument, NULL, 'g' },
		{ "keep-going", no_argument, NULL, 'k' },
		{ "latency", no_argument, NULL, 'l' },
		{ "perfmon", optional_argument, NULL, 'p' },
		{ "save", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "-n:d:h", known, NULL)) != -1) {
		switch (option) {
		case 1:
			if (options->model)
				errx(NPU_EXIT_USAGE, "'%s' would be a second model", optarg);
			options->model = optarg;
			break;
		case 'n':
			options->count = npu_number_argument(optarg, UINT32_MAX);
			break;
		case 'd':
			options->device = optarg;
			break;
		case 'g':
			options->gap_ns = npu_time_argument(optarg);
			break;
		case 'k':
			options->keep_going = true;
			break;
		case 'l':
			options->latency = true;
			break;
		case 'p':
			parse_perfmon(options, optarg, argv[optind++]);
			break;
		case 's':
			options->save = optarg;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? EXIT_SUCCESS : NPU_EXIT_USAGE);
		}
	}
	if (!options->model)
		errx(NPU_EXIT_USAGE, "name a model, or 'demo'; see --help");
}

static void save_demo(unsigned int npu, const struct options *options)
{
	struct ethosu_mon_error error;
	size_t size;
	void *demo;
	FILE *file;

	if (npu_build_demo(npu, options->model, &demo, &size, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	file = fopen(options->save, "we");
	if (!file || fwrite(demo, size, 1, file) != 1 || fclose(file))
		err(EXIT_FAILURE, "cannot write %s", options->save);
	free(demo);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void pause_for(uint64_t ns)
{
	struct timespec left = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };

	if (ns)
		TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

/* Returns the time that its streams took, or 0 if the NPU failed one. */
static uint64_t run_inference(struct npu_workload *workload, const struct options *options)
{
	struct ethosu_mon_error error;
	uint64_t busy_ns = 0;

	for (size_t stream = 0; stream < npu_workload_streams(workload); stream++) {
		uint64_t start_ns;
		int ret;

		pause_for(stream ? options->gap_ns : 0);
		start_ns = now_ns();
		ret = npu_workload_run_stream(workload, stream, &error);
		busy_ns += now_ns() - start_ns;
		if (!ret)
			continue;
		if (ret != -EIO || !options->keep_going)
			errx(EXIT_FAILURE, "%s", error.message);
		warnx("%s", error.message);
		return 0;
	}
	return busy_ns;
}

static int compare_times(const void *a, const void *b)
{
	const uint64_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static void print_latency(uint64_t *times_ns, size_t count)
{
	uint64_t sum_ns = 0;

	qsort(times_ns, count, sizeof(*times_ns), compare_times);
	for (size_t i = 0; i < count; i++)
		sum_ns += times_ns[i];
	printf("latency_median_ns %" PRIu64 "\nlatency_mean_ns %" PRIu64 "\n",
	       (times_ns[(count - 1) / 2] + times_ns[count / 2]) / 2, sum_ns / count);
}

static void run_inferences(struct npu_workload *workload, const struct options *options)
{
	uint64_t *times_ns = calloc(options->latency ? options->count + 1 : 1, sizeof(*times_ns));
	size_t timed = 0;

	if (!times_ns)
		err(EXIT_FAILURE, "cannot keep so many latencies");
	for (uint64_t i = 0; i < options->count; i++) {
		pause_for(i ? options->gap_ns : 0);
		times_ns[timed] = run_inference(workload, options);
		timed += options->latency && times_ns[timed];
	}
	if (timed)
		print_latency(times_ns, timed);
	free(times_ns);
}

static void print_perfmon(struct npu_workload *workload, const struct options *options)
{
	uint64_t totals[ETHOSU_MAX_COUNTERS + 1];
	struct ethosu_mon_error error;

	if (npu_workload_read_perfmon(workload, totals, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	for (size_t i = 0; i < options->num_events; i++)
		printf("%s %" PRIu64 "\n", options->events[i], totals[i]);
	printf("cycles %" PRIu64 "\n", totals[options->num_events]);
}

int main(int argc, char **argv)
{
	struct options options = { .device = "0", .count = 1 };
	struct npu_workload *workload;
	struct ethosu_mon_error error;
	unsigned int npu;

	parse_options(argc, argv, &options);
	npu = npu_device_argument(options.device);
	if (options.save) {
		save_demo(npu, &options);
		return EXIT_SUCCESS;
	}

	/* With the usual slack, the gaps would end in step with a sampler's timer. */
	prctl(PR_SET_TIMERSLACK, 1);
	if (npu_workload_open(npu, options.model, &workload, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	if (options.perfmon &&
	    npu_workload_start_perfmon(workload, options.events, options.num_events, options.global,
				       &error))
		errx(EXIT_FAILURE, "%s", error.message);
	run_inferences(workload, &options);
	if (options.perfmon)
		print_perfmon(workload, &options);
	npu_workload_close(workload);
	return EXIT_SUCCESS;
}
