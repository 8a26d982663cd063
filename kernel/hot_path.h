/* SPDX-License-Identifier: GPL-2.0-only */
/* What every sample does. Inline, since a call costs as much as one of these. */
#ifndef ETHOSU_PMU_HOT_PATH_H
#define ETHOSU_PMU_HOT_PATH_H

#include <linux/pm_runtime.h>

#include "ethosu_pmu.h"

/*
 * Fault recovery disables runtime PM and suspends the NPU in spite of our
 * reference. If it starts after this test, our hold on the clocks and the power
 * domain's notifier keep the NPU accessible until we unlock.
 */
static inline bool ethosu_runtime_active(struct ethosu_npu *npu)
{
	struct device *dev = npu->dev;

	if (likely(pm_runtime_enabled(dev)))
		return READ_ONCE(dev->power.runtime_status) == RPM_ACTIVE;
	return !npu->owner->gates_by_runtime_pm;
}

/* At 4 GHz, and with some slack for a CPU that stalls after it has read the time. */
static inline u64 ethosu_most_cycles_in(u64 elapsed_ns)
{
	return 4 * elapsed_ns + BIT(27);
}

/*
 * Reads the counters and QREAD, and returns whether they are surely good.
 *
 * Resets, and the owners' own PMU code, zero the cycle counter. It is read last,
 * so if it is higher than it could have climbed from 0 since the read before,
 * nothing has happened and no other register need be read.
 */
static __always_inline bool ethosu_counters_fetch_quickly(struct ethosu_npu *npu, u64 elapsed_ns)
{
	struct ethosu_counters *counters = &npu->counters;
	struct ethosu_counter *counter = counters->first, *middle = counters->middle;
	u32 low;

	/* Reads take time. In the middle, QREAD is closest to the counts that it labels. */
	for (; counter != middle; counter = counter->next)
		counter->fetched = readl_relaxed(counter->reg);
	counters->qread = ethosu_read(npu, NPU_QREAD);
	for (; counter; counter = counter->next)
		counter->fetched = readl_relaxed(counter->reg);

	low = ethosu_pmu_read(npu, PMCCNTR_LO);
	counters->new_cycles = low - (u32)counters->last_cycles;
	return counters->new_cycles && low > ethosu_most_cycles_in(elapsed_ns);
}

static __always_inline void ethosu_counters_fold(struct ethosu_npu *npu)
{
	struct ethosu_counters *counters = &npu->counters;

	for (struct ethosu_counter *counter = counters->first; counter; counter = counter->next) {
		u32 fetched = counter->fetched, delta = fetched - counter->folded;

		counter->folded = fetched;
		*counter->total += delta;
	}
	counters->last_cycles += counters->new_cycles;
	npu->now.cycles += counters->new_cycles;
}

#endif /* ETHOSU_PMU_HOT_PATH_H */
