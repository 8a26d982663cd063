// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --npu u85 --icount
// board: --kernel notrace --icount
// board: --kernel 6.12 --owner firmware --icount
// board: --kernel 6.1 --owner firmware --icount
/* The sampler's stream of records. */

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "common/sampler.h"
#include "kselftest_harness.h"

#define JOBS (ETHOSU_PMU_SAMPLER_INFERENCES | SAMPLER_LATENCY(100000))
#define SAMPLES(sampler) ((sampler)->records[ETHOSU_PMU_RECORD_SAMPLE])

FIXTURE(sampling)
{
	struct sampler sampler;
	int active;
};

FIXTURE_SETUP(sampling)
{
	REQUIRE_PMU();
	self->active = pmu_open_named("npu_active");
	ASSERT_GE(self->active, 0);
}

FIXTURE_TEARDOWN(sampling)
{
}

TEST_F(sampling, bad_options_are_refused)
{
	struct sampler *sampler = &self->sampler;

	EXPECT_EQ(sampler_open(sampler, ETHOSU_PMU_MIN_INTERVAL_NS - 1, 0, 1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, ETHOSU_PMU_MAX_INTERVAL_NS + 1, 0, 1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, MS, ETHOSU_PMU_SAMPLER_SKIP_IDLE, 1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, MS, 1 << 2, 1), -EINVAL);
	EXPECT_EQ(pmu_open(ETHOSU_PMU_EVENT_SAMPLER, -1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, MS, JOBS | 9 << 16, 1), -EINVAL);
}

TEST_F(sampling, every_tick_is_a_sample_or_is_counted)
{
	struct sampler *sampler = &self->sampler;
	uint64_t start_ns;

	ASSERT_EQ(sampler_open(sampler, 10 * US, 0, 256), 0);
	sampler_drain(sampler);
	start_ns = sampler->last.time_ns;
	sleep_ns(30 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_GT(SAMPLES(sampler), 10);
	/* The last tick may have been due, but not yet taken. */
	EXPECT_LE((sampler->last.time_ns - start_ns) / (10 * US) - SAMPLES(sampler) -
			  sampler->lost.samples - sampler->stop.missed,
		  sampler->setup.interval_ns / (10 * US));
}

TEST_F(sampling, a_stalled_reader_loses_counted_samples_and_no_count)
{
	struct sampler *sampler = &self->sampler;
	uint64_t before;

	REQUIRE_EMULATOR();
	ASSERT_EQ(sampler_open(sampler, 100 * US, JOBS, 1), 0);
	ASSERT_EQ(shell("npu-run demo -n 10 --gap 2ms >/dev/null"), 0);
	sampler_drain(sampler);
	before = SAMPLES(sampler);
	sleep_ns(5 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_GT(SAMPLES(sampler), before);
	EXPECT_GT(sampler->lost.samples, 100);
	EXPECT_EQ(sampler->records[ETHOSU_PMU_RECORD_END] + sampler->lost.inferences, 10);
	EXPECT_EQ(sampler->total, pmu_count(self->active));
}

TEST_F(sampling, a_full_ring_still_ends_with_its_losses)
{
	struct sampler *sampler = &self->sampler;

	ASSERT_EQ(sampler_open(sampler, 100 * US, 0, 1), 0);
	sleep_ns(300 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_GT(sampler->lost.samples, 0);
}

TEST_F(sampling, records_are_published_within_the_latency)
{
	struct sampler *sampler = &self->sampler;
	struct pollfd ready = { .events = POLLIN };

	ASSERT_EQ(sampler_open(sampler, MS, SAMPLER_LATENCY(200000), 64), 0);
	ready.fd = sampler->fd;
	EXPECT_EQ(poll(&ready, 1, 20), 0);
	EXPECT_EQ(poll(&ready, 1, 2000), 1);
	sampler_drain(sampler);
	EXPECT_GT(SAMPLES(sampler), 100);
	EXPECT_LE(SAMPLES(sampler), 200);
}

TEST_F(sampling, a_read_takes_a_sample)
{
	struct sampler *sampler = &self->sampler;

	ASSERT_EQ(sampler_open(sampler, 0, SAMPLER_LATENCY(UINT32_MAX), 1), 0);
	EXPECT_EQ(pmu_count(sampler->fd), 1);
	EXPECT_EQ(pmu_count(sampler->fd), 2);
	sampler_drain(sampler);
	EXPECT_EQ(SAMPLES(sampler), 2);
}

TEST_F(sampling, two_samplers_each_get_their_own_rate)
{
	struct sampler *fast = &self->sampler, slow;

	ASSERT_EQ(sampler_open(&slow, 10 * MS, 0, 4), 0);
	ASSERT_EQ(sampler_open(fast, MS, 0, 16), 0);
	sleep_ns(200 * MS);
	ASSERT_STREQ(sampler_close(fast), "");
	ASSERT_STREQ(sampler_close(&slow), "");
	EXPECT_GE(SAMPLES(fast) + fast->stop.missed, 199);
	EXPECT_GE(SAMPLES(&slow) + slow.stop.missed, 19);
	EXPECT_LT(SAMPLES(&slow), SAMPLES(fast) / 5);
}

TEST_F(sampling, two_samplers_redirected_to_one_ring_do_not_corrupt_it)
{
	struct perf_event_attr attr = pmu_attr(ETHOSU_PMU_EVENT_SAMPLER);
	int second;

	ASSERT_EQ(sampler_open(&self->sampler, MS, 0, 4), 0);
	attr.config1 = MS;
	attr.disabled = 1;
	attr.pinned = 1;
	second = pmu_open_attr(&attr, -1);
	ASSERT_EQ(ioctl(second, PERF_EVENT_IOC_SET_OUTPUT, self->sampler.fd), 0);
	ASSERT_EQ(ioctl(second, PERF_EVENT_IOC_ENABLE, 0), 0);
	sleep_ns(10 * MS);
	EXPECT_EQ(pmu_count(second), 0);
	EXPECT_STREQ(sampler_close(&self->sampler), "");
}

TEST_F(sampling, mapping_a_counting_event_does_not_stop_it)
{
	uint64_t before;

	REQUIRE_EMULATOR();
	before = board_truth("npu_active");
	for (int i = 0; i < 2; i++) {
		void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, self->active, 0);

		ASSERT_NE(page, MAP_FAILED);
		munmap(page, getpagesize());
	}
	ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
	EXPECT_EQ(pmu_count(self->active), board_truth("npu_active") - before);
}

TEST_F(sampling, inferences_hold_every_active_cycle)
{
	struct sampler *sampler = &self->sampler;
	uint64_t before;

	REQUIRE_EMULATOR();
	before = board_truth("npu_active");
	ASSERT_EQ(sampler_open(sampler, 100 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 64), 0);
	ASSERT_EQ(sampler_follow(sampler, shell_start("npu-run demo -n 50 --gap 1ms >/dev/null")),
		  0);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_EQ(sampler->clean_jobs, 50);
	EXPECT_EQ(sampler->clean_total, board_truth("npu_active") - before);
	EXPECT_GT(SAMPLES(sampler), 50);
	EXPECT_EQ(sampler->samples_between_jobs, 0);
	EXPECT_EQ(sampler_gaps(sampler), 0);
	EXPECT_EQ(!!(sampler->setup.flags & ETHOSU_PMU_SETUP_EXACT_BOUNDARIES),
		  pmu_says("boundaries", "exact"));
	EXPECT_EQ(!sampler->job.info.flags, pmu_says("boundaries", "exact"));
}

TEST_F(sampling, an_inference_shorter_than_a_poll_is_found)
{
	struct sampler *sampler = &self->sampler;

	REQUIRE_EMULATOR();
	ASSERT_EQ(sampler_open(sampler, 0, JOBS, 16), 0);
	ASSERT_EQ(shell("npu-run demo:50us -n 100 --gap 777us >/dev/null"), 0);
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_EQ(sampler->records[ETHOSU_PMU_RECORD_END], 100);
	EXPECT_EQ(sampler->total, pmu_count(self->active));
}

TEST_F(sampling, an_exact_inference_names_its_process_and_stream)
{
	struct sampler *sampler = &self->sampler;
	struct sampler_job *job = &sampler->job;
	pid_t command;

	REQUIRE_EMULATOR();
	REQUIRE(pmu_says("boundaries", "exact"), "needs the scheduler's tracepoints");
	ASSERT_EQ(sampler_open(sampler, 0, JOBS, 4), 0);
	command = shell_start("exec npu-run demo >/dev/null");
	ASSERT_EQ(shell_wait(command), 0);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_EQ((pid_t)job->info.pid, command);
	EXPECT_STREQ(job->info.comm, "npu-run");
	EXPECT_NE(job->info.qbase, 0);
	EXPECT_NE(job->length, 0);
	EXPECT_NE(job->info.queued_ns, 0);
	EXPECT_LT(job->info.queued_ns, job->begin_ns);
}

TEST_F(sampling, an_idle_npu_costs_only_the_folding_timer)
{
	struct sampler *sampler = &self->sampler;

	REQUIRE_EMULATOR();
	REQUIRE(pmu_says("boundaries", "exact"), "needs the scheduler's tracepoints");
	ASSERT_EQ(sampler_open(sampler, 100 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 4), 0);
	sleep_ns(2000 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_EQ(SAMPLES(sampler), 0);
	EXPECT_LE(sampler->stop.interrupts, 10);
}

TEST_HARNESS_MAIN
