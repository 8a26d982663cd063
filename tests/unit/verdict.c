// SPDX-License-Identifier: MIT
/* What a profile may claim, on simulated runs whose true figures are known. */
#include <math.h>

#include "common/profile_helpers.h"
#include "array.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

FIXTURE(model)
{
	struct network network;
	struct simulation simulation;
	struct profile profile;
	char *all_events;
};

FIXTURE_SETUP(model)
{
	add_demo_stream(&self->network, 400000);
	self->simulation.network = &self->network;
	self->all_events = role_events_from("u65", ROLE_ACTIVE);
}

FIXTURE_TEARDOWN(model)
{
	free(self->all_events);
	profile_free(&self->profile);
	network_free(&self->network);
}

static const char *run(FIXTURE_DATA(model) * self)
{
	profile_free(&self->profile);
	return profile_simulation(&self->profile, &self->simulation);
}

TEST_F(model, margins_hold_for_a_few_samples)
{
	const char *const events[] = { "npu_active", "mac_active" };
	const uint64_t frames[] = { 1, 2, 3, 5, 10, 30 };

	/* One layer takes a quarter of the time, so the layers are far from equal. */
	self->simulation.slow_op = 3;
	self->simulation.slowdown = 5;
	for (size_t i = 0; i < ARRAY_SIZE(frames) * ARRAY_SIZE(events); i++) {
		size_t all = 0, outside = 0, far_outside = 0;

		self->simulation.events = events[i % 2];
		self->simulation.inferences = frames[i / 2];
		for (unsigned int seed = 0; seed < 10; seed++) {
			self->simulation.seed = seed;
			self->simulation.interval_ns = 60000 + 7143 * seed;
			ASSERT_STREQ("", run(self));
			for (size_t op = 0; op < self->profile.breakdown.num_ops; op++, all++) {
				struct estimate cycles =
					self->profile.breakdown.ops[op].cost.cycles;
				double truth = simulated_cycles(&self->simulation, 0, op);

				outside += !(fabs(cycles.value - truth) <= margin_of(cycles));
				far_outside += !(fabs(cycles.value - truth) <=
						 2 * margin_of(cycles));
			}
		}
		EXPECT_LE(outside * 100, all * 5);
		EXPECT_LE(far_outside * 200, all);
	}
}

TEST_F(model, no_utilisation_is_above_the_peak)
{
	/* The simulated layers take no notice of their MACs, so some are impossibly fast. */
	ASSERT_STREQ("", run(self));
	for (size_t i = 0; i < self->profile.breakdown.num_layers; i++) {
		const struct cost *cost = &self->profile.breakdown.layers[i].cost;

		EXPECT_FALSE(cost->utilisation > 1 || cost->mac_utilisation > 1);
		if (!cost->macs)
			EXPECT_TRUE(isnan(cost->utilisation));
	}
}

TEST_F(model, a_perfect_depthwise_layer_of_u65_uses_a_tenth_of_the_array)
{
	const struct profile_layer *layer;

	ASSERT_STREQ("", run(self));
	layer = &self->profile.breakdown.layers[1];
	ASSERT_STREQ("depthwise", layer->layer->operator_name);
	EXPECT_EQ(94, (int)lround(1000 * layer->cost.macs / layer->cost.ideal_cycles / 256));
}

static const char *busy_events[3];

/* Each third of the network keeps one event busy. */
static double busy_by_thirds(const char *event, size_t op)
{
	return strcmp(event, busy_events[op / 12 % 3]) ? 0.05 : 0.8;
}

static const char *run_busy(FIXTURE_DATA(model) * self, const char *first, const char *second,
			    const char *third)
{
	busy_events[0] = first;
	busy_events[1] = second;
	busy_events[2] = third;
	self->simulation.events = self->all_events;
	self->simulation.rate = busy_by_thirds;
	self->simulation.inferences = self->simulation.inferences ?: 300;
	return run(self);
}

TEST_F(model, the_verdict_follows_the_counters)
{
	static const struct {
		const char *event;
		enum bound bound;
	} cases[] = {
		{ "mac_active", BOUND_MAC },
		{ "ao_active", BOUND_OUTPUT },
		{ "wd_active", BOUND_DECODER },
	};
	const struct profile *profile = &self->profile;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_STREQ("", run_busy(self, cases[i].event, cases[i].event, cases[i].event));
		EXPECT_EQ(cases[i].bound, profile->verdict.bound);
	}

	/* The simulated board does not say whether the fast scratch is in SRAM. */
	ASSERT_STREQ("",
		     run_busy(self, "mac_stalled_by_ib", "mac_stalled_by_ib", "mac_stalled_by_ib"));
	EXPECT_TRUE(profile->verdict.time_share[BOUND_DRAM] +
			    profile->verdict.time_share[BOUND_MEMORY] >
		    0.99);
	EXPECT_EQ(STALL_INPUT, profile->verdict.stall[BOUND_MEMORY]);
}

static double dram_limit(double beats, double beats_variance, enum memory behind, double share)
{
	const struct recording_source npu = { .product = "u65", .macs_per_cycle = 256 };
	const struct memory_map map = { .bytes_per_beat = 16, .behind = { MEMORY_SRAM, behind } };
	struct judged_layer layer = { .share = share, .counts.cycles = { 1000, 0 } };
	const struct verdict_input input = { &npu, &map, &layer, 1, .total = layer.counts };
	struct verdict verdict;
	double limit;

	layer.counts.of[ROLE_READ_BEATS].value = 1000;
	layer.counts.of[ROLE_READ_BEATS + 1] = (struct estimate){ beats, beats_variance };
	limit = verdict_reach(&verdict, &input) ? NAN : verdict.dram_bytes_per_cycle;
	verdict_free(&verdict);
	return limit;
}

TEST(the_dram_limit_rises_only_to_what_a_layer_surely_got)
{
	double usual = dram_limit(0, 0, MEMORY_DRAM, 1);

	EXPECT_TRUE(usual > 1 && usual < 12);
	EXPECT_TRUE(dram_limit(750, 0, MEMORY_DRAM, 1) == 12);
	EXPECT_TRUE(fabs(dram_limit(850, 50 * 50, MEMORY_DRAM, 1) - 12) < 0.1);
	EXPECT_TRUE(dram_limit(750, 0, MEMORY_DRAM, 0.01) == usual);
	EXPECT_TRUE(dram_limit(750, 0, MEMORY_UNKNOWN, 1) == usual);
}

TEST_F(model, three_limits_are_mixed)
{
	const struct verdict *verdict = &self->profile.verdict;

	ASSERT_STREQ("", run_busy(self, "mac_active", "ao_active", "wd_active"));
	EXPECT_EQ(BOUND_MIXED, verdict->bound);
	EXPECT_NE(NULL, strstr(verdict->text, "mixed"));
	EXPECT_TRUE(fabs(verdict->time_share[BOUND_OUTPUT] - 1.0 / 3) < 0.05);
	EXPECT_TRUE(verdict->time_share[BOUND_MAC] > 0.2);
	EXPECT_TRUE(verdict->time_share[BOUND_DECODER] > 0.2);
}

TEST_F(model, waiting_between_frames_is_not_cpu_time)
{
	self->simulation.idle_ns = 30000000;
	ASSERT_STREQ("", run_busy(self, "mac_active", "mac_active", "mac_active"));
	EXPECT_TRUE(self->profile.npu_load < 0.01);
	EXPECT_EQ(BOUND_MAC, self->profile.verdict.bound);
}

TEST_F(model, too_few_samples_rank_nothing_and_say_how_many_more_will)
{
	const struct verdict *verdict = &self->profile.verdict;

	for (uint64_t frames = 1; frames <= 27; frames *= 3) {
		self->simulation.inferences = frames;
		ASSERT_STREQ("", run_busy(self, "ao_active", "ao_active", "ao_active"));
		EXPECT_EQ(BOUND_UNKNOWN, verdict->bound);
		EXPECT_EQ(0U, verdict->num_costliest);
		EXPECT_TRUE(is_uncertain(&self->profile.breakdown.layers[1].cost, FIGURE_TIME));
		EXPECT_NE(NULL, strstr(verdict->text, "more frames"));
		EXPECT_LT(verdict->frames_needed, 1000U);

		self->simulation.inferences += verdict->frames_needed;
		ASSERT_STREQ("", run(self));
		EXPECT_EQ(BOUND_OUTPUT, verdict->bound)
		TH_LOG("after %d frames: %s", (int)frames, verdict->text);
	}
}

TEST_HARNESS_MAIN
