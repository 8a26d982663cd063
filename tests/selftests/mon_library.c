// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
/* The library's promises that ethosu-mon does not exercise. */
#include <errno.h>
#include <ethosu-mon.h>
#include <kselftest_harness.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/npu.h"

#define MODEL "demo:100us"

struct seen {
	size_t samples;
	uint64_t value;
	uint32_t flags;
};

FIXTURE(library)
{
	struct ethosu_mon_npu *npu;
	struct ethosu_mon_counters *counters;
	struct ethosu_mon_monitor *monitor;
	struct seen seen;
};

static int on_sample(const struct ethosu_mon_record *sample, void *data)
{
	struct seen *seen = data;

	*seen = (struct seen){ seen->samples + 1, sample->values[0], sample->flags };
	return 0;
}

FIXTURE_SETUP(library)
{
	if (!npu_is_emulated(0))
		SKIP(return, "needs the virtual board");

	ASSERT_EQ(0, ethosu_mon_npu_open(NULL, &self->npu, NULL));
	ASSERT_EQ(0, ethosu_mon_counters_configure(self->npu, "mac_active,npu_active,0x23",
						   &self->counters, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_create(self->npu, ETHOSU_MON_BACKEND_CALLBACK, NULL, NULL,
					       0, &self->monitor, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_set_callback(self->monitor, ETHOSU_MON_RECORD_SAMPLE,
						     on_sample, &self->seen, NULL));
}

FIXTURE_TEARDOWN(library)
{
	ethosu_mon_monitor_free(self->monitor);
	ethosu_mon_counters_free(self->counters);
	ethosu_mon_npu_close(self->npu);
}

/* Returns its active cycles. */
static uint64_t run_inference(void)
{
	uint64_t before = npu_truth(0, "npu_active");

	if (npu_run(0, MODEL, 1))
		abort();
	return npu_truth(0, "npu_active") - before;
}

TEST_F(library, regions_add_up_and_leave_out_the_time_between)
{
	uint64_t expected = 0, values[3];

	for (int region = 0; region < 3; region++) {
		run_inference();
		ASSERT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
		expected += run_inference();
		ASSERT_EQ(0, ethosu_mon_counters_read(self->counters, 1, values, NULL));
		EXPECT_EQ(expected, values[0]);
		ASSERT_EQ(0, ethosu_mon_counters_stop(self->counters, NULL));
	}

	run_inference();
	ASSERT_EQ(0, ethosu_mon_counters_read_all(self->counters, values, 3, NULL));
	EXPECT_GT(values[0], 0U);
	EXPECT_EQ(expected, values[1]);
	EXPECT_EQ(expected, values[2]);
	EXPECT_EQ(-EINVAL, ethosu_mon_counters_read_all(self->counters, values, 2, NULL));
	EXPECT_EQ(-EINVAL, ethosu_mon_counters_read(self->counters, 3, values, NULL));
}

TEST_F(library, a_region_reports_a_gap_until_it_is_reset)
{
	uint64_t expected, value;

	ASSERT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
	run_inference();
	ASSERT_EQ(0, npu_fault(0, ETHOSU_FAULT_RESET));
	usleep(10000);
	run_inference();
	EXPECT_EQ(1, ethosu_mon_counters_read(self->counters, 1, &value, NULL));

	ASSERT_EQ(0, ethosu_mon_counters_reset(self->counters, NULL));
	expected = run_inference();
	EXPECT_EQ(0, ethosu_mon_counters_read(self->counters, 1, &value, NULL));
	EXPECT_EQ(expected, value);
}

TEST_F(library, a_region_inside_a_gap_is_not_exact)
{
	uint64_t value;

	ASSERT_EQ(0, npu_fault(0, ETHOSU_FAULT_STEAL));
	EXPECT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
	run_inference();
	EXPECT_EQ(0, ethosu_mon_counters_stop(self->counters, NULL));
	EXPECT_GT(ethosu_mon_counters_read(self->counters, 0, &value, NULL), 0);
	ASSERT_EQ(0, npu_fault(0, ETHOSU_FAULT_RELEASE));
}

TEST_F(library, a_monitor_samples_by_hand_and_starts_from_zero_each_time)
{
	for (size_t round = 0; round < 2; round++) {
		uint64_t expected;

		EXPECT_EQ(-EINVAL, ethosu_mon_monitor_sample(self->monitor, NULL));
		ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "npu_active", NULL));
		EXPECT_EQ(-EALREADY, ethosu_mon_monitor_configure(self->monitor, "cycle", NULL));

		expected = run_inference();
		ASSERT_EQ(0, ethosu_mon_monitor_sample(self->monitor, NULL));
		EXPECT_EQ(2 * round + 1, self->seen.samples);
		EXPECT_EQ(expected, self->seen.value);

		expected += run_inference();
		ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));
		EXPECT_EQ(expected, self->seen.value);
		EXPECT_EQ(ETHOSU_MON_RECORD_LAST, self->seen.flags);
		EXPECT_EQ(-1, ethosu_mon_monitor_get_fd(self->monitor));
	}
}

TEST_F(library, a_full_buffer_loses_samples_but_no_counts)
{
	const struct ethosu_mon_status *status = ethosu_mon_monitor_get_status(self->monitor);
	uint64_t expected;

	ethosu_mon_monitor_set_option(self->monitor, ETHOSU_MON_OPTION_BUFFER_BYTES, 4096, NULL);
	ethosu_mon_monitor_set_option(self->monitor, ETHOSU_MON_OPTION_INTERVAL_NS, 100000, NULL);
	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "npu_active", NULL));
	usleep(50000);
	expected = run_inference();
	ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));

	EXPECT_EQ(expected, self->seen.value);
	EXPECT_GT(status->lost_samples, 400U);
	EXPECT_EQ(0U, status->gaps);
}

/* perf gives the counters to the oldest pinned group, which here is the region's. */
TEST_F(library, a_monitor_reports_taken_counters_and_gets_them_back)
{
	const struct ethosu_mon_status *status = ethosu_mon_monitor_get_status(self->monitor);
	uint64_t expected;

	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "npu_active,ao_active*", NULL));
	ASSERT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_sample(self->monitor, NULL));
	EXPECT_EQ(1U, status->gaps);

	ASSERT_EQ(0, ethosu_mon_counters_stop(self->counters, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_sample(self->monitor, NULL));
	expected = run_inference();
	ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));
	EXPECT_EQ(expected, self->seen.value);
	EXPECT_EQ(1U, status->gaps);
}

TEST_F(library, a_monitor_outlives_an_older_group_that_does_not_fit)
{
	const struct ethosu_mon_status *status = ethosu_mon_monitor_get_status(self->monitor);
	struct ethosu_mon_counters *too_many;
	uint64_t expected;

	ASSERT_EQ(0, ethosu_mon_counters_configure(self->npu, "ao_active*", &too_many, NULL));
	ASSERT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "npu_active", NULL));
	EXPECT_EQ(-EBUSY, ethosu_mon_counters_start(too_many, NULL));
	ethosu_mon_counters_free(too_many);

	ASSERT_EQ(0, ethosu_mon_monitor_process(self->monitor, NULL));
	expected = run_inference();
	ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));
	EXPECT_EQ(expected, self->seen.value);
	EXPECT_EQ(1U, status->gaps);
}

TEST_F(library, release_frees_the_counters_though_a_child_has_the_descriptors)
{
	int ret;
	pid_t child;

	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "ao_active*,wd_active", NULL));
	child = fork();
	if (!child)
		_exit(pause());

	ethosu_mon_monitor_release(self->monitor, NULL);
	ret = ethosu_mon_counters_start(self->counters, NULL);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_EQ(0, ret);
}

TEST_F(library, a_child_can_free_its_copies_and_disturbs_nothing)
{
	uint64_t expected, value;
	int status;

	ASSERT_EQ(0, ethosu_mon_counters_start(self->counters, NULL));
	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "npu_active", NULL));
	if (!fork()) {
		bool refused = ethosu_mon_monitor_process(self->monitor, NULL) == -ECHILD;

		ethosu_mon_counters_free(self->counters);
		_exit(!refused || ethosu_mon_monitor_release(self->monitor, NULL));
	}
	wait(&status);
	EXPECT_EQ(0, status);

	expected = run_inference();
	ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));
	ASSERT_EQ(0, ethosu_mon_counters_read(self->counters, 1, &value, NULL));
	EXPECT_EQ(expected, self->seen.value);
	EXPECT_EQ(expected, value);
}

static int note_whole_events(const struct ethosu_mon_record *end, void *data)
{
	bool *seen = data;

	for (size_t i = 0; i < end->num_events; i++)
		seen[i] |= end->inference->whole[i];
	return 0;
}

TEST_F(library, every_event_gets_a_turn_in_one_round_though_nobody_reads)
{
	const struct ethosu_mon_status *status = ethosu_mon_monitor_get_status(self->monitor);
	const struct ethosu_mon_events *events;
	bool seen[ETHOSU_MON_MAX_EVENTS] = { 0 };

	ethosu_mon_monitor_set_option(self->monitor, ETHOSU_MON_OPTION_ROTATE, 1, NULL);
	ethosu_mon_monitor_set_callback(self->monitor, ETHOSU_MON_RECORD_END, note_whole_events,
					seen, NULL);
	ASSERT_EQ(0, ethosu_mon_monitor_configure(self->monitor, "all", NULL));
	for (uint32_t i = 0; i < status->num_groups; i++)
		run_inference();
	ASSERT_EQ(0, ethosu_mon_monitor_release(self->monitor, NULL));

	events = ethosu_mon_monitor_get_events(self->monitor);
	for (size_t i = 0; i < ethosu_mon_events_get_count(events); i++)
		EXPECT_TRUE(seen[i]);
	EXPECT_EQ(0U, status->gaps);
}

TEST_HARNESS_MAIN
