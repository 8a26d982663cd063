// SPDX-License-Identifier: MIT
// board: --owner firmware --icount
// board: --owner direct --icount
// board: --kernel 6.12 --owner firmware --icount
// board: --kernel 6.1 --owner firmware --icount
/* Owners that zero or reprogram the PMU at every job. */

#include <sys/ioctl.h>

#include "common/watch.h"

#define REMOTEPROC "/sys/class/remoteproc/remoteproc0/state"
#define ROUND_TRIP_NS (300 * US)

FIXTURE(zeroing)
{
	struct watch watch;
	bool firmware;
};

FIXTURE_SETUP(zeroing)
{
	REQUIRE_EMULATOR();
	REQUIRE_PMU();
	REQUIRE(!pmu_says("owner", "mainline"), "needs a stand-in owner");
	self->firmware = pmu_says("owner", "firmware");
	watch_start(_metadata, &self->watch);
	expect_exact(_metadata, &self->watch);
}

FIXTURE_TEARDOWN(zeroing)
{
	if (!self->watch.started)
		return;
	watch_finish(_metadata, &self->watch);
	if (self->firmware)
		npu_set_round_trip(0, ROUND_TRIP_NS);
}

TEST_F(zeroing, each_of_many_inferences_is_counted_exactly)
{
	struct sampler *sampler = &self->watch.sampler;
	uint64_t truth = board_truth("npu_active"), jobs = sampler->clean_jobs;
	uint64_t total = sampler->clean_total;

	ASSERT_EQ(shell("npu-run demo:500us -n 200 --gap 333us >/dev/null"), 0);
	watch_catch_up(&self->watch);
	EXPECT_EQ(sampler->clean_jobs - jobs, 200);
	EXPECT_EQ(sampler->clean_total - total, board_truth("npu_active") - truth);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
}

/* The sizes put zeroings at every point of a poll, with counts on both sides of the old value. */
TEST_F(zeroing, a_count_that_differs_from_the_truth_always_has_a_gap)
{
	unsigned int short_counts = 0;

	REQUIRE_OWNER("firmware");
	ASSERT_EQ(npu_set_round_trip(0, 0), 0);
	/* The driver assumes that a job and its round trip do not fit in one poll. */
	for (unsigned int length_us = 100; length_us < 400; length_us += 7) {
		uint64_t truth = board_truth("npu_active"), count = pmu_count(self->watch.active);
		uint64_t gaps = pmu_count(self->watch.gaps);
		char model[32];

		snprintf(model, sizeof(model), "demo:%uus", length_us);
		ASSERT_EQ(npu_run(0, model, 2 + length_us % 3), 0);
		sleep_ns(MS);
		truth = board_truth("npu_active") - truth;
		count = pmu_count(self->watch.active) - count;

		ASSERT_LE(count, truth);
		if (count < truth)
			EXPECT_GT(pmu_count(self->watch.gaps), gaps);
		short_counts += count < truth;
	}
	EXPECT_GT(short_counts, 0);
	watch_catch_up(&self->watch);
	EXPECT_GT(self->watch.sampler.gaps[ETHOSU_PMU_GAP_ZEROED], 0);
}

TEST_F(zeroing, the_direct_owners_jobs_are_exact_however_close_they_come)
{
	struct sampler *sampler = &self->watch.sampler;
	uint64_t truth = board_truth("npu_active"), jobs = sampler->clean_jobs;
	uint64_t total = sampler->clean_total;

	REQUIRE_OWNER("direct");
	ASSERT_EQ(npu_run(0, "demo:50us", 500), 0);
	watch_catch_up(&self->watch);
	EXPECT_EQ(sampler->clean_jobs - jobs, 500);
	EXPECT_EQ(sampler->clean_total - total, board_truth("npu_active") - truth);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
}

TEST_F(zeroing, an_event_that_counts_between_jobs_has_gaps)
{
	ASSERT_GE(pmu_open_named("npu_idle"), 0);
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_gap(_metadata, &self->watch,
		   self->firmware ? ETHOSU_PMU_GAP_ZEROED : ETHOSU_PMU_GAP_OWNER);
}

TEST_F(zeroing, the_direct_owner_leaves_only_npu_active)
{
	int mac_active;

	REQUIRE_OWNER("direct");
	mac_active = pmu_open_named("mac_active");
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_OWNER);
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	EXPECT_EQ(pmu_count(mac_active), 0);
	for (int i = 0; i < ETHOSU_PMU_MAX_COUNTERS; i++)
		EXPECT_NE(self->watch.sampler.setup.config[i], pmu_event("mac_active"));
	close(mac_active);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, an_application_that_asks_for_events_gets_its_own_counts)
{
	uint64_t cycles = self->watch.sampler.last.cycles, active = board_truth("npu_active");
	uint64_t jobs = self->watch.sampler.records[ETHOSU_PMU_RECORD_END];

	expect_owner_counts_unharmed(_metadata, "--perfmon");
	watch_catch_up(&self->watch);
	EXPECT_EQ(self->watch.sampler.records[ETHOSU_PMU_RECORD_END] - jobs, 5);
	EXPECT_GE(self->watch.sampler.last.cycles - cycles, board_truth("npu_active") - active);
	if (self->firmware)
		expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, an_application_that_takes_every_counter_is_left_alone)
{
	uint64_t before = board_truth("mac_active");

	ASSERT_EQ(shell("npu-run demo -n 5 --gap 3ms >/tmp/perfmon "
			"--perfmon ao_active,wd_active,wd_stalled,mac_active"),
		  0);
	expect_printed_count(_metadata, before);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	expect_no_access(_metadata, &self->watch, "writes");
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, stopped_firmware_is_not_touched)
{
	REQUIRE_OWNER("firmware");
	ASSERT_EQ(shell("echo stop >" REMOTEPROC), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_GATED);
	expect_no_access(_metadata, &self->watch, "reads");
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, a_failed_job_is_marked)
{
	uint64_t clean_jobs = self->watch.sampler.clean_jobs;

	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_BUS_ERROR), 0);
	ASSERT_NE(shell("npu-run demo >/dev/null 2>&1"), 0);
	watch_catch_up(&self->watch);
	EXPECT_EQ(self->watch.sampler.clean_jobs, clean_jobs);
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, a_job_that_is_abandoned_between_two_reads_is_a_gap)
{
	uint64_t gaps;

	REQUIRE_OWNER("direct");
	/* With no sampler, nothing polls. */
	ioctl(self->watch.sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	gaps = pmu_count(self->watch.gaps);
	shell("npu-run demo:300ms & usleep 60000; kill -KILL $!; wait");
	EXPECT_GT(pmu_count(self->watch.gaps), gaps);
	ioctl(self->watch.sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, counting_resumes_after_system_sleep)
{
	ASSERT_EQ(shell(BOARD_SLEEP), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_SLEEP);
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(zeroing, counting_resumes_after_the_owner_is_bound_again)
{
	ASSERT_EQ(board_bind(false), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_ABSENT);
	expect_no_access(_metadata, &self->watch, "reads");
	ASSERT_EQ(board_bind(true), 0);
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_HARNESS_MAIN
