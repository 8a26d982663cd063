// SPDX-License-Identifier: MIT
/* Random runs give the same figures live and through a recording. */
#include "cli/alloc.h"
#include "common/scenario.h"
#include "common/simulation.h"
#include "frames/frame_notes.h"
#include "recording/reader.h"
#include "tables/frames_tables.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define RUNS 300
#define STEPS 400
#define NUM_MODELS 3
#define NUM_THREADS 5

struct thread {
	uint32_t pid;
	const struct network *model;
	bool has_runtime, has_marks, tells_jobs;
	size_t next_stream;
	uint64_t frame;
};

struct run {
	struct scenario *scenario;
	struct thread threads[NUM_THREADS];
	bool loses_jobs, looks_between_jobs;
	unsigned int seed;
};

static const struct deadline deadline = { .ns = 2000000 };
static const struct frame_options options = { .deadlines = &deadline, .num_deadlines = 1 };

static unsigned int below(struct run *run, unsigned int limit)
{
	return rand_r(&run->seed) % limit;
}

static bool one_in(struct run *run, unsigned int count)
{
	return !below(run, count);
}

static void put_event(struct run *run, const struct thread *thread, enum app_event_type type)
{
	bool is_marked = type >= APP_MARK_BEGIN;
	struct app_event event = { .type = type,
				   .pid = thread->pid,
				   .id = run->scenario->tid + (is_marked ? thread->frame << 8 : 0),
				   .step = thread->next_stream,
				   .duration_ns = below(run, 9000),
				   .name = "part" };

	if (is_marked ? thread->has_marks : thread->has_runtime)
		scenario_put_event(run->scenario, event);
}

static void run_job(struct run *run, struct thread *thread)
{
	struct scenario *scenario = run->scenario;
	const struct scenario_stream stream = {
		.pid = thread->pid,
		.network = thread->model,
		.index = thread->next_stream,
		.address = (scenario->tid << 16) + thread->next_stream,
		.cycles = 20000 + below(run, 90000),
	};

	if (thread->tells_jobs)
		scenario_submit(scenario, &stream);
	scenario->queued_ns = below(run, 50000);
	scenario->wake_ns = one_in(run, 9) ? scenario->queued_ns / 2 : 0;
	scenario->job_flags = one_in(run, 60) ? ETHOSU_MON_INFERENCE_FAILED : 0;
	scenario_wait(scenario, scenario->queued_ns);
	if (run->loses_jobs && one_in(run, 50))
		scenario_lose_job(scenario, &stream);
	else
		scenario_run(scenario, &stream);
}

/* One job of a thread, with the edges of its frame where it is the first or the last. */
static void step(struct run *run, struct thread *thread)
{
	run->scenario->tid = 1 + (thread - run->threads);
	if (!thread->next_stream) {
		thread->frame++;
		put_event(run, thread, APP_MARK_BEGIN);
		put_event(run, thread, APP_FRAME_BEGIN);
		put_event(run, thread, APP_STAGE);
	}
	scenario_wait(run->scenario, below(run, 300000));
	run_job(run, thread);
	put_event(run, thread, APP_STEP);
	if (++thread->next_stream < thread->model->num_streams)
		return;
	thread->next_stream = 0;
	scenario_wait(run->scenario, below(run, 100000));
	put_event(run, thread, one_in(run, 50) ? APP_FRAME_FAILED : APP_FRAME_END);
	put_event(run, thread, APP_MARK_END);
}

static void disturb(struct run *run)
{
	struct scenario *scenario = run->scenario;

	if (one_in(run, 100))
		scenario_set_clock(scenario, 500000000ULL << below(run, 2));
	if (one_in(run, 300))
		scenario_suspend(scenario, NS_PER_S);
	if (one_in(run, 300))
		scenario_event(scenario, APP_EVENTS_LOST, run->threads->pid, 0);
	if (one_in(run, 40))
		recording_flush(&scenario->writer);
	/* As `stat -I` and `top` do. */
	if (run->looks_between_jobs && one_in(run, 5)) {
		scenario_sample_idle(scenario);
		must_succeed(frames_advance(scenario->live, scenario->record.time_ns));
	}
}

static FILE *play(struct run *run, const struct network *models, struct frames **live)
{
	uint32_t flags = (one_in(run, 4) ? 0 : SOURCE_EXACT_BOUNDARIES | SOURCE_SEES_WAKING) |
			 (one_in(run, 2) ? SOURCE_HAS_COMMAND : 0);
	struct scenario *scenario = scenario_new(flags, one_in(run, 3) ? 2 : 0);
	size_t num_threads = 1 + below(run, NUM_THREADS);

	run->scenario = scenario;
	run->loses_jobs = one_in(run, 2);
	run->looks_between_jobs = !one_in(run, 3);
	*live = must(frames_start(&scenario->source, 0, &options));
	scenario->live = *live;
	for (size_t i = 0; i < NUM_MODELS; i++)
		if (!one_in(run, 4))
			scenario_add_model(scenario, &models[i]);
	for (struct thread *thread = run->threads; thread < run->threads + num_threads; thread++) {
		thread->pid = 1 + below(run, 3);
		thread->model = &models[below(run, NUM_MODELS)];
		thread->has_runtime = one_in(run, 2);
		thread->has_marks = one_in(run, 3);
		thread->tells_jobs = one_in(run, 2);
		scenario->tid = 1 + (thread - run->threads);
		put_event(run, thread, APP_PLAN_CPU);
	}

	for (size_t i = 0; i < STEPS; i++) {
		disturb(run);
		step(run, &run->threads[below(run, num_threads)]);
	}
	if (one_in(run, 3))
		scenario_begin_job(scenario);
	scenario->writer.ending.how = one_in(run, 2) ? ENDING_EXITED : ENDING_STOPPED;
	scenario->writer.ending.stop_ns = scenario->record.time_ns + below(run, 200000000);
	return scenario_finish(scenario);
}

static struct frames *read_back(struct recording *recording, FILE *file)
{
	struct frames *frames;
	struct record record;
	int ret;

	must_succeed(recording_open(recording, file, "test.data", NULL));
	frames = must(frames_start(&recording->source, recording->active_event, &options));
	while ((ret = recording_read(recording, &record, NULL)) > 0)
		must_succeed(frames_add(frames, &record));
	must_succeed(ret);
	return frames;
}

static char *as_json(const struct frames *frames)
{
	struct note_list notes = { 0 };
	struct result *result;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	result = result_open(out, RESULT_JSON_LINE);
	put_frames_data(result, frames_totals(frames));
	frames_add_notes(frames_totals(frames), &notes);
	result_notes(result, &notes);
	result_close(result);
	note_list_free(&notes);
	fclose(out);
	return text;
}

static bool parts_add_up(const struct frame_totals *totals)
{
	for (size_t i = 0; i < totals->num_sections; i++) {
		const struct section *section = totals->sections[i];

		for (size_t rank = 0; rank < section->num_slowest; rank++) {
			const uint64_t *ns = section->slowest[rank].times_ns;

			if (ns[FRAME_LATENCY] != ns[FRAME_NPU] + ns[FRAME_QUEUED] +
							 ns[FRAME_DRIVER] + ns[FRAME_WAKE] +
							 ns[FRAME_CPU])
				return false;
		}
	}
	return true;
}

TEST(live_and_recorded_figures_are_the_same)
{
	static struct recording recording;
	struct network models[NUM_MODELS] = { 0 };
	uint64_t frames = 0;

	for (size_t i = 0; i < NUM_MODELS; i++)
		for (size_t stream = 0; stream <= 2 * i; stream++)
			add_demo_stream(&models[i], 30000 + 9000 * i + 60000 * stream);

	for (unsigned int seed = 1; seed <= RUNS; seed++) {
		struct frames *live, *recorded;
		FILE *file = play(&(struct run){ .seed = seed }, models, &live);
		char *expected = as_json(live), *got;

		recorded = read_back(&recording, file);
		got = as_json(recorded);
		ASSERT_EQ(0, strcmp(expected, got))
		TH_LOG("seed %u:\n%s%s", seed, expected, got);
		EXPECT_TRUE(parts_add_up(frames_totals(live)))
		TH_LOG("seed %u", seed);
		for (size_t i = 0; i < frames_totals(live)->num_sections; i++)
			frames += frames_totals(live)->sections[i]->frames;

		free(expected);
		free(got);
		frames_free(live);
		frames_free(recorded);
		recording_close(&recording);
		fclose(file);
	}
	EXPECT_GT(frames, 150U * RUNS);
	for (size_t i = 0; i < NUM_MODELS; i++)
		network_free(&models[i]);
}

TEST_HARNESS_MAIN
