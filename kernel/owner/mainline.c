// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting beside each kind of owner. No lock is shared with any of them, so
 * all that we know of their use of the PMU comes from its registers.
 */

#include "../hot_path.h"

/* accel/ethosu switches perfmons by disabling the PMU and enabling it again. */
#define MAINLINE_GRACE_NS	(5 * NSEC_PER_MSEC)

/* The firmware never disables the PMU: only an idle NPU suggests that it is done. */
#define FIRMWARE_GRACE_NS	(250 * NSEC_PER_MSEC)

/* In a longer wait between reads, a whole job could run and be zeroed unseen. */
#define MAX_UNSEEN_NS		(5 * ETHOSU_POLL_NS / 2)

/* Kept in the last counter, which counts nothing, to show when all are zeroed. */
#define CANARY			0x5a5a5a5a

static bool pmu_enabled(struct ethosu_npu *npu)
{
	return ethosu_pmu_read(npu, PMCR) & PMCR_ENABLE;
}

static u32 yield_pmu(struct ethosu_npu *npu)
{
	u32 channel = npu->counters.channel;

	/* No owner sets the channel filter, so ours would narrow its counts until a reset. */
	if (npu->state == ETHOSU_OURS && channel && pmu_enabled(npu) &&
	    ethosu_pmu_read(npu, PMCAXI_CHAN) == channel) {
		ethosu_pmu_write(npu, PMCAXI_CHAN, 0);
		ethosu_pmu_flush(npu);
	}
	npu->state = ETHOSU_FOREIGN;
	npu->free_ns = ETHOSU_NEVER;
	return ETHOSU_PMU_GAP_FOREIGN;
}

static bool free_for(struct ethosu_npu *npu, u64 grace_ns)
{
	npu->free_ns = min(npu->free_ns, npu->now.time_ns);
	return npu->now.time_ns - npu->free_ns >= grace_ns;
}

static u32 mainline_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	u32 lost = 0;

	if (likely(npu->state == ETHOSU_OURS)) {
		lost = ethosu_counters_fetch(npu, check != ETHOSU_CHECK_QUICK);
		if (likely(!lost)) {
			ethosu_counters_fold(npu);
			return 0;
		}
		/* A perfmon that has come and gone leaves its trace here; a reset does not. */
		if (ethosu_pmu_read(npu, PMCCNTR_CFG) != PMCCNTR_CFG_FREE_RUNNING)
			lost = yield_pmu(npu);
	}

	if (pmu_enabled(npu) && (npu->state == ETHOSU_FOREIGN || !ethosu_counters_intact(npu)))
		return yield_pmu(npu);
	if (npu->state == ETHOSU_FOREIGN && check != ETHOSU_CHECK_JOB_START &&
	    !free_for(npu, MAINLINE_GRACE_NS))
		return ETHOSU_PMU_GAP_FOREIGN;

	ethosu_counters_arm(npu);
	npu->state = ETHOSU_OURS;
	return lost;
}

static u32 canary_register(struct ethosu_npu *npu)
{
	return PMEVCNTR(npu->product->counters - 1);
}

static bool canary_alive(struct ethosu_npu *npu)
{
	return ethosu_pmu_read(npu, canary_register(npu)) == CANARY;
}

static void plant_canary(struct ethosu_npu *npu)
{
	ethosu_pmu_write(npu, canary_register(npu), CANARY);
	ethosu_pmu_flush(npu);
}

/*
 * A zeroing destroys what was counted since the read before. That is nothing if
 * the NPU was idle then and the job that the zeroing was for is the first since.
 * Zeroings in successive reads mean that jobs come too fast to be sure of that.
 */
static bool zeroing_lost_counts(struct ethosu_npu *npu)
{
	return npu->was_running || npu->was_zeroed ||
	       npu->counters.used != npu->counters.job_only ||
	       npu->now.time_ns - npu->read_ns > MAX_UNSEEN_NS;
}

/* While these bits are set the NPU powers down when idle, and forgets what it was told. */
static bool may_power_down(struct ethosu_npu *npu)
{
	if (!(ethosu_read(npu, NPU_CMD) & CMD_MAY_POWER_DOWN))
		return false;
	npu->state = ETHOSU_GATED;
	return true;
}

/* Somebody else's cycle counter still gives a time axis, though not an exact count. */
static u32 follow_cycles(struct ethosu_npu *npu)
{
	u64 last = npu->counters.last_cycles & PMCCNTR_BITS;
	u64 cycles = ethosu_counters_read_cycles(npu);

	if (npu->state == ETHOSU_FOREIGN)
		npu->now.cycles += cycles < last ? cycles : cycles - last;
	npu->counters.last_cycles = cycles;
	return ETHOSU_PMU_GAP_FOREIGN;
}

static u32 firmware_count(struct ethosu_npu *npu)
{
	u32 lost = ethosu_counters_fetch(npu, true);

	if (!lost && !canary_alive(npu)) {
		/* Owners program before they zero, so this shows if the counter is now theirs. */
		if (!ethosu_counters_intact(npu))
			return ETHOSU_PMU_GAP_RESET;
		npu->zeroed = true;
		for (int i = 0; i < npu->usable_counters; i++)
			npu->counters.counter[i].folded = 0;
		plant_canary(npu);
		lost = ethosu_counters_fetch(npu, true);
	}
	if (lost)
		return lost;

	ethosu_counters_fold(npu);
	return npu->zeroed && zeroing_lost_counts(npu) ? ETHOSU_PMU_GAP_ZEROED : 0;
}

/* The firmware zeroes the event counters at every job, and programs those it was asked for. */
static u32 firmware_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	bool running = npu->now.status & STATUS_RUNNING;
	u32 lost = 0;

	if (!npu->config) {
		npu->id = ethosu_read(npu, NPU_ID);
		npu->config = ethosu_read(npu, NPU_CONFIG);
	}
	if (may_power_down(npu))
		return ETHOSU_PMU_GAP_GATED;

	if (npu->state == ETHOSU_OURS) {
		lost = firmware_count(npu);
		if (!lost || lost == ETHOSU_PMU_GAP_ZEROED)
			return lost;
	}

	if (npu->state == ETHOSU_FOREIGN) {
		if (running)
			yield_pmu(npu);
		if (running || !free_for(npu, FIRMWARE_GRACE_NS))
			return follow_cycles(npu);
	} else if (lost != ETHOSU_PMU_GAP_LATE && ethosu_pmu_read(npu, PMCNTENSET) &&
		   (running || npu->state != ETHOSU_UNUSED)) {
		/* On an idle NPU, what we find at the start is left over from an earlier job. */
		follow_cycles(npu);
		return yield_pmu(npu);
	}

	ethosu_counters_arm(npu);
	plant_canary(npu);
	npu->state = ETHOSU_OURS;
	return lost;
}

static bool canary_counter_taken(struct ethosu_npu *npu)
{
	return ethosu_pmu_read(npu, PMEVTYPER(npu->product->counters - 1));
}

/*
 * The direct owner disables the PMU once it has a job's counts, and a disabled
 * PMU may not be readable. Returns false if that happened meanwhile.
 */
static bool read_job_timer(struct ethosu_npu *npu, u64 *cycles)
{
	if (!pmu_enabled(npu))
		ethosu_pmu_write(npu, PMCR, PMCR_ENABLE);

	*cycles = ethosu_counters_read_cycles(npu);
	/* In this order, since owners program before they zero. */
	if (!canary_alive(npu) && !canary_counter_taken(npu) && pmu_enabled(npu)) {
		npu->zeroed = true;
		plant_canary(npu);
		*cycles = ethosu_counters_read_cycles(npu);
	}
	return pmu_enabled(npu);
}

/*
 * The owner enables the job timer only on request, and never disables a counter.
 * So these two bits last until a reset. Returns whether they had to be set.
 */
static bool enable_job_timer(struct ethosu_npu *npu)
{
	u32 wanted = PMCNTEN_CYCLES | BIT(npu->product->counters - 1);
	u32 enabled = ethosu_pmu_read(npu, PMCNTENSET);

	/* If the PMU has just been disabled, the next reading will tell. */
	if ((enabled & wanted) == wanted || !pmu_enabled(npu))
		return false;

	if (!(enabled & PMCNTEN_CYCLES))
		ethosu_pmu_write(npu, PMCCNTR_CFG, PMCCNTR_CFG_JOB_TIMER);
	ethosu_pmu_write(npu, PMCNTENSET, wanted);
	ethosu_pmu_flush(npu);
	return true;
}

/* At the owner's interrupt: on another CPU, it may have got to the next job first. */
static bool job_still_there(struct ethosu_npu *npu)
{
	u32 status = ethosu_read(npu, NPU_STATUS) & npu->now.status;

	return (status & STATUS_END_REACHED) && npu->counters.last_cycles;
}

/*
 * Arm's direct driver programs every counter as a job starts, too late for us
 * to put our events back. But it times each job on the cycle counter, and that
 * is npu_active.
 */
static u32 direct_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_counters *counters = &npu->counters;
	u64 cycles, active;
	bool wiped;

	if (may_power_down(npu))
		return ETHOSU_PMU_GAP_GATED;
	if (!read_job_timer(npu, &cycles) && !read_job_timer(npu, &cycles)) {
		npu->state = ETHOSU_GATED;
		return ETHOSU_PMU_GAP_RESET;
	}
	if (canary_counter_taken(npu)) {
		follow_cycles(npu);
		return yield_pmu(npu);
	}

	wiped = enable_job_timer(npu);
	active = cycles - (npu->zeroed ? 0 : counters->last_cycles);
	counters->last_cycles = cycles;
	if (npu->state != ETHOSU_OURS) {
		/* The canary was not ours to lose. */
		npu->zeroed = false;
		npu->state = ETHOSU_OURS;
		return 0;
	}
	if (wiped || (s64)active < 0)
		return ETHOSU_PMU_GAP_RESET;
	if (active && ethosu_pmu_read(npu, PMCCNTR_CFG) != PMCCNTR_CFG_JOB_TIMER)
		return yield_pmu(npu);

	npu->now.cycles += active;
	if (counters->used)
		npu->now.counts[__ffs(counters->used)] += active;
	if (check == ETHOSU_CHECK_JOB_END && !job_still_there(npu))
		return ETHOSU_PMU_GAP_ZEROED;
	/* The interrupt makes sure of a reading between any two jobs. */
	return npu->zeroed && (npu->was_running || !npu->irq) ? ETHOSU_PMU_GAP_ZEROED : 0;
}

const struct ethosu_owner ethosu_mainline_owner = {
	.name = "mainline",
	.read = mainline_read,
	.schedules_with_drm = true,
	.gates_by_runtime_pm = true,
};

const struct ethosu_owner ethosu_direct_owner = {
	.name = "direct",
	.read = direct_read,
	.zeroes_every_job = true,
	.leaves_only_job_timer = true,
	.shares_interrupt = true,
};

const struct ethosu_owner ethosu_firmware_owner = {
	.name = "firmware",
	.read = firmware_read,
	.zeroes_every_job = true,
	.runs_on_firmware = true,
};
