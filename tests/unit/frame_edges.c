// SPDX-License-Identifier: MIT
/* Deadlines, marks, threads, operators and hung jobs, against scenarios with known times. */
#include "array.h"
#include "cli/alloc.h"
#include "common/model_files.h"
#include "common/scenario.h"
#include "common/simulation.h"
#include "frames/frame_notes.h"
#include "frames/models.h"
#include "model/formats/builtins.h"
#include "model/load.h"
#include "units.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define EXACT (SOURCE_EXACT_BOUNDARIES | SOURCE_HAS_COMMAND)
#define POLLED SOURCE_HAS_COMMAND
#define US NS_PER_US
#define MS NS_PER_MS
#define PID 10
#define NUM_PARTS 4
#define BUILTIN_LOGISTIC 14

/* @small and @large have other commands of equal length. Each job takes 5 us beside its cycles. */
FIXTURE(live)
{
	struct network small, large, split;
	struct scenario_stream of_small, of_large, parts[NUM_PARTS];
	struct deadline deadlines[2];
	struct frame_options options;
	struct scenario *scenario;
	struct frames *frames;
	const struct frame_totals *totals;
};

static void name_model(struct network *network, const char *name)
{
	must_succeed(layer_set_text(&network->model_name, name));
}

FIXTURE_SETUP(live)
{
	add_demo_stream(&self->small, 30000);
	add_demo_stream(&self->large, 50000);
	self->of_small = (struct scenario_stream){ PID, "app", &self->small, 0, 0, 0x100, 95 * US };
	self->of_large =
		(struct scenario_stream){ PID, "app", &self->large, 0, 0, 0x200, 495 * US };
	for (size_t i = 0; i < NUM_PARTS; i++) {
		add_demo_stream(&self->split, 200000 * (i + 1));
		self->parts[i] = (struct scenario_stream){ PID,	   "app", &self->split,
							   i,	   0,	  0x1000 * (i + 1),
							   95 * US };
	}
	name_model(&self->small, "small.tflite");
	name_model(&self->large, "large.tflite");
	name_model(&self->split, "split.tflite");
	self->options.deadlines = self->deadlines;
}

FIXTURE_TEARDOWN(live)
{
	frames_free(self->frames);
	network_free(&self->small);
	network_free(&self->large);
	network_free(&self->split);
}

static void set_deadline(FIXTURE_DATA(live) * self, const char *model, uint64_t ns)
{
	self->deadlines[!!model] = (struct deadline){ model, ns };
	self->options.num_deadlines = 2 - !self->deadlines[1].model;
}

static void attach(FIXTURE_DATA(live) * self, struct scenario *scenario)
{
	frames_free(self->frames);
	self->frames = must(frames_start(&scenario->source, 0, &self->options));
	self->totals = frames_totals(self->frames);
	self->scenario = scenario;
	scenario->live = self->frames;
}

/* The models are numbered 0 to 2. */
static struct scenario *start(FIXTURE_DATA(live) * self, uint32_t flags)
{
	struct scenario *scenario = scenario_new(flags, 0);

	attach(self, scenario);
	scenario_add_model(scenario, &self->small);
	scenario_add_model(scenario, &self->large);
	scenario_add_model(scenario, &self->split);
	return scenario;
}

static void finish(FIXTURE_DATA(live) * self)
{
	self->scenario->writer.ending.stop_ns = self->scenario->record.time_ns;
	fclose(scenario_finish(self->scenario));
}

static const struct section *named(FIXTURE_DATA(live) * self, const char *name)
{
	static const struct section none;

	for (size_t i = 0; i < self->totals->num_sections; i++)
		if (!strcmp(section_name(self->totals->sections[i]) ?: "", name))
			return self->totals->sections[i];
	return &none;
}

static int median_us(const struct section *section, enum frame_time time)
{
	struct value median = section_median(section, time);

	return value_is_known(median) ? (int)lround(median.number / US) : -1;
}

static bool has_note(FIXTURE_DATA(live) * self, const char *id)
{
	struct note_list notes = { 0 };
	bool found;

	frames_add_notes(self->totals, &notes);
	found = note_find(&notes, id);
	note_list_free(&notes);
	return found;
}

static void run(struct scenario *scenario, const struct scenario_stream *stream)
{
	scenario_submit(scenario, stream);
	scenario_run(scenario, stream);
}

/* It takes 1 ms on the CPU, and then the job. */
static void invoke(struct scenario *scenario, const struct scenario_stream *stream)
{
	scenario_event(scenario, APP_FRAME_BEGIN, stream->pid, stream->address);
	scenario_wait(scenario, MS);
	run(scenario, stream);
	scenario_event(scenario, APP_FRAME_END, stream->pid, stream->address);
}

static void begin_mark(struct scenario *scenario, uint64_t token)
{
	scenario_put_event(scenario, (struct app_event){ .type = APP_MARK_BEGIN,
							 .pid = PID,
							 .id = token,
							 .name = "camera" });
}

static void run_stage(struct scenario *scenario, uint64_t token, uint64_t ns)
{
	scenario_wait(scenario, ns);
	scenario_put_event(scenario, (struct app_event){ .type = APP_STAGE,
							 .pid = PID,
							 .id = token,
							 .duration_ns = ns,
							 .name = "resize" });
}

TEST_F(live, without_edges_a_deadline_is_missed_or_not_known)
{
	for (uint64_t deadline_us = 50; deadline_us <= 5000; deadline_us *= 100) {
		struct scenario *scenario;
		struct value missed;

		set_deadline(self, NULL, deadline_us * US);
		scenario = start(self, EXACT);
		for (int frame = 0; frame < 10; frame++)
			run(scenario, &self->of_small);
		finish(self);

		missed = section_missed_deadlines(named(self, "small.tflite"));
		EXPECT_EQ(deadline_us < 100 ? QUALITY_AT_LEAST : QUALITY_UNKNOWN, missed.quality);
		EXPECT_EQ(deadline_us < 100 ? 10U : 0U, self->totals->missed_deadlines);
		EXPECT_EQ(deadline_us < 100 ? 0U : 1U, self->totals->unproven_deadlines);
	}
}

TEST_F(live, each_model_has_its_own_deadline)
{
	struct scenario *scenario;

	set_deadline(self, NULL, 1200 * US);
	set_deadline(self, "models/large", 2 * MS);
	scenario = start(self, EXACT);
	for (int frame = 0; frame < 10; frame++) {
		invoke(scenario, &self->of_small);
		invoke(scenario, &self->of_large);
	}
	finish(self);
	EXPECT_EQ(1200 * US, named(self, "small.tflite")->deadline_ns);
	EXPECT_EQ(2 * MS, named(self, "large.tflite")->deadline_ns);
	EXPECT_EQ(QUALITY_EXACT, section_missed_deadlines(named(self, "large.tflite")).quality);
	EXPECT_EQ(0U, self->totals->missed_deadlines + self->totals->unproven_deadlines);

	set_deadline(self, "larg", 2 * MS);
	invoke(start(self, EXACT), &self->of_large);
	finish(self);
	EXPECT_EQ(1U, self->totals->missed_deadlines);
	EXPECT_TRUE(has_note(self, "unused_deadline"));
}

TEST_F(live, a_failed_frame_misses_the_deadline_of_its_own_model)
{
	set_deadline(self, NULL, NS_PER_S);
	for (int has_edges = 0; has_edges < 2; has_edges++) {
		void (*frame)(struct scenario *,
			      const struct scenario_stream *) = has_edges ? invoke : scenario_run;
		struct scenario *scenario = start(self, EXACT);

		run(scenario, &self->parts[0]);
		frame(scenario, &self->of_small);
		frame(scenario, &self->of_large);
		scenario->job_flags = ETHOSU_MON_INFERENCE_FAILED;
		frame(scenario, &self->of_small);
		frame(scenario, &self->of_large);
		finish(self);

		EXPECT_EQ(1U, named(self, "small.tflite")->failed_jobs);
		EXPECT_EQ(1U, named(self, "small.tflite")->missed_deadlines);
		EXPECT_EQ(0U, named(self, "large.tflite")->failed_jobs);
		EXPECT_EQ(0U, named(self, "split.tflite")->failed_jobs);
		EXPECT_EQ(1U, self->totals->missed_deadlines);
	}
}

TEST_F(live, a_first_job_that_fails_is_not_forgotten)
{
	set_deadline(self, NULL, NS_PER_S);
	for (int runs_again = 0; runs_again < 2; runs_again++) {
		struct scenario *scenario = start(self, EXACT);

		scenario->job_flags = ETHOSU_MON_INFERENCE_FAILED;
		scenario_run(scenario, &self->of_small);
		run(scenario, runs_again ? &self->of_small : &self->of_large);
		finish(self);
		EXPECT_EQ((uint64_t)runs_again, self->totals->sections[0]->failed_jobs);
		EXPECT_EQ(!runs_again, has_note(self, "unplaced_failures"));
		EXPECT_EQ(1U, self->totals->missed_deadlines);
	}
}

TEST_F(live, lost_edges_leave_a_deadline_unproven)
{
	struct scenario *scenario;

	set_deadline(self, NULL, 2 * MS);
	scenario = start(self, EXACT);
	invoke(scenario, &self->of_small);
	scenario_event(scenario, APP_FRAME_BEGIN, PID, self->of_small.address);
	scenario_wait(scenario, 50 * MS);
	scenario_event(scenario, APP_EVENTS_LOST, PID, 0);
	scenario_event(scenario, APP_FRAME_END, PID, self->of_small.address);
	finish(self);
	EXPECT_EQ(0U, self->totals->missed_deadlines);
	EXPECT_EQ(1U, self->totals->unproven_deadlines);
}

TEST_F(live, a_job_with_no_end_is_hung_only_if_it_is_far_too_long)
{
	set_deadline(self, NULL, NS_PER_S);
	for (int way = 0; way < 4; way++) {
		struct scenario *scenario = start(self, EXACT);
		bool is_long = way % 2, has_edges = way / 2;

		for (int frame = 0; frame < 5; frame++)
			(has_edges ? invoke : run)(scenario, &self->of_small);
		if (has_edges)
			scenario_event(scenario, APP_FRAME_BEGIN, PID, self->of_small.address);
		scenario_begin_job(scenario);
		scenario_wait(scenario, is_long ? 200 * MS : 80 * US);
		ASSERT_EQ(0, frames_advance(self->frames, scenario->record.time_ns));
		EXPECT_EQ(is_long, self->totals->hung_jobs);
		finish(self);

		EXPECT_EQ(1U, self->totals->unfinished_jobs);
		EXPECT_EQ(is_long, self->totals->hung_jobs);
		EXPECT_EQ(is_long, self->totals->missed_deadlines);
		EXPECT_EQ(5U, named(self, "small.tflite")->frames);
		EXPECT_TRUE(has_note(self, is_long ? "hung_job" : "unfinished_job"));
	}
}

TEST_F(live, a_frame_that_freezes_on_the_cpu_misses_its_deadline)
{
	struct scenario *scenario;

	set_deadline(self, NULL, 10 * MS);
	scenario = start(self, EXACT);
	scenario->writer.ending.how = ENDING_STOPPED;
	invoke(scenario, &self->of_small);
	scenario_wait(scenario, MS);
	scenario_event(scenario, APP_FRAME_BEGIN, PID, self->of_small.address);
	scenario_wait(scenario, 500 * MS);
	finish(self);
	EXPECT_EQ(1U, self->totals->missed_deadlines);
	EXPECT_EQ(500 * MS, self->totals->unfinished_ns);
}

TEST_F(live, a_suspend_is_no_part_of_any_frame)
{
	const struct section *section;
	struct scenario *scenario;

	set_deadline(self, NULL, 10 * MS);
	scenario = start(self, EXACT);
	invoke(scenario, &self->of_small);
	scenario_event(scenario, APP_FRAME_BEGIN, PID, self->of_small.address);
	scenario_suspend(scenario, NS_PER_S);
	run(scenario, &self->of_small);
	scenario_event(scenario, APP_FRAME_END, PID, self->of_small.address);
	invoke(scenario, &self->of_small);
	finish(self);

	section = named(self, "small.tflite");
	EXPECT_EQ(1U, section->suspended_frames);
	EXPECT_EQ(1100 * US, section->times_ns[FRAME_LATENCY].max);
	EXPECT_EQ(1100 * US, section->period_ns.max);
	EXPECT_EQ(0U, self->totals->missed_deadlines);
}

TEST_F(live, waking_is_not_the_queue)
{
	struct scenario *scenario = start(self, EXACT | SOURCE_SEES_WAKING);

	scenario_submit(scenario, &self->of_small);
	scenario_wait(scenario, 1030 * US);
	scenario->queued_ns = 1030 * US;
	scenario->wake_ns = MS;
	scenario_run(scenario, &self->of_small);
	finish(self);
	EXPECT_EQ(1000, median_us(named(self, "small.tflite"), FRAME_WAKE));
	EXPECT_EQ(30, median_us(named(self, "small.tflite"), FRAME_QUEUED));
	EXPECT_EQ(1130, median_us(named(self, "small.tflite"), FRAME_LATENCY));
}

TEST_F(live, an_npu_that_was_held_awake_meets_no_deadline)
{
	struct scenario *scenario;

	set_deadline(self, NULL, 10 * MS);
	scenario = start(self, POLLED);
	scenario->status.kept_awake = true;
	invoke(scenario, &self->of_small);
	finish(self);
	EXPECT_EQ(1U, self->totals->unproven_deadlines);
	EXPECT_TRUE(has_note(self, "held_awake"));
}

TEST_F(live, the_longest_pause_is_found)
{
	struct scenario *scenario = start(self, EXACT);
	const struct section *section;

	for (int frame = 0; frame < 30; frame++) {
		invoke(scenario, &self->of_small);
		scenario_wait(scenario, (frame == 10 ? 500 : 33) * MS - 1100 * US);
	}
	finish(self);
	section = named(self, "small.tflite");
	EXPECT_EQ(33 * MS, (uint64_t)distribution_quantile(&section->period_ns, 0.5));
	EXPECT_EQ(500 * MS, section->period_ns.max);
	EXPECT_EQ(SCENARIO_START_NS + 330 * MS, section->longest_period_start_ns);
}

TEST_F(live, streams_may_run_in_another_order_than_the_models)
{
	static const size_t order[NUM_PARTS] = { 0, 3, 1, 2 };
	struct scenario *scenario = start(self, EXACT);

	for (size_t job = 0; job < 7 * NUM_PARTS; job++)
		scenario_run(scenario, &self->parts[order[job % NUM_PARTS]]);
	finish(self);
	EXPECT_EQ(7U, named(self, "split.tflite")->frames);
	EXPECT_EQ(400, median_us(named(self, "split.tflite"), FRAME_LATENCY));
}

/* Two frames at a time, with the same commands at other addresses, take turns job by job. */
TEST_F(live, frames_in_flight_together_stay_apart)
{
	for (int marked = 0; marked < 2; marked++) {
		struct scenario *scenario = start(self, EXACT);

		for (size_t i = 0; i < NUM_PARTS; i++)
			scenario_use(scenario, &self->parts[i]);
		for (uint64_t job = 0; job < 20 * NUM_PARTS; job++) {
			struct scenario_stream stream = self->parts[job / 2 % NUM_PARTS];
			uint64_t token = 1 + job / (2 * NUM_PARTS) * 2 + job % 2;

			if (marked && !stream.index && job % 2 == 0) {
				begin_mark(scenario, token);
				begin_mark(scenario, token + 1);
			}
			stream.address += job % 2;
			scenario->queued_ns = stream.index || job % 2 ? 100 * US : 0;
			scenario_run(scenario, &stream);
			if (marked && stream.index == NUM_PARTS - 1)
				scenario_event(scenario, APP_MARK_END, PID, token);
		}
		finish(self);
		ASSERT_EQ(1U, self->totals->num_sections);
		EXPECT_EQ(20U, self->totals->sections[0]->frames);
		EXPECT_EQ(4U, self->totals->sections[0]->jobs_per_frame);
		EXPECT_EQ(700 * US, self->totals->sections[0]->times_ns[FRAME_LATENCY].min);
		EXPECT_EQ(800 * US, self->totals->sections[0]->times_ns[FRAME_LATENCY].max);
	}
}

TEST_F(live, a_mapped_model_may_be_at_several_addresses)
{
	struct scenario *scenario = start(self, SOURCE_EXACT_BOUNDARIES);

	scenario_event(scenario, APP_MODEL_USE, PID, 0);
	for (int job = 0; job < 20; job++) {
		self->of_small.address ^= 1;
		scenario_run(scenario, &self->of_small);
	}
	finish(self);
	EXPECT_EQ(20U, named(self, "small.tflite")->frames);
}

/* Their streams have one length, and polling shows nothing else of a job. */
TEST_F(live, two_models_in_two_threads_stay_apart)
{
	for (int polled = 0; polled < 2; polled++) {
		struct scenario *scenario = start(self, polled ? POLLED : EXACT);
		const struct scenario_stream *streams[] = { &self->of_small, &self->of_large };

		for (uint32_t frame = 0; frame < 20; frame++) {
			for (scenario->tid = 1; scenario->tid <= 2; scenario->tid++)
				scenario_event(scenario, APP_FRAME_BEGIN, PID, scenario->tid);
			for (uint32_t turn = 0; turn < 2; turn++) {
				scenario->tid = 1 + (frame + turn) % 2;
				run(scenario, streams[scenario->tid - 1]);
			}
			for (scenario->tid = 1; scenario->tid <= 2; scenario->tid++)
				scenario_event(scenario, APP_FRAME_END, PID, scenario->tid);
			scenario_wait(scenario, MS);
		}
		finish(self);
		ASSERT_EQ(2U, self->totals->num_sections);
		EXPECT_EQ(20U, named(self, "small.tflite")->frames);
		EXPECT_EQ(95 * US, named(self, "small.tflite")->times_ns[FRAME_NPU].max);
		EXPECT_EQ(495 * US, named(self, "large.tflite")->times_ns[FRAME_NPU].min);
	}
}

TEST_F(live, a_polled_job_gets_its_queue_time_from_the_application)
{
	struct scenario *scenario = start(self, POLLED);

	self->of_large.pid = PID + 1;
	for (int frame = 0; frame < 10; frame++) {
		/* Polling misses this one. */
		scenario_submit(scenario, &self->of_small);
		scenario_wait(scenario, MS);
		scenario_submit(scenario, &self->of_small);
		scenario_submit(scenario, &self->of_large);
		scenario_run(scenario, &self->of_small);
		scenario_run(scenario, &self->of_large);
	}
	finish(self);
	EXPECT_EQ(0U, named(self, "small.tflite")->times_ns[FRAME_QUEUED].max);
	EXPECT_EQ(100, median_us(named(self, "large.tflite"), FRAME_QUEUED));
	EXPECT_EQ(&self->small, named(self, "large.tflite")->slowest[0].behind_model);
}

TEST_F(live, marks_around_one_model_are_its_frames)
{
	set_deadline(self, NULL, 5 * MS);
	for (int has_runtime = 0; has_runtime < 2; has_runtime++) {
		struct scenario *scenario = start(self, EXACT);
		const struct section *section;

		/* This warm-up is no frame of the application's, so it has no deadline. */
		run(scenario, &(struct scenario_stream){ PID, "app", &self->small, .address = 0x100,
							 .cycles = 9 * MS });
		for (uint64_t token = 1; token <= 10; token++) {
			begin_mark(scenario, token);
			run_stage(scenario, token, 2 * MS);
			(has_runtime ? invoke : run)(scenario, &self->of_small);
			scenario_event(scenario, APP_MARK_END, PID, token);
		}
		finish(self);
		ASSERT_EQ(1U, self->totals->num_sections);
		section = named(self, "small.tflite");
		EXPECT_EQ(FRAMES_FROM_MARKS, section->source);
		EXPECT_EQ(0U, self->totals->missed_deadlines + self->totals->unproven_deadlines);
		EXPECT_EQ(10U, section->frames);
		EXPECT_EQ(2100 + 1000 * has_runtime, median_us(section, FRAME_LATENCY));
		EXPECT_EQ(0, (int)(1000 * section_operators_share(section)));
		ASSERT_EQ(1U, section->num_stages);
		EXPECT_STREQ("resize", section->stages[0].name);
		EXPECT_EQ(2 * MS, section->stages[0].ns.max);
	}
}

TEST_F(live, marks_around_several_models_get_a_section_of_their_own)
{
	struct scenario *scenario;

	set_deadline(self, NULL, 3 * MS);
	scenario = start(self, EXACT);
	for (uint64_t token = 1; token <= 10; token++) {
		begin_mark(scenario, token);
		run_stage(scenario, token, token == 2 ? 5 * MS : 100 * US);
		invoke(scenario, &self->of_small);
		if (token > 4)
			invoke(scenario, &self->of_large);
		scenario_event(scenario, APP_MARK_END, PID, token);
	}
	finish(self);
	ASSERT_EQ(3U, self->totals->num_sections);
	EXPECT_EQ(10U, named(self, "camera")->frames);
	EXPECT_EQ(10U, named(self, "camera")->stages[0].ns.count);
	EXPECT_EQ(2700, median_us(named(self, "camera"), FRAME_LATENCY));
	EXPECT_EQ(1100, median_us(named(self, "small.tflite"), FRAME_LATENCY));
	EXPECT_EQ(1500, median_us(named(self, "large.tflite"), FRAME_LATENCY));
	EXPECT_EQ(1U, self->totals->missed_deadlines);
	EXPECT_EQ(0U, self->totals->unproven_deadlines);
}

static void put_step(struct scenario *scenario, enum app_event_type type, uint32_t step,
		     uint32_t op)
{
	scenario_put_event(scenario,
			   (struct app_event){ .type = type, .pid = PID, .step = step, .op = op });
}

TEST_F(live, each_cpu_operator_has_its_own_time)
{
	const struct cpu_operator ops[] = { { .type = "SUB", .number = 1 },
					    { .type = "MUL", .number = 3 },
					    { .type = "ADD", .number = 4 } };
	struct scenario *scenario;

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ASSERT_EQ(0, facts_add_cpu_operator(&self->small.facts, &ops[i], NULL));
	scenario = start(self, EXACT);
	put_step(scenario, APP_PLAN_START, 0, 0);
	put_step(scenario, APP_PLAN_CPU, 0, 0);
	put_step(scenario, APP_PLAN_NPU, 1, 1);
	put_step(scenario, APP_PLAN_CPU, 2, 2);
	put_step(scenario, APP_PLAN_CPU, 2, 3);
	for (int frame = 0; frame < 5; frame++) {
		scenario_event(scenario, APP_FRAME_BEGIN, PID, 0);
		scenario_wait(scenario, frame ? 700 * US : 9 * MS);
		put_step(scenario, APP_STEP, 0, 0);
		run(scenario, &self->of_small);
		scenario_wait(scenario, 40 * US);
		put_step(scenario, APP_STEP, 1, 0);
		scenario_wait(scenario, 300 * US);
		put_step(scenario, APP_STEP, 2, 0);
		scenario_event(scenario, APP_FRAME_END, PID, 0);
	}
	finish(self);
	EXPECT_EQ(700000, (int)section_operator_ns(named(self, "small.tflite"), &ops[0]).number);
	EXPECT_FALSE(value_is_known(section_operator_ns(named(self, "small.tflite"), &ops[1])));
	EXPECT_EQ(40, median_us(named(self, "small.tflite"), FRAME_DELEGATE));
	EXPECT_EQ(300 * US, named(self, "small.tflite")->steps[2].ns.max);
}

/* NXP's firmware, seen from the module, shows nothing of a job's commands. */
TEST_F(live, a_name_is_given_only_where_it_is_known_to_fit)
{
	struct scenario *scenario = scenario_new(SOURCE_EXACT_BOUNDARIES, 0);

	attach(self, scenario);
	scenario_add_model(scenario, &self->small);
	scenario_add_model(scenario, &self->large);
	scenario_event(scenario, APP_MODEL_USE, 2, 1);
	for (uint32_t pid = 1; pid <= 3; pid++) {
		scenario_run(scenario, &(struct scenario_stream){ pid, .cycles = 1000 });
		ASSERT_EQ(0, frames_advance(self->frames, scenario->record.time_ns));
		EXPECT_EQ(pid < 3 ? 1U : 0U, named(self, "small.tflite")->process.pid);
	}
	finish(self);
	EXPECT_EQ(2U, named(self, "large.tflite")->process.pid);
	EXPECT_TRUE(has_note(self, "unused_model"));
}

/* Each stream of each frame in flight has an address, and that is all that is seen of it. */
static const struct section *run_blindly(FIXTURE_DATA(live) * self, uint64_t model, size_t streams,
					 size_t in_flight)
{
	struct scenario *scenario = start(self, SOURCE_EXACT_BOUNDARIES);

	scenario_event(scenario, APP_MODEL_USE, PID, model);
	for (size_t job = streams / 2; job < streams / 2 + 20 * streams; job++) {
		size_t place = job % (streams * in_flight);

		scenario_wait(scenario, in_flight == 1 && !place ? 30 * MS : 0);
		scenario->queued_ns = in_flight > 1 ? 100 * US : 0;
		scenario_run(scenario, &(struct scenario_stream){ PID, .address = 1 + place,
								  .cycles = 95 * US });
	}
	finish(self);
	return self->totals->num_sections == 1 ? self->totals->sections[0] : named(self, "none");
}

TEST_F(live, jobs_with_no_commands_are_frames_only_where_that_is_certain)
{
	const struct section *section;

	set_deadline(self, NULL, MS);
	section = run_blindly(self, 0, 1, 2);
	EXPECT_EQ(20U, section->frames);
	EXPECT_EQ(1U, section->jobs_per_frame);

	/* The pause before a frame's first job is in no frame, though any job may be the first. */
	section = run_blindly(self, 2, NUM_PARTS, 1);
	EXPECT_EQ(20U, section->frames);
	EXPECT_EQ(400 * US, section->times_ns[FRAME_LATENCY].max);
	EXPECT_EQ(0U, self->totals->missed_deadlines);

	/* The firmware runs the whole model as one job. */
	EXPECT_EQ(20U, run_blindly(self, 2, 1, 1)->frames);

	for (size_t streams = 1; streams <= NUM_PARTS; streams *= NUM_PARTS) {
		section = run_blindly(self, 2, streams, 2);
		EXPECT_STREQ("split.tflite", section_name(section));
		EXPECT_EQ(0U, section->frames);
		EXPECT_TRUE(has_note(self, "unclear_frames"));
	}
}

TEST_F(live, a_copy_of_a_model_is_that_model)
{
	struct network copy = { 0 };

	add_demo_stream(&copy, 30000);
	name_model(&copy, "copy.tflite");
	EXPECT_TRUE(is_same_model(&copy, &self->small));
	EXPECT_FALSE(is_same_model(&copy, &self->large));

	self->options.models = &copy;
	self->options.num_models = 1;
	scenario_event(start(self, EXACT), APP_MODEL_USE, PID, 0);
	scenario_run(self->scenario, &self->of_small);
	finish(self);
	EXPECT_EQ(1U, named(self, "copy.tflite")->frames);
	network_free(&copy);
}

/* Ten frames of two convolutions with a CPU operator between them, whose edges are not seen. */
static void run_plain_model(FIXTURE_DATA(live) * self, const char *owner, struct network *plain,
			    struct network *captured)
{
	static const struct test_operator ops[] = { { BUILTIN_CONV_2D, { 0 }, .kernel = 3 },
						    { BUILTIN_LOGISTIC, { 1 }, .depth = 4 },
						    { BUILTIN_CONV_2D, { 2 }, .depth = 16 } };
	static const struct signature jobs[] = { { ETHOSU_MON_OPERATION_CONV, 8, 8, 4, 4, 3, 3 },
						 { ETHOSU_MON_OPERATION_CONV, 8, 8, 16, 4, 1, 1 } };
	struct scenario *scenario = scenario_new(EXACT, 0);

	must_succeed(network_load(plain, save_bytes("plain.tflite", make_tflite(ops, 3, "")),
				  &(struct vela_files){ 0 }, NULL, NULL));
	remove_scratch();
	add_test_stream(captured, &jobs[0], 1);
	add_test_stream(captured, &jobs[1], 1);
	scenario->source.owner = owner;
	attach(self, scenario);
	scenario_add_model(scenario, plain);
	scenario_event(scenario, APP_MODEL_USE, PID, 0);
	must_succeed(frames_add(self->frames,
				&(struct record){ .kind = RECORD_STREAM, .network = captured }));
	for (size_t job = 0; job < 20; job++)
		run(scenario, &(struct scenario_stream){ PID, "app", captured, job % 2,
							 .address = 1 + job % 2, .cycles = 9000 });
	finish(self);
}

TEST_F(live, a_plain_model_has_layers_only_where_mesa_compiled_it)
{
	for (int by_mesa = 0; by_mesa < 2; by_mesa++) {
		struct network plain = { 0 }, captured = { 0 };
		const struct section *section;

		run_plain_model(self, by_mesa ? "mainline" : "firmware", &plain, &captured);
		section = named(self, "plain.tflite");
		/* Its first job had been counted before the second showed the model. */
		ASSERT_EQ(10U - by_mesa, section->frames);
		EXPECT_EQ(2U, section->jobs_per_frame);
		EXPECT_EQ(by_mesa, section->network->named);
		EXPECT_EQ((size_t)by_mesa, section->network->facts.num_cpu_operators);
		network_free(&plain);
		network_free(&captured);
	}
}

static bool is_another_process(uint32_t pid)
{
	return pid != PID;
}

TEST_F(live, a_running_process_keeps_its_section_among_any_number_of_others)
{
	struct scenario *scenario;
	uint64_t serial;

	self->options.has_exited = is_another_process;
	scenario = start(self, EXACT);
	invoke(scenario, &self->of_small);
	serial = named(self, "small.tflite")->serial;
	for (self->of_large.pid = 100; self->of_large.pid < 1100; self->of_large.pid++) {
		invoke(scenario, &self->of_large);
		ASSERT_EQ(0, frames_advance(self->frames, scenario->record.time_ns));
		ASSERT_FALSE(self->totals->full);
		if (self->of_large.pid % 10 == 0)
			frames_restart(self->frames);
	}
	invoke(scenario, &self->of_small);
	finish(self);
	EXPECT_EQ(serial, named(self, "small.tflite")->serial);
	EXPECT_EQ(1U, named(self, "small.tflite")->frames);
}

TEST_HARNESS_MAIN
