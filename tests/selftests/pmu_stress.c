// SPDX-License-Identifier: MIT
// board: --npu u65
// board: --kernel debug --icount; tier: slow
// board: --kernel debug --owner direct --icount; tier: slow
// board: --board imx93-nxp --kernel debug --icount
// board: --board imx93-nxp-old; tier: slow
/* Abuse by accident. The board fails the run on any kernel report or broken hardware rule. */

#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "common/watch.h"

#define THREADS 3
#define ROUNDS 2
#define STEPS 400
#define SLOTS 6
#define RING_PAGES 2
#define TIMEOUT_S 400

struct slot {
	int fd;
	struct perf_event_mmap_page *control;
	void *ring;
};

struct walker {
	pthread_t thread;
	unsigned int seed;
	struct slot slots[SLOTS];
	unsigned int opened;
	int odd_error;
};

static unsigned int below(struct walker *walker, unsigned int limit)
{
	return rand_r(&walker->seed) % limit;
}

static void unmap(struct slot *slot)
{
	size_t page = getpagesize();

	if (slot->ring)
		munmap(slot->ring, RING_PAGES * page);
	if (slot->control)
		munmap(slot->control, page);
	slot->ring = NULL;
	slot->control = NULL;
}

static void map(struct walker *walker, struct slot *slot)
{
	int ring_access = below(walker, 8) ? PROT_READ | PROT_WRITE : PROT_READ;
	size_t page = getpagesize();
	void *memory;

	unmap(slot);
	memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, slot->fd, 0);
	if (memory == MAP_FAILED)
		return;
	slot->control = memory;
	slot->control->aux_offset = page;
	slot->control->aux_size = RING_PAGES * page;
	memory = mmap(NULL, RING_PAGES * page, ring_access, MAP_SHARED, slot->fd, page);
	slot->ring = memory == MAP_FAILED ? NULL : memory;
}

static void shut(struct slot *slot)
{
	/* In this order, the mapping is what keeps the event alive. */
	if (slot->fd >= 0)
		close(slot->fd);
	unmap(slot);
	slot->fd = -1;
}

static struct perf_event_attr random_attr(struct walker *walker)
{
	static const uint64_t intervals_ns[] = { 0, 1, 10 * US, 333 * US, 20 * MS, UINT64_MAX };
	struct perf_event_attr attr = pmu_attr(pmu_event(pmu_job_event(below(walker, 5))));

	switch (below(walker, 12)) {
	case 0 ... 3:
		attr.config = ETHOSU_PMU_EVENT_SAMPLER;
		attr.config1 = intervals_ns[below(walker, 6)];
		attr.config2 = below(walker, 16) | SAMPLER_LATENCY(below(walker, 3) * 5000);
		if (attr.config2 & ETHOSU_PMU_SAMPLER_INFERENCES)
			attr.config2 |= SAMPLER_TURNS(below(walker, 3));
		break;
	case 4:
		attr.config = ETHOSU_PMU_EVENT_GAPS + below(walker, 4);
		break;
	case 5:
		attr.config = pmu_event("axi_latency_any") | below(walker, 4) << 16;
		break;
	case 6:
		attr.config ^= 1ULL << below(walker, 64);
		break;
	case 7:
		attr = (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						 .size = sizeof(attr),
						 .sample_period = 20 * MS,
						 .sample_type = PERF_SAMPLE_READ };
		break;
	}
	attr.disabled = below(walker, 2);
	attr.pinned = !below(walker, 4) ^ (attr.config == ETHOSU_PMU_EVENT_SAMPLER);
	attr.exclusive = !below(walker, 16);
	attr.inherit = !below(walker, 16);
	attr.exclude_user = !below(walker, 16);
	attr.read_format = below(walker, 2) ? PERF_FORMAT_GROUP : 0;
	return attr;
}

static void reopen(struct walker *walker, struct slot *slot, const struct slot *other)
{
	struct perf_event_attr attr = random_attr(walker);
	int group, fd;

	shut(slot);
	group = below(walker, 3) || other->fd < 0 ? -1 : other->fd;
	if (attr.type != PERF_TYPE_SOFTWARE && !below(walker, 4))
		fd = pmu_open_task(&attr, group);
	else
		fd = pmu_open_attr(&attr, group);
	slot->fd = fd < 0 ? -1 : fd;
	walker->opened += fd >= 0 && attr.type != PERF_TYPE_SOFTWARE;
	/* ENOENT while the module is out, and ENODEV on a CPU that has just gone. */
	if (fd < 0 && fd != -EINVAL && fd != -ENOENT && fd != -ENODEV && fd != -EOPNOTSUPP &&
	    fd != -EBUSY)
		walker->odd_error = fd;
	if (fd >= 0 && attr.config == ETHOSU_PMU_EVENT_SAMPLER)
		map(walker, slot);
}

/* The child inherits this thread's events. Its job may fail, but the fork() may not. */
static void fork_and_infer(struct walker *walker)
{
	pid_t child = shell_start("exec npu-run demo:100us --keep-going 2>/dev/null");

	if (child < 0)
		walker->odd_error = -ECHILD;
	shell_wait(child);
}

static void step(struct walker *walker)
{
	struct slot *slot = &walker->slots[below(walker, SLOTS)];
	struct slot *other = &walker->slots[below(walker, SLOTS)];
	uint64_t values[64];

	switch (slot->fd < 0 ? 0 : below(walker, 13)) {
	case 0 ... 1:
		reopen(walker, slot, other);
		break;
	case 2 ... 4:
		ioctl(slot->fd, PERF_EVENT_IOC_ENABLE, below(walker, 2));
		break;
	case 5:
		ioctl(slot->fd, below(walker, 4) ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_RESET,
		      below(walker, 2));
		break;
	case 6 ... 7:
		if (read(slot->fd, values, sizeof(values)) < 0)
			walker->odd_error = -errno;
		break;
	case 8:
		map(walker, slot);
		break;
	case 9:
		unmap(slot);
		ioctl(slot->fd, PERF_EVENT_IOC_SET_OUTPUT, other->fd);
		break;
	case 10:
		if (slot->control)
			slot->control->aux_tail = slot->control->aux_head +
						  !below(walker, 8) * 12345;
		break;
	case 11:
		if (!below(walker, 8))
			fork_and_infer(walker);
		break;
	default:
		sleep_ns(below(walker, 2000) * US);
	}
}

static void *walk(void *data)
{
	struct walker *walker = data;

	for (int i = 0; i < SLOTS; i++)
		walker->slots[i] = (struct slot){ .fd = -1 };
	for (int i = 0; i < STEPS; i++)
		step(walker);
	for (int i = 0; i < SLOTS; i++)
		shut(&walker->slots[i]);
	return NULL;
}

/* Refused while any event is open. */
#define RELOAD "! rmmod ethosu_pmu 2>/dev/null || modprobe ethosu_pmu firmware_owner=%d"

/* Jobs fail when NXP's firmware is restarted under them, and for no other reason. */
#define INFER "npu-run demo -n 50 --gap 1ms"
#define INFER_ON_FIRMWARE INFER " --queue 2 --keep-going 2>/dev/null || true"

FIXTURE(abuse)
{
	pid_t inferences;
	bool firmware;
	bool mainline;
};

FIXTURE_SETUP(abuse)
{
	REQUIRE_EMULATOR();
	REQUIRE_PMU();
	ASSERT_EQ(shell("touch /tmp/infer"), 0);
	self->firmware = pmu_says("owner", "firmware");
	/* So that the NPU sleeps between most jobs. */
	self->mainline = pmu_says("owner", "mainline");
	if (self->mainline)
		ASSERT_EQ(board_set_autosuspend_ms(0), 0);
	self->inferences =
		shell_start("while [ -e /tmp/infer ]; do { %s; } >/dev/null || exit; done",
			    self->firmware ? INFER_ON_FIRMWARE : INFER);
}

FIXTURE_TEARDOWN(abuse)
{
	struct watch watch;

	if (!self->inferences)
		return;
	unlink("/tmp/infer");
	EXPECT_EQ(shell_wait(self->inferences), 0);
	if (self->mainline)
		EXPECT_EQ(board_set_autosuspend_ms(BOARD_AUTOSUSPEND_MS), 0);
	EXPECT_EQ(shell("grep -qx 0 /sys/module/ethosu_pmu/refcnt"), 0);
	EXPECT_STREQ(pmu_text("state"), "unused");
	/* In real time, the direct owner can get to its next job before its interrupt gets to us. */
	if (pmu_says("owner", "direct"))
		return;
	sleep_ns(SETTLE_NS);
	if (!self->firmware)
		EXPECT_EQ(board_truth("clock_on"), 0);
	watch_start(_metadata, &watch);
	expect_exact(_metadata, &watch);
}

TEST_F_TIMEOUT(abuse, a_random_walk_harms_neither_inferences_nor_the_board, TIMEOUT_S)
{
	const char *seed = getenv("SEED") ?: "1";
	struct walker walkers[THREADS] = { 0 };
	unsigned int turns = 0;

	for (int round = 0; round < ROUNDS; round++) {
		ASSERT_EQ(board_reload(round ? "" : "firmware_owner=1"), 0);
		for (int i = 0; i < THREADS; i++) {
			walkers[i].seed = strtoul(seed, NULL, 0) * 100 + round * THREADS + i;
			ASSERT_EQ(pthread_create(&walkers[i].thread, NULL, walk, &walkers[i]), 0);
		}
		for (int i = 0; i < THREADS; i++) {
			while (pthread_tryjoin_np(walkers[i].thread, NULL)) {
				unsigned int cpu = pmu_number("cpumask");

				sleep_ns(100 * MS);
				EXPECT_EQ(board_set_online(cpu, false), 0);
				EXPECT_EQ(board_set_online(cpu, true), 0);
				EXPECT_EQ(shell(RELOAD, !round), 0);
				if (self->firmware && ++turns % 4 == 0)
					EXPECT_EQ(npu_restart_firmware(), 0);
			}
			EXPECT_EQ(walkers[i].odd_error, 0);
		}
	}
	ASSERT_EQ(board_reload(""), 0);
	for (int i = 0; i < THREADS; i++)
		EXPECT_GT(walkers[i].opened, 20);
}

TEST_F_TIMEOUT(abuse, the_module_comes_and_goes_under_an_application_that_counts, TIMEOUT_S)
{
	REQUIRE_OWNER("firmware");
	for (int i = 0; i < 4; i++) {
		pid_t command =
			shell_start("npu-run demo:5ms -n 20 --pmu mac_active >/tmp/printed 2>&1");
		int fd = pmu_open_named("ao_active");
		uint64_t jobs = board_truth("jobs");

		while (board_truth("jobs") < jobs + 10)
			sleep_ns(MS);
		EXPECT_GT(pmu_count(fd), 0);
		close(fd);
		ASSERT_EQ(board_reload(i % 2 ? "" : "firmware_owner=1"), 0);
		ASSERT_EQ(shell_wait(command), 0);
		EXPECT_EQ(
			shell("test $(grep -c 'PMUs : . [1-9][0-9]* 0 0 0 .$' /tmp/printed) = 20"),
			0);
	}
}

TEST_F_TIMEOUT(abuse, the_shortest_interval_throttles_on_a_slow_cpu, TIMEOUT_S)
{
	struct sampler sampler;
	pid_t command;

	REQUIRE(!*(getenv("BOARD_ICOUNT") ?: ""), "this CPU is fast enough");
	ASSERT_EQ(sampler_open(&sampler, 10 * US, SAMPLER_LATENCY(100000), 256), 0);
	/* On the timer's own CPU, where it would starve. */
	command = shell_start("taskset %x sh -c 'for i in $(seq 20); do sleep 0.01; done'",
			      1U << pmu_number("cpumask"));
	ASSERT_EQ(sampler_follow(&sampler, command), 0);
	ASSERT_STREQ(sampler_close(&sampler), "");
	EXPECT_GT(sampler.setup.interval_ns, 10 * US);
	EXPECT_GT(sampler.stop.missed, 0);
	EXPECT_GT(sampler.records[ETHOSU_PMU_RECORD_SAMPLE], 10);
}

TEST(joining_a_software_leader_after_hotplug_does_not_deadlock)
{
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(clock) };
	unsigned int cpu = pmu_number("cpumask");
	int leader, member;

	REQUIRE_EMULATOR();
	leader = pmu_open_attr(&clock, -1);
	ASSERT_EQ(close(pmu_open(pmu_event("cycle"), leader)), 0);
	ASSERT_EQ(board_set_online(cpu, false), 0);
	ASSERT_EQ(board_set_online(cpu, true), 0);
	member = pmu_open(pmu_event("cycle"), leader);
	EXPECT_TRUE(member >= 0 || member == -EINVAL || member == -ENODEV);
}

TEST_HARNESS_MAIN
