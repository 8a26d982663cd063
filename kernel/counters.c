// SPDX-License-Identifier: GPL-2.0-only
/* The PMU's registers, where they are all ours. */

#include "counters.h"

/* The cycle counter starts far from 0, so that any reset of it shows. */
#define CYCLES_START		(BIT_ULL(47) | BIT_ULL(31))

static void ethosu_counters_line_up(struct ethosu_npu *npu, struct ethosu_counters *counters,
				    u32 used, struct ethosu_snapshot *totals)
{
	u32 folded[ETHOSU_PMU_MAX_COUNTERS] = {};
	struct ethosu_counter *counter;

	counter = counters->counter;
	ethosu_for_each_slot(slot, counters->used)
		folded[slot] = counter++->folded;

	counter = counters->counter;
	ethosu_for_each_slot(slot, used) {
		counter->reg = npu->board.pmu_regs + PMEVCNTR(slot);
		counter->type_reg = npu->board.pmu_regs + PMEVTYPER(slot);
		counter->total = &totals->counts[slot];
		counter->folded = folded[slot];
		counter++;
	}
	counters->middle = counters->counter + (counter - counters->counter) / 2;
	counters->end = counter;
	counters->used = used;
}

/* Notes what is to be counted, and touches no register. Slots in @changed count from 0. */
void ethosu_counters_assign(struct ethosu_npu *npu, struct ethosu_counters *counters,
			    const struct ethosu_slots *slots, u32 changed,
			    struct ethosu_snapshot *totals)
{
	struct ethosu_counter *counter = counters->counter;

	if (slots->used != counters->used || !counters->end)
		ethosu_counters_line_up(npu, counters, slots->used, totals);
	ethosu_for_each_slot(slot, slots->used) {
		if (changed & BIT(slot))
			counter->folded = 0;
		counter++->type = slots->config[slot] & PMEVTYPER_BITS;
	}
	memcpy(counters->config, slots->config, sizeof(counters->config));
	counters->channel = ethosu_slots_channel(slots);
}

/* The counters in @changed must be disabled. They start together. */
static void ethosu_counters_program(struct ethosu_npu *npu, struct ethosu_counters *counters,
				    u32 changed)
{
	ethosu_pmu_write(npu, PMCAXI_CHAN, counters->channel);
	ethosu_for_each_slot(slot, changed) {
		ethosu_pmu_write(npu, PMEVTYPER(slot), counters->config[slot] & PMEVTYPER_BITS);
		ethosu_pmu_write(npu, PMEVCNTR(slot), 0);
	}
	ethosu_pmu_write(npu, PMCNTENSET, counters->used | PMCNTEN_CYCLES);
	ethosu_pmu_flush(npu);
}

/* Brings an armed PMU in line with a new assignment. The other counters are not disturbed. */
void ethosu_counters_reprogram(struct ethosu_npu *npu, struct ethosu_counters *counters,
			       u32 changed)
{
	ethosu_pmu_write(npu, PMCNTENCLR, changed);
	ethosu_counters_program(npu, counters, changed);
}

void ethosu_counters_arm(struct ethosu_npu *npu, struct ethosu_counters *counters)
{
	/* No other write is sure to work before this one. */
	ethosu_pmu_write(npu, PMCR, PMCR_ENABLE);
	ethosu_pmu_write(npu, PMCNTENCLR, npu->board.slots | PMCNTEN_CYCLES);
	ethosu_pmu_write(npu, PMCCNTR_CFG, PMCCNTR_CFG_FREE_RUNNING);
	ethosu_pmu_write(npu, PMCCNTR_LO, lower_32_bits(CYCLES_START));
	ethosu_pmu_write(npu, PMCCNTR_HI, upper_32_bits(CYCLES_START));
	ethosu_counters_program(npu, counters, npu->board.slots);

	counters->last_cycles = CYCLES_START;
	for (int i = 0; i < ETHOSU_PMU_MAX_COUNTERS; i++)
		counters->counter[i].folded = 0;
}

/* Leaves nothing behind that would change the next user's counts. */
void ethosu_counters_disarm(struct ethosu_npu *npu, struct ethosu_counters *counters)
{
	ethosu_pmu_write(npu, PMCNTENCLR, counters->used | PMCNTEN_CYCLES);
	ethosu_pmu_write(npu, PMCAXI_CHAN, 0);
	ethosu_pmu_write(npu, PMCR, PMCR_ENABLE | PMCR_ZERO_COUNTERS);
	ethosu_pmu_write(npu, PMCR, 0);
	ethosu_pmu_flush(npu);
}

/* In an order in which no value repeats the one before it, since that takes two more reads. */
bool ethosu_counters_are_intact(struct ethosu_npu *npu, const struct ethosu_counters *counters)
{
	const struct ethosu_counter *counter = counters->counter;
	void __iomem *regs = npu->board.pmu_regs;
	u32 last = npu->last_read, wrong;

	wrong = (ethosu_readl(npu, regs + PMCR, &last) ^ PMCR_ENABLE) &
		(PMCR_ENABLE | PMCR_MASK_ENABLE);
	if (!wrong) {
		wrong = ethosu_readl(npu, regs + PMCCNTR_CFG, &last) ^ PMCCNTR_CFG_FREE_RUNNING;
		wrong |= ethosu_readl(npu, regs + PMCNTENSET, &last) ^
			 (counters->used | PMCNTEN_CYCLES);
		wrong |= ethosu_readl(npu, regs + PMCAXI_CHAN, &last) ^ counters->channel;
		for (; counter < counters->end; counter++)
			wrong |= ethosu_readl(npu, counter->type_reg, &last) ^ counter->type;
	}
	npu->last_read = last;
	return !wrong;
}

/* Nothing latches the two halves together. */
u64 ethosu_counters_read_cycles(struct ethosu_npu *npu)
{
	u32 before = ethosu_pmu_read(npu, PMCCNTR_HI);
	u32 low = ethosu_pmu_read(npu, PMCCNTR_LO);
	u32 high = ethosu_pmu_read(npu, PMCCNTR_HI);

	if (high != before)
		low = ethosu_pmu_read(npu, PMCCNTR_LO);
	return ((u64)high << 32 | low) & PMCCNTR_BITS;
}

/*
 * Checks that what was just fetched is still ours: if @full, also against the set-up
 * that we wrote. Returns 0, or the cause of a gap if it cannot be folded.
 */
u32 ethosu_counters_check(struct ethosu_npu *npu, const struct ethosu_counters *counters,
			  u64 elapsed_ns, bool full)
{
	u64 cycles = (ethosu_counters_read_cycles(npu) - counters->last_cycles) & PMCCNTR_BITS;

	if ((full || !counters->new_cycles) && !ethosu_counters_are_intact(npu, counters))
		return ETHOSU_PMU_GAP_RESET;
	/* Otherwise it has been zeroed, or an event counter may have gone all the way round. */
	if (cycles <= U32_MAX / npu->board.product->max_per_cycle)
		return 0;
	return cycles <= ethosu_most_cycles_in(elapsed_ns) ? ETHOSU_PMU_GAP_LATE :
							     ETHOSU_PMU_GAP_RESET;
}
