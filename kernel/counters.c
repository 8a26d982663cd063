// SPDX-License-Identifier: GPL-2.0-only
/* Programming the PMU's registers, and folding its counters into 64-bit totals. */

#include "hot_path.h"

/* The cycle counter starts far from 0, so that any reset of it shows. */
#define CYCLES_START		(BIT_ULL(47) | BIT_ULL(31))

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
		counters->counter[i].folded = 0;
	}
	ethosu_pmu_write(npu, PMCNTENSET, counters->used | PMCNTEN_CYCLES);
	ethosu_pmu_flush(npu);
}

static void link_used(struct ethosu_npu *npu)
{
	struct ethosu_counters *counters = &npu->counters;
	unsigned int linked = 0, half = DIV_ROUND_UP(hweight32(counters->used), 2);

	counters->first = NULL;
	counters->middle = NULL;
	for (int i = npu->usable_counters - 1; i >= 0; i--) {
		struct ethosu_counter *counter = &counters->counter[i];

		if (!counters->config[i])
			continue;
		counter->reg = npu->pmu_regs + PMEVCNTR(i);
		counter->total = &npu->now.counts[i];
		counter->next = counters->first;
		counters->first = counter;
		if (++linked == half)
			counters->middle = counter;
	}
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
	link_used(npu);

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

/*
 * Reads the counters and QREAD, and checks that they are still ours: if @full,
 * also against the set-up that we wrote. Returns 0, or why they cannot be folded.
 */
u32 ethosu_counters_fetch(struct ethosu_npu *npu, bool full)
{
	struct ethosu_counters *counters = &npu->counters;
	u64 elapsed_ns = npu->now.time_ns - npu->read_ns;
	bool good = ethosu_counters_fetch_quickly(npu, elapsed_ns);
	u64 cycles;

	npu->now.qread = counters->qread;
	if (good && !full)
		return 0;

	cycles = (ethosu_counters_read_cycles(npu) - counters->last_cycles) & PMCCNTR_BITS;
	if ((full || !counters->new_cycles) && !ethosu_counters_intact(npu))
		return ETHOSU_PMU_GAP_RESET;
	/* Otherwise it has been zeroed, or an event counter may have gone all the way round. */
	if (cycles <= U32_MAX / npu->product->max_per_cycle)
		return 0;
	return cycles <= ethosu_most_cycles_in(elapsed_ns) ? ETHOSU_PMU_GAP_LATE :
							     ETHOSU_PMU_GAP_RESET;
}
