// SPDX-License-Identifier: MIT
#include "sampled.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "pmu/event_list.h"
#include "stack/job.h"
#include "units.h"

/* The first stage ends once every share is known to this. */
#define SHARE_MARGIN 0.004
/* The second ends once the bytes of each layer above this share are known to that. */
#define MAIN_LAYER_SHARE 0.018
#define BYTES_MARGIN 0.03
/* Margins are not trusted on less. */
#define MIN_INFERENCES 8
#define MIN_SAMPLES 1500
/* Past this many in a stage, what still has a wide margin is not short of samples. */
#define MAX_SHARE_SAMPLES 20000
#define MAX_BYTE_SAMPLES 40000

#define REST_US 500
#define MAX_WAIT_FOR_REST_NS NS_PER_S

/*
 * A check of the precision keeps a CPU busy for milliseconds, and a job that needs that
 * CPU would seem to wait in the queue. So the child rests meanwhile, between two frames.
 */
struct rest {
	_Atomic bool asked, in_frame;
};

static void rest_if_asked(struct rest *rest)
{
	for (rest->in_frame = true; rest->asked; rest->in_frame = true) {
		rest->in_frame = false;
		usleep(REST_US);
	}
}

static void ask_for_rest(struct rest *rest)
{
	uint64_t since_ns = monotonic_ns();

	rest->asked = true;
	while (rest->in_frame && monotonic_ns() - since_ns < MAX_WAIT_FOR_REST_NS)
		usleep(REST_US);
}

/* Polling separates two runs only if it sees the NPU idle.  */
static void pause_for_poll(uint64_t poll_ns)
{
	uint64_t ns = poll_ns + poll_ns / 4;

	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
}

int sampled_run_model(void *data)
{
	const struct profiler *profiler = data;
	const struct recorder *recorder = &profiler->recorder;
	struct ethosu_mon_error error;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	prctl(PR_SET_TIMERSLACK, 1);
	for (size_t stream = 0;; stream = (stream + 1) % recorder->network->num_streams) {
		if (!stream)
			rest_if_asked(profiler->rest);
		if (profiler->job->refused[stream])
			continue;
		if (!recorder->measurement.source->info->exact_boundaries)
			pause_for_poll(recorder->options.poll_ns ?: 100 * NS_PER_US);
		if (ethosu_mon_job_run_stream(profiler->job, stream, RUN_TIMEOUT_MS, &error))
			return failure("%s", error.message);
	}
}

static bool has_every_event(const struct profile *profile)
{
	for (size_t event = 0; event < profile->recording.num_events; event++)
		if (isnan(profile->breakdown.total.counts[event].value))
			return false;
	return true;
}

static bool shares_are_precise(const struct profile *profile)
{
	for (size_t i = 0; i < profile->breakdown.num_layers; i++)
		if (profile->breakdown.layers[i].cost.share_margin > SHARE_MARGIN)
			return false;
	return true;
}

static bool bytes_are_precise(const struct profile *profile)
{
	for (size_t i = 0; i < profile->breakdown.num_layers; i++) {
		const struct cost *cost = &profile->breakdown.layers[i].cost;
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
	const struct ethosu_mon_status *status = recorder->measurement.source->status;
	struct profile profile = { 0 };
	int ret;

	if (status->inferences < profiler->next_check || status->samples < MIN_SAMPLES)
		return 0;
	profiler->next_check = status->inferences + status->inferences / 3;
	ask_for_rest(profiler->rest);
	ret = profiler_read_back(profiler, &profile);
	profiler->reached_goal = !ret && has_every_event(&profile) &&
				 (profiler->is_precise(&profile) ||
				  status->samples >= profiler->max_samples);
	recorder->measurement.run.stop |= profiler->reached_goal;
	profile_free(&profile);
	profiler->rest->asked = false;
	return ret;
}

static void start_stage(struct profiler *profiler,
			bool (*is_precise)(const struct profile *profile), uint64_t max_samples,
			const char *what)
{
	struct recorder *recorder = &profiler->recorder;

	profiler->is_precise = is_precise;
	profiler->max_samples = max_samples;
	profiler->next_check = MIN_INFERENCES * profiler->jobs_per_frame;
	profiler->reached_goal = false;
	recorder->after_batch = check_precision;
	recorder->options.duration_ns = STAGE_LIMIT_NS;
	print_note("Measuring %s, for at most %s; Ctrl-C reports now", what,
		   format_time(STAGE_LIMIT_NS).text);
}

/* A recording names its events once, so those of the second stage must come first. */
static int measure_shares(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	const struct ethosu_mon_npu_info *info = recorder->measurement.source->info;
	char *wishes = must(role_events_from(info->product, ROLE_READ_BEATS)), *events;
	int ret;

	for (enum role role = ROLE_ACTIVE + 1; role < ROLE_READ_BEATS; role++) {
		char *longer = text_printf("%s,%s", wishes, role_event(role, info->product));

		free(wishes);
		wishes = longer;
	}
	events = must(event_list_choose(info, wishes, CHOOSE_COUNTABLE));
	recorder->options.events = events;
	ret = recorder_run(recorder);
	recorder->options.events = NULL;
	free(events);
	free(wishes);
	return ret;
}

/* Bytes need several times the samples that time does, so they share only with npu_active. */
static int measure_bytes(struct profiler *profiler)
{
	const struct ethosu_mon_npu_info *info = profiler->recorder.measurement.source->info;
	char *events = must(role_events_from(info->product, ROLE_READ_BEATS));
	int ret;

	start_stage(profiler, bytes_are_precise, MAX_BYTE_SAMPLES, "memory traffic");
	ret = recorder_run_again(&profiler->recorder, events);
	free(events);
	return ret;
}

static int name_workload(pid_t pid, void *profiler)
{
	profiler_name_process(profiler, pid);
	return 0;
}

int sampled_measure(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;
	struct measurement *m = &recorder->measurement;
	int ret = profiler_load(profiler);

	if (!ret)
		ret = measure_set(m, ETHOSU_MON_OPTION_KEEP_AWAKE, 1);
	if (ret)
		return ret;
	profiler->rest = mmap(NULL, sizeof(struct rest), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must_succeed(profiler->rest == MAP_FAILED);
	recorder->workload = (struct child_spec){ .function = sampled_run_model,
						  .before_exec = name_workload,
						  .data = profiler };
	/* The precision is checked after each batch. */
	recorder->latency_ns = 5 * NS_PER_MS;
	if (!options_set_length(&recorder->options))
		start_stage(profiler, shares_are_precise, MAX_SHARE_SAMPLES, "time and stalls");

	if (recorder->options.events || !recorder->after_batch)
		ret = recorder_run(recorder);
	else
		ret = measure_shares(profiler);
	if (!ret && !m->run.command_status && profiler->reached_goal && !recorder->options.events)
		ret = measure_bytes(profiler);
	munmap(profiler->rest, sizeof(struct rest));
	return ret;
}
