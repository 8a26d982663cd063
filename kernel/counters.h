/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMU's registers, where they are all ours. What each sample needs is inline. */
#ifndef ETHOSU_PMU_COUNTERS_H
#define ETHOSU_PMU_COUNTERS_H

#include "slots.h"
#include "snapshot.h"

struct ethosu_counter {
	void __iomem *reg;
	void __iomem *type_reg;
	u64 *total;
	u32 type;
	u32 fetched;
	u32 folded;
};

struct ethosu_counters {
	/* Those in use, in a row. QREAD is read when the first half of them has been. */
	struct ethosu_counter counter[ETHOSU_PMU_MAX_COUNTERS];
	struct ethosu_counter *middle;
	struct ethosu_counter *end;
	u64 last_cycles;
	u32 new_cycles;		/* fetched, and not yet folded */
	u32 config[ETHOSU_PMU_MAX_COUNTERS];
	u32 used;
	u32 channel;
};

void ethosu_counters_assign(struct ethosu_npu *npu, struct ethosu_counters *counters,
			    const struct ethosu_slots *slots, u32 changed,
			    struct ethosu_snapshot *totals);
void ethosu_counters_reprogram(struct ethosu_npu *npu, struct ethosu_counters *counters,
			       u32 changed);
void ethosu_counters_arm(struct ethosu_npu *npu, struct ethosu_counters *counters);
void ethosu_counters_disarm(struct ethosu_npu *npu, struct ethosu_counters *counters);
bool ethosu_counters_are_intact(struct ethosu_npu *npu, const struct ethosu_counters *counters);
u64 ethosu_counters_read_cycles(struct ethosu_npu *npu);
u32 ethosu_counters_check(struct ethosu_npu *npu, const struct ethosu_counters *counters,
			  u64 elapsed_ns, bool full);

/* At 4 GHz, and with some slack for a CPU that stalls after it has read the time. */
static inline u64 ethosu_most_cycles_in(u64 elapsed_ns)
{
	return 4 * elapsed_ns + BIT(27);
}

/*
 * Reads the counters and QREAD, and returns whether they are surely good.
 *
 * Resets, and the owner's own PMU code, zero the cycle counter. It is read last,
 * so if it is higher than it could have climbed from 0 since the reading before,
 * nothing has happened and no other register need be read.
 */
static __always_inline bool ethosu_counters_fetch(struct ethosu_npu *npu,
						  struct ethosu_counters *counters,
						  u32 *qread, u64 elapsed_ns)
{
	struct ethosu_counter *counter = counters->counter;
	struct ethosu_counter *middle = counters->middle, *end = counters->end;
	u32 last = npu->last_read, low;

	/* Reads take time. In the middle, QREAD is closest to the counts that it labels. */
	for (; counter < middle; counter++)
		counter->fetched = ethosu_readl(npu, counter->reg, &last);
	*qread = ethosu_readl(npu, npu->board.regs + NPU_QREAD, &last);
	for (; counter < end; counter++)
		counter->fetched = ethosu_readl(npu, counter->reg, &last);

	low = ethosu_readl(npu, npu->board.pmu_regs + PMCCNTR_LO, &last);
	npu->last_read = last;
	counters->new_cycles = low - (u32)counters->last_cycles;
	/* No event counts more than four in a cycle, so none has wrapped. */
	return counters->new_cycles - 1 < U32_MAX / 4 && low > ethosu_most_cycles_in(elapsed_ns);
}

/* Adds what was fetched to the 64-bit totals. */
static __always_inline void ethosu_counters_fold(struct ethosu_counters *counters,
						 struct ethosu_snapshot *totals)
{
	struct ethosu_counter *counter = counters->counter, *end = counters->end;

	for (; counter < end; counter++) {
		u32 fetched = counter->fetched, delta = fetched - counter->folded;

		counter->folded = fetched;
		*counter->total += delta;
	}
	counters->last_cycles += counters->new_cycles;
	totals->cycles += counters->new_cycles;
}

#endif /* ETHOSU_PMU_COUNTERS_H */
