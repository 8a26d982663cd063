// SPDX-License-Identifier: MIT
// board: --npu u65 --icount
// board: --npu u85 --icount
// board: --kernel notrace --icount
// board: --owner firmware --icount
// board: --owner direct --icount
// board: --board imx93-nxp-old --icount
/* The sampler's stream of records. */

#include <poll.h>
#include <pthread.h>
#include <sched.h>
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
	EXPECT_EQ(sampler_open(sampler, MS, SAMPLER_TURNS(1), 1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, MS, 1 << 4, 1), -EINVAL);
	EXPECT_EQ(pmu_open(ETHOSU_PMU_EVENT_SAMPLER, -1), -EINVAL);
	EXPECT_EQ(sampler_open(sampler, MS, JOBS | 9 << 16, 1), -EINVAL);
}

TEST_F(sampling, every_tick_is_a_sample_or_is_counted)
{
	struct sampler *sampler = &self->sampler;

	ASSERT_EQ(sampler_open(sampler, 10 * US, 0, 256), 0);
	sleep_ns(30 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_GT(SAMPLES(sampler), 10);
	/* The last tick may have been due, but not yet taken. */
	EXPECT_LE((sampler->last.time_ns - sampler->start_ns) / (10 * US) - SAMPLES(sampler) -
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

TEST_F(sampling, a_full_ring_reports_a_change_of_events)
{
	struct sampler *sampler = &self->sampler;

	ASSERT_EQ(sampler_open(sampler, 100 * US, 0, 1), 0);
	sleep_ns(300 * MS);
	ASSERT_GE(pmu_open_named("mac_active"), 0);
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_GT(sampler->lost.setups, 0);
	EXPECT_EQ(sampler->records[ETHOSU_PMU_RECORD_SETUP], 2);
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
	EXPECT_EQ(SAMPLES(sampler) > 50, pmu_number("caps/samples_in_jobs"));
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
	REQUIRE(pmu_says("boundaries", "exact"), "needs exact boundaries");
	ASSERT_EQ(sampler_open(sampler, 0, JOBS, 4), 0);
	command = shell_start("exec npu-run demo >/dev/null");
	ASSERT_EQ(shell_wait(command), 0);
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_EQ((pid_t)job->info.pid, command);
	EXPECT_STREQ(job->info.comm, "npu-run");
	EXPECT_NE(job->info.qbase, 0);
	EXPECT_EQ(job->length != 0, pmu_number("caps/samples_in_jobs"));
	EXPECT_NE(job->info.queued_ns, 0);
	EXPECT_LE(job->info.queued_ns, job->begin_ns);
}

TEST_F(sampling, an_idle_npu_costs_only_the_folding_timer)
{
	struct sampler *sampler = &self->sampler;

	REQUIRE_EMULATOR();
	REQUIRE(pmu_says("boundaries", "exact"), "needs exact boundaries");
	ASSERT_EQ(sampler_open(sampler, 100 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 4), 0);
	sleep_ns(2000 * MS);
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_EQ(SAMPLES(sampler), 0);
	EXPECT_LE(sampler->stop.interrupts, 10);
}

TEST_F(sampling, a_poll_of_an_idle_npu_reads_one_register)
{
	struct sampler *sampler = &self->sampler;
	uint64_t reads;

	REQUIRE_EMULATOR();
	REQUIRE(pmu_says("boundaries", "approximate"), "needs polled boundaries");
	ASSERT_EQ(sampler_open(sampler, 100 * US, JOBS | ETHOSU_PMU_SAMPLER_SKIP_IDLE, 4), 0);
	reads = board_truth("reads");
	sleep_ns(300 * MS);
	reads = board_truth("reads") - reads;
	ASSERT_STREQ(sampler_close(sampler), "");
	EXPECT_GT(sampler->stop.interrupts, 2500);
	EXPECT_LT(reads, sampler->stop.interrupts * 105 / 100);
}

static pid_t start_long_job(void)
{
	uint64_t started = board_truth("jobs_started");
	pid_t command = shell_start("exec npu-run demo:100ms");

	while (board_truth("jobs_started") == started)
		sleep_ns(MS);
	return command;
}

/* As a job that has hung is, when somebody comes to look. */
TEST_F(sampling, a_job_from_before_anything_counted_is_reported_on_request)
{
	struct sampler *sampler = &self->sampler, plain;
	const struct ethosu_pmu_inference *job = &sampler->job.info;
	uint64_t before_ns = monotonic_ns(), running_ns;
	pid_t command;

	REQUIRE_EMULATOR();
	close(self->active);
	command = start_long_job();
	running_ns = monotonic_ns();
	ASSERT_EQ(sampler_open(sampler, 0, JOBS | ETHOSU_PMU_SAMPLER_EARLY, 1), 0);
	ASSERT_EQ(sampler_open(&plain, 0, JOBS, 1), 0);
	pmu_count(sampler->fd);
	sampler_drain(sampler);
	ASSERT_TRUE(sampler->in_job);
	EXPECT_TRUE(job->flags & ETHOSU_PMU_INFERENCE_EARLY);
	if (pmu_number("caps/processes")) {
		EXPECT_EQ((pid_t)job->pid, command);
		EXPECT_GT(job->queued_ns, before_ns);
		EXPECT_GE(job->begin_ns, job->queued_ns);
		EXPECT_LT(job->begin_ns, running_ns);
	}

	ASSERT_EQ(shell_wait(command), 0);
	sleep_ns(MS);
	EXPECT_STREQ(sampler_close(sampler), "");
	EXPECT_STREQ(sampler_close(&plain), "");
	EXPECT_EQ(sampler->records[ETHOSU_PMU_RECORD_END], 1);
	EXPECT_EQ(sampler->failed_jobs + sampler->clean_jobs, 0);
	EXPECT_EQ(plain.records[ETHOSU_PMU_RECORD_BEGIN] + plain.records[ETHOSU_PMU_RECORD_END], 0);
}

TEST_F(sampling, the_wait_for_another_process_lies_before_the_begin)
{
	const struct ethosu_pmu_inference *job = &self->sampler.job.info;
	struct npu_workload *workload;
	pid_t command;

	REQUIRE_EMULATOR();
	REQUIRE_CAP("processes");
	ASSERT_EQ(npu_workload_open(0, "demo:1ms", &workload, NULL), 0);
	ASSERT_EQ(sampler_open(&self->sampler, 0, JOBS, 1), 0);
	command = start_long_job();
	ASSERT_EQ(npu_workload_run(workload, NULL), 0);
	ASSERT_EQ(shell_wait(command), 0);
	ASSERT_STREQ(sampler_close(&self->sampler), "");

	EXPECT_EQ((pid_t)job->pid, getpid());
	EXPECT_GT(job->begin_ns - job->queued_ns, 50 * MS);
}

static void *run_in_thread(void *tid)
{
	*(pid_t *)tid = npu_run(0, "demo", 1) ? -1 : gettid();
	return NULL;
}

/* As the first process of a PID namespace. */
static bool names_own_thread(void)
{
	struct sampler sampler;
	pthread_t thread;
	pid_t tid;

	if (sampler_open(&sampler, 0, JOBS, 1) ||
	    pthread_create(&thread, NULL, run_in_thread, &tid))
		return false;
	pthread_join(thread, NULL);
	sampler_close(&sampler);
	return sampler.job.info.pid == 1 && (pid_t)sampler.job.info.tid == tid;
}

TEST_F(sampling, a_job_names_its_thread_as_the_samplers_namespace_does)
{
	pid_t child;

	REQUIRE_EMULATOR();
	REQUIRE_CAP("processes");
	REQUIRE(!unshare(CLONE_NEWPID), "needs PID namespaces");
	child = fork();
	if (!child)
		_exit(!names_own_thread());
	EXPECT_EQ(shell_wait(child), 0);
}

TEST_F(sampling, sysfs_gives_its_version_and_options)
{
	EXPECT_EQ(pmu_number("caps/sampler_version"), ETHOSU_PMU_SAMPLER_VERSION);
	EXPECT_STREQ(pmu_text("format/sampler_interval_ns"), "config1:0-63");
	EXPECT_STREQ(pmu_text("format/sampler_skip_idle"), "config2:1");
	EXPECT_STREQ(pmu_text("format/sampler_latency_us"), "config2:32-63");
}

struct turns {
	uint64_t truth[PMU_JOB_EVENTS];
	unsigned int exact[PMU_JOB_EVENTS];
	unsigned int wrong;
};

static void check_turn(struct sampler *sampler, const struct sampler_job *job)
{
	struct turns *turns = sampler->data;

	for (int slot = 0; slot < ETHOSU_PMU_MAX_COUNTERS; slot++) {
		for (int i = 0; i < PMU_JOB_EVENTS; i++) {
			if (job->configs[slot] != pmu_event(pmu_job_event(i)))
				continue;
			turns->exact[i] += job->counts[slot] == turns->truth[i];
			turns->wrong += job->counts[slot] != turns->truth[i];
		}
	}
}

TEST_F(sampling, the_events_of_its_group_each_have_a_turn_in_a_round)
{
	struct sampler *sampler = &self->sampler;
	unsigned int room = pmu_number("caps/counters") - !pmu_says("owner", "direct");
	unsigned int round = (PMU_JOB_EVENTS - 1 + room - 1) / room;
	struct turns turns = { 0 };

	REQUIRE_EMULATOR();
	ASSERT_EQ(sampler_open_disabled(sampler, 0, JOBS | SAMPLER_TURNS(1), 4), 0);
	for (int i = 1; i < PMU_JOB_EVENTS; i++)
		ASSERT_GE(pmu_open(pmu_event(pmu_job_event(i)), sampler->fd), 0);
	sampler->job_ended = check_turn;
	sampler->data = &turns;
	ASSERT_EQ(ioctl(sampler->fd, PERF_EVENT_IOC_ENABLE, 0), 0);

	for (unsigned int job = 0; job < round; job++) {
		for (int i = 0; i < PMU_JOB_EVENTS; i++)
			turns.truth[i] = board_truth(pmu_job_event(i));
		ASSERT_EQ(npu_run(0, "demo", 1), 0);
		sleep_ns(MS);
		for (int i = 0; i < PMU_JOB_EVENTS; i++)
			turns.truth[i] = board_truth(pmu_job_event(i)) - turns.truth[i];
		pmu_count(sampler->fd);
		sampler_drain(sampler);
	}
	ASSERT_STREQ(sampler_close(sampler), "");

	EXPECT_EQ(turns.wrong, 0);
	EXPECT_EQ(turns.exact[0], round);
	for (int i = 1; i < PMU_JOB_EVENTS; i++)
		EXPECT_GE(turns.exact[i], 1);
	EXPECT_EQ(sampler_gaps(sampler), 0);
}

TEST_HARNESS_MAIN
