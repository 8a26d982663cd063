// SPDX-License-Identifier: MIT
// board: --npu u55 --icount
// board: --npu u65 --icount
// board: --npu u85 --icount
// board: --kernel notrace --icount
// board: --owner firmware --icount
// board: --owner direct --icount
// board: --board imx93-nxp-old --icount
/* Counting events: what is refused, and that the rest is exact. */

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "common/sampler.h"
#include "kselftest_harness.h"

#define NPU_IDLE 0x20
#define CHANNEL(n) ((uint64_t)(n) << 16)
#define PORT(n) ((uint64_t)(n) << 20)
#define FILTERED(n) (ETHOSU_PMU_CONFIG_AXI_FILTER | CHANNEL(n))
#define EXCLUDE_PORTS(mask) ((uint64_t)(mask) << 12)

/* Each test is a process of its own, whose exit closes its events. */
FIXTURE(counting)
{
	unsigned int counters;
	bool u85;
};

FIXTURE_SETUP(counting)
{
	REQUIRE_PMU();
	/* The direct owner times each job itself, so npu_active needs no counter there. */
	self->counters = pmu_number("caps/counters") + pmu_says("owner", "direct");
	self->u85 = pmu_says("caps/product", "u85");
}

FIXTURE_TEARDOWN(counting)
{
}

TEST_F(counting, exactly_the_listed_codes_open)
{
	int keeper = pmu_open_named("cycle");
	unsigned int opened = 0, refused = 0;

	ASSERT_GE(keeper, 0);
	for (uint64_t code = 0; code < 0x400; code++) {
		struct perf_event_attr attr = pmu_attr(code);
		int fd;

		attr.disabled = 1;
		fd = pmu_open_attr(&attr, -1);
		if (fd >= 0)
			opened += !close(fd);
		else if (fd == -EOPNOTSUPP)
			refused++;
		else
			EXPECT_EQ(fd, -EINVAL);
	}
	EXPECT_EQ(opened + refused, self->u85 ? 170 : 73);
	EXPECT_EQ(refused > 0, !pmu_number("caps/idle_cycles"));
	EXPECT_EQ(shell("test $(ls " PMU_DIR
			"/events | grep -Ecv '^(gaps|jobs|cycles)$|_bytes|_time') = %u",
			opened),
		  0);
}

TEST_F(counting, what_this_board_can_never_count_is_refused)
{
	uint64_t beats = pmu_event(pmu_read_beats_event());

	REQUIRE(!pmu_number("caps/idle_cycles"), "this board can count everything");
	EXPECT_EQ(pmu_event("npu_idle"), 0);
	EXPECT_EQ(pmu_open(NPU_IDLE, -1), -EOPNOTSUPP);
	EXPECT_EQ(pmu_open(beats | FILTERED(1), -1), -EOPNOTSUPP);
}

TEST_F(counting, cycle_covers_each_job_and_causes_no_gap)
{
	int gaps = pmu_open_named("gaps"), cycle = pmu_open_named("cycle");
	uint64_t active;

	REQUIRE_EMULATOR();
	active = board_truth("npu_active");
	ASSERT_EQ(npu_run(0, "demo", 1), 0);
	EXPECT_GE(pmu_count(cycle), board_truth("npu_active") - active);
	EXPECT_EQ(pmu_count(gaps), 0);
	EXPECT_EQ(pmu_event("cycles"), pmu_event("cycle"));
}

TEST_F(counting, jobs_are_counted_however_close_they_come)
{
	bool known = pmu_says("boundaries", "exact") || pmu_says("owner", "direct");
	int jobs = pmu_open(ETHOSU_PMU_EVENT_JOBS, -1);

	REQUIRE_EMULATOR();
	EXPECT_EQ(pmu_event("jobs"), known ? ETHOSU_PMU_EVENT_JOBS : 0);
	if (!known) {
		EXPECT_EQ(jobs, -EOPNOTSUPP);
		return;
	}
	ASSERT_EQ(shell("npu-run demo:20us -n 50 --queue 2 && npu-run demo -n 2 --gap 70ms"), 0);
	EXPECT_EQ(pmu_count(jobs), 102);
}

TEST_F(counting, busy_time_follows_the_jobs_with_no_event_open)
{
	uint64_t before_us = pmu_number("busy_time_us"), active_us, busy_us, start_ns;
	int busy;

	REQUIRE_EMULATOR();
	EXPECT_EQ(!!*pmu_text("busy_time_us"), pmu_says("boundaries", "exact"));
	REQUIRE(pmu_says("boundaries", "exact"), "needs exact boundaries");
	active_us = board_truth("npu_active");
	ASSERT_EQ(shell("npu-run demo:20ms -n 3 --gap 70ms"), 0);
	active_us = (board_truth("npu_active") - active_us) * 1000000 / board_truth("clock_hz");
	busy_us = pmu_number("busy_time_us") - before_us;
	EXPECT_GE(busy_us, active_us);
	EXPECT_LT(busy_us, active_us * 105 / 100);

	/* A job that is under way counts as it goes, and the event agrees. */
	before_us = pmu_number("busy_time_us");
	busy = pmu_open_named("busy_time");
	start_ns = monotonic_ns();
	shell_start("npu-run demo:100ms");
	while (pmu_count(busy) < 10 * MS)
		sleep_ns(MS);
	EXPECT_LT(pmu_count(busy), 20 * MS);
	EXPECT_LT(pmu_count(busy), monotonic_ns() - start_ns);
	wait(NULL);
	busy_us = pmu_number("busy_time_us") - before_us;
	EXPECT_LE(busy_us - pmu_count(busy) / US, 1);
}

TEST_F(counting, only_the_cpu_in_the_cpumask_takes_events)
{
	struct perf_event_attr attr = pmu_attr(pmu_event("cycle"));

	REQUIRE(sysconf(_SC_NPROCESSORS_ONLN) > 1, "needs two CPUs");
	EXPECT_EQ(syscall(SYS_perf_event_open, &attr, -1, !pmu_number("cpumask"), -1, 0), -1);
	EXPECT_EQ(errno, EINVAL);
}

TEST_F(counting, terms_that_would_be_ignored_are_refused)
{
	uint64_t beats = pmu_event(pmu_read_beats_event());

	REQUIRE_CAP("channel_filter");
	EXPECT_EQ(pmu_open(pmu_event("npu_active") | FILTERED(1), -1), -EINVAL);
	EXPECT_EQ(pmu_open(beats | CHANNEL(2), -1), -EINVAL);
	EXPECT_EQ(pmu_open(beats | FILTERED(7), -1), -EINVAL);
	EXPECT_EQ(pmu_open(beats | 1ULL << 40, -1), -EINVAL);
	EXPECT_EQ(pmu_open(beats | FILTERED(5), -1) >= 0, self->u85);
	EXPECT_EQ(pmu_open(beats | EXCLUDE_PORTS(1), -1) >= 0, self->u85);
	EXPECT_EQ(pmu_open(pmu_event("axi_latency_any") | PORT(2), -1) >= 0, !self->u85);
}

TEST_F(counting, what_an_npu_cannot_do_is_refused)
{
	struct perf_event_attr attr = pmu_attr(pmu_event("cycle"));

	attr.exclude_kernel = 1;
	EXPECT_EQ(pmu_open_attr(&attr, -1), -EINVAL);
	attr.exclude_kernel = 0;
	attr.sample_period = 1000;
	EXPECT_EQ(pmu_open_attr(&attr, -1), -EOPNOTSUPP);
}

TEST_F(counting, a_group_takes_as_many_events_as_there_are_counters)
{
	int leader = pmu_open_named("cycle");

	ASSERT_GE(leader, 0);
	for (unsigned int i = 0; i < self->counters; i++)
		ASSERT_GE(pmu_open(pmu_event(pmu_job_event(i)), leader), 0);
	EXPECT_EQ(pmu_open(pmu_event(pmu_job_event(self->counters)), leader), -EINVAL);
	EXPECT_GE(pmu_open(pmu_event(pmu_job_event(0)), leader), 0);
	EXPECT_GE(pmu_open(ETHOSU_PMU_EVENT_GAPS, leader), 0);
}

TEST_F(counting, a_group_has_one_channel_filter)
{
	uint64_t beats = pmu_event(pmu_read_beats_event()), latency = pmu_event("axi_latency_any");
	int leader = pmu_open(beats | FILTERED(2), -1);

	REQUIRE_CAP("channel_filter");
	ASSERT_GE(leader, 0);
	EXPECT_EQ(pmu_open(beats | FILTERED(1), leader), -EINVAL);
	EXPECT_EQ(pmu_open(beats, leader), -EINVAL);
	EXPECT_EQ(pmu_open(latency | CHANNEL(1), leader), -EINVAL);
	EXPECT_GE(pmu_open(latency | CHANNEL(2), leader), 0);
}

TEST_F(counting, every_counter_equals_the_truth_across_autosuspend_delays)
{
	uint64_t before[PMU_JOB_EVENTS] = { 0 };
	int fds[PMU_JOB_EVENTS] = { 0 }, gaps;

	REQUIRE_EMULATOR();
	gaps = pmu_open_named("gaps");
	for (unsigned int i = 0; i < self->counters; i++) {
		fds[i] = pmu_open_named(pmu_job_event(i));
		before[i] = board_truth(pmu_job_event(i));
	}
	ASSERT_EQ(shell("npu-run demo -n 3 --gap 70ms >/dev/null"), 0);
	for (unsigned int i = 0; i < self->counters; i++)
		EXPECT_EQ(pmu_count(fds[i]), board_truth(pmu_job_event(i)) - before[i]);
	EXPECT_GT(pmu_count(fds[0]), 0);
	EXPECT_EQ(pmu_count(gaps), 0);
}

TEST_F(counting, a_count_above_32_bits_is_exact)
{
	uint64_t before, start_ns = monotonic_ns();
	int active, cycles, gaps;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	active = pmu_open_named("npu_active");
	cycles = pmu_open_named("cycle");
	gaps = pmu_open_named("gaps");
	before = board_truth("npu_active");
	ASSERT_EQ(shell("npu-run demo:300ms -n 25 >/dev/null"), 0);

	EXPECT_GT(pmu_count(active), 1ULL << 32);
	EXPECT_EQ(pmu_count(active), board_truth("npu_active") - before);
	EXPECT_GT(pmu_count(cycles), pmu_count(active));
	before = pmu_count(cycles);
	EXPECT_LT(before, (monotonic_ns() - start_ns) * (pmu_number("caps/clock_hz") / 1e9));
	EXPECT_EQ(pmu_count(gaps), 0);
}

/* With no job and no read, only the driver's timer sees the counters wrap. */
TEST_F(counting, an_idle_count_is_folded_across_wraps)
{
	uint64_t before, least, count;
	struct sampler keeps_awake;
	int idle, gaps;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	ASSERT_EQ(sampler_open_disabled(&keeps_awake, 0, 0, 1), 0);
	gaps = pmu_open_named("gaps");
	before = board_truth("npu_idle");
	idle = pmu_open_named("npu_idle");
	least = -board_truth("npu_idle");
	sleep_ns(10000 * MS);
	least += board_truth("npu_idle");

	count = pmu_count(idle);
	EXPECT_GT(least, 2ULL << 32);
	EXPECT_GE(count, least);
	EXPECT_LE(count, board_truth("npu_idle") - before);
	EXPECT_EQ(pmu_count(gaps), 0);
}

/* At 4 GHz, a counter that sums four ports can wrap in 0.27 s. */
TEST_F(counting, a_counter_that_may_have_wrapped_unseen_is_a_late_gap)
{
	uint64_t old_hz = pmu_number("caps/clock_hz");
	struct sampler sampler;
	int gaps;

	REQUIRE_EMULATOR();
	REQUIRE_OWNER("mainline");
	REQUIRE(self->u85, "other products wrap more slowly");
	gaps = pmu_open_named("gaps");
	ASSERT_GE(pmu_open_named("npu_idle"), 0);
	ASSERT_EQ(sampler_open(&sampler, 0, 0, 1), 0);
	ASSERT_EQ(npu_set_clock(0, 4000000000), 0);
	ASSERT_EQ(npu_stall(0, 300 * MS), 0);
	sleep_ns(MS);
	ASSERT_EQ(npu_set_clock(0, old_hz), 0);

	EXPECT_STREQ(sampler_close(&sampler), "");
	EXPECT_GT(sampler.gaps[ETHOSU_PMU_GAP_LATE], 0);
	EXPECT_EQ(sampler.gaps[ETHOSU_PMU_GAP_LATE], sampler_gaps(&sampler));
	EXPECT_GT(pmu_count(gaps), 0);
}

TEST_F(counting, the_channels_of_a_port_add_up_to_all_of_it)
{
	const char *beats = pmu_read_beats_event();
	uint64_t filtered = 0, busy_channels = 0, all = 0;

	REQUIRE_EMULATOR();
	REQUIRE_CAP("channel_filter");
	for (int channel = 0; channel <= (self->u85 ? 6 : 4); channel++) {
		int fd = pmu_open(pmu_event(beats) | FILTERED(channel), -1);
		uint64_t before = board_truth(beats);

		ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
		all = board_truth(beats) - before;
		filtered += pmu_count(fd);
		busy_channels += pmu_count(fd) > 0;
		close(fd);
	}
	EXPECT_EQ(filtered, all);
	EXPECT_GT(busy_channels, 1);
}

TEST_F(counting, the_port_mask_leaves_ports_out)
{
	uint64_t beats = pmu_event("sram_rd_data_beat_received");
	int all, first, masked;

	REQUIRE_EMULATOR();
	REQUIRE(self->u85, "only U85 has a port mask");
	all = pmu_open(beats, -1);
	first = pmu_open_named("sram0_rd_data_beat_received");
	masked = pmu_open(beats | EXCLUDE_PORTS(1), -1);
	ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
	EXPECT_GT(pmu_count(first), 0);
	EXPECT_EQ(pmu_count(masked), pmu_count(all) - pmu_count(first));
}

TEST_F(counting, other_users_coming_and_going_cost_no_count)
{
	unsigned int visits = 0;
	uint64_t before;
	pid_t command;
	int fd;

	REQUIRE_EMULATOR();
	fd = pmu_open_named("npu_active");
	before = board_truth("npu_active");
	command = shell_start("npu-run demo:20ms -n 5 --gap 1ms >/dev/null");
	for (; shell_running(command); visits++) {
		int other = pmu_open_named(pmu_job_event(visits % PMU_JOB_EVENTS));

		ASSERT_GE(other, 0);
		sleep_ns(MS);
		close(other);
	}
	ASSERT_EQ(shell_wait(command), 0);
	EXPECT_GT(visits, 20);
	EXPECT_EQ(pmu_count(fd), board_truth("npu_active") - before);
}

TEST_F(counting, a_disabled_event_stands_still_while_its_counter_is_shared)
{
	int first, second;
	uint64_t once;

	REQUIRE_EMULATOR();
	first = pmu_open_named("npu_active");
	second = pmu_open_named("npu_active");
	ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
	ioctl(second, PERF_EVENT_IOC_DISABLE, 0);
	once = pmu_count(first);
	ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
	EXPECT_EQ(pmu_count(second), once);
	EXPECT_GT(pmu_count(first), once);
}

TEST_F(counting, more_events_than_counters_take_turns)
{
	int fds[PMU_JOB_EVENTS];

	for (unsigned int i = 0; i < PMU_JOB_EVENTS; i++) {
		struct perf_event_attr attr = pmu_attr(pmu_event(pmu_job_event(i)));

		attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		fds[i] = pmu_open_attr(&attr, -1);
	}
	sleep_ns(300 * MS);
	for (unsigned int i = 0; i < PMU_JOB_EVENTS; i++) {
		struct {
			uint64_t count, enabled_ns, running_ns;
		} value;

		ASSERT_EQ(read(fds[i], &value, sizeof(value)), sizeof(value));
		EXPECT_GT(value.running_ns, value.enabled_ns / 10);
		EXPECT_LT(value.running_ns, value.enabled_ns);
	}
}

TEST_HARNESS_MAIN
