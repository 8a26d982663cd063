// SPDX-License-Identifier: MIT
// board: --owner firmware --icount
// board: --board imx93-nxp-old --icount
/* Counting through the messages between NXP's driver and its firmware. */

#include <signal.h>
#include <sys/ioctl.h>

#include "common/watch.h"

#define EVENTS 4
#define TIMEOUT_S 120
#define JOBS \
	(ETHOSU_PMU_SAMPLER_INFERENCES | ETHOSU_PMU_SAMPLER_SKIP_IDLE | SAMPLER_LATENCY(100000))

FIXTURE(nxp)
{
	struct watch watch;
	int fds[EVENTS];
	uint64_t truth[EVENTS];
	uint64_t reads, writes;
};

FIXTURE_VARIANT(nxp)
{
	const char *parameters;
};

FIXTURE_VARIANT_ADD(nxp, plain){ "" };
FIXTURE_VARIANT_ADD(nxp, reading){ "firmware_owner=1" };

FIXTURE_SETUP(nxp)
{
	REQUIRE_EMULATOR();
	REQUIRE_OWNER("firmware");
	if (pmu_number("caps/samples_in_jobs") != !!*variant->parameters)
		ASSERT_EQ(board_reload(variant->parameters), 0);

	self->reads = board_truth("reads");
	self->writes = board_truth("writes");
	watch_start(_metadata, &self->watch);
	for (int i = 0; i < EVENTS; i++) {
		self->fds[i] = pmu_open_named(pmu_job_event(i));
		self->truth[i] = board_truth(pmu_job_event(i));
	}
}

FIXTURE_TEARDOWN(nxp)
{
	if (!self->watch.started)
		return;
	/* In a job that has a gap, samples may have counted what no reply brings. */
	if (!*variant->parameters || !pmu_count(self->watch.gaps))
		watch_finish(_metadata, &self->watch);
	else
		EXPECT_STREQ(sampler_close(&self->watch.sampler), "");
	EXPECT_EQ(board_truth("writes"), self->writes);
	if (!*variant->parameters)
		EXPECT_EQ(board_truth("reads"), self->reads);
}

static bool event_is_exact(FIXTURE_DATA(nxp) * self, int index)
{
	return pmu_count(self->fds[index]) ==
	       board_truth(pmu_job_event(index)) - self->truth[index];
}

static void expect_all_exact(struct __test_metadata *_metadata, FIXTURE_DATA(nxp) * self)
{
	watch_catch_up(&self->watch);
	for (int i = 0; i < EVENTS; i++)
		EXPECT_TRUE(event_is_exact(self, i));
	EXPECT_GT(pmu_count(self->fds[0]), 0);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
}

TEST_F(nxp, four_events_are_exact)
{
	ASSERT_EQ(npu_run(0, "demo:50us", 200), 0);
	expect_all_exact(_metadata, self);
	EXPECT_EQ(self->watch.sampler.clean_jobs, 200);
	EXPECT_EQ(self->watch.sampler.setup.clock_hz, board_truth("clock_hz"));
}

#define CLOCK_FLAGS (ETHOSU_PMU_SETUP_CLOCK_MEASURED | ETHOSU_PMU_SETUP_CLOCK_AT_MOST)

TEST_F(nxp, the_clock_is_measured_and_a_change_is_noticed)
{
	static const uint64_t rates_hz[] = { 800000000, 500000000, 800000000, 1000000000 };
	const struct ethosu_pmu_setup *setup = &self->watch.sampler.setup;
	struct npu_workload *workload;

	ASSERT_EQ(npu_workload_open(0, "demo:7ms", &workload, NULL), 0);
	for (int i = 0; i < 4; i++) {
		EXPECT_EQ(npu_set_clock(0, rates_hz[i]), 0);
		for (int job = 0; job < 4; job++)
			EXPECT_EQ(npu_workload_run(workload, NULL), 0);
		watch_catch_up(&self->watch);
		EXPECT_EQ(setup->clock_hz, rates_hz[i]);
		EXPECT_EQ(setup->flags & CLOCK_FLAGS, ETHOSU_PMU_SETUP_CLOCK_MEASURED);
	}
	expect_all_exact(_metadata, self);
}

TEST_F(nxp, a_rate_that_short_jobs_cannot_show_is_only_a_limit)
{
	const struct ethosu_pmu_setup *setup = &self->watch.sampler.setup;

	ASSERT_EQ(npu_set_clock(0, 800000000), 0);
	EXPECT_EQ(npu_run(0, "demo:300us", 20), 0);
	ASSERT_EQ(npu_set_clock(0, 1000000000), 0);
	watch_catch_up(&self->watch);
	EXPECT_GE(setup->clock_hz, 800000000);
	EXPECT_EQ(setup->flags & CLOCK_FLAGS, ETHOSU_PMU_SETUP_CLOCK_AT_MOST);
}

TEST_F(nxp, a_full_ring_loses_no_count_when_the_clock_rate_is_confirmed)
{
	struct sampler sampler;

	ASSERT_EQ(sampler_open(&sampler, 100 * US, 0, 1), 0);
	sleep_ns(20 * MS);
	ASSERT_EQ(npu_run(0, "demo:7ms", 4), 0);
	sampler_drain(&sampler);
	EXPECT_EQ(sampler.setup.flags & CLOCK_FLAGS, ETHOSU_PMU_SETUP_CLOCK_AT_MOST);
	ASSERT_STREQ(sampler_close(&sampler), "");

	EXPECT_EQ(sampler.setup.flags & CLOCK_FLAGS, ETHOSU_PMU_SETUP_CLOCK_MEASURED);
	EXPECT_EQ(sampler.total, pmu_count(self->fds[0]));
	EXPECT_GT(sampler.total, 0);
}

TEST_F(nxp, a_full_ring_reports_a_rate_that_has_changed_or_may_have)
{
	static const char *const jobs[] = { "demo:7ms", "demo:300us" };
	struct sampler sampler;

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(npu_run(0, "demo:7ms", 4), 0);
		ASSERT_EQ(sampler_open(&sampler, MS, 0, 1), 0);
		/* After a second, the module looks at shorter jobs too. */
		sleep_ns(1100 * MS);
		ASSERT_EQ(npu_set_clock(0, 800000000), 0);
		EXPECT_EQ(npu_run(0, jobs[i], 8), 0);
		ASSERT_EQ(npu_set_clock(0, 1000000000), 0);
		ASSERT_STREQ(sampler_close(&sampler), "");
		EXPECT_GT(sampler.lost.setups, 0);
	}
}

TEST_F(nxp, only_an_event_that_lost_its_counter_runs_for_less_than_it_is_enabled)
{
	int kept = pmu_open_timed(pmu_job_event(0)), displaced = pmu_open_timed(pmu_job_event(2));

	ASSERT_EQ(shell("npu-run demo --perfmon wd_active,mac_active,wd_stalled >/dev/null"), 0);
	EXPECT_EQ(pmu_lost_ns(kept), 0);
	EXPECT_GT(pmu_lost_ns(displaced), MS);
}

TEST_F(nxp, a_restart_is_a_gap_and_counts_are_exact_from_the_first_job_after_it)
{
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	ASSERT_EQ(npu_restart_firmware(), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_GATED);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, queued_jobs_are_exact)
{
	ASSERT_EQ(
		shell("npu-run demo:50us -n 30 --queue 3 & npu-run demo -n 30 --whole-model; wait"),
		0);
	expect_all_exact(_metadata, self);
	EXPECT_EQ(self->watch.sampler.records[ETHOSU_PMU_RECORD_END], 120);
}

TEST_F(nxp, samples_fall_inside_jobs_only_if_registers_may_be_read)
{
	struct sampler sampler;

	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	ASSERT_EQ(sampler_open(&sampler, 50 * US, JOBS, 16), 0);
	ASSERT_EQ(npu_run(0, "demo:1ms", 5), 0);
	ASSERT_STREQ(sampler_close(&sampler), "");

	EXPECT_EQ(sampler.clean_jobs, 5);
	EXPECT_EQ(sampler.records[ETHOSU_PMU_RECORD_SAMPLE] > 80, !!*variant->parameters);
	EXPECT_EQ(sampler.job.length > 0, !!*variant->parameters);
	expect_all_exact(_metadata, self);
}

TEST_F(nxp, an_application_shares_the_counters_and_sees_only_its_own)
{
	ASSERT_EQ(shell("npu-run demo -n 3 --pmu no_event,mac_active >/tmp/printed"), 0);
	expect_all_exact(_metadata, self);
	EXPECT_EQ(shell("test $(grep -Fcx 'Ethos_u PMUs : [ 0 %llu 0 0 ]' /tmp/printed) = 3",
			(unsigned long long)pmu_count(self->fds[1]) / 3),
		  0);
	EXPECT_NE(shell("grep -qi cycle /tmp/printed"), 0);
}

TEST_F(nxp, an_applications_own_events_win)
{
	uint64_t before = board_truth("wd_active");

	ASSERT_EQ(
		shell("npu-run demo -n 3 --perfmon wd_active,mac_active,wd_stalled >/tmp/perfmon"),
		0);
	EXPECT_EQ(shell("grep -qx 'wd_active %llu' /tmp/perfmon",
			(unsigned long long)(board_truth("wd_active") - before)),
		  0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_OWNER);
	EXPECT_TRUE(event_is_exact(self, 0));
	EXPECT_TRUE(event_is_exact(self, 1));
	EXPECT_EQ(pmu_count(self->fds[2]), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, an_event_counts_a_job_that_was_submitted_while_it_was_enabled)
{
	uint64_t started = board_truth("jobs_started");
	pid_t command = shell_start("npu-run demo:50ms >/dev/null");
	int late;

	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	late = pmu_open_named("npu_active");
	ASSERT_EQ(ioctl(self->fds[1], PERF_EVENT_IOC_DISABLE, 0), 0);
	ASSERT_EQ(shell_wait(command), 0);
	expect_all_exact(_metadata, self);
	EXPECT_EQ(pmu_count(late), 0);
}

TEST_F_TIMEOUT(nxp, a_job_that_can_wrap_a_counter_is_a_late_gap, TIMEOUT_S)
{
	ASSERT_EQ(shell("npu-run demo:6000ms >/dev/null"), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_LATE);
}

TEST_F(nxp, a_failed_job_is_a_gap)
{
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_BUS_ERROR), 0);
	ASSERT_EQ(npu_run(0, "demo", 1), -EIO);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_RESET);
	EXPECT_EQ(self->watch.sampler.failed_jobs, 1);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, a_reset_that_the_firmware_does_not_notice_is_a_gap)
{
	uint64_t started;
	pid_t command;

	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	started = board_truth("jobs_started");
	/* The firmware then waits for about 100 ms between programming the PMU and the job. */
	ASSERT_EQ(npu_set_round_trip(0, 1000 * MS), 0);
	command = shell_start("npu-run demo >/dev/null");
	for (; board_truth("jobs_started") == started; sleep_ns(40 * MS))
		EXPECT_EQ(npu_fault(0, ETHOSU_FAULT_RESET), 0);
	EXPECT_EQ(shell_wait(command), 0);
	ASSERT_EQ(npu_set_round_trip(0, 300 * US), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_RESET);
	ASSERT_EQ(npu_restart_firmware(), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, a_job_that_the_firmware_takes_with_it_is_a_gap)
{
	uint64_t started = board_truth("jobs_started");
	pid_t command = shell_start("npu-run demo:200ms --keep-going >/dev/null 2>&1");

	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	ASSERT_EQ(npu_crash_firmware(), 0);
	ASSERT_EQ(shell_wait(command), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_GATED);
	EXPECT_EQ(self->watch.sampler.failed_jobs, 1);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, counting_resumes_after_system_sleep)
{
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	ASSERT_EQ(shell(BOARD_SLEEP), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_SLEEP);
	expect_exact(_metadata, &self->watch);
}

TEST_F(nxp, counting_resumes_after_the_owner_is_bound_again)
{
	ASSERT_EQ(board_bind(false), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_ABSENT);
	ASSERT_EQ(board_bind(true), 0);
	expect_exact(_metadata, &self->watch);
}

TEST(an_application_that_is_already_running_is_counted_job_by_job)
{
	struct sampler sampler;
	uint64_t started;
	pid_t command;
	int active;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("firmware");
	ASSERT_EQ(shell("rmmod ethosu_pmu"), 0);
	started = board_truth("jobs_started");
	command = shell_start("exec npu-run demo:5ms -n 100000 --queue 2");
	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	ASSERT_EQ(shell("modprobe ethosu_pmu"), 0);

	active = pmu_open_named("npu_active");
	ASSERT_EQ(sampler_open(&sampler, 0, JOBS, 16), 0);
	started = board_truth("jobs_started");
	sleep_ns(100 * MS);
	kill(command, SIGTERM);
	shell_wait(command);
	sleep_ns(20 * MS);
	ASSERT_STREQ(sampler_close(&sampler), "");

	TH_LOG("%llu jobs ran", (unsigned long long)(board_truth("jobs_started") - started));
	EXPECT_GT(sampler.clean_jobs, 10);
	EXPECT_EQ(sampler.total, pmu_count(active));
	EXPECT_EQ((pid_t)sampler.job.info.pid, command);
	EXPECT_EQ(sampler_gaps(&sampler), 0);
}

/* About one job in 200 ends between the first and the last read of a sample. */
TEST(a_job_that_ends_during_a_sample_is_still_clean)
{
	struct sampler sampler;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("firmware");
	ASSERT_EQ(board_reload("firmware_owner=1"), 0);
	ASSERT_GE(pmu_open_named("npu_active"), 0);
	ASSERT_EQ(sampler_open(&sampler, 10 * US, JOBS, 4096), 0);
	ASSERT_EQ(npu_run(0, "demo:50us", 2000), 0);
	ASSERT_STREQ(sampler_close(&sampler), "");

	EXPECT_GT(sampler.samples_with_counts, 2000 * 4);
	EXPECT_EQ(sampler.clean_jobs, 2000);
}

TEST(no_register_is_read_when_a_job_ends_after_the_last_event_has_gone)
{
	uint64_t started, reads;
	pid_t command;
	int active;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("firmware");
	ASSERT_EQ(board_reload("firmware_owner=1"), 0);
	active = pmu_open_named("npu_active");
	ASSERT_EQ(npu_run(0, "demo", 1), 0);

	started = board_truth("jobs_started");
	command = shell_start("npu-run demo:100ms >/dev/null");
	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	ASSERT_EQ(close(active), 0);
	reads = board_truth("reads");
	ASSERT_EQ(shell_wait(command), 0);
	EXPECT_EQ(board_truth("reads"), reads);
}

/* Whichever test ran last, the next file finds the module as the board loaded it. */
static pid_t main_process;

__attribute__((constructor)) static void remember_main_process(void)
{
	main_process = getpid();
}

__attribute__((destructor)) static void restore_module(void)
{
	if (getpid() == main_process && npu_is_emulated(0) && pmu_says("owner", "firmware"))
		board_reload("");
}

TEST_HARNESS_MAIN
