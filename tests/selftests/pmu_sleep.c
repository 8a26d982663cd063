// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --board rzg3e --kernel 6.1 --icount
// board: --board rzg3e --icount
// board: --kernel debug --icount; tier: slow
/* The NPU sleeps as it would unmeasured, and that costs no count. */

#include "common/watch.h"

#define JOBS (ETHOSU_PMU_SAMPLER_INFERENCES | ETHOSU_PMU_SAMPLER_MAY_SLEEP)
#define LONG_PAUSE_NS (100 * MS)
#define MOST_JOBS 1000
#define TIMEOUT_S 300

/* Under KASAN a job of 300 us takes over 2 ms, and that varies by 200 us. */
#define REQUIRE_STEADY_TIMES() \
	REQUIRE(strcmp(getenv("BOARD_KERNEL") ?: "", "debug") != 0, "needs a kernel without KASAN")

FIXTURE(sleepy)
{
	struct npu_workload *workload;
	struct sampler sampler;
};

FIXTURE_SETUP(sleepy)
{
	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	ASSERT_EQ(npu_workload_open(0, "demo:300us", &self->workload, NULL), 0);
	sleep_ns(LONG_PAUSE_NS);
}

FIXTURE_TEARDOWN(sleepy)
{
	if (self->workload)
		npu_workload_close(self->workload);
}

static int compare_times(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* The median time of a job after this pause. A timer tick can cut the owner's reset short. */
static uint64_t time_jobs(struct npu_workload *workload, uint64_t pause_ns, unsigned int count)
{
	static uint64_t times_ns[MOST_JOBS];

	for (unsigned int i = 0; i < count; i++) {
		uint64_t start_ns;

		sleep_ns(pause_ns);
		start_ns = monotonic_ns();
		if (npu_workload_run(workload, NULL))
			return 0;
		times_ns[i] = monotonic_ns() - start_ns;
	}
	qsort(times_ns, count, sizeof(*times_ns), compare_times);
	return times_ns[count / 2];
}

TEST_F(sleepy, opening_and_reading_an_event_does_not_wake_it)
{
	uint64_t reads = board_truth("reads");
	int cycle = pmu_open_named("cycle"), gaps = pmu_open_named("gaps");

	ASSERT_EQ(sampler_open(&self->sampler, MS, JOBS, 4), 0);
	sleep_ns(10 * MS);
	EXPECT_EQ(pmu_count(cycle), 0);
	EXPECT_EQ(pmu_count(gaps), 0);
	EXPECT_STREQ(pmu_text("state"), "asleep");
	EXPECT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_EQ(board_truth("reads"), reads);
	EXPECT_EQ(board_truth("clock_on"), 0);
	EXPECT_EQ(self->sampler.setup.flags & ETHOSU_PMU_SETUP_KEPT_AWAKE, 0);
}

TEST_F(sleepy, no_timer_runs_while_it_sleeps)
{
	ASSERT_GE(pmu_open_named("npu_active"), 0);
	ASSERT_GT(time_jobs(self->workload, 0, 1), 0);
	sleep_ns(SETTLE_NS);
	EXPECT_EQ(board_truth("clock_on") + board_truth("power_on"), 0);
	EXPECT_NE(shell("grep -q ethosu /proc/timer_list"), 0);
}

TEST_F(sleepy, a_sampler_of_jobs_rests_while_it_sleeps)
{
	ASSERT_EQ(sampler_open(&self->sampler, 100 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 16),
		  0);
	ASSERT_GT(time_jobs(self->workload, LONG_PAUSE_NS, 2), 0);
	sleep_ns(LONG_PAUSE_NS);
	EXPECT_NE(shell("grep -q ethosu_timer /proc/timer_list"), 0);
	ASSERT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_EQ(self->sampler.clean_jobs, 2);
	EXPECT_GE(self->sampler.records[ETHOSU_PMU_RECORD_SAMPLE], 4);
}

TEST_F_TIMEOUT(sleepy, counts_are_exact_across_a_thousand_sleeps, TIMEOUT_S)
{
	uint64_t active = board_truth("npu_active"), idle = board_truth("npu_idle");
	uint64_t resets = board_truth("resets");
	int gaps = pmu_open_named("gaps"), counted = pmu_open_named("npu_active");
	int counted_idle = pmu_open_named("npu_idle");

	ASSERT_EQ(sampler_open(&self->sampler, 0, JOBS, 128), 0);
	ASSERT_GT(time_jobs(self->workload, 70 * MS, 1000), 0);
	sleep_ns(LONG_PAUSE_NS);
	ASSERT_STREQ(sampler_close(&self->sampler), "");

	EXPECT_EQ(board_truth("resets") - resets, 1000);
	EXPECT_EQ(pmu_count(counted), board_truth("npu_active") - active);
	EXPECT_EQ(self->sampler.clean_total, pmu_count(counted));
	EXPECT_EQ(self->sampler.clean_jobs, 1000);
	EXPECT_EQ(pmu_count(gaps), 0);
	/* All but the time in which the owner wakes it and puts it to sleep. */
	idle = board_truth("npu_idle") - idle;
	EXPECT_LE(pmu_count(counted_idle), idle);
	EXPECT_GT(pmu_count(counted_idle), idle / 10 * 8);
}

TEST_F(sleepy, a_job_tells_how_long_it_took_to_wake_it)
{
	const struct ethosu_pmu_inference *job = &self->sampler.job.info;
	uint64_t cold_ns, warm_ns, wake_ns;

	REQUIRE(pmu_says("boundaries", "exact"), "needs tracepoints");
	REQUIRE_STEADY_TIMES();
	ASSERT_EQ(sampler_open(&self->sampler, 0, JOBS, 4), 0);
	ASSERT_GT(time_jobs(self->workload, 0, 1), 0);
	cold_ns = time_jobs(self->workload, LONG_PAUSE_NS, 1);
	pmu_count(self->sampler.fd);
	sampler_drain(&self->sampler);
	wake_ns = job->wake_ns;
	EXPECT_LE(job->queued_ns + wake_ns, job->begin_ns);

	warm_ns = time_jobs(self->workload, 0, 1);
	ASSERT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_EQ(job->wake_ns, 0);
	EXPECT_GT(wake_ns, (cold_ns - warm_ns) * 9 / 10);
	EXPECT_LT(wake_ns, (cold_ns - warm_ns) * 11 / 10);
}

TEST_F_TIMEOUT(sleepy, a_job_takes_as_long_as_it_does_unmeasured, TIMEOUT_S)
{
	static const uint64_t pauses_ns[] = { 66 * MS, 200 * MS };

	REQUIRE_STEADY_TIMES();
	for (int i = 0; i < 2; i++) {
		uint64_t alone_ns = time_jobs(self->workload, pauses_ns[i], 51), measured_ns;
		int active = pmu_open_named("npu_active");

		measured_ns = time_jobs(self->workload, pauses_ns[i], 51);
		close(active);
		TH_LOG("%llu ns alone, %llu ns measured", (unsigned long long)alone_ns,
		       (unsigned long long)measured_ns);
		EXPECT_GT(measured_ns, alone_ns * 98 / 100);
		EXPECT_LT(measured_ns, alone_ns * 102 / 100);
	}
}

TEST_F(sleepy, a_sampler_can_keep_it_awake)
{
	struct sampler keeper;

	ASSERT_EQ(sampler_open(&self->sampler, 0, JOBS, 4), 0);
	ASSERT_EQ(sampler_open(&keeper, 0, 0, 1), 0);
	ASSERT_GT(time_jobs(self->workload, LONG_PAUSE_NS, 1), 0);
	pmu_count(self->sampler.fd);
	sampler_drain(&self->sampler);
	EXPECT_EQ(self->sampler.job.info.wake_ns, 0);
	EXPECT_TRUE(self->sampler.setup.flags & ETHOSU_PMU_SETUP_KEPT_AWAKE);

	EXPECT_STREQ(sampler_close(&keeper), "");
	sleep_ns(LONG_PAUSE_NS);
	EXPECT_EQ(board_truth("clock_on"), 0);
	EXPECT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_FALSE(self->sampler.setup.flags & ETHOSU_PMU_SETUP_KEPT_AWAKE);
	EXPECT_EQ(sampler_gaps(&self->sampler), 0);
}

/* The owner loses its perfmon's counts in a sleep, and then reads whatever the PMU holds. */
TEST_F(sleepy, a_perfmon_that_has_slept_reads_nothing_of_ours)
{
	static const char *const options[] = { "--perfmon", "--perfmon=global" };

	REQUIRE(pmu_says("boundaries", "exact"), "needs tracepoints");
	for (int i = 0; i < 2; i++) {
		int active;

		ASSERT_EQ(shell("npu-run demo -n 3 --gap 100ms %s mac_active >/tmp/alone",
				options[i]),
			  0);
		active = pmu_open_named("npu_active");
		ASSERT_EQ(shell("npu-run demo -n 3 --gap 100ms %s mac_active | cmp - /tmp/alone",
				options[i]),
			  0);
		close(active);
	}
}

TEST_F(sleepy, without_tracepoints_it_stays_awake_for_a_perfmon)
{
	uint64_t before = board_truth("mac_active"), resets = board_truth("resets");

	REQUIRE(pmu_says("boundaries", "approximate"), "needs a kernel without tracepoints");
	ASSERT_EQ(sampler_open(&self->sampler, 0, JOBS, 4), 0);
	ASSERT_EQ(shell("npu-run demo -n 3 --gap 100ms --perfmon mac_active >/tmp/perfmon"), 0);
	expect_printed_count(_metadata, before);
	EXPECT_EQ(board_truth("resets") - resets, 1);
	pmu_count(self->sampler.fd);
	sampler_drain(&self->sampler);
	EXPECT_TRUE(self->sampler.setup.flags & ETHOSU_PMU_SETUP_KEPT_AWAKE);

	sleep_ns(SETTLE_NS);
	EXPECT_STREQ(pmu_text("state"), "asleep");
	EXPECT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_FALSE(self->sampler.setup.flags & ETHOSU_PMU_SETUP_KEPT_AWAKE);
}

TEST_F(sleepy, a_fault_in_the_first_job_after_a_sleep_is_a_gap)
{
	int gaps = pmu_open_named("gaps"), counted = pmu_open_named("npu_active");
	uint64_t count, truth, gaps_seen;

	ASSERT_EQ(sampler_open(&self->sampler, 20 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 64),
		  0);
	ASSERT_EQ(npu_fault(0, ETHOSU_FAULT_BUS_ERROR), 0);
	npu_workload_run(self->workload, NULL);
	sleep_ns(LONG_PAUSE_NS);
	gaps_seen = pmu_count(gaps);
	EXPECT_GT(gaps_seen, 0);

	count = pmu_count(counted);
	truth = board_truth("npu_active");
	ASSERT_GT(time_jobs(self->workload, 0, 2), 0);
	EXPECT_EQ(pmu_count(counted) - count, board_truth("npu_active") - truth);
	EXPECT_EQ(pmu_count(gaps), gaps_seen);
	EXPECT_STREQ(sampler_close(&self->sampler), "");
	EXPECT_EQ(self->sampler.failed_jobs, 1);
}

TEST_HARNESS_MAIN
