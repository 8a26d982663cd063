// SPDX-License-Identifier: MIT
// board: --npu u85 --icount
// board: --owner firmware --icount
// board: --owner direct --icount
// board: --kernel notrace --icount
/*
 * Inferences under random faults. No count may differ from the truth without a
 * gap, in a total or in one inference. Some pauses are long enough for the NPU to sleep.
 * SOAK_INFERENCES and SEED set the run.
 */

#include <pthread.h>
#include <sys/ioctl.h>

#include "common/sampler.h"
#include "kselftest_harness.h"

#define EVENTS 3
#define MAX_BATCH 40
/* Polls tell two jobs apart only if one of them finds the NPU idle. */
#define POLLED_PAUSE_NS (250 * US)
#define POLLED_RECOVERY_NS (110 * MS)
#define TIMEOUT_S (24 * 3600)

#define FAST_INTERVAL_NS (200 * US)
#define SLOW_INTERVAL_NS (50 * MS)
#define STALL_NS (10 * MS)
#define FAST_STALL_NS_PER_JOB (100 * US)

/*
 * A job that hangs lasts up to 5 s, and thousands of equal samples would take most of the
 * host's time. So the fast sampler is off for the rest of most long waits. It stays on for
 * the first, and for as many others as FAST_STALL_NS_PER_JOB allows.
 */
struct pacer {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t resumed;
	struct sampler fast;
	uint64_t waiting_since_ns; /* or 0 */
	int64_t allowance_ns;
	bool paused, done;
};

struct soak {
	struct sampler sampler; /* always on */
	struct pacer pacer;
	struct npu_workload *workload;
	int fds[EVENTS];
	int gaps;
	unsigned int seed;
	unsigned int fault_seed;
	bool firmware;
	bool polled;

	struct {
		uint64_t start_ns, end_ns, active;
	} runs[MAX_BATCH];
	unsigned int batch;

	unsigned long inferences, failed, faults, sleeps, wakes;
	unsigned long exact_batches, batches_with_gaps, exact_jobs, wrong;
};

static void *pause_in_stalls(void *data)
{
	struct pacer *pacer = data;
	bool done = false;

	while (!done) {
		sleep_ns(STALL_NS);
		pthread_mutex_lock(&pacer->lock);
		if (pacer->allowance_ns < 0 && pacer->waiting_since_ns &&
		    monotonic_ns() - pacer->waiting_since_ns > STALL_NS)
			pacer->paused = !ioctl(pacer->fast.fd, PERF_EVENT_IOC_DISABLE, 0);
		while (pacer->paused)
			pthread_cond_wait(&pacer->resumed, &pacer->lock);
		done = pacer->done;
		pthread_mutex_unlock(&pacer->lock);
	}
	return NULL;
}

static void begin_wait(struct pacer *pacer)
{
	pthread_mutex_lock(&pacer->lock);
	pacer->waiting_since_ns = monotonic_ns();
	pthread_mutex_unlock(&pacer->lock);
}

static void end_wait(struct pacer *pacer)
{
	int64_t waited_ns;

	pthread_mutex_lock(&pacer->lock);
	waited_ns = (int64_t)(monotonic_ns() - pacer->waiting_since_ns);
	pacer->waiting_since_ns = 0;
	if (pacer->paused) {
		ioctl(pacer->fast.fd, PERF_EVENT_IOC_ENABLE, 0);
		pacer->paused = false;
		pthread_cond_signal(&pacer->resumed);
	} else if (waited_ns > (int64_t)(2 * STALL_NS)) {
		pacer->allowance_ns -= waited_ns;
	}
	pacer->allowance_ns += FAST_STALL_NS_PER_JOB;
	pthread_mutex_unlock(&pacer->lock);
}

static void disturb_firmware(unsigned int *seed)
{
	if (rand_r(seed) % 2)
		npu_restart_firmware();
	else
		npu_crash_firmware();
}

static void *disturb_running_jobs(void *data)
{
	struct soak *soak = data;
	unsigned int *seed = &soak->fault_seed;
	unsigned int cpu = pmu_number("cpumask");

	sleep_ns(rand_r(seed) % (soak->batch * 200) * US);
	switch (rand_r(seed) % 8) {
	case 0:
		npu_fault(0, ETHOSU_FAULT_RESET);
		break;
	case 1:
		npu_fault(0, ETHOSU_FAULT_HANG);
		break;
	case 2:
		npu_fault(0, ETHOSU_FAULT_BUS_ERROR);
		break;
	case 3 ... 4:
		/* Nothing else can reach the firmware's counters, or its clock. */
		if (soak->firmware) {
			disturb_firmware(seed);
			break;
		}
		npu_fault(0, ETHOSU_FAULT_STEAL);
		sleep_ns(rand_r(seed) % 3000 * US);
		npu_fault(0, ETHOSU_FAULT_RELEASE);
		break;
	case 5:
		if (!soak->firmware)
			npu_set_clock(0, (400 + rand_r(seed) % 601) * 1000000ULL);
		break;
	case 6:
		board_set_online(cpu, false);
		board_set_online(cpu, true);
		break;
	default:
		close(pmu_open_named("wd_active"));
	}
	return NULL;
}

static int load_network(struct soak *soak)
{
	char model[32];

	snprintf(model, sizeof(model), "demo:%uus", 50 + rand_r(&soak->seed) % 400);
	return npu_workload_open(0, model, &soak->workload, NULL);
}

/* These would pull the device from under a job, which the owner does not allow for. */
static int disturb_idle_npu(struct soak *soak)
{
	npu_workload_close(soak->workload);
	if (rand_r(&soak->seed) % 2 ? shell(BOARD_SLEEP) : board_bind(false) || board_bind(true))
		return -1;
	return load_network(soak);
}

static void count_wrong(struct soak *soak, const char *what, uint64_t count, uint64_t truth)
{
	printf("# after %lu inferences, %s is %llu and not %llu\n", soak->inferences, what,
	       (unsigned long long)count, (unsigned long long)truth);
	soak->wrong++;
}

static void check_job(struct sampler *sampler, const struct sampler_job *job)
{
	struct soak *soak = sampler->data;

	soak->wakes += job->info.wake_ns > 0;
	if (job->info.flags & ~ETHOSU_PMU_INFERENCE_APPROXIMATE)
		return;
	for (unsigned int i = 0; i < soak->batch; i++) {
		if (job->begin_ns < soak->runs[i].start_ns || job->begin_ns > soak->runs[i].end_ns)
			continue;
		if (job->count == soak->runs[i].active)
			soak->exact_jobs++;
		else
			count_wrong(soak, "a job's count", job->count, soak->runs[i].active);
	}
}

static void pause_before_job(struct soak *soak)
{
	if (rand_r(&soak->seed) % 50 == 0) {
		sleep_ns((40 + rand_r(&soak->seed) % 30) * MS);
		soak->sleeps += !board_truth("clock_on");
	} else if (soak->polled) {
		sleep_ns(POLLED_PAUSE_NS);
	}
}

static void run_inferences(struct soak *soak)
{
	uint64_t active = 0;
	bool failed = true;

	for (unsigned int i = 0; i < soak->batch; i++) {
		/* Only a job that failed can have left the NPU running. */
		if (failed)
			active = board_truth("npu_active");
		soak->runs[i].start_ns = monotonic_ns();
		pause_before_job(soak);
		begin_wait(&soak->pacer);
		failed = npu_workload_run(soak->workload, NULL);
		end_wait(&soak->pacer);
		soak->runs[i].end_ns = monotonic_ns();
		soak->runs[i].active = board_truth("npu_active") - active;
		active += soak->runs[i].active;
		soak->failed += failed;
	}
	if (soak->polled)
		sleep_ns(POLLED_PAUSE_NS);
	soak->inferences += soak->batch;
}

static void run_batch(struct soak *soak)
{
	uint64_t gaps = pmu_count(soak->gaps), counts[EVENTS], truths[EVENTS];
	bool disturbed = rand_r(&soak->seed) % 3 == 0, in_gap;
	pthread_t thread;

	for (int i = 0; i < EVENTS; i++) {
		counts[i] = pmu_count(soak->fds[i]);
		truths[i] = board_truth(pmu_job_event(i));
	}
	soak->batch = 1 + rand_r(&soak->seed) % MAX_BATCH;
	disturbed = disturbed && !pthread_create(&thread, NULL, disturb_running_jobs, soak);
	run_inferences(soak);
	if (disturbed)
		pthread_join(thread, NULL);
	soak->faults += disturbed;

	in_gap = pmu_count(soak->gaps) != gaps;
	for (int i = 0; i < EVENTS; i++) {
		uint64_t count = pmu_count(soak->fds[i]) - counts[i];
		uint64_t truth = board_truth(pmu_job_event(i)) - truths[i];

		if (in_gap ? count > truth : count != truth)
			count_wrong(soak, pmu_job_event(i), count, truth);
	}
	soak->batches_with_gaps += in_gap;
	soak->exact_batches += !in_gap;

	/* The driver leaves counters alone for a while after somebody else has used them. */
	if (in_gap && soak->polled) {
		begin_wait(&soak->pacer);
		sleep_ns(POLLED_RECOVERY_NS);
		end_wait(&soak->pacer);
	}
}

static void catch_up(struct soak *soak)
{
	pmu_count(soak->sampler.fd);
	sampler_drain(&soak->sampler);
	sampler_drain(&soak->pacer.fast);
}

static int start_samplers(struct soak *soak)
{
	const uint64_t options = ETHOSU_PMU_SAMPLER_INFERENCES | ETHOSU_PMU_SAMPLER_SKIP_IDLE |
				 ETHOSU_PMU_SAMPLER_MAY_SLEEP | SAMPLER_LATENCY(100000);
	struct pacer *pacer = &soak->pacer;
	int ret = sampler_open(&soak->sampler, SLOW_INTERVAL_NS,
			       options | SAMPLER_POLL(SLOW_INTERVAL_NS), 64);

	soak->sampler.job_ended = check_job;
	soak->sampler.data = soak;
	*pacer = (struct pacer){ .lock = PTHREAD_MUTEX_INITIALIZER,
				 .resumed = PTHREAD_COND_INITIALIZER };
	ret = ret ?: sampler_open(&pacer->fast, FAST_INTERVAL_NS, options, 1024);
	return ret ?: pthread_create(&pacer->thread, NULL, pause_in_stalls, pacer);
}

static const char *stop_pacer(struct pacer *pacer)
{
	pthread_mutex_lock(&pacer->lock);
	pacer->done = true;
	pthread_mutex_unlock(&pacer->lock);
	pthread_join(pacer->thread, NULL);
	return sampler_close(&pacer->fast);
}

FIXTURE(soak)
{
	struct soak soak;
};

FIXTURE_SETUP(soak)
{
}

FIXTURE_TEARDOWN(soak)
{
}

TEST_F_TIMEOUT(soak, no_count_differs_from_the_truth_without_a_gap, TIMEOUT_S)
{
	unsigned long wanted = strtoul(getenv("SOAK_INFERENCES") ?: "2000", NULL, 0);
	struct soak *soak = &self->soak;
	uint64_t clock_hz;

	REQUIRE_EMULATOR();
	soak->polled = !pmu_says("boundaries", "exact");
	soak->firmware = pmu_says("owner", "firmware");
	clock_hz = board_truth("clock_hz");
	soak->seed = strtoul(getenv("SEED") ?: "1", NULL, 0);
	soak->fault_seed = ~soak->seed;
	soak->gaps = pmu_open_named("gaps");
	for (int i = 0; i < EVENTS; i++)
		soak->fds[i] = pmu_open_named(pmu_job_event(i));
	ASSERT_EQ(start_samplers(soak), 0);
	ASSERT_EQ(load_network(soak), 0);

	while (soak->inferences < wanted && !soak->wrong) {
		if (rand_r(&soak->seed) % 40 == 0) {
			ASSERT_EQ(disturb_idle_npu(soak), 0);
			soak->faults++;
			catch_up(soak);
		}
		run_batch(soak);
		catch_up(soak);
	}

	/* Leave no fault waiting for the next test's job, and no rate but the board's as measured. */
	soak->sampler.job_ended = NULL;
	while (npu_workload_run(soak->workload, NULL))
		;
	npu_set_clock(0, clock_hz);
	EXPECT_EQ(npu_run(0, "demo:5ms", 4), 0);
	EXPECT_STREQ(stop_pacer(&soak->pacer), "");
	EXPECT_STREQ(sampler_close(&soak->sampler), "");

	TH_LOG("%lu inferences (%lu failed, %lu checked one by one), %lu faults, %lu gaps",
	       soak->inferences, soak->failed, soak->exact_jobs, soak->faults,
	       (unsigned long)pmu_count(soak->gaps));
	TH_LOG("%lu exact batches, %lu with a gap, %lu wrong counts, %lu sleeps",
	       soak->exact_batches, soak->batches_with_gaps, soak->wrong, soak->sleeps);
	EXPECT_TRUE(soak->sleeps > 0 || !pmu_says("owner", "mainline"));
	EXPECT_EQ(soak->wakes > 0, !soak->polled && !soak->firmware);
	EXPECT_EQ(soak->wrong, 0);
	EXPECT_GT(soak->exact_batches, soak->batches_with_gaps);
	EXPECT_GT(soak->batches_with_gaps, 0);
	EXPECT_GT(soak->exact_jobs, soak->inferences / 2);
}

TEST_HARNESS_MAIN
