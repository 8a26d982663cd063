// SPDX-License-Identifier: MIT
/* Runs a model in a child process, records it until the figures are good enough, and reports. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

#include "common/alloc.h"
#include "commands.h"
#include "common/profile_input.h"
#include "common/vela_options.h"
#include "record/recorder.h"
#include "units.h"
#include "report/view.h"

#define STAGE_LIMIT_NS (20 * NS_PER_S)
#define RUN_TIMEOUT_MS 30000

/* The first stage ends once every share is known to this. */
#define SHARE_MARGIN 0.004
/* The second ends once the bytes of each layer above this share are known to that. */
#define MAIN_LAYER_SHARE 0.018
#define BYTES_MARGIN 0.03
/* Margins are not trusted on less. */
#define MIN_INFERENCES 8
#define MIN_SAMPLES 1500
/* Past this many in a stage, what still has a wide margin is not short of samples. */
#define MAX_SAMPLES 20000

struct profiler {
	struct recorder recorder; /* first, as hooks are given the recorder */
	struct ethosu_mon_job *job;
	bool (*is_precise)(const struct profile *profile); /* the goal of this stage */
	uint64_t next_check; /* in runs */
	bool reached_goal;
};

/* Polling separates two runs only if it sees the NPU idle.  */
static void pause_for_poll(uint64_t poll_ns)
{
	uint64_t ns = poll_ns + poll_ns / 4;

	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
}

static int run_model(void *data)
{
	const struct profiler *profiler = data;
	const struct recorder *recorder = &profiler->recorder;
	struct ethosu_mon_error error;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	prctl(PR_SET_TIMERSLACK, 1);
	for (size_t stream = 0;; stream = (stream + 1) % recorder->network.num_streams) {
		if (!recorder->measurement.info->exact_boundaries)
			pause_for_poll(recorder->options.poll_ns ?: 100 * NS_PER_US);
		if (ethosu_mon_job_run_stream(profiler->job, stream, RUN_TIMEOUT_MS, &error))
			return failure("%s", error.message);
	}
}

static int read_back(const struct recorder *recorder, struct profile *profile)
{
	/* Opened anew, so that reading does not move the writer's position. */
	char *link = text_printf("/proc/self/fd/%d", recorder->writer.fd);
	const char *name = recorder->path ?: "the recording";
	FILE *file = fopen(link, "rbe");
	struct ethosu_mon_error error;
	int ret;

	free(link);
	if (!file)
		return failure("cannot read %s back: %s", name, strerror(errno));
	ret = profile_read(profile, file, name, &(struct profile_inputs){ 0 }, &error);
	return library_status(ret, &error);
}

static bool has_every_event(const struct profile *profile)
{
	for (size_t event = 0; event < profile->recording.num_events; event++)
		if (isnan(profile->total.counts[event].value))
			return false;
	return true;
}

static bool shares_are_precise(const struct profile *profile)
{
	for (size_t i = 0; i < profile->num_layers; i++)
		if (profile->layers[i].cost.share_margin > SHARE_MARGIN)
			return false;
	return true;
}

static bool bytes_are_precise(const struct profile *profile)
{
	for (size_t i = 0; i < profile->num_layers; i++) {
		const struct cost *cost = &profile->layers[i].cost;
		double margin = hypot(cost->bytes_margin[0], cost->bytes_margin[1]);

		if (cost->share > MAIN_LAYER_SHARE &&
		    margin > BYTES_MARGIN * (cost->bytes[0] + cost->bytes[1]))
			return false;
	}
	return true;
}

/* At growing intervals, so that all the checks together cost a few times one report. */
static int check_precision(struct recorder *recorder)
{
	struct profiler *profiler = (struct profiler *)recorder;
	const struct ethosu_mon_status *status = recorder->measurement.status;
	struct profile profile = { 0 };
	int ret;

	if (status->inferences < profiler->next_check || status->samples < MIN_SAMPLES)
		return 0;
	profiler->next_check = status->inferences + status->inferences / 3;
	ret = read_back(recorder, &profile);
	profiler->reached_goal = !ret && has_every_event(&profile) &&
				 (profiler->is_precise(&profile) || status->samples >= MAX_SAMPLES);
	recorder->measurement.stop |= profiler->reached_goal;
	profile_free(&profile);
	return ret;
}

static int load_job(struct profiler *profiler)
{
	const struct recorder *recorder = &profiler->recorder;
	const struct ethosu_mon_npu_info *info = recorder->measurement.info;
	struct ethosu_mon_error error;
	uint64_t fast_scratch = 0;

	if (!*info->accel_path)
		return failure(
			"`profile` runs a model through accel/ethosu, but the owner of %s is '%s': "
			"use `ethosu-mon record --model MODEL -- YOUR_APPLICATION`",
			info->name, info->owner);
	if (ethosu_mon_job_create(recorder->model, info->accel_path, &profiler->job, &error))
		return failure("%s", error.message);

	for (size_t i = 0; i < recorder->network.num_streams; i++)
		fast_scratch = MAX(fast_scratch, ethosu_mon_stream_get_region_size(
							 recorder->network.streams[i].decoded, 2));
	if (fast_scratch && !ethosu_mon_job_get_sram_size(profiler->job))
		print_warning(
			"the model's %s of fast scratch do not fit in the board's SRAM, and are in "
			"main memory: see Vela's --arena-cache-size",
			format_bytes((double)fast_scratch).text);
	return 0;
}

static void start_stage(struct profiler *profiler,
			bool (*is_precise)(const struct profile *profile), const char *what)
{
	struct recorder *recorder = &profiler->recorder;

	profiler->is_precise = is_precise;
	profiler->next_check = MIN_INFERENCES * recorder->network.num_streams;
	profiler->reached_goal = false;
	recorder->after_batch = check_precision;
	recorder->options.duration_ns = STAGE_LIMIT_NS;
	print_note("Measuring %s, for at most %s; Ctrl-C reports now", what,
		   format_time(STAGE_LIMIT_NS).text);
}

/* Bytes need several times the samples that time does, so they get the counters to themselves. */
static int measure_bytes(struct profiler *profiler)
{
	const struct ethosu_mon_npu_info *info = profiler->recorder.measurement.info;
	char *events =
		must(role_event_list(info->product, MIN(info->num_counters, ROLE_ACTIVE + 1)));
	int ret;

	start_stage(profiler, bytes_are_precise, "memory traffic");
	ret = recorder_run_again(&profiler->recorder, events);
	free(events);
	return ret;
}

static int measure(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	const struct measurement *m = &recorder->measurement;
	struct options *options = &recorder->options;
	size_t num_streams = recorder->network.num_streams;
	int ret;

	/* A monitor counts each stream's run as an inference. */
	options->inferences = MIN(options->inferences, UINT64_MAX / num_streams) * num_streams;
	recorder->inferences_per_turn = num_streams;
	if (!options->duration_ns && !options->count && !options->inferences)
		start_stage(profiler, shares_are_precise, "time and stalls");

	ret = recorder_run(recorder);
	if (!ret && !m->command_status && profiler->reached_goal && !options->events)
		ret = measure_bytes(profiler);
	return recorder_finish(recorder, ret) ?: m->command_status;
}

static int check_paths(const struct recorder *recorder, const char *output)
{
	const char *save = recorder->path;
	struct stat status;

	if (save && (!strcmp(save, "-") || (!stat(save, &status) && !S_ISREG(status.st_mode))))
		return usage_error("--save needs a regular file, since the report is read from it");
	if (save && output && !strcmp(save, output))
		return usage_error("--save and -o name the same file");
	return refuse_overwrite(output, save) ?:
		       protect_model_files(output, recorder->options.model, &recorder->files);
}

int cmd_profile(int argc, char **argv)
{
	static struct profiler profiler = {
		.recorder = { .options.interval_ns = DEFAULT_RECORDING_INTERVAL_NS,
			      .measurement.workload = run_model,
			      .turn_latency_ns = 5 * NS_PER_MS },
	};
	struct recorder *recorder = &profiler.recorder;
	struct options *options = &recorder->options;
	struct profile profile = { 0 };
	struct output output = { 0 };
	struct view view = { 0 };
	const struct option_spec own[] = {
		{ "save", 0, "FILE", "keep the recording, for `report` and `diff`", option_text,
		  &recorder->path },
		{ "max-size", 0, "SIZE", "stop before the recording outgrows this", option_size,
		  &recorder->writer.max_size },
		VIEW_OPTIONS(&view),
		VELA_OPTIONS(&recorder->files),
		{ 0 },
	};
	const struct syntax syntax = {
		.usage = "profile [OPTIONS] MODEL",
		.about =
			"Runs a model that Vela has compiled through accel/ethosu, on inputs of zeroes, and\n"
			"shows where its time goes, layer by layer. It samples every 100us, and runs until\n"
			"its margins are small, unless -t, -n or --inferences says how long.\n"
			"For names and estimates, run Vela with " VELA_FLAGS ".\n",
		.examples =
			"  ethosu-mon profile net_vela.tflite\n"
			"  ethosu-mon profile net_vela.tflite --save before.data -f html -o net.html\n",
		.takes = (TAKES_MEASUREMENT & ~TAKES_COMMAND) | TAKES_CLOCK,
		.formats = view_formats,
		.own = own,
		.min_operands = 1,
		.max_operands = 1,
	};
	int ret;

	options_parse(&syntax, argc, argv, options);
	options->model = options->operands[0];

	ret = check_paths(recorder, options->output) ?:
		      recorder_open(recorder)	     ?:
						       load_job(&profiler);
	ret = ret ?: output_open(&output, options->output) ?: measure(&profiler);
	ethosu_mon_job_free(profiler.job);
	ret = ret				    ?:
		      read_back(recorder, &profile) ?:
		      view_show(&view, &profile, options->format, &output);
	ret = ret ?: check_strict(&profile, options->strict);
	profile_free(&profile);
	return recorder_close(recorder, output_close(&output) ?: ret);
}
