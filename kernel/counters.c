// SPDX-License-Identifier: GPL-2.0-only
/* Programming the PMU's registers, and folding its counters into 64-bit totals. */

#include "ethosu_pmu.h"

/* The cycle counter starts far from 0, so that any reset of it shows. */
#define CYCLES_START		(BIT_ULL(47) | BIT_ULL(31))

/* Bounds on what the cycle counter can have reached since it was last read. */
#define MAX_CYCLES_PER_NS	4
#define SLACK_CYCLES		BIT(27)

int ethosu_counters_find(const u32 *configs, u32 config)
{
	for (int i = 0; i < ETHOSU_PMU_MAX_COUNTERS; i++)
		if (configs[i] == config)
			return i;
	return -1;
}

/* The counters in @changed must be disabled. They start together. */
static void program(struct ethosu_npu *npu, unsigned long changed)
{
	struct ethosu_counters *counters = &npu->counters;
	unsigned int i;

	ethosu_pmu_write(npu, PMCAXI_CHAN, counters->channel);
	for_each_set_bit(i, &changed, npu->usable_counters) {
		ethosu_pmu_write(npu, PMEVTYPER(i), counters->config[i] & PMEVTYPER_BITS);
		ethosu_pmu_write(npu, PMEVCNTR(i), 0);
		counters->last[i] = 0;
	}
	ethosu_pmu_write(npu, PMCNTENSET, counters->used | PMCNTEN_CYCLES);
	ethosu_pmu_flush(npu);
}

/* Gives each demanded config a counter. One that already has a counter is not disturbed. */
void ethosu_counters_assign(struct ethosu_npu *npu)
{
	struct ethosu_counters *counters = &npu->counters;
	bool job_timer = npu->owner->leaves_only_job_timer;
	u32 changed = 0;

	for (int i = 0; i < npu->usable_counters; i++) {
		if (!counters->config[i] ||
		    ethosu_counters_find(npu->demand.config, counters->config[i]) >= 0)
			continue;
		counters->config[i] = 0;
		changed |= BIT(i);
	}
	counters->used &= ~changed;
	counters->job_only &= ~changed;

	for (int i = 0; i < npu->usable_counters; i++) {
		u32 config = npu->demand.config[i];
		int free;

		if (!config || ethosu_counters_find(counters->config, config) >= 0 ||
		    (job_timer && config != EVENT_NPU_ACTIVE))
			continue;
		free = ethosu_counters_find(counters->config, 0);
		counters->config[free] = config;
		counters->used |= BIT(free);
		if (!ethosu_config_counts_idle(npu->product, config))
			counters->job_only |= BIT(free);
		changed |= BIT(free);
	}
	counters->channel = ethosu_demand_channel(npu, &npu->demand);

	if (changed && npu->state == ETHOSU_OURS && !job_timer) {
		ethosu_pmu_write(npu, PMCNTENCLR, changed);
		program(npu, changed);
	}
}

void ethosu_counters_arm(struct ethosu_npu *npu)
{
	/* No other write is sure to work before this one. */
	ethosu_pmu_write(npu, PMCR, PMCR_ENABLE);
	ethosu_pmu_write(npu, PMCNTENCLR, GENMASK(npu->product->counters - 1, 0) | PMCNTEN_CYCLES);
	ethosu_pmu_write(npu, PMCCNTR_CFG, PMCCNTR_CFG_FREE_RUNNING);
	ethosu_pmu_write(npu, PMCCNTR_LO, lower_32_bits(CYCLES_START));
	ethosu_pmu_write(npu, PMCCNTR_HI, upper_32_bits(CYCLES_START));
	npu->counters.last_cycles = CYCLES_START;
	program(npu, GENMASK(npu->usable_counters - 1, 0));
}

/* Leaves nothing behind that would change the next user's counts. */
void ethosu_counters_disarm(struct ethosu_npu *npu)
{
	if (npu->owner->leaves_only_job_timer)
		return;

	ethosu_pmu_write(npu, PMCNTENCLR, npu->counters.used | PMCNTEN_CYCLES);
	ethosu_pmu_write(npu, PMCAXI_CHAN, 0);
	/* The firmware keeps the PMU enabled, and may be setting it up right now. */
	if (!npu->owner->runs_on_firmware)
		ethosu_pmu_write(npu, PMCR, 0);
	ethosu_pmu_flush(npu);
}

bool ethosu_counters_intact(struct ethosu_npu *npu)
{
	struct ethosu_counters *counters = &npu->counters;

	if ((ethosu_pmu_read(npu, PMCR) & (PMCR_ENABLE | PMCR_MASK_ENABLE)) != PMCR_ENABLE ||
	    ethosu_pmu_read(npu, PMCNTENSET) != (counters->used | PMCNTEN_CYCLES) ||
	    ethosu_pmu_read(npu, PMCCNTR_CFG) != PMCCNTR_CFG_FREE_RUNNING ||
	    ethosu_pmu_read(npu, PMCAXI_CHAN) != counters->channel)
		return false;

	for (int i = 0; i < npu->usable_counters; i++)
		if (counters->config[i] &&
		    ethosu_pmu_read(npu, PMEVTYPER(i)) != (counters->config[i] & PMEVTYPER_BITS))
			return false;
	return true;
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

static void read_counts(void __iomem *regs, struct ethosu_reading *reading, unsigned long which)
{
	for (; which; which &= which - 1)
		reading->counts[__ffs(which)] = readl_relaxed(regs + PMEVCNTR(__ffs(which)));
}

/**
 * ethosu_counters_fetch() - read the counters and QREAD, and check that they are still ours
 * @npu: in the state ETHOSU_OURS
 * @reading: filled in
 * @full: also compare the set-up with what we wrote
 *
 * Resets, and the owners' own PMU code, zero the cycle counter. It is read last,
 * so if it is higher than it could have climbed from 0 since the read before,
 * all the values are good and no other register need be read.
 *
 * Return: 0, or why the reading cannot be used.
 */
u32 ethosu_counters_fetch(struct ethosu_npu *npu, struct ethosu_reading *reading, bool full)
{
	struct ethosu_counters *counters = &npu->counters;
	u64 elapsed_ns = npu->now.time_ns - npu->read_ns;
	u32 first_half = BIT(npu->now.nr_counts / 2) - 1;
	void __iomem *regs = npu->pmu_regs;
	u64 cycles;
	u32 low;

	/* Reads take time. In the middle, QREAD is closest to the counts that it labels. */
	read_counts(regs, reading, counters->used & first_half);
	npu->now.qread = ethosu_read(npu, NPU_QREAD);
	read_counts(regs, reading, counters->used & ~first_half);
	low = readl_relaxed(regs + PMCCNTR_LO);
	reading->cycles = low - (u32)counters->last_cycles;

	if (likely(!full && reading->cycles && low > elapsed_ns * MAX_CYCLES_PER_NS + SLACK_CYCLES))
		return 0;

	cycles = (ethosu_counters_read_cycles(npu) - counters->last_cycles) & PMCCNTR_BITS;
	if ((full || !reading->cycles) && !ethosu_counters_intact(npu))
		return ETHOSU_PMU_GAP_RESET;
	/* Otherwise it has been zeroed, or an event counter may have gone all the way round. */
	if (cycles <= U32_MAX / npu->product->max_per_cycle)
		return 0;
	return cycles <= elapsed_ns * MAX_CYCLES_PER_NS + SLACK_CYCLES ? ETHOSU_PMU_GAP_LATE :
									 ETHOSU_PMU_GAP_RESET;
}

void ethosu_counters_fold(struct ethosu_npu *npu, const struct ethosu_reading *reading)
{
	struct ethosu_counters *counters = &npu->counters;

	for (unsigned long left = counters->used; left; left &= left - 1) {
		unsigned int i = __ffs(left);

		npu->now.counts[i] += reading->counts[i] - counters->last[i];
		counters->last[i] = reading->counts[i];
	}
	counters->last_cycles += reading->cycles;
	npu->now.cycles += reading->cycles;
}
