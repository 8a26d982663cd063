// SPDX-License-Identifier: MIT
/* How a driver's counters are shared out, and what becomes of its reports. */
#include "stack/nxp/nxp_abi.h"
#include "stack/source/job_queue.h"
#include "units.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define US NS_PER_US
#define MS NS_PER_MS
#define ACTIVE 5

static const struct stack_counting three_rates = {
	.clock_rates_hz = { 1000000000, 800000000, 500000000 },
};

TEST(turns_count_every_event_and_keep_the_applications_own)
{
	unsigned int seed = 1;

	for (int trial = 0; trial < 2000; trial++) {
		struct job_request request = { .num_counters = trial % 2 ? 4 : 8,
					       .active = ACTIVE,
					       .num_wanted = rand_r(&seed) % 30 };
		unsigned int num_turns = 1, first = rand_r(&seed), num_free = 0;
		struct job_counting own = { 0 };
		bool counted[256] = { 0 };

		for (size_t i = 0; i < request.num_wanted; i++)
			request.wanted[i] = 3 + i;
		for (size_t i = 0; i < request.num_counters; i++) {
			own.events[i] = rand_r(&seed) % 3 ? 0 : 3 + rand_r(&seed) % 40;
			num_free += !own.events[i];
		}
		for (unsigned int turn = 0; turn < num_turns; turn++) {
			struct job_counting counting = own;

			num_turns = job_fill_turn(&counting, &request, first + turn);
			for (size_t i = 0; i < JOB_COUNTERS; i++) {
				if (own.events[i] || i >= request.num_counters)
					ASSERT_EQ(own.events[i], counting.events[i]);
				counted[counting.events[i]] = true;
			}
			if (num_free && request.num_wanted > 2)
				ASSERT_LE(0, job_find_counter(&counting, ACTIVE));
		}
		for (size_t i = 0; i < request.num_wanted && num_free > 1; i++)
			ASSERT_TRUE(counted[request.wanted[i]]);
	}
}

TEST(the_slot_after_a_trace_buffer_is_inside_its_last_page)
{
	for (size_t size = 0; size < 1 << 20; size += 52) {
		uint32_t capacity = nxp_trace_capacity(size);

		ASSERT_EQ((capacity - 1) / 4096, (capacity + sizeof(struct trace_slot) - 1) / 4096);
		ASSERT_EQ(0U, nxp_trace_length(capacity, capacity));
	}
}

/* Jobs of any length and pace, with delays that Linux may cause, and a change of the clock. */
TEST(the_clock_is_found_and_is_wrong_only_just_after_a_change)
{
	unsigned int seed = 1;

	for (int trial = 0; trial < 1000; trial++) {
		struct clock_gauge gauge = { .rates_hz = three_rates.clock_rates_hz };
		uint64_t job_ns = (50 + rand_r(&seed) % 5000) * US, now_ns = MS, counter = 1;

		for (int phase = 0; phase < 2; phase++) {
			uint64_t hz = three_rates.clock_rates_hz[rand_r(&seed) % 3];
			uint64_t changed_ns = now_ns;

			for (int job = 0; job < 60; job++) {
				uint64_t to_ns = (100 + rand_r(&seed) % 100) * US;
				uint64_t from_ns = rand_r(&seed) % 10 ? to_ns : 3 * MS;
				uint64_t all_ns = to_ns + job_ns + from_ns;
				struct clock_reading reading = { now_ns, now_ns + all_ns,
								 counter + to_ns * hz / NS_PER_S,
								 counter + (to_ns + job_ns) * hz /
										   NS_PER_S };

				clock_gauge_add(&gauge, reading, false);
				if (gauge.hz && (!phase || now_ns > changed_ns + 20 * MS))
					ASSERT_EQ(hz, gauge.hz);
				all_ns += trial % 2 ? 0 : rand_r(&seed) % 30 * MS;
				now_ns += all_ns;
				counter += all_ns * hz / NS_PER_S;
			}
			ASSERT_EQ(hz, gauge.hz);
		}
	}
}

FIXTURE(reports)
{
	struct ethosu_mon_events *events;
	struct job_records records;
	struct job_queue queue;
	struct job_report report;
};

static uint64_t one_gigahertz(void)
{
	return 1000000000;
}

FIXTURE_SETUP(reports)
{
	static const struct stack_counting settled = { .settled_clock_hz = one_gigahertz };

	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "npu_active", &self->events, NULL));
	self->records.events = self->events;
	self->records.active = ACTIVE;
	self->queue = (struct job_queue){ .records = &self->records, .counting = &settled };
	self->report = (struct job_report){ .submitted_ns = 10 * MS,
					    .waited_ns = 10 * MS,
					    .seen_ns = 13 * MS,
					    .cycles = 2 * MS,
					    .counts = { 1900000 },
					    .counting = { { ACTIVE }, true },
					    .state = JOB_DONE };
}

FIXTURE_TEARDOWN(reports)
{
	job_queue_free(&self->queue);
	ethosu_mon_events_free(self->events);
}

static void add(FIXTURE_DATA(reports) * self, uint32_t pid, const struct trace_slot *trace)
{
	job_queue_add(&self->queue, &(struct job_origin){ .pid = pid }, &self->report, trace);
	job_queue_deliver(&self->queue, DELIVER_BEGUN);
}

TEST_F(reports, a_job_that_is_looked_at_late_ends_by_its_cycles)
{
	self->report.waited_ns = 500 * MS;
	self->report.seen_ns = 500 * MS;
	add(self, 1, NULL);
	EXPECT_EQ(11900 * US, self->records.inference.end_ns);
	add(self, 1, NULL);
	EXPECT_EQ(11900 * US, self->records.inference.begin_ns);
	EXPECT_EQ(3800000U, self->records.values[0]);
}

TEST_F(reports, counts_that_may_be_wrong_are_a_gap)
{
	self->report.cycles = 5000 * MS;
	add(self, 1, NULL);
	EXPECT_EQ(ETHOSU_MON_INFERENCE_GAP, self->records.inference.flags);

	/* The driver keeps the counts of the run before. */
	self->report.state = JOB_FAILED;
	add(self, 1, NULL);
	EXPECT_TRUE(self->records.inference.flags & ETHOSU_MON_INFERENCE_FAILED);
	EXPECT_EQ(1900000U, self->records.values[0]);
	EXPECT_EQ(2U, self->records.status.gaps);
}

TEST_F(reports, only_a_whole_trace_gives_samples)
{
	const struct trace_slot trace[] = { { 100, 8, 1, { { ACTIVE, 10 } } },
					    { 900, 64, 1, { { ACTIVE, 810 } } },
					    { 1990000, 80, 0, { { ACTIVE, 1900000 } } } };

	self->report.trace_length = 2;
	add(self, 1, trace);
	EXPECT_EQ(0U, self->records.status.samples);
	self->report.trace_length = 3;
	add(self, 1, trace);
	EXPECT_EQ(3U, self->records.status.samples);
	EXPECT_EQ(3800000U, self->records.values[0]);
}

TEST_F(reports, an_awaited_job_has_begun_and_ends_once)
{
	self->report.state = JOB_AWAITED;
	add(self, 1, NULL);
	EXPECT_TRUE(self->records.record.inference);
	self->report.state = JOB_DONE;
	add(self, 1, NULL);
	EXPECT_EQ(1U, self->records.inference.sequence);
	EXPECT_EQ(1U, self->records.status.inferences);
	EXPECT_EQ(0U, self->records.status.gaps);
}

TEST_F(reports, a_job_that_is_never_answered_has_failed_once_a_later_one_ends)
{
	self->report.state = JOB_AWAITED;
	add(self, 1, NULL);
	self->report.state = JOB_DONE;
	self->report.submitted_ns += MS;
	add(self, 2, NULL);
	job_queue_deliver(&self->queue, DELIVER_ALL);
	EXPECT_EQ(2U, self->records.status.inferences);
	EXPECT_EQ(1U, self->records.status.gaps);
	EXPECT_EQ(1900000U, self->records.values[0]);
}

TEST_HARNESS_MAIN
