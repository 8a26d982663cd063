// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --kernel notrace --icount
// board: --kernel debug --icount; tier: slow
/* Under the mainline owner, each disturbance is a gap with its cause, and counting then resumes. */

#include "common/watch.h"

#define TIMEOUT_S 120

FIXTURE(disturbed)
{
	struct watch watch;
};

FIXTURE_SETUP(disturbed)
{
	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	watch_start(_metadata, &self->watch);
	expect_exact(_metadata, &self->watch);
}

FIXTURE_TEARDOWN(disturbed)
{
	if (self->watch.started)
		watch_finish(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_a_soft_reset, TIMEOUT_S)
{
	ASSERT_EQ(shell("npu-fault reset"), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_RESET);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, for_a_time_that_is_taken_from_the_running_time, TIMEOUT_S)
{
	int timed = pmu_open_timed("npu_active");
	uint64_t start_ns = monotonic_ns(), lost_ns;

	EXPECT_EQ(pmu_lost_ns(timed), 0);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_STEAL), 0);
	sleep_ns(400 * MS);
	EXPECT_GE(pmu_lost_ns(timed), 400 * MS);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_RELEASE), 0);
	sleep_ns(SETTLE_NS);
	lost_ns = pmu_lost_ns(timed);
	EXPECT_LT(lost_ns, monotonic_ns() - start_ns - SETTLE_NS / 2);
	expect_exact(_metadata, &self->watch);
	EXPECT_EQ(pmu_lost_ns(timed), lost_ns);
}

TEST_F_TIMEOUT(disturbed, by_a_job_that_hangs, TIMEOUT_S)
{
	ASSERT_EQ(shell("npu-fault hang"), 0);
	shell("npu-run demo >/dev/null 2>&1");
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_GATED);
	EXPECT_EQ(self->watch.sampler.failed_jobs, 1);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_a_bus_error, TIMEOUT_S)
{
	ASSERT_EQ(shell("npu-fault bus-error"), 0);
	shell("npu-run demo >/dev/null 2>&1");
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_GATED);
	EXPECT_EQ(self->watch.sampler.failed_jobs, 1);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_system_sleep, TIMEOUT_S)
{
	ASSERT_EQ(shell(BOARD_SLEEP), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_SLEEP);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_a_new_clock_rate_which_is_no_gap, TIMEOUT_S)
{
	uint64_t old_hz = pmu_number("caps/clock_hz");

	ASSERT_EQ(shell("npu-fault clock 400000000"), 0);
	expect_exact(_metadata, &self->watch);
	EXPECT_EQ(self->watch.sampler.setup.clock_hz, 400000000);
	EXPECT_EQ(pmu_number("caps/clock_hz"), 400000000);
	EXPECT_EQ(pmu_count(self->watch.gaps), 0);
	ASSERT_EQ(shell("npu-fault clock %llu", (unsigned long long)old_hz), 0);
}

TEST_F_TIMEOUT(disturbed, by_cpu_hotplug, TIMEOUT_S)
{
	for (int i = 0; i < 2; i++) {
		unsigned int cpu = pmu_number("cpumask");

		ASSERT_EQ(board_set_online(cpu, false), 0);
		EXPECT_NE(pmu_number("cpumask"), cpu);
		expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_HOTPLUG);
		expect_exact(_metadata, &self->watch);
		ASSERT_EQ(board_set_online(cpu, true), 0);
	}
}

TEST_F_TIMEOUT(disturbed, by_unbinding_the_owner, TIMEOUT_S)
{
	ASSERT_EQ(board_bind(false), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_ABSENT);
	EXPECT_STREQ(pmu_text("owner"), "none");
	EXPECT_STREQ(pmu_text("state"), "absent");
	expect_no_access(_metadata, &self->watch, "reads");
	ASSERT_EQ(board_bind(true), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_unloading_the_owner_and_its_scheduler, TIMEOUT_S)
{
	bool exact = pmu_says("boundaries", "exact");

	ASSERT_EQ(shell("rmmod ethosu && { rmmod gpu_sched 2>/dev/null || true; }"), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_ABSENT);
	ASSERT_EQ(shell("modprobe ethosu"), 0);
	expect_exact(_metadata, &self->watch);
	EXPECT_EQ(!!(self->watch.sampler.setup.flags & ETHOSU_PMU_SETUP_EXACT_BOUNDARIES), exact);
}

TEST_F_TIMEOUT(disturbed, by_a_thief_to_whom_nothing_is_written, TIMEOUT_S)
{
	ASSERT_EQ(shell("npu-fault steal"), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	EXPECT_STREQ(pmu_text("state"), "foreign");
	expect_no_access(_metadata, &self->watch, "writes");
	expect_stopped(_metadata, &self->watch);
	ASSERT_EQ(shell("npu-fault release"), 0);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_the_owners_perfmon_for_each_job, TIMEOUT_S)
{
	expect_owner_counts_unharmed(_metadata, "--perfmon");
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_the_owners_global_perfmon, TIMEOUT_S)
{
	expect_owner_counts_unharmed(_metadata, "--perfmon=global");
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	expect_exact(_metadata, &self->watch);
}

TEST_F_TIMEOUT(disturbed, by_a_perfmon_that_does_not_keep_our_channel_filter, TIMEOUT_S)
{
	struct ethosu_access filter = { .offset = 0x1ac };

	ASSERT_GE(pmu_open(pmu_event(pmu_read_beats_event()) | ETHOSU_PMU_CONFIG_AXI_FILTER, -1),
		  0);
	ASSERT_EQ(npu_access(0, &filter), 0);
	EXPECT_NE(filter.value, 0);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_STEAL), 0);
	expect_gap(_metadata, &self->watch, ETHOSU_PMU_GAP_FOREIGN);
	ASSERT_EQ(npu_access(0, &filter), 0);
	EXPECT_EQ(filter.value, 0);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_RELEASE), 0);
}

/* Nothing is zeroed, and the job ends before a reading could find that the cycles stand still. */
TEST(a_job_is_not_clean_if_the_pmu_is_disabled_near_its_end)
{
	const uint64_t options = ETHOSU_PMU_SAMPLER_INFERENCES | SAMPLER_POLL(20 * MS);

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	for (int i = 0; i < 5; i++) {
		struct sampler sampler;
		pid_t command;

		ASSERT_EQ(sampler_open(&sampler, 20 * MS, options, 64), 0);
		command = shell_start("npu-run demo:4ms");
		for (uint64_t idle = board_truth("npu_active"); board_truth("npu_active") == idle;)
			sleep_ns(100 * US);
		sleep_ns(MS);
		ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_RELEASE), 0);
		ASSERT_EQ(sampler_follow(&sampler, command), 0);
		sleep_ns(40 * MS);
		EXPECT_STREQ(sampler_close(&sampler), "");
		EXPECT_EQ(sampler.clean_jobs, 0);
		EXPECT_GT(sampler_gaps(&sampler), 0);
	}
}

TEST(a_perfmon_that_started_first_is_left_alone)
{
	struct watch watch;
	uint64_t before;
	pid_t command;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	before = board_truth("mac_active");
	command = shell_start("npu-run demo:100ms -n 30 --perfmon=global mac_active >/tmp/perfmon");
	while (board_truth("mac_active") == before)
		sleep_ns(10 * MS);

	watch_start(_metadata, &watch);
	expect_gap(_metadata, &watch, ETHOSU_PMU_GAP_FOREIGN);
	ASSERT_EQ(sampler_follow(&watch.sampler, command), 0);
	expect_printed_count(_metadata, before);
	EXPECT_EQ(pmu_count(watch.active), 0);
	expect_exact(_metadata, &watch);
	watch_finish(_metadata, &watch);
}

TEST_HARNESS_MAIN
