// SPDX-License-Identifier: MIT
// board: --owner direct --icount
// board: --board corstone1000-direct --icount
/* Counting beside Arm's direct-drive driver, which zeroes the PMU for every job. */

#include <sys/ioctl.h>

#include "common/watch.h"

FIXTURE(direct)
{
	struct watch watch;
	unsigned int counters;
};

FIXTURE_SETUP(direct)
{
	REQUIRE_EMULATOR();
	REQUIRE_OWNER("direct");
	self->counters = pmu_number("caps/counters");
	watch_start(_metadata, &self->watch);
	expect_exact(_metadata, &self->watch);
}

FIXTURE_TEARDOWN(direct)
{
	if (self->watch.started)
		watch_finish(_metadata, &self->watch);
}

/* Runs an application that asks for @count events, mac_active last, and checks what it gets. */
static void run_counting_application(struct __test_metadata *_metadata, unsigned int count)
{
	static const char others[] = "wd_active,wd_active,wd_active,wd_active,wd_active,wd_active,"
				     "wd_active,";
	uint64_t before = board_truth("mac_active");

	ASSERT_EQ(shell("npu-run demo -n 5 --gap 3ms --perfmon %.*smac_active >/tmp/perfmon",
			(int)((count - 1) * strlen("wd_active,")), others),
		  0);
	expect_printed_count(_metadata, before);
}

TEST_F(direct, leaves_all_counters_but_two)
{
	EXPECT_EQ(self->counters, pmu_says("caps/product", "u85") ? 6 : 2);
}

TEST_F(direct, the_clock_is_measured_and_a_change_is_noticed)
{
	const struct ethosu_pmu_setup *setup = &self->watch.sampler.setup;
	const uint64_t rates_hz[] = { 250000000, board_truth("clock_hz") };

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(npu_set_clock(0, rates_hz[i]), 0);
		ASSERT_EQ(npu_run(0, "demo:1ms", 20), 0);
		watch_catch_up(&self->watch);
		EXPECT_EQ(setup->clock_hz, rates_hz[i]);
		EXPECT_TRUE(setup->flags & ETHOSU_PMU_SETUP_CLOCK_MEASURED);
	}
}

TEST(a_full_ring_loses_no_count_when_the_clock_is_first_measured)
{
	struct sampler sampler;
	int active;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("direct");
	ASSERT_EQ(board_reload(""), 0);
	active = pmu_open_named("npu_active");
	ASSERT_EQ(sampler_open(&sampler, 100 * US, 0, 1), 0);
	ASSERT_EQ(npu_run(0, "demo:1ms", 20), 0);
	sampler_drain(&sampler);
	EXPECT_EQ(sampler.setup.clock_hz, 0);
	ASSERT_STREQ(sampler_close(&sampler), "");

	EXPECT_EQ(sampler.setup.clock_hz, board_truth("clock_hz"));
	EXPECT_EQ(sampler.total, pmu_count(active));
}

static void check_duration(struct sampler *sampler, const struct sampler_job *job)
{
	double active_ns = job->count * 1e9 / board_truth("clock_hz");
	double took_ns = sampler->last.time_ns - job->begin_ns;
	unsigned int *timed_well = sampler->data;

	*timed_well += took_ns > active_ns * 0.99 && took_ns < active_ns + 100 * US;
}

TEST_F(direct, polls_rest_while_the_npu_is_idle_and_no_job_is_lost)
{
	uint64_t before;
	unsigned int timed_well = 0;
	struct sampler sampler;

	/* These show the clock's rate. */
	ASSERT_EQ(npu_run(0, "demo:5ms", 4), 0);
	watch_finish(_metadata, &self->watch);
	self->watch.started = false;

	ASSERT_EQ(sampler_open(&sampler, 0, ETHOSU_PMU_SAMPLER_INFERENCES, 4), 0);
	sampler.job_ended = check_duration;
	sampler.data = &timed_well;
	before = board_truth("npu_active");
	ASSERT_EQ(shell("npu-run demo:50us -n 3 --gap 600ms && sleep 1 && npu-run demo:400ms"), 0);
	ASSERT_STREQ(sampler_close(&sampler), "");
	EXPECT_EQ(sampler.clean_jobs, 4);
	EXPECT_EQ(timed_well, 4);
	EXPECT_EQ(sampler.clean_total, board_truth("npu_active") - before);

	ASSERT_EQ(sampler_open(&sampler, 0, ETHOSU_PMU_SAMPLER_INFERENCES, 4), 0);
	sleep_ns(1000 * MS);
	ASSERT_STREQ(sampler_close(&sampler), "");
	TH_LOG("%llu interrupts in an idle second", (unsigned long long)sampler.stop.interrupts);
	EXPECT_LE(sampler.stop.interrupts, 100);
}

TEST_F(direct, every_event_is_exact_however_close_the_jobs_come)
{
	struct sampler *sampler = &self->watch.sampler;
	uint64_t truth[PMU_JOB_EVENTS] = { 0 }, jobs = sampler->clean_jobs;
	int fds[PMU_JOB_EVENTS] = { 0 };

	for (unsigned int i = 0; i <= self->counters; i++) {
		fds[i] = pmu_open_named(pmu_job_event(i));
		truth[i] = board_truth(pmu_job_event(i));
	}
	ASSERT_EQ(shell("npu-run demo:50us -n 250 --queue 2 >/dev/null"), 0);
	watch_catch_up(&self->watch);
	for (unsigned int i = 0; i <= self->counters; i++)
		EXPECT_EQ(pmu_count(fds[i]), board_truth(pmu_job_event(i)) - truth[i]);
	EXPECT_EQ(sampler->clean_jobs - jobs, 500);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
}

TEST_F(direct, an_application_keeps_the_first_counters_and_we_the_last)
{
	int output = pmu_open_named("ao_active");
	uint64_t truth = board_truth("ao_active");

	run_counting_application(_metadata, self->counters);
	EXPECT_EQ(pmu_count(output), board_truth("ao_active") - truth);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
}

TEST_F(direct, an_event_whose_counter_an_application_takes_has_a_gap)
{
	uint64_t active = board_truth("npu_active") - pmu_count(self->watch.active), truth;
	int output = pmu_open_named("ao_active");

	run_counting_application(_metadata, self->counters + 1);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_OWNER);
	EXPECT_EQ(pmu_count(output), 0);
	EXPECT_EQ(board_truth("npu_active") - pmu_count(self->watch.active), active);

	truth = board_truth("ao_active");
	expect_exact(_metadata, &self->watch);
	EXPECT_EQ(pmu_count(output), board_truth("ao_active") - truth);
}

TEST_F(direct, an_application_that_shares_our_event_keeps_its_count_when_we_leave)
{
	uint64_t before = board_truth("mac_active");
	int fd = pmu_open_named("mac_active");
	pid_t command;

	REQUIRE(self->counters == 2, "needs a product with four counters");
	command = shell_start(
		"npu-run demo:50ms --perfmon wd_active,ao_active,mac_active >/tmp/perfmon");
	while (board_truth("mac_active") == before)
		sleep_ns(MS);
	close(fd);
	ASSERT_EQ(shell_wait(command), 0);
	expect_printed_count(_metadata, before);
}

TEST_F(direct, an_application_that_takes_every_counter_is_left_alone)
{
	uint64_t jobs = self->watch.sampler.records[ETHOSU_PMU_RECORD_END];

	run_counting_application(_metadata, self->counters + 2);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	EXPECT_EQ(self->watch.sampler.records[ETHOSU_PMU_RECORD_END] - jobs, 5);
	expect_exact(_metadata, &self->watch);
}

TEST(events_that_an_application_left_behind_cost_no_count)
{
	uint64_t truth;
	int output, gaps;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("direct");
	for (int more = 1; more <= 2; more++) {
		run_counting_application(_metadata, pmu_number("caps/counters") + more);

		gaps = pmu_open_named("gaps");
		output = pmu_open_named("ao_active");
		truth = board_truth("ao_active");
		ASSERT_EQ(npu_run(0, "demo", 2), 0);
		EXPECT_EQ(pmu_count(output), board_truth("ao_active") - truth);
		EXPECT_EQ(pmu_count(gaps), 0);
		close(output);
		close(gaps);
	}
}

TEST_F(direct, a_failed_job_is_marked)
{
	uint64_t clean_jobs = self->watch.sampler.clean_jobs;

	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_BUS_ERROR), 0);
	ASSERT_NE(shell("npu-run demo >/dev/null 2>&1"), 0);
	watch_catch_up(&self->watch);
	EXPECT_EQ(self->watch.sampler.clean_jobs, clean_jobs);
	expect_exact(_metadata, &self->watch);
}

TEST_F(direct, a_job_that_is_abandoned_between_two_reads_is_a_gap)
{
	uint64_t gaps;

	/* With no sampler, nothing polls. */
	ioctl(self->watch.sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	gaps = pmu_count(self->watch.gaps);
	shell("npu-run demo:300ms & usleep 60000; kill -KILL $!; wait");
	EXPECT_GT(pmu_count(self->watch.gaps), gaps);
	ioctl(self->watch.sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(direct, counting_resumes_after_system_sleep)
{
	ASSERT_EQ(shell(BOARD_SLEEP), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_SLEEP);
	expect_exact(_metadata, &self->watch);
}

TEST_F(direct, counting_resumes_after_the_owner_is_bound_again)
{
	ASSERT_EQ(board_bind(false), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_ABSENT);
	expect_no_access(_metadata, &self->watch, "reads");
	ASSERT_EQ(board_bind(true), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_HARNESS_MAIN
