/* SPDX-License-Identifier: MIT */
/*
 * A counter, the gaps event and a sampler, open through a disturbance. All in
 * a header, since the harness's assertions cannot be shared between files.
 */
#ifndef SELFTESTS_WATCH_H
#define SELFTESTS_WATCH_H

#include "kselftest_harness.h"
#include "sampler.h"

struct watch {
	struct sampler sampler;
	int active;
	int gaps;
	uint64_t first_truth;
	uint64_t gaps_seen;
	uint64_t causes_seen[SAMPLER_CAUSES];
	bool started;
};

/* Longer than the driver waits before it takes the PMU back. */
#define SETTLE_NS (300 * MS)

static inline void watch_start(struct __test_metadata *_metadata, struct watch *watch)
{
	*watch = (struct watch){ .first_truth = board_truth("npu_active") };
	watch->gaps = pmu_open_named("gaps");
	watch->active = pmu_open_named("npu_active");
	ASSERT_GE(watch->active, 0);
	ASSERT_EQ(sampler_open(&watch->sampler, MS, ETHOSU_PMU_SAMPLER_INFERENCES, 512), 0);
	watch->started = true;
}

static inline void watch_catch_up(struct watch *watch)
{
	pmu_count(watch->sampler.fd);
	sampler_drain(&watch->sampler);
}

/* Whatever happened, nothing was counted that the NPU did not do. */
static inline void watch_finish(struct __test_metadata *_metadata, struct watch *watch)
{
	EXPECT_STREQ(sampler_close(&watch->sampler), "");
	EXPECT_LE(pmu_count(watch->active), board_truth("npu_active") - watch->first_truth);
	EXPECT_EQ(watch->sampler.total, pmu_count(watch->active));
}

static inline void expect_gap(struct __test_metadata *_metadata, struct watch *watch, int cause)
{
	watch_catch_up(watch);
	EXPECT_GT(watch->sampler.gaps[cause], watch->causes_seen[cause]);
	EXPECT_GT(pmu_count(watch->gaps), watch->gaps_seen);
	watch->causes_seen[cause] = watch->sampler.gaps[cause];
}

static inline void expect_exact(struct __test_metadata *_metadata, struct watch *watch)
{
	uint64_t truth, count;

	sleep_ns(SETTLE_NS);
	truth = board_truth("npu_active");
	count = pmu_count(watch->active);
	watch->gaps_seen = pmu_count(watch->gaps);

	ASSERT_EQ(shell("npu-run demo -n 3 --gap 2ms >/dev/null"), 0);
	EXPECT_EQ(pmu_count(watch->active) - count, board_truth("npu_active") - truth);
	EXPECT_EQ(pmu_count(watch->gaps), watch->gaps_seen);
	EXPECT_STREQ(pmu_text("state"), "ours");
	watch_catch_up(watch);
	EXPECT_FALSE(watch->sampler.last.flags & ETHOSU_PMU_RECORD_IN_GAP);
}

static inline void expect_stopped(struct __test_metadata *_metadata, struct watch *watch)
{
	uint64_t count = pmu_count(watch->active), clean_jobs = watch->sampler.clean_jobs;
	uint64_t gaps = pmu_count(watch->gaps);

	ASSERT_EQ(shell("npu-run demo >/dev/null"), 0);
	EXPECT_EQ(pmu_count(watch->active), count);
	EXPECT_GT(pmu_count(watch->gaps), gaps);
	watch_catch_up(watch);
	EXPECT_EQ(watch->sampler.clean_jobs, clean_jobs);
	EXPECT_TRUE(watch->sampler.last.flags & ETHOSU_PMU_RECORD_IN_GAP);
}

/* @kind is "reads" or "writes". */
static inline void expect_no_access(struct __test_metadata *_metadata, struct watch *watch,
				    const char *kind)
{
	uint64_t before = board_truth(kind);

	close(pmu_open_named("ao_active"));
	sleep_ns(50 * MS);
	watch_catch_up(watch);
	EXPECT_EQ(board_truth(kind), before);
}

/* npu-run has written the owner's own count of mac_active to /tmp/perfmon. */
static inline void expect_printed_count(struct __test_metadata *_metadata, uint64_t truth_before)
{
	unsigned long long truth = board_truth("mac_active") - truth_before;

	EXPECT_EQ(shell("grep -qx 'mac_active %llu' /tmp/perfmon", truth), 0);
}

static inline void expect_owner_counts_unharmed(struct __test_metadata *_metadata,
						const char *option)
{
	uint64_t before = board_truth("mac_active");

	ASSERT_EQ(shell("npu-run demo -n 5 --gap 3ms %s mac_active >/tmp/perfmon", option), 0);
	expect_printed_count(_metadata, before);
}

#endif /* SELFTESTS_WATCH_H */
