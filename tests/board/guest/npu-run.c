// SPDX-License-Identifier: MIT
/* Runs inferences on the virtual board. */
#include <err.h>
#include <errno.h>
#include <ethosu-marks.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/npu.h"
#include "common/npu_arguments.h"
#include "common/timing.h"

#define MAX_QUEUE 300
#define MAX_TRACE_RECORDS 1000000

static const char usage[] =
	"Usage: npu-run [OPTION...] MODEL\n"
	"Runs a Vela model, 'demo' or 'demo:TIME' through the NPU's owner.\n"
	"\n"
	"  -n, --count N         inferences (default 1)\n"
	"  -d, --device NPU      0 (default) or 1\n"
	"  --gap TIME            pause between inferences, and between a model's streams\n"
	"  --queue N             N inferences at once, so N times as many in all\n"
	"  --keep-going          go on after a failed inference; restart NXP's firmware if need be\n"
	"  --latency             print the median and mean time from submit to done\n"
	"  --marks               mark each inference as a frame, with ethosu-marks.h\n"
	"  --stage TIME          begin each frame with a pause, marked as the stage 'prepare'\n"
	"  --perfmon[=global] EVENT,...\n"
	"                        count through the owner's own interface ('' for cycles alone)\n"
	"  --save FILE           write the demo network to FILE, and run nothing\n"
	"\n"
	"These print the lines of the vendor's own program, for each job:\n"
	"  --pmu EVENT,...       its counts (NXP and direct drive)\n"
	"  --cycle-counter       its cycles (NXP and direct drive)\n"
	"  --profiling[=RECORDS] its cycles and QREAD trace (NXP; default 2048 records)\n"
	"\n"
	"On NXP's boards it makes the ioctls of NXP's delegate, or with\n"
	"  --whole-model         those of inference_runner\n";

struct options {
	const char *model;
	const char *device;
	const char *save;
	uint64_t count;
	uint64_t gap_ns;
	uint64_t stage_ns;
	unsigned int queue;
	bool marks;
	bool keep_going;
	bool latency;
	bool perfmon;
	struct npu_application application;
};

/* One thread, with a workload of its own */
struct lane {
	const struct options *options;
	struct npu_workload *workload;
	pthread_t thread;
	uint64_t *times_ns;
	size_t timed;
};

static void parse_events(struct npu_application *application, char *list)
{
	char *rest;

	for (char *name = strtok_r(list, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
		if (application->num_events == ETHOSU_MAX_COUNTERS)
			errx(NPU_EXIT_USAGE, "more events than the NPU has counters");
		application->events[application->num_events++] = name;
	}
}

static void parse_perfmon(struct options *options, const char *scope, char *list)
{
	if (!list || (scope && strcmp(scope, "global") != 0))
		errx(NPU_EXIT_USAGE, "use --perfmon EVENT,... or --perfmon=global EVENT,...");
	options->perfmon = true;
	options->application.count_cycles = true;
	options->application.global_perfmon = scope;
	parse_events(&options->application, list);
}

static unsigned int positive_argument(const char *text, uint64_t max)
{
	uint64_t number = npu_number_argument(text, max);

	if (!number)
		errx(NPU_EXIT_USAGE, "'%s' is too few", text);
	return number;
}

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "count", required_argument, NULL, 'n' },
		{ "device", required_argument, NULL, 'd' },
		{ "gap", required_argument, NULL, 'g' },
		{ "keep-going", no_argument, NULL, 'k' },
		{ "latency", no_argument, NULL, 'l' },
		{ "marks", no_argument, NULL, 'm' },
		{ "stage", required_argument, NULL, 'S' },
		{ "perfmon", optional_argument, NULL, 'p' },
		{ "save", required_argument, NULL, 's' },
		{ "queue", required_argument, NULL, 'q' },
		{ "pmu", required_argument, NULL, 'e' },
		{ "cycle-counter", no_argument, NULL, 'c' },
		{ "profiling", optional_argument, NULL, 't' },
		{ "whole-model", no_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct npu_application *application = &options->application;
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
		case 'm':
			options->marks = true;
			break;
		case 'S':
			options->stage_ns = npu_time_argument(optarg);
			options->marks = true;
			break;
		case 'p':
			parse_perfmon(options, optarg, argv[optind++]);
			break;
		case 's':
			options->save = optarg;
			break;
		case 'q':
			options->queue = positive_argument(optarg, MAX_QUEUE);
			break;
		case 'e':
			parse_events(application, optarg);
			application->log = true;
			break;
		case 't':
			application->trace_records = optarg ? positive_argument(optarg,
										MAX_TRACE_RECORDS) :
							      NXP_TRACE_RECORDS;
			application->count_cycles = application->log = true;
			break;
		case 'c':
			application->count_cycles = application->log = true;
			break;
		case 'w':
			application->whole_models = 1;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? EXIT_SUCCESS : NPU_EXIT_USAGE);
		}
	}
	if (!options->model)
		errx(NPU_EXIT_USAGE, "name a model, or 'demo'; see --help");
	application->never_recover = !options->keep_going;
	/* inference_runner queues from one thread. */
	if (application->whole_models) {
		application->whole_models = options->queue;
		options->queue = 1;
	}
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

/* TensorFlow Lite keeps its model mapped, which shows it to a tool that attaches. */
static void keep_mapped(const char *model)
{
	int fd = open(model, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	if (mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %s", model);
	close(fd);
}

static uint64_t begin_frame(const struct options *options)
{
	uint64_t frame = options->marks ? ethosu_frame_begin(basename(options->model)) : 0;

	if (options->stage_ns) {
		struct ethosu_stage stage = ethosu_stage_begin(frame, "prepare");

		timing_pause(options->stage_ns);
		ethosu_stage_end(stage);
	}
	return frame;
}

/* Returns the time that its streams took, or 0 if the NPU failed one. */
static uint64_t run_inference(struct npu_workload *workload, const struct options *options)
{
	uint64_t frame = begin_frame(options), busy_ns = 0;
	struct ethosu_mon_error error;

	for (size_t stream = 0; stream < npu_workload_streams(workload); stream++) {
		uint64_t start_ns;
		int ret;

		timing_pause(stream ? options->gap_ns : 0);
		start_ns = timing_now_ns();
		ret = npu_workload_run_stream(workload, stream, &error);
		busy_ns += timing_now_ns() - start_ns;
		if (!ret)
			continue;
		ethosu_frame_fail(frame);
		if (ret != -EIO || !options->keep_going)
			errx(EXIT_FAILURE, "%s", error.message);
		warnx("%s", error.message);
		return 0;
	}
	ethosu_frame_end(frame);
	return busy_ns;
}

static void *run_lane(void *argument)
{
	struct lane *lane = argument;
	const struct options *options = lane->options;

	for (uint64_t i = 0; i < options->count; i++) {
		uint64_t busy_ns;

		timing_pause(i ? options->gap_ns : 0);
		busy_ns = run_inference(lane->workload, options);
		if (options->latency && busy_ns)
			lane->times_ns[lane->timed++] = busy_ns;
	}
	return NULL;
}

static void run_lanes(struct lane *lanes, const struct options *options)
{
	size_t room = options->latency ? options->count : 0, timed = 0;
	uint64_t *times_ns = calloc(options->queue * room + 1, sizeof(*times_ns));

	if (!times_ns)
		err(EXIT_FAILURE, "cannot keep so many latencies");
	for (unsigned int i = 0; i < options->queue; i++) {
		lanes[i].options = options;
		lanes[i].times_ns = times_ns + i * room;
		if (i && pthread_create(&lanes[i].thread, NULL, run_lane, &lanes[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	run_lane(&lanes[0]);
	for (unsigned int i = 0; i < options->queue; i++) {
		if (i)
			pthread_join(lanes[i].thread, NULL);
		memmove(times_ns + timed, lanes[i].times_ns, lanes[i].timed * sizeof(*times_ns));
		timed += lanes[i].timed;
	}
	timing_print_latency(times_ns, timed);
	free(times_ns);
}

static void print_perfmon(const struct lane *lanes, const struct options *options)
{
	const struct npu_application *application = &options->application;
	uint64_t sums[ETHOSU_MAX_COUNTERS + 1] = { 0 }, totals[ETHOSU_MAX_COUNTERS + 1];
	struct ethosu_mon_error error;

	for (unsigned int lane = 0; lane < options->queue; lane++) {
		if (npu_workload_read_totals(lanes[lane].workload, totals, &error))
			errx(EXIT_FAILURE, "%s", error.message);
		for (size_t i = 0; i <= application->num_events; i++)
			sums[i] += totals[i];
	}
	for (size_t i = 0; i < application->num_events; i++)
		printf("%s %" PRIu64 "\n", application->events[i], sums[i]);
	printf("cycles %" PRIu64 "\n", sums[application->num_events]);
}

int main(int argc, char **argv)
{
	struct options options = { .device = "0", .count = 1, .queue = 1 };
	struct lane lanes[MAX_QUEUE] = { 0 };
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
	for (unsigned int i = 0; i < options.queue; i++)
		if (npu_workload_open_as(&options.application, npu, options.model,
					 &lanes[i].workload, &error))
			errx(EXIT_FAILURE, "%s", error.message);
	keep_mapped(options.model);
	run_lanes(lanes, &options);
	if (options.perfmon)
		print_perfmon(lanes, &options);
	for (unsigned int i = 0; i < options.queue; i++)
		npu_workload_close(lanes[i].workload);
	return EXIT_SUCCESS;
}
