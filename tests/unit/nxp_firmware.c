// SPDX-License-Identifier: MIT
/* How the firmware's four counters are shared out, and what becomes of its replies. */
#include "measure/source/firmware_records.h"
#include "stack/nxp/nxp_turns.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define MS 1000000ULL

TEST(turns_count_every_event_and_keep_the_applications_own)
{
	unsigned int seed = 1;

	for (int trial = 0; trial < 2000; trial++) {
		struct nxp_wanted wanted = { .count = rand_r(&seed) % 30 };
		unsigned int num_turns = 1, first = rand_r(&seed), num_free = 0;
		struct nxp_counting own = { 0 };
		bool counted[256] = { 0 };

		for (size_t i = 0; i < wanted.count; i++)
			wanted.events[i] = 3 + i;
		for (size_t i = 0; i < NXP_COUNTERS; i++) {
			own.events[i] = rand_r(&seed) % 3 ? 0 : 3 + rand_r(&seed) % 40;
			num_free += !own.events[i];
		}
		for (unsigned int turn = 0; turn < num_turns; turn++) {
			struct nxp_counting counting = own;

			num_turns = nxp_fill_turn(&counting, &wanted, first + turn);
			for (size_t i = 0; i < NXP_COUNTERS; i++) {
				ASSERT_TRUE(!own.events[i] || counting.events[i] == own.events[i]);
				counted[counting.events[i]] = true;
			}
			if (num_free && wanted.count > 2)
				ASSERT_LE(0, nxp_find_counter(&counting, NXP_ORDINAL_NPU_ACTIVE));
		}
		for (size_t i = 0; i < wanted.count && num_free > 1; i++)
			ASSERT_TRUE(counted[wanted.events[i]]);
	}
}

TEST(the_slot_after_a_trace_buffer_is_inside_its_last_page)
{
	for (size_t size = 0; size < 1 << 20; size += 52) {
		uint32_t capacity = nxp_trace_capacity(size);

		ASSERT_EQ((capacity - 1) / 4096, (capacity + sizeof(struct nxp_slot) - 1) / 4096);
		ASSERT_EQ(0U, nxp_trace_length(capacity, capacity));
	}
}

FIXTURE(replies)
{
	struct ethosu_mon_events *events;
	struct firmware_records records;
	struct firmware_job job;
};

FIXTURE_SETUP(replies)
{
	const struct nxp_counting counting = { { NXP_ORDINAL_NPU_ACTIVE }, true };

	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "npu_active", &self->events, NULL));
	self->records.events = self->events;
	firmware_records_start(&self->records, &counting);
	self->job = (struct firmware_job){
		.comm = "app",
		.submitted_ns = 10 * MS,
		.waited_ns = 10 * MS,
		.seen_ns = 13 * MS,
		.result.status = { NXP_STATUS_OK, counting, { 1900000 }, 2 * MS },
	};
}

FIXTURE_TEARDOWN(replies)
{
	ethosu_mon_events_free(self->events);
}

TEST_F(replies, a_job_that_is_looked_at_late_ends_by_its_cycles)
{
	self->job.waited_ns = 500 * MS;
	self->job.seen_ns = 500 * MS;
	firmware_records_add(&self->records, &self->job);
	EXPECT_EQ(12 * MS, self->records.inference.end_ns);
	firmware_records_add(&self->records, &self->job);
	EXPECT_EQ(12 * MS, self->records.inference.begin_ns);
	EXPECT_EQ(3800000U, self->records.values[0]);
}

TEST_F(replies, counts_that_may_be_wrong_are_a_gap)
{
	self->job.result.status.cycles = 5000 * MS;
	firmware_records_add(&self->records, &self->job);
	EXPECT_EQ(ETHOSU_MON_INFERENCE_GAP, self->records.inference.flags);

	/* The driver keeps the counts of the run before. */
	self->job.result.status.status = 1;
	firmware_records_add(&self->records, &self->job);
	EXPECT_TRUE(self->records.inference.flags & ETHOSU_MON_INFERENCE_FAILED);
	EXPECT_EQ(1900000U, self->records.values[0]);
	EXPECT_EQ(2U, self->records.status.gaps);
}

TEST_F(replies, only_a_whole_trace_gives_samples)
{
	const struct nxp_slot trace[] = { { 100, 8, 1, { { 5, 10 } } },
					  { 900, 64, 1, { { 5, 810 } } },
					  { 1990000, 80, 0, { { 5, 1900000 } } } };

	self->job.result.trace = trace;
	self->job.result.trace_length = 2;
	firmware_records_add(&self->records, &self->job);
	EXPECT_EQ(0U, self->records.status.samples);
	self->job.result.trace_length = 3;
	firmware_records_add(&self->records, &self->job);
	EXPECT_EQ(3U, self->records.status.samples);
	EXPECT_EQ(3800000U, self->records.values[0]);
}

TEST_HARNESS_MAIN
