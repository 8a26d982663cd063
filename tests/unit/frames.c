// SPDX-License-Identifier: MIT
/* Frames, and which model and process they are of, against scenarios with known times. */
#include <math.h>

#include "array.h"
#include "common/profile_helpers.h"
#include "common/scenario.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define EXACT SOURCE_EXACT_BOUNDARIES
#define POLLED 0
#define US 1000ULL
#define NUM_PARTS 6

/* @fast and @slow have other commands of equal length. @split has six streams, three of one length. */
FIXTURE(frames)
{
	struct network fast, slow, split;
	struct scenario_stream of_fast, of_slow, parts[NUM_PARTS];
	struct scenario *scenario;
	struct profile_inputs inputs;
	struct profile profile;
};

FIXTURE_SETUP(frames)
{
	static const uint64_t sizes[NUM_PARTS] = { 200000, 50000, 300000, 30000, 400000, 40000 };

	add_demo_stream(&self->fast, 30000);
	add_demo_stream(&self->slow, 50000);
	ASSERT_EQ(self->fast.streams[0].size, self->slow.streams[0].size);
	self->of_fast = (struct scenario_stream){ 10, "fast", &self->fast, 0, 0, 0x1000, 34 * US };
	self->of_slow = (struct scenario_stream){ 20, "slow", &self->slow, 0, 0, 0x2000, 104 * US };
	for (size_t i = 0; i < NUM_PARTS; i++) {
		add_demo_stream(&self->split, sizes[i]);
		self->parts[i] = (struct scenario_stream){
			30, "split", &self->split, i, 0, 0x10000 * (i + 1), 9 * US * (i + 1)
		};
	}
}

FIXTURE_TEARDOWN(frames)
{
	profile_free(&self->profile);
	network_free(&self->fast);
	network_free(&self->slow);
	network_free(&self->split);
}

static void start(FIXTURE_DATA(frames) * self, uint32_t flags, const struct network *model)
{
	self->scenario = scenario_new(flags, 0);
	if (model)
		recording_put_model(&self->scenario->writer, model);
}

static const char *finish(FIXTURE_DATA(frames) * self)
{
	profile_free(&self->profile);
	return read_quietly(&self->profile, scenario_finish(self->scenario), &self->inputs);
}

/* The CPU takes 100 n us before job n. */
static void run_parts(FIXTURE_DATA(frames) * self, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		scenario_wait(self->scenario, 100 * US * i);
		scenario_run(self->scenario, &self->parts[i]);
	}
}

static void run_split_frames(FIXTURE_DATA(frames) * self, size_t count)
{
	while (count--) {
		run_parts(self, 0, NUM_PARTS);
		scenario_wait(self->scenario, 5000 * US);
	}
}

static int median_us(const struct profile *profile, enum frame_time time)
{
	double median = section_summarize(profile->section, time, US).median;

	return isnan(median) ? -1 : (int)lround(median);
}

static size_t count_sections(const struct profile *profile)
{
	size_t count = 0;

	for (; profile; profile = profile->next)
		count++;
	return count;
}

TEST_F(frames, a_model_of_several_jobs_is_one_frame)
{
	for (int way = 0; way < 2; way++) {
		start(self, way ? POLLED : EXACT, &self->split);
		run_split_frames(self, 30);
		ASSERT_STREQ("", finish(self));
		EXPECT_EQ(1U, count_sections(&self->profile))
		TH_LOG("way %d", way);
		EXPECT_EQ(30U, self->profile.section->frames);
		EXPECT_EQ(30U, self->profile.breakdown.frames);
		EXPECT_EQ(6U, self->profile.section->jobs_per_frame);
		EXPECT_EQ(189, median_us(&self->profile, FRAME_NPU));
		EXPECT_EQ(1500, median_us(&self->profile, FRAME_CPU_BETWEEN));
		EXPECT_EQ(189 + 30 + 1500, median_us(&self->profile, FRAME_LATENCY));
		EXPECT_EQ(-1, median_us(&self->profile, FRAME_CPU_BEFORE));
		EXPECT_EQ(189000, (int)lround(self->profile.breakdown.total.cycles.value));
		EXPECT_TRUE(has_note(&self->profile, "first job to its last"));
	}
}

TEST_F(frames, with_no_model_no_frame_is_guessed)
{
	start(self, EXACT, NULL);
	run_split_frames(self, 30);
	ASSERT_STREQ("", finish(self));
	EXPECT_EQ(6U, count_sections(&self->profile));
	for (const struct profile *each = &self->profile; each; each = each->next) {
		EXPECT_EQ(30U, each->section->frames);
		EXPECT_EQ(1U, each->section->jobs_per_frame);
		EXPECT_EQ(QUALITY_AT_LEAST, section_median(each->section, FRAME_LATENCY).quality);
	}
}

TEST_F(frames, a_frame_that_is_cut_at_either_end_is_left_out)
{
	for (size_t i = 0; i < 2 * (NUM_PARTS - 1); i++) {
		start(self, i % 2 ? POLLED : EXACT, &self->split);
		run_parts(self, 1 + i / 2, NUM_PARTS);
		scenario_wait(self->scenario, 5000 * US);
		run_split_frames(self, 10);
		run_parts(self, 0, 1 + i / 2);
		ASSERT_STREQ("", finish(self));
		EXPECT_EQ(10U, self->profile.section->frames)
		TH_LOG("case %zu", i);
		EXPECT_EQ(1719 * US, self->profile.section->times_ns[FRAME_LATENCY].max);
		EXPECT_EQ(1719 * US, self->profile.section->times_ns[FRAME_LATENCY].min);
	}
}

TEST_F(frames, the_runtime_gives_the_cpu_before_and_after)
{
	for (int polled = 0; polled < 2; polled++) {
		start(self, polled ? POLLED : EXACT, &self->split);
		for (int frame = 0; frame < 3000; frame++) {
			scenario_wait(self->scenario, 20000 * US);
			scenario_event(self->scenario, APP_FRAME_BEGIN, 30, 1);
			scenario_wait(self->scenario, 7000 * US);
			run_parts(self, 0, NUM_PARTS);
			scenario_wait(self->scenario, 2000 * US);
			scenario_event(self->scenario, APP_FRAME_END, 30, 1);
		}
		ASSERT_STREQ("", finish(self));
		EXPECT_EQ(3000U, self->profile.section->frames);
		EXPECT_EQ(30U, self->profile.section->process.pid);
		EXPECT_EQ(7000 + 1719 + 2000, median_us(&self->profile, FRAME_LATENCY));
		EXPECT_EQ(7000 + 1500 + 2000, median_us(&self->profile, FRAME_CPU));
		EXPECT_EQ(7000000, (int)profile_cpu_run_ns(&self->profile, 0));
		EXPECT_EQ(300000, (int)profile_cpu_run_ns(&self->profile, 3));
		EXPECT_EQ(2000000, (int)profile_cpu_run_ns(&self->profile, NUM_PARTS));
		EXPECT_FALSE(has_note(&self->profile, "first job to its last"));
	}
}

TEST_F(frames, the_runtime_may_have_no_job_or_fail)
{
	start(self, EXACT, NULL);
	for (int frame = 0; frame < 5; frame++) {
		scenario_event(self->scenario, APP_FRAME_BEGIN, 30, 1);
		scenario_wait(self->scenario, 700 * US);
		scenario_event(self->scenario, frame ? APP_FRAME_END : APP_FRAME_FAILED, 30, 1);
	}
	ASSERT_STREQ("", finish(self));
	EXPECT_EQ(4U, self->profile.section->frames);
	EXPECT_EQ(1U, self->profile.section->failed_frames);
	EXPECT_EQ(0U, self->profile.section->jobs_per_frame);
	EXPECT_EQ(700, median_us(&self->profile, FRAME_CPU));
}

TEST_F(frames, set_up_in_the_first_frame_does_not_decide_the_verdict)
{
	for (int always = 0; always < 2; always++) {
		start(self, EXACT, &self->slow);
		for (int frame = 0; frame < 5; frame++) {
			scenario_event(self->scenario, APP_FRAME_BEGIN, 20, 1);
			scenario_wait(self->scenario, always || !frame ? 13000 * US : US);
			scenario_run(self->scenario, &self->of_slow);
			scenario_event(self->scenario, APP_FRAME_END, 20, 1);
		}
		ASSERT_STREQ("", finish(self));
		EXPECT_TRUE(section_share(self->profile.section, FRAME_CPU) > 0.9);
		EXPECT_EQ(always, self->profile.verdict.bound == BOUND_CPU);
	}
}

TEST_F(frames, two_interpreters_in_step_are_two_models)
{
	self->of_fast.pid = self->of_slow.pid;
	start(self, EXACT, NULL);
	for (int frame = 0; frame < 20; frame++) {
		scenario_event(self->scenario, APP_FRAME_BEGIN, 20, 1 + frame % 2);
		scenario_run(self->scenario, frame % 2 ? &self->of_fast : &self->of_slow);
		scenario_event(self->scenario, APP_FRAME_END, 20, 1 + frame % 2);
		scenario_wait(self->scenario, US);
	}
	ASSERT_STREQ("", finish(self));
	ASSERT_EQ(2U, count_sections(&self->profile));
	EXPECT_EQ(104, median_us(&self->profile, FRAME_NPU));
	EXPECT_EQ(34, median_us(self->profile.next, FRAME_NPU));
}

static void run_both(FIXTURE_DATA(frames) * self, bool captured)
{
	for (int frame = 0; frame < 50; frame++) {
		if (captured && !frame)
			scenario_use(self->scenario, &self->of_slow);
		scenario_run(self->scenario, &self->of_slow);
		scenario_wait(self->scenario, US);
		if (captured && !frame)
			scenario_use(self->scenario, &self->of_fast);
		for (int run = 0; run < 1 + frame % 3; run++)
			scenario_run(self->scenario, &self->of_fast);
	}
}

TEST_F(frames, streams_of_equal_length_are_never_blended)
{
	for (int way = 0; way < 4; way++) {
		bool captured = way / 2;
		const struct profile *fast, *slow;

		self->of_fast.pid = way % 2 ? self->of_slow.pid : 10;
		start(self, EXACT, &self->fast);
		run_both(self, captured);
		ASSERT_STREQ("", finish(self));
		ASSERT_EQ(2U, count_sections(&self->profile));
		fast = captured ? &self->profile : self->profile.next;
		slow = captured ? self->profile.next : &self->profile;
		EXPECT_EQ(34000, (int)lround(fast->breakdown.total.cycles.value));
		EXPECT_EQ(104000, (int)lround(slow->breakdown.total.cycles.value));
		EXPECT_EQ(99U, fast->section->frames);
		EXPECT_EQ(50U, slow->section->frames);
		EXPECT_EQ(!captured, has_note(&self->profile, "may be wrong"));
		if (captured)
			EXPECT_TRUE(section_name(fast->section) && !section_name(slow->section));
	}
}

TEST_F(frames, a_stream_in_the_place_of_a_freed_one_is_another_model)
{
	self->of_fast.pid = self->of_slow.pid;
	self->of_fast.address = self->of_slow.address;
	start(self, EXACT, NULL);
	for (int frame = 0; frame < 20; frame++) {
		const struct scenario_stream *stream = frame < 10 ? &self->of_slow : &self->of_fast;

		if (frame % 10 == 0)
			scenario_use(self->scenario, stream);
		scenario_run(self->scenario, stream);
	}
	ASSERT_STREQ("", finish(self));
	ASSERT_EQ(2U, count_sections(&self->profile));
	EXPECT_EQ(104 * US, self->profile.section->times_ns[FRAME_NPU].min);
	EXPECT_EQ(34 * US, self->profile.next->section->times_ns[FRAME_NPU].max);
}

TEST_F(frames, what_polling_cannot_tell_apart_has_no_mean)
{
	for (int captured = 0; captured < 2; captured++) {
		start(self, POLLED, &self->fast);
		run_both(self, captured);
		ASSERT_STREQ("", finish(self));
		EXPECT_TRUE(has_note(&self->profile, "cannot be told apart"));
		EXPECT_EQ(-1, median_us(&self->profile, FRAME_NPU));
		EXPECT_EQ(0U, self->profile.breakdown.num_layers);
		EXPECT_TRUE(isnan(self->profile.breakdown.total.cycles.value));
	}
}

TEST_F(frames, two_processes_with_one_model_under_polling_move_no_layer)
{
	for (size_t lag = 0; lag < NUM_PARTS; lag++) {
		start(self, POLLED, &self->split);
		for (size_t step = 0; step < 100 * NUM_PARTS; step++) {
			scenario_run(self->scenario, &self->parts[step % NUM_PARTS]);
			if (step >= lag)
				scenario_run(self->scenario,
					     &self->parts[(step - lag) % NUM_PARTS]);
		}
		ASSERT_STREQ("", finish(self));
		EXPECT_TRUE(has_note(&self->profile, "Several processes"));
		EXPECT_LE(self->profile.section->frames, 2U);
		for (size_t i = 0; i < NUM_PARTS; i++) {
			double cycles = self->profile.breakdown.streams[i].cycles;

			EXPECT_TRUE(fabs(cycles - (double)self->parts[i].cycles) < 1 ||
				    (isnan(cycles) && i % 2))
			TH_LOG("lag %zu, stream %zu: %f", lag, i, cycles);
		}
	}
}

TEST_F(frames, one_late_frame_is_named_with_the_process_that_delayed_it)
{
	const struct scenario_stream intruder = { 99, "intruder", .length = 8, .address = 8,
						  .cycles = 8000 * US };
	const struct section *section;
	struct histogram_bar bars[8];
	size_t num_bars;

	self->inputs.deadlines = &(struct deadline){ .ns = 1000 * US };
	self->inputs.num_deadlines = 1;
	start(self, EXACT, &self->slow);
	for (int frame = 0; frame < 400; frame++) {
		if (frame == 123) {
			scenario_run(self->scenario, &intruder);
			self->scenario->queued_ns = 6000 * US;
		}
		scenario_run(self->scenario, &self->of_slow);
		scenario_wait(self->scenario, 30000 * US);
	}
	ASSERT_STREQ("", finish(self));
	section = self->profile.section;
	EXPECT_EQ(104, median_us(&self->profile, FRAME_NPU));
	EXPECT_EQ(1U, section->missed_deadlines);
	EXPECT_EQ(123U, section->slowest[0].number);
	EXPECT_EQ(6109 * US, section->slowest[0].times_ns[FRAME_LATENCY]);
	EXPECT_EQ(FRAME_QUEUED, frame_main_delay(&section->slowest[0]));
	EXPECT_STREQ("intruder", section->slowest[0].behind.comm);
	EXPECT_EQ(0U, section->slowest[1].behind.pid);
	EXPECT_TRUE(frame_is_late(&section->slowest[0]) && !frame_is_late(&section->slowest[1]));
	EXPECT_EQ(109, (int)section_summarize(section, FRAME_LATENCY, US).p99);
	EXPECT_EQ(6109, (int)section_summarize(section, FRAME_LATENCY, US).p999);
	/* Waiting for the next picture is not the CPU's work. */
	EXPECT_NE(BOUND_CPU, self->profile.verdict.bound);

	num_bars = section_histogram(section, bars, ARRAY_SIZE(bars));
	EXPECT_TRUE(bars[0].low == 100 * US && bars[0].count == 399);
	EXPECT_TRUE(bars[num_bars - 1].low == 5000 * US && bars[num_bars - 1].count == 1);
}

TEST_F(frames, lost_and_failed_jobs_spoil_only_their_frame)
{
	for (int polled = 0; polled < 2; polled++) {
		start(self, polled ? POLLED : EXACT, &self->split);
		run_split_frames(self, 10);
		run_parts(self, 0, 3);
		for (size_t i = 0; i < NUM_PARTS; i++)
			scenario_lose_job(self->scenario, &self->parts[i]);
		run_parts(self, 3, NUM_PARTS);
		run_split_frames(self, 10);
		run_parts(self, 0, 2);
		self->scenario->job_flags = ETHOSU_MON_INFERENCE_FAILED;
		run_parts(self, 2, 3);
		run_split_frames(self, 10);

		ASSERT_STREQ("", finish(self));
		EXPECT_EQ(1U, count_sections(&self->profile));
		EXPECT_EQ(30U, self->profile.section->frames);
		EXPECT_EQ(1U, self->profile.section->partial_frames);
		EXPECT_EQ(1U, self->profile.section->failed_frames);
		EXPECT_EQ(1719 * US, self->profile.section->times_ns[FRAME_LATENCY].max);
	}
}

TEST_F(frames, warm_up_and_its_gap_are_left_out)
{
	self->scenario = scenario_new(EXACT, 2);
	recording_put_model(&self->scenario->writer, &self->split);
	self->parts[4].cycles *= 100;
	self->scenario->job_flags = ETHOSU_MON_INFERENCE_GAP;
	run_split_frames(self, 2);
	self->parts[4].cycles /= 100;
	run_split_frames(self, 5);

	ASSERT_STREQ("", finish(self));
	EXPECT_EQ(5U, self->profile.section->frames);
	EXPECT_EQ(189 * US, self->profile.section->times_ns[FRAME_NPU].max);
	EXPECT_EQ(189000, (int)lround(self->profile.breakdown.total.cycles.value));
	EXPECT_EQ(0U, self->profile.recording.gaps);
}

TEST_F(frames, each_job_is_timed_at_its_own_clock_rate)
{
	start(self, EXACT, &self->slow);
	for (int frame = 0; frame < 10; frame++) {
		if (frame == 9)
			scenario_set_clock(self->scenario, 500000000);
		scenario_run(self->scenario, &self->of_slow);
	}
	scenario_set_clock(self->scenario, 100000000);

	ASSERT_STREQ("", finish(self));
	EXPECT_EQ(104, median_us(&self->profile, FRAME_NPU));
	EXPECT_EQ(208 * US, self->profile.section->times_ns[FRAME_NPU].max);
	EXPECT_EQ(114400, (int)lround(breakdown_ns(&self->profile.breakdown,
						   self->profile.breakdown.total.cycles.value)));
	EXPECT_TRUE(has_note(&self->profile, "clock rate changed"));
}

TEST_F(frames, a_process_can_be_chosen)
{
	for (uint32_t pid = 10; pid <= 30; pid += 10) {
		self->inputs.pid = pid;
		start(self, EXACT, NULL);
		run_both(self, true);
		if (pid == 30) {
			EXPECT_NE(NULL, strstr(finish(self), "no job of process 30"));
			continue;
		}
		ASSERT_STREQ("", finish(self));
		EXPECT_EQ(1U, count_sections(&self->profile));
		EXPECT_EQ(pid == 10 ? 34 : 104, median_us(&self->profile, FRAME_NPU));
	}
}

TEST_F(frames, any_number_of_processes_takes_bounded_room)
{
	uint64_t frames = 0;

	start(self, EXACT, &self->slow);
	for (self->of_slow.pid = 1; self->of_slow.pid <= 1000; self->of_slow.pid++)
		scenario_run(self->scenario, &self->of_slow);
	ASSERT_STREQ("", finish(self));

	for (const struct profile *profile = &self->profile; profile; profile = profile->next)
		frames += profile->section->frames;
	EXPECT_EQ(1000U, frames);
	EXPECT_EQ(65U, count_sections(&self->profile));
	EXPECT_TRUE(self->profile.section->shared);
	EXPECT_TRUE(has_note(&self->profile, "more than 64 processes"));
}

TEST_F(frames, the_stages_of_a_profile_are_one_section)
{
	start(self, EXACT | SOURCE_OWN_WORKLOAD, &self->slow);
	for (int frame = 0; frame < 20; frame++) {
		self->of_slow.pid = 20 + frame / 10;
		scenario_run(self->scenario, &self->of_slow);
	}
	ASSERT_STREQ("", finish(self));
	EXPECT_EQ(1U, count_sections(&self->profile));
	EXPECT_EQ(20U, self->profile.breakdown.frames);
}

TEST_F(frames, one_exact_trace_gives_each_operation_its_counts)
{
	/* Shorter steps would be taken for the firmware's loop, and corrected: see lateness.c. */
	for (size_t i = 0; i < NUM_PARTS; i++)
		self->parts[i].cycles *= 100;
	start(self, EXACT | SOURCE_QREAD_TRACE, &self->split);
	run_split_frames(self, 1);
	ASSERT_STREQ("", finish(self));
	ASSERT_EQ(self->split.num_ops, self->profile.breakdown.num_ops);

	for (size_t i = 0; i < self->profile.breakdown.num_ops; i++) {
		const struct profile_op *op = &self->profile.breakdown.ops[i];
		size_t place = i - self->profile.breakdown.streams[op->stream].first_op;
		double cycles = (double)self->parts[op->stream].cycles /
				(double)self->split.streams[op->stream].num_ops;

		EXPECT_TRUE(fabs(op->cost.cycles.value - cycles) <= 1);
		EXPECT_EQ(10 * (place + 1), (size_t)op->cost.counts[1].value);
	}
}

static void count_frame(const struct frame *frame, void *data)
{
	((uint64_t *)data)[frame->section->index]++;
}

TEST_F(frames, a_second_pass_finds_the_same_frames)
{
	uint64_t counts[2] = { 0 };

	start(self, EXACT, NULL);
	run_both(self, false);
	ASSERT_STREQ("", finish(self));
	EXPECT_TRUE(has_note(&self->profile, "lacks the commands"));
	ASSERT_EQ(0, profile_walk_frames(&self->profile, count_frame, counts, NULL));
	EXPECT_EQ(50U, counts[self->profile.section->index]);
	EXPECT_EQ(99U, counts[self->profile.next->section->index]);
}

TEST_HARNESS_MAIN
