// SPDX-License-Identifier: MIT
/* stat's distributions, and the totals that it draws from records. */
#include <kselftest_harness.h>
#include <math.h>

#include "frames/tally.h"

#define MANY 20000

TEST(few_values_give_exact_statistics)
{
	struct distribution distribution = { 0 };
	struct summary summary = distribution_summarize(&distribution, 1);

	EXPECT_TRUE(isnan(summary.mean) && isnan(summary.median));

	/* 1 to 200 in a jumble, beside a large mean. */
	for (uint64_t i = 0; i < 200; i++)
		distribution_add(&distribution, 1000000000001 + i * 77 % 200, 256);
	summary = distribution_summarize(&distribution, 1);

	EXPECT_TRUE(summary.min == 1e12 + 1 && summary.max == 1e12 + 200);
	EXPECT_TRUE(summary.median == 1e12 + 100.5 && summary.p99 == 1e12 + 198);
	EXPECT_TRUE(fabs(summary.mean - (1e12 + 100.5)) < 0.01);
	EXPECT_TRUE(fabs(summary.stddev - sqrt(200.0 * 201 / 12)) < 0.01);
	EXPECT_TRUE(summary.quantile_error == 0);
	distribution_clear(&distribution);
}

static int compare(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

TEST(many_values_stay_in_bounded_memory_and_within_the_stated_error)
{
	static uint64_t values[MANY + 1];
	unsigned int seed = 1;

	for (int wide = 0; wide < 2; wide++) {
		struct distribution distribution = { 0 };
		struct summary summary;
		uint64_t median, p99;

		for (size_t i = 0; i <= MANY; i++) {
			uint64_t random = (uint64_t)rand_r(&seed) << 33 | rand_r(&seed);

			values[i] = wide ? random >> rand_r(&seed) % 64 : 1000000 + random % 20000;
			distribution_add(&distribution, values[i], MIN_BINS);
		}
		summary = distribution_summarize(&distribution, 1);
		qsort(values, MANY + 1, sizeof(values[0]), compare);
		median = values[MANY / 2];
		p99 = values[MANY - MANY / 100];

		EXPECT_LE(distribution.num_bins, (size_t)MIN_BINS);
		EXPECT_TRUE(fabs(summary.median / (double)median - 1) <= summary.quantile_error);
		EXPECT_TRUE(fabs(summary.p99 / (double)p99 - 1) <= summary.quantile_error);
		EXPECT_TRUE(wide || summary.quantile_error < 0.001);
		distribution_clear(&distribution);
	}
}

FIXTURE(tally)
{
	struct ethosu_mon_events *events;
	struct ethosu_mon_status status;
	struct ethosu_mon_record record;
	struct tally tally;
	uint64_t values[2];
	bool counting[2];
};

FIXTURE_SETUP(tally)
{
	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "npu_active,mac_active", &self->events, NULL));
	self->status = (struct ethosu_mon_status){ .clock_hz = 500000000, .num_groups = 2 };
	self->tally = (struct tally){ .list = self->events, .status = &self->status };
	self->record.num_events = 2;
	self->record.values = self->values;
	self->record.counting = self->counting;
	self->counting[0] = true;
}

FIXTURE_TEARDOWN(tally)
{
	tally_free(&self->tally);
	ethosu_mon_events_free(self->events);
}

static void infer(FIXTURE_DATA(tally) * self, uint32_t pid, uint64_t macs, bool in_turn)
{
	const uint64_t counts[] = { 1000, in_turn ? macs : 0 };
	const struct ethosu_mon_inference inference = {
		.begin_ns = self->record.time_ns,
		.end_ns = self->record.time_ns + 2500,
		.cycles = 1250,
		.pid = pid,
		.counts = counts,
		.whole = self->counting,
	};

	self->counting[1] = in_turn;
	self->record.type = ETHOSU_MON_RECORD_CHANGE;
	tally_add(&self->tally, &self->record);

	self->values[0] += counts[0];
	self->values[1] += counts[1];
	self->record.type = ETHOSU_MON_RECORD_END;
	self->record.time_ns = inference.end_ns;
	self->record.inference = &inference;
	tally_add(&self->tally, &self->record);
	self->record.inference = NULL;
}

TEST_F(tally, an_estimate_weighs_each_stream_by_all_its_runs)
{
	infer(self, 1, 100, false);
	EXPECT_EQ(QUALITY_NOT_COUNTED, tally_total(&self->tally, 1).quality);

	for (int i = 0; i < 8; i++)
		infer(self, 1, 100, i == 0);
	infer(self, 2, 7, true);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_total(&self->tally, 1).quality);
	EXPECT_EQ(907U, tally_total(&self->tally, 1).value);
	EXPECT_EQ(QUALITY_EXACT, tally_total(&self->tally, 0).quality);
	EXPECT_TRUE(self->tally.period.busy_ns == 20000);
}

TEST_F(tally, a_gap_makes_an_estimate_incomplete)
{
	self->status.exact_boundaries = true;
	infer(self, 1, 100, false);
	infer(self, 1, 100, true);

	self->record.type = ETHOSU_MON_RECORD_GAP;
	self->record.gap_cause = ETHOSU_MON_GAP_OWNER;
	tally_add(&self->tally, &self->record);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_total(&self->tally, 1).quality);

	self->record.gap_cause = ETHOSU_MON_GAP_RESET;
	tally_add(&self->tally, &self->record);
	EXPECT_EQ(QUALITY_INCOMPLETE, tally_total(&self->tally, 1).quality);
}

TEST_F(tally, one_process_has_only_its_own_counts)
{
	self->tally.pid = 2;
	for (int i = 0; i < 3; i++) {
		infer(self, 1, 100, true);
		infer(self, 2, 7, true);
	}
	EXPECT_EQ(3U, self->tally.period.inferences);
	EXPECT_EQ(3000U, tally_total(&self->tally, 0).value);
	EXPECT_EQ(21U, tally_total(&self->tally, 1).value);
	EXPECT_TRUE(self->tally.period.busy_ns == 6000);
}

TEST_F(tally, streams_are_bounded_and_none_is_dropped)
{
	for (uint32_t pid = 1; pid <= 1000; pid++)
		infer(self, pid, 5, true);

	EXPECT_EQ(MAX_STREAMS + 1U, self->tally.period.num_streams);
	EXPECT_EQ(1000U - MAX_STREAMS,
		  self->tally.period.streams[MAX_STREAMS].population.inferences);
	EXPECT_EQ(5000U, tally_total(&self->tally, 1).value);
}

TEST_F(tally, an_unknown_clock_gives_no_time)
{
	self->status.clock_hz = 0;
	infer(self, 1, 5, true);
	EXPECT_EQ(0U, self->tally.period.all.times_ns[TIME_ACTIVE].count);
	EXPECT_TRUE(isnan(self->tally.period.busy_ns));
}

TEST_F(tally, without_a_clock_the_busy_time_is_estimated_from_the_jobs)
{
	self->status.clock_hz = 0;
	infer(self, 1, 5, true);
	EXPECT_TRUE(tally_busy_time(&self->tally).ns ==
		    self->tally.period.all.times_ns[TIME_ELAPSED].mean);
	EXPECT_EQ(QUALITY_ESTIMATE, tally_busy_time(&self->tally).quality);

	self->record.type = ETHOSU_MON_RECORD_GAP;
	self->record.gap_cause = ETHOSU_MON_GAP_RESET;
	tally_add(&self->tally, &self->record);
	EXPECT_TRUE(isnan(tally_busy_time(&self->tally).ns));
}

TEST_HARNESS_MAIN
