// SPDX-License-Identifier: MIT
/* Profiles of simulated runs, against the simulation's own figures. */
#include <math.h>

#include "cli/alloc.h"
#include "common/profile_helpers.h"
#include "layers/figures.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define BEATS "axi0_rd_data_beat_received"

FIXTURE(demo)
{
	struct network network;
	struct simulation simulation;
	struct profile profile, other;
};

FIXTURE_SETUP(demo)
{
	add_demo_stream(&self->network, 50000);
	self->simulation.network = &self->network;
}

FIXTURE_TEARDOWN(demo)
{
	profile_free(&self->profile);
	profile_free(&self->other);
	network_free(&self->network);
}

static const char *run(FIXTURE_DATA(demo) * self)
{
	profile_free(&self->profile);
	return profile_simulation(&self->profile, &self->simulation);
}

static double cycles_error(FIXTURE_DATA(demo) * self, size_t index)
{
	const struct profile_op *op = &self->profile.breakdown.ops[index];
	size_t place = index - self->profile.breakdown.streams[op->stream].first_op;

	return fabs(op->cost.cycles.value - simulated_cycles(&self->simulation, op->stream, place));
}

/* In hundredths of a percentage point. */
static int worst_share_error(FIXTURE_DATA(demo) * self)
{
	double worst = 0;

	for (size_t i = 0; i < self->profile.breakdown.num_ops; i++)
		worst = fmax(worst, isnan(cycles_error(self, i)) ? 1e9 : cycles_error(self, i));
	return (int)(1e4 * worst / self->profile.breakdown.total.cycles.value);
}

TEST_F(demo, layers_far_shorter_than_the_interval_are_resolved)
{
	self->simulation.events = "npu_active," BEATS;
	self->simulation.inferences = 5000;
	ASSERT_STREQ("", run(self));
	EXPECT_LT(worst_share_error(self), 25);

	for (size_t op = 0; op < self->profile.breakdown.num_ops; op++) {
		const struct cost *cost = &self->profile.breakdown.ops[op].cost;
		double truth = simulated_rate(BEATS, op) *
			       simulated_cycles(&self->simulation, 0, op);

		if (cost->share > 0.02)
			EXPECT_TRUE(fabs(cost->counts[1].value - truth) <= 0.03 * truth + 20)
		TH_LOG("operation %zu: %f, not %f", op, cost->counts[1].value, truth);
	}
}

TEST_F(demo, margins_hold_the_truth_and_shrink)
{
	double margins[3] = { 0 };

	for (size_t round = 0, count = 30; round < ARRAY_SIZE(margins); round++, count *= 6) {
		size_t inside = 0, all = 0;

		for (self->simulation.seed = 0; self->simulation.seed < 20;
		     self->simulation.seed++) {
			self->simulation.inferences = count + self->simulation.seed;
			ASSERT_STREQ("", run(self));
			for (size_t op = 0; op < self->profile.breakdown.num_ops; op++, all++) {
				inside += cycles_error(self, op) <=
					  margin_of(self->profile.breakdown.ops[op].cost.cycles);
				margins[round] += self->profile.breakdown.ops[op].cost.share_margin;
			}
		}
		EXPECT_GE(inside * 100, all * 90);
	}
	EXPECT_TRUE(margins[1] < margins[0] / 2 && margins[2] < margins[1] / 2);
}

TEST_F(demo, time_is_a_lower_bound_if_the_clock_may_be_slower)
{
	const struct layer_figure *time = figure_find("time_ns");
	struct subject model;

	ASSERT_STREQ("", run(self));
	model = subject_of_model(&self->profile);
	EXPECT_EQ(QUALITY_ESTIMATE, time->get(&model).quality);
	self->profile.frames->sections[0]->clock_at_most = true;
	EXPECT_EQ(QUALITY_AT_LEAST, time->get(&model).quality);
}

TEST_F(demo, time_is_found_without_npu_active)
{
	self->simulation.events = "mac_active";
	self->simulation.inferences = 5000;
	ASSERT_STREQ("", run(self));
	EXPECT_LT(worst_share_error(self), 50);
	EXPECT_TRUE(has_note(&self->profile, "number of samples"));
	EXPECT_EQ(BOUND_UNKNOWN, self->profile.verdict.npu_bound);
}

TEST_F(demo, inexact_runs_are_left_out_and_said_to_be)
{
	const uint32_t flags[] = { ETHOSU_MON_INFERENCE_GAP, ETHOSU_MON_INFERENCE_FAILED,
				   ETHOSU_MON_INFERENCE_UNSEPARATED };

	self->simulation.inferences = 3000;
	self->simulation.spoil_every = 5;
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		self->simulation.spoil_flags = flags[i];
		ASSERT_STREQ("", run(self));
		EXPECT_LT(worst_share_error(self), 100);
		EXPECT_EQ(600U, self->profile.fold.inexact + self->profile.fold.failed);
		EXPECT_TRUE(has_note(&self->profile, "left out"));
	}
}

TEST_F(demo, thinning_bounds_memory_and_keeps_the_answer)
{
	self->simulation.events = "npu_active,mac_active," BEATS;
	self->simulation.interval_ns = 1;
	self->simulation.inferences = 25;
	ASSERT_STREQ("", run(self));
	EXPECT_GT(self->profile.fold.samples, 1000000U);
	EXPECT_LE(self->profile.source->folding.pool.num_points, 1U << 20);
	EXPECT_LT(worst_share_error(self), 50);
}

TEST_F(demo, streams_of_equal_length_are_told_apart_from_any_start)
{
	add_demo_stream(&self->network, 50000);
	add_demo_stream(&self->network, 200000);
	add_demo_stream(&self->network, 50000);
	self->simulation.interval_ns = 10000;
	self->simulation.inferences = 300;

	for (size_t i = 0; i < 8; i++) {
		self->simulation.first_stream = i / 2;
		self->simulation.approximate = i % 2;
		ASSERT_STREQ("", run(self));
		EXPECT_LT(worst_share_error(self), 25)
		TH_LOG("case %zu", i);
		EXPECT_TRUE(has_note(&self->profile, "equal length"));
	}
}

TEST_F(demo, a_model_that_did_not_run_is_refused)
{
	const struct {
		const char *product;
		uint64_t cycles;
		bool captured;
		const char *error;
	} cases[] = {
		{ "u65", 200000, false, "is not the model that ran" },
		/* This one has commands of the same length. */
		{ "u65", 30000, true, "has other commands" },
		{ "u55", 50000, false, "is for an ethos-u55-256, but the NPU is an ethos-u65-256" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct profile_inputs inputs = { .model = demo_model_path(cases[i].product,
									  cases[i].cycles) };

		self->simulation.without_model = cases[i].captured;
		profile_free(&self->profile);
		EXPECT_NE(NULL,
			  strstr(read_quietly(&self->profile, simulate(&self->simulation), &inputs),
				 cases[i].error));
	}
}

TEST_F(demo, a_run_with_no_end_does_not_vouch_for_a_longer_model)
{
	struct profile_inputs inputs = { .model = demo_model_path("u65", 200000) };

	self->simulation.approximate = true;
	self->simulation.spoil_every = 100;
	self->simulation.spoil_flags = ETHOSU_MON_INFERENCE_UNSEPARATED;
	self->simulation.spoil_length = 400;
	EXPECT_NE(NULL, strstr(read_quietly(&self->profile, simulate(&self->simulation), &inputs),
			       "is not the model that ran"));
	ASSERT_STREQ("", run(self));
	EXPECT_TRUE(has_note(&self->profile, "checked only by"));
}

TEST_F(demo, a_model_is_kept_though_its_longest_stream_never_ends)
{
	add_demo_stream(&self->network, 50000);
	add_demo_stream(&self->network, 200000);
	self->simulation.approximate = true;
	self->simulation.spoil_every = 3;
	self->simulation.spoil_flags = ETHOSU_MON_INFERENCE_UNSEPARATED;
	self->simulation.spoil_length = self->network.streams[2].size - 4;
	ASSERT_STREQ("", run(self));
	EXPECT_EQ(2U, self->profile.frames->jobs - self->profile.fold.jobs);
}

TEST_F(demo, an_estimate_for_some_layers_is_not_the_total)
{
	const struct layer layer = { "Conv2D", "a", NULL, 0, { 1, 1, 1 }, 1000 };

	self->network.named = true;
	self->network.streams[0].layer_of[1] = network_add_layer(&self->network, &layer);
	ASSERT_STREQ("", run(self));
	EXPECT_EQ(1000, (int)self->profile.breakdown.layers[1].layer->estimate_cycles);
	EXPECT_TRUE(isnan(self->profile.breakdown.estimate_cycles));
	EXPECT_TRUE(has_note(&self->profile, "no estimate for some layers"));
}

/* Operation n takes 100 (n + 1) cycles, and the counter runs on between inferences. */
static const char *read_log(FIXTURE_DATA(demo) * self, const char *prefix, const char *newline,
			    uint64_t model_cycles)
{
	struct profile_inputs inputs = { .model = demo_model_path("u65", model_cycles) };
	const struct network_stream *stream = &self->network.streams[0];
	FILE *log = must(tmpfile());
	uint64_t cycles = 5000000000;

	for (int inference = 0; inference < 3; inference++) {
		fprintf(log, "INFO: invoked%s%sEthos_u qread profiling data.%s", newline, prefix,
			newline);
		for (size_t op = 0; op <= stream->num_ops; cycles += 100 * ++op)
			fprintf(log, "%sindex:%zu,qread:0x%x,status:0x%x,cycle count:%llu%s",
				prefix, op,
				op < stream->num_ops ? stream->ops[op]->offset : stream->size,
				op < stream->num_ops ? 1 : 0xffff0022, (unsigned long long)cycles,
				newline);
	}
	/* The last is cut off in its last operation. */
	fprintf(log, "Ethos_u qread profiling data.\nindex:0,qread:0x%x,status:0x1,cycle count:1\n",
		stream->ops[stream->num_ops - 1]->offset);
	if (fseek(log, 0, SEEK_SET))
		abort();
	profile_free(&self->profile);
	return read_quietly(&self->profile, log, &inputs);
}

TEST_F(demo, a_qread_log_gives_each_operation_its_cycles)
{
	const char *const styles[][2] = { { "", "\n" }, { "[12:00:01] ", " \r\n" } };

	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		ASSERT_STREQ("", read_log(self, styles[i][0], styles[i][1], 50000));
		EXPECT_EQ(3U, self->profile.breakdown.frames);
		EXPECT_EQ(4500, (int)self->profile.median_cycles);
		for (size_t op = 0; op < self->profile.breakdown.num_ops; op++)
			EXPECT_EQ(100 * (op + 1),
				  (size_t)self->profile.breakdown.ops[op].cost.cycles.value);
	}
	EXPECT_NE(NULL, strstr(read_log(self, "", "\n", 200000), "is not the model that ran"));
}

TEST_HARNESS_MAIN
