// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --owner firmware --icount
// board: --owner direct --icount
// board: --board imx93-nxp-old --icount
/* Counting the jobs of one process, while another uses the NPU too. */

#include <ethosu-mon.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>

#include "common/pmu.h"
#include "kselftest_harness.h"

#define NOBODY 65534
#define NEIGHBOUR_JOBS 60

static int open_own(const char *name)
{
	struct perf_event_attr attr = pmu_attr(pmu_event(name));

	return pmu_open_task(&attr, -1);
}

FIXTURE(task)
{
	pid_t neighbour;
	int neighbours_count; /* a pipe */
	uint64_t truth;
};

/* Counts its own jobs, as a second "perf stat" would. */
static int be_neighbour(int report)
{
	int active = open_own("npu_active");
	uint64_t count;

	if (npu_run(0, "demo:700us", NEIGHBOUR_JOBS))
		return 1;
	count = pmu_count(active);
	return write(report, &count, sizeof(count)) != sizeof(count);
}

FIXTURE_SETUP(task)
{
	int ends[2];

	REQUIRE_EMULATOR();
	REQUIRE(pmu_says("boundaries", "exact"), "needs to know who submits a job");
	self->truth = board_truth("npu_active");
	ASSERT_EQ(pipe(ends), 0);
	self->neighbour = fork();
	if (!self->neighbour)
		_exit(be_neighbour(ends[1]));
	self->neighbours_count = ends[0];
	close(ends[1]);
	while (board_truth("npu_active") == self->truth)
		sleep_ns(MS);
}

FIXTURE_TEARDOWN(task)
{
	if (self->neighbour)
		EXPECT_EQ(shell_wait(self->neighbour), 0);
}

/* All that the NPU has done for others than the neighbour, once that has finished. */
static uint64_t own_truth(FIXTURE_DATA(task) * self)
{
	uint64_t neighbours = pmu_count(self->neighbours_count);

	return board_truth("npu_active") - self->truth - neighbours;
}

static void *run_five(void *result)
{
	npu_run(0, "demo:200us", 5);
	return result;
}

TEST_F(task, threads_and_children_are_counted)
{
	int active = open_own("npu_active"), jobs = open_own("jobs"), gaps = open_own("gaps");
	pthread_t thread;

	ASSERT_EQ(pthread_create(&thread, NULL, run_five, NULL), 0);
	ASSERT_EQ(shell("npu-run demo -n 3 --queue 2 & npu-run demo -n 4; wait"), 0);
	run_five(NULL);
	pthread_join(thread, NULL);

	EXPECT_EQ(pmu_count(active), own_truth(self));
	EXPECT_EQ(pmu_count(jobs), 20);
	EXPECT_EQ(pmu_count(gaps), 0);
}

TEST_F(task, a_job_that_outlives_its_child_is_counted)
{
	int active = open_own("npu_active"), jobs = open_own("jobs");
	uint64_t neighbours = pmu_count(self->neighbours_count);
	uint64_t started = board_truth("jobs_started");
	pid_t child = shell_start("exec npu-run demo:200ms");

	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	kill(child, SIGKILL);
	shell_wait(child);
	sleep_ns(300 * MS);

	EXPECT_EQ(pmu_count(jobs), 1);
	EXPECT_EQ(pmu_count(active), board_truth("npu_active") - self->truth - neighbours);
}

TEST_F(task, a_child_without_privilege_forks_and_is_counted)
{
	int active = open_own("npu_active");
	pid_t child = fork();

	if (!child) {
		struct npu_workload *workload;

		if (npu_workload_open(0, "demo", &workload, NULL) || setuid(NOBODY) ||
		    open_own("jobs") != -EACCES)
			_exit(1);
		child = fork();
		_exit(child ? shell_wait(child) : npu_workload_run(workload, NULL));
	}
	EXPECT_EQ(shell_wait(child), 0);
	EXPECT_GT(pmu_count(active), 0);
	EXPECT_EQ(pmu_count(active), own_truth(self));
}

TEST_F(task, a_disabled_event_counts_no_job)
{
	int jobs = open_own("jobs");

	ASSERT_EQ(ioctl(jobs, PERF_EVENT_IOC_DISABLE, 0), 0);
	run_five(NULL);
	ASSERT_EQ(ioctl(jobs, PERF_EVENT_IOC_ENABLE, 0), 0);
	run_five(NULL);
	EXPECT_EQ(pmu_count(jobs), 5);
}

TEST_F(task, more_events_than_counters_are_refused)
{
	unsigned int counters = pmu_number("caps/counters");
	int last = -1;

	for (unsigned int i = 0; i < counters; i++) {
		last = open_own(pmu_job_event(i));
		ASSERT_GE(last, 0);
	}
	EXPECT_EQ(open_own(pmu_job_event(counters)), -EBUSY);
	close(last);
	EXPECT_GE(open_own(pmu_job_event(counters)), 0);
}

static void *run_five_when_told(void *barrier)
{
	pthread_barrier_wait(barrier);
	return run_five(NULL);
}

TEST_F(task, region_counters_count_threads_that_are_older_and_newer)
{
	struct ethosu_mon_counters *counters;
	pthread_barrier_t barrier;
	struct ethosu_mon_npu *npu;
	pthread_t older, newer;
	uint64_t value;

	pthread_barrier_init(&barrier, NULL, 2);
	ASSERT_EQ(pthread_create(&older, NULL, run_five_when_told, &barrier), 0);
	ASSERT_EQ(ethosu_mon_npu_open(NULL, &npu, NULL), 0);
	ASSERT_EQ(ethosu_mon_counters_configure_process(npu, "npu_active", &counters, NULL), 0);
	ASSERT_EQ(ethosu_mon_counters_start(counters, NULL), 0);
	ASSERT_EQ(pthread_create(&newer, NULL, run_five_when_told, &barrier), 0);
	pthread_join(older, NULL);
	pthread_join(newer, NULL);
	ASSERT_EQ(ethosu_mon_counters_stop(counters, NULL), 0);

	EXPECT_EQ(ethosu_mon_counters_read(counters, 0, &value, NULL), 0);
	EXPECT_GT(value, 0);
	EXPECT_EQ(value, own_truth(self));
}

TEST(where_the_submitter_is_not_known_it_is_refused_with_a_reason)
{
	struct ethosu_mon_counters *counters;
	struct ethosu_mon_error error;
	struct ethosu_mon_npu *npu;

	REQUIRE_PMU();
	REQUIRE(!pmu_says("boundaries", "exact"), "this board knows it");
	EXPECT_EQ(open_own("npu_active"), -EOPNOTSUPP);
	EXPECT_EQ(shell("dmesg | grep -q 'cannot count one process'"), 0);
	ASSERT_EQ(ethosu_mon_npu_open(NULL, &npu, NULL), 0);
	EXPECT_EQ(ethosu_mon_counters_configure_process(npu, "npu_active", &counters, &error),
		  -EOPNOTSUPP);
	EXPECT_NE(strstr(error.message, "who submits"), NULL);
}

TEST_HARNESS_MAIN
