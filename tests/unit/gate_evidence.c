// SPDX-License-Identifier: MIT
/* The gate and the frames behind it, where frames are uneven, cut off or partly known. */
#include <math.h>

#include "cli/alloc.h"
#include "common/profile_helpers.h"
#include "common/scenario.h"
#include "compare/gate.h"
#include "units.h"

#include "common/expect_text.h"

#define EXACT (SOURCE_EXACT_BOUNDARIES | SOURCE_HAS_COMMAND)
#define POLLED SOURCE_HAS_COMMAND
#define US 1000ULL
#define PID 10
#define NO_BASELINE (struct gate_limits) NO_GATE_LIMITS

enum {
	A,
	B
};

/* The recording has the commands of @known only if a test adds them. */
FIXTURE(pair)
{
	struct network network;
	struct scenario_stream known, unknown, other;
	struct scenario *scenario;
	struct profile_inputs inputs;
	struct profile profiles[2];
	struct gate_limits limits;
	struct comparison_list list;
	struct text_list failures;
};

FIXTURE_SETUP(pair)
{
	add_demo_stream(&self->network, 50000);
	self->known = (struct scenario_stream){ PID, "app", &self->network, 0, 0, 0x1000, 100000 };
	self->unknown = (struct scenario_stream){ PID, "app", NULL, 0, 400, 0x2000, 100000 };
	self->other = (struct scenario_stream){ PID, "app", NULL, 0, 500, 0x3000, 100000 };
	self->limits = NO_BASELINE;
	self->limits.cycles = 0.05;
}

FIXTURE_TEARDOWN(pair)
{
	comparison_list_free(&self->list);
	text_list_free(&self->failures);
	profile_free(&self->profiles[A]);
	profile_free(&self->profiles[B]);
	network_free(&self->network);
}

static void begin_frame(FIXTURE_DATA(pair) * self)
{
	scenario_wait(self->scenario, 100 * US);
	scenario_event(self->scenario, APP_FRAME_BEGIN, PID, 1);
	scenario_wait(self->scenario, US);
}

static void end_frame(FIXTURE_DATA(pair) * self)
{
	scenario_wait(self->scenario, US);
	scenario_event(self->scenario, APP_FRAME_END, PID, 1);
}

static void run_jobs(FIXTURE_DATA(pair) * self, const struct scenario_stream *stream, int count)
{
	while (count--)
		scenario_run(self->scenario, stream);
}

static void run_frames(FIXTURE_DATA(pair) * self, const struct scenario_stream *stream, int frames,
		       int jobs)
{
	while (frames--) {
		begin_frame(self);
		run_jobs(self, stream, jobs);
		end_frame(self);
	}
}

static const char *finish(FIXTURE_DATA(pair) * self, int side)
{
	profile_free(&self->profiles[side]);
	return read_quietly(&self->profiles[side], scenario_finish(self->scenario), &self->inputs);
}

/* Holds A against the profile of @side. Returns the first reason to fail, or "". */
static const char *gate(FIXTURE_DATA(pair) * self, int side)
{
	comparison_list_free(&self->list);
	text_list_free(&self->failures);
	must_succeed(
		compare_recordings(&self->list, &self->profiles[A], &self->profiles[side], NULL));
	must_succeed(check_gate(&self->list, &self->limits, &self->failures));
	return self->failures.count ? self->failures.lines[0] : "";
}

static void set_budget(FIXTURE_DATA(pair) * self, uint64_t ns)
{
	self->limits = NO_BASELINE;
	self->limits.budget_ns = ns;
}

TEST_F(pair, a_stream_with_unknown_commands_counts)
{
	for (int side = A; side <= B; side++) {
		self->scenario = scenario_new(EXACT, 0);
		scenario_use(self->scenario, &self->known);
		for (int frame = 0; frame < 50; frame++) {
			begin_frame(self);
			run_jobs(self, &self->known, 1);
			run_jobs(self, &self->unknown, 1);
			end_frame(self);
		}
		ASSERT_STREQ("", finish(self, side));
		self->unknown.cycles *= 3;
	}
	EXPECT_PART(gate(self, B), "100.00% more NPU cycles");
	EXPECT_PART(self->list.models[0].cause, "more time on the NPU: 400 us, against 200 us");
}

TEST_F(pair, one_frame_with_an_extra_job_hides_nothing)
{
	for (int i = 0; i < 4; i++) {
		bool polled = i / 2;

		self->scenario = scenario_new(polled ? POLLED : EXACT, 0);
		self->unknown.cycles = 100000;
		begin_frame(self);
		run_jobs(self, &self->unknown, 1);
		run_jobs(self, &self->other, 1);
		end_frame(self);
		self->unknown.cycles *= i % 2 == B ? 3 : 1;
		run_frames(self, &self->unknown, 199, 1);
		ASSERT_STREQ("", finish(self, i % 2));
		if (i % 2 == B)
			EXPECT_PART(gate(self, B), polled ? "for most frames" : "200.00% more");
	}
	EXPECT_TRUE(isnan(self->profiles[B].median_cycles));
}

TEST_F(pair, most_frames_must_be_exact)
{
	static const bool inexact[2];

	for (int i = 0; i < 4; i++) {
		const struct scenario_stream *stream = i / 2 ? &self->known : &self->unknown;
		int exact = 50 + i % 2;

		self->scenario = scenario_new(EXACT, 0);
		scenario_use(self->scenario, &self->known);
		run_frames(self, stream, exact, 1);
		self->scenario->inference.whole = inexact;
		run_frames(self, stream, 100 - exact, 1);
		ASSERT_STREQ("", finish(self, A));
		EXPECT_EQ(exact == 50,
			  !!strstr(gate(self, A), "no exact npu_active for most frames"));
		EXPECT_EQ(exact == 50, self->failures.count > 0);
	}
}

TEST_F(pair, polling_may_miss_a_job_of_most_frames)
{
	add_demo_stream(&self->network, 200000);
	add_demo_stream(&self->network, 300000);
	add_demo_stream(&self->network, 400000);
	self->scenario = scenario_new(POLLED, 0);
	recording_put_model(&self->scenario->writer, &self->network);
	for (size_t frame = 0; frame < 40; frame++) {
		begin_frame(self);
		for (self->known.index = 0; self->known.index < 4; self->known.index++)
			run_jobs(self, &self->known, self->known.index + 1 != frame % 4);
		end_frame(self);
	}
	ASSERT_STREQ("", finish(self, A));
	EXPECT_EQ(400000, (int)self->profiles[A].median_cycles);
	EXPECT_STREQ("", gate(self, A));
}

TEST_F(pair, cpu_operators_count_where_jobs_show_no_commands)
{
	self->unknown.length = 0;
	self->unknown.address = 0;
	for (int side = A; side <= B; side++) {
		self->network.num_cpu_operators = side == B ? 5 : 0;
		self->scenario = scenario_new(EXACT, 0);
		recording_put_model(&self->scenario->writer, &self->network);
		scenario_event(self->scenario, APP_MODEL_USE, PID, 0);
		run_jobs(self, &self->unknown, 50);
		ASSERT_STREQ("", finish(self, side));
	}
	EXPECT_PART(gate(self, B), "the CPU operators rose from 0 to 5");
	set_budget(self, NS_PER_S);
	EXPECT_PART(gate(self, B), "lacks the time of some CPU operators");
	EXPECT_PART(gate(self, A), "only a lower bound");
}

TEST_F(pair, a_stream_that_repeats_counts_each_time_but_not_in_the_warm_up)
{
	for (int has_layers = 0; has_layers < 2; has_layers++) {
		struct scenario_stream stream = has_layers ? self->known : self->unknown;

		self->scenario = scenario_new(EXACT, 5);
		if (has_layers)
			scenario_use(self->scenario, &stream);
		stream.cycles = 900000;
		run_frames(self, &stream, 5, 4);
		stream.cycles = 100000;
		run_frames(self, &stream, 10, 4);
		ASSERT_STREQ("", finish(self, A));
		EXPECT_EQ(has_layers, self->profiles[A].breakdown.num_layers > 0);
		EXPECT_EQ(400000, (int)lround(self->profiles[A].breakdown.total.cycles.value));
		EXPECT_EQ(400000, (int)self->profiles[A].median_cycles);
	}
}

/* Ten frames, and then one that has lasted @ns when the recording stops. */
static void stop_in_a_frame(FIXTURE_DATA(pair) * self, bool is_on_npu, uint64_t ns)
{
	self->scenario = scenario_new(EXACT, 0);
	self->scenario->writer.ending.how = ENDING_STOPPED;
	run_frames(self, &self->unknown, 10, 1);
	begin_frame(self);
	if (is_on_npu)
		scenario_begin_job(self->scenario);
	scenario_wait(self->scenario, ns);
	scenario_set_clock(self->scenario, NS_PER_S);
	must_succeed(*finish(self, A));
}

TEST_F(pair, a_frame_that_hangs_on_the_cpu_is_over_the_budget)
{
	stop_in_a_frame(self, false, 10 * NS_PER_S);
	set_budget(self, NS_PER_MS);
	EXPECT_PART(gate(self, A), "ends in a frame that had already taken 10");
	set_budget(self, 11 * NS_PER_S);
	EXPECT_STREQ("", gate(self, A));
}

TEST_F(pair, a_hung_job_fails_every_gate_and_a_cut_one_fails_none)
{
	const struct gate_limits limits[] = {
		{ .cycles = 0.05, .latency = NAN, .p99 = NAN },
		{ .cycles = NAN, .latency = 0.05, .p99 = NAN },
		{ .cycles = NAN, .latency = NAN, .p99 = NAN, .budget_ns = 11 * NS_PER_S },
	};

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		self->limits = limits[i];
		stop_in_a_frame(self, true, 10 * NS_PER_S);
		EXPECT_PART(gate(self, A), "ends in a job that hung");
		stop_in_a_frame(self, true, 50 * US);
		EXPECT_EQ(1U, self->profiles[A].frames->unfinished_jobs);
		EXPECT_STREQ("", gate(self, A));
	}
}

TEST_F(pair, frames_after_the_last_job_that_was_recorded_do_not_hang)
{
	self->scenario = scenario_new(EXACT, 0);
	self->scenario->writer.ending.how = ENDING_STOPPED;
	run_frames(self, &self->unknown, 10, 1);
	run_frames(self, &self->unknown, 100, 0);
	ASSERT_STREQ("", finish(self, A));
	set_budget(self, NS_PER_MS);
	EXPECT_STREQ("", gate(self, A));
}

TEST_F(pair, models_that_look_alike_pair_however_often_they_ran)
{
	self->other.pid = PID + 1;
	self->other.length = self->unknown.length;
	self->other.cycles = 200000;
	for (int side = A; side <= B; side++) {
		self->scenario = scenario_new(EXACT, 0);
		run_jobs(self, &self->unknown, side == A ? 100 : 10);
		run_jobs(self, &self->other, side == A ? 10 : 100);
		self->other.pid++;
		if (side == B)
			run_jobs(self, &self->other, 5);
		self->unknown.pid += 10;
		if (side == B)
			run_jobs(self, &self->unknown, 5);
		ASSERT_STREQ("", finish(self, side));
	}
	EXPECT_STREQ("", gate(self, B));
	ASSERT_EQ(4U, self->list.count);
	for (size_t i = 0; i < self->list.count; i++)
		EXPECT_TRUE(self->list.models[i].median_change == 0);
}

static void count_frame(const struct frame *frame, void *data)
{
	(void)frame;
	++*(uint64_t *)data;
}

TEST_F(pair, a_second_pass_leaves_out_what_the_first_did)
{
	uint64_t count = 0;

	self->scenario = scenario_new(EXACT, 0);
	run_jobs(self, &self->unknown, 40);
	run_frames(self, &self->unknown, 10, 1);
	ASSERT_STREQ("", finish(self, A));
	ASSERT_EQ(0, profile_walk_frames(&self->profiles[A], count_frame, &count, NULL));
	EXPECT_EQ(10U, self->profiles[A].section->frames);
	EXPECT_EQ(10U, count);
	EXPECT_EQ(100000, (int)self->profiles[A].breakdown.total.cycles.value);
}

TEST_F(pair, one_frame_is_enough_for_a_cause)
{
	for (int side = A; side <= B; side++) {
		self->scenario = scenario_new(EXACT, 0);
		begin_frame(self);
		scenario_wait(self->scenario, side == B ? 9000 * US : 0);
		run_jobs(self, &self->unknown, 1);
		end_frame(self);
		ASSERT_STREQ("", finish(self, side));
	}
	gate(self, B);
	EXPECT_PART(self->list.models[0].cause, "more time on the CPU");
	gate(self, A);
	EXPECT_PART(self->list.models[0].cause, "did not change");
}

TEST_F(pair, a_clock_rate_that_is_too_low_is_named)
{
	for (int side = A; side <= B; side++) {
		self->inputs.clock_hz = side == B ? 100000000 : 0;
		self->scenario = scenario_new(EXACT, 0);
		run_frames(self, &self->unknown, 10, 1);
		ASSERT_STREQ("", finish(self, side));
		EXPECT_EQ(side == B, has_note(&self->profiles[side], "clock rate is too low"));
		EXPECT_TRUE(section_share(self->profiles[side].section, FRAME_NPU) < 1);
	}
}

TEST_F(pair, many_streams_of_one_length_each_keep_their_commands)
{
	enum {
		COUNT = 500
	};

	self->scenario = scenario_new(EXACT, 0);
	begin_frame(self);
	for (uint32_t i = 0; i < COUNT; i++) {
		/* An interrupt with a parameter of its own, and a stop. */
		const uint8_t commands[] = { 1, 0, i % 256, i / 256, 0, 0, 0xff, 0xff };

		recording_put_captured(&self->scenario->writer, commands, sizeof(commands));
		scenario_event(self->scenario, APP_STREAM_USE, PID,
			       stream_id(commands, sizeof(commands)));
		self->unknown.length = sizeof(commands);
		self->unknown.address += 0x1000;
		run_jobs(self, &self->unknown, 1);
	}
	end_frame(self);
	ASSERT_STREQ("", finish(self, A));
	ASSERT_EQ((size_t)COUNT, self->profiles[A].section->num_tracks);
	for (size_t i = 0; i < COUNT; i++)
		EXPECT_EQ(i, self->profiles[A].section->tracks[i]->stream);
}

TEST_HARNESS_MAIN
