// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting beside Arm's direct-drive driver.
 *
 * As each job starts, it programs the first counter, or as many as the application
 * asks for, and zeroes them all. It never changes the others, so those are ours,
 * from the last one down. It times each job on the cycle counter: that is npu_active.
 *
 * Jobs can follow each other too closely for polling, and each zeroes the last one's
 * counts. So we share its interrupt, which we never acknowledge, and read them there.
 */

#include <linux/platform_device.h>

#include "../compat.h"
#include "../counters.h"
#include "../events.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "identify.h"
#include "power.h"

/* Kept in the last counter, which counts nothing, to show when all are zeroed. */
#define CANARY		0x5a5a5a5a

/* How long to leave a counter alone after an application has used it. */
#define GRACE_NS	(100 * NSEC_PER_MSEC)

/* Within one job the owner can disable the PMU once, and zero it once. */
#define TRIES		4

/* In a thread of its own, the handler could be held up for a whole job. */
#define IRQ_FLAGS	(IRQF_SHARED | IRQF_PROBE_SHARED | IRQF_COND_ONESHOT | IRQF_NO_THREAD)

/* The clock is measured over this much time inside jobs. A change of under 1 in 200 is noise. */
#define CLOCK_WINDOW_NS	(5 * NSEC_PER_MSEC)
#define CLOCK_NOISE	200

struct ethosu_direct {
	int irq;		/* the owner's, while we share it; else 0 */
	u32 config[ETHOSU_PMU_MAX_COUNTERS];	/* wanted; slot 0 stands for the cycle counter */
	u32 written[ETHOSU_PMU_MAX_COUNTERS];	/* each PMEVTYPER, as we left it */
	u32 folded[ETHOSU_PMU_MAX_COUNTERS];
	u32 wanted;		/* a bit for each event counter with a config */
	u32 programmed;		/* those of them that are counting it */
	u32 contested;		/* the counters that an application has used lately */
	u64 contested_ns;
	u64 last_cycles;
	u64 clock_cycles;
	u64 clock_ns;
	bool was_running;
	bool was_mid_job;	/* and it was not the first reading of that job */
};

struct ethosu_direct_reading {
	u32 counts[ETHOSU_PMU_MAX_COUNTERS];
	u64 cycles;
	u32 taken;		/* the counters that have another event than we wrote */
	bool was_disabled;	/* so the owner has read the last job's counts */
	bool zeroed;
	bool wiped;
};

static unsigned int ethosu_direct_canary(struct ethosu_npu *npu)
{
	return npu->board.product->counters - 1;
}

/* The owner disables the PMU after each job, and then it may be neither read nor written. */
static bool ethosu_direct_enable(struct ethosu_npu *npu)
{
	if (ethosu_pmu_is_enabled(npu))
		return false;

	ethosu_pmu_write(npu, PMCR, PMCR_ENABLE);
	return true;
}

static void ethosu_direct_forget_counters(struct ethosu_direct *direct)
{
	memset(direct->written, 0, sizeof(direct->written));
	direct->programmed = 0;
}

/*
 * The owner enables the cycle counter only on request, and never disables a counter.
 * So these two bits last until a reset. Returns whether they had to be set.
 */
static bool ethosu_direct_enable_job_timer(struct ethosu_npu *npu)
{
	u32 wanted = PMCNTEN_CYCLES | BIT(ethosu_direct_canary(npu));
	u32 enabled = ethosu_pmu_read(npu, PMCNTENSET);

	/* If the PMU has just been disabled, the next try will tell. */
	if ((enabled & wanted) == wanted || !ethosu_pmu_is_enabled(npu))
		return false;

	if (!(enabled & PMCNTEN_CYCLES))
		ethosu_pmu_write(npu, PMCCNTR_CFG, PMCCNTR_CFG_JOB_TIMER);
	ethosu_pmu_write(npu, PMCNTENSET, wanted);
	return true;
}

static u32 ethosu_direct_find_taken(struct ethosu_npu *npu)
{
	struct ethosu_direct *direct = npu->owner_data;
	u32 taken = 0;

	for (unsigned int slot = 1; slot <= ethosu_direct_canary(npu); slot++)
		if (ethosu_pmu_read(npu, PMEVTYPER(slot)) != direct->written[slot])
			taken |= BIT(slot);
	return taken;
}

/* Reads counts that all belong to one job. Returns false if the owner kept getting in between. */
static bool ethosu_direct_fetch(struct ethosu_npu *npu, struct ethosu_direct_reading *reading)
{
	struct ethosu_direct *direct = npu->owner_data;
	unsigned int canary = ethosu_direct_canary(npu);

	for (int i = 0; i < TRIES; i++) {
		bool alive;

		reading->was_disabled |= ethosu_direct_enable(npu);
		if (ethosu_direct_enable_job_timer(npu)) {
			reading->wiped = true;
			ethosu_direct_forget_counters(direct);
		}

		ethosu_for_each_slot(slot, direct->programmed)
			reading->counts[slot] = ethosu_pmu_read(npu, PMEVCNTR(slot));
		reading->cycles = ethosu_counters_read_cycles(npu);
		/* In this order, since the owner programs before it zeroes. */
		alive = ethosu_pmu_read(npu, PMEVCNTR(canary)) == CANARY;
		reading->taken = ethosu_direct_find_taken(npu);

		if (!ethosu_pmu_is_enabled(npu))
			continue;
		if (alive || ((reading->taken | direct->contested) & BIT(canary)))
			return true;
		reading->zeroed = true;
		ethosu_pmu_write(npu, PMEVCNTR(canary), CANARY);
	}
	return false;
}

/* At the owner's interrupt: on another CPU, it may have got to the next job first. */
static bool ethosu_direct_job_is_still_there(struct ethosu_npu *npu)
{
	return ethosu_read(npu, NPU_STATUS) & npu->state->now.status & STATUS_END_REACHED;
}

/*
 * An application's events stay in the counters when it has gone. They can be cleared
 * when a job has ended, since that changes no count. One that still wants them gets
 * them back with its next job.
 */
static void ethosu_direct_yield_taken(struct ethosu_npu *npu,
				      const struct ethosu_direct_reading *reading,
				      enum ethosu_check check)
{
	struct ethosu_direct *direct = npu->owner_data;
	const struct ethosu_state *state = npu->state;
	bool between_jobs = reading->was_disabled && !(state->now.status & STATUS_RUNNING);

	ethosu_for_each_slot(slot, direct->programmed & reading->taken)
		npu->state->displaced_ns[slot] += state->now.time_ns - state->read_ns;
	direct->programmed &= ~reading->taken;
	if (!between_jobs || state->use != ETHOSU_UNUSED) {
		direct->contested |= reading->taken;
		direct->contested_ns = state->now.time_ns;
	}

	if (!between_jobs &&
	    !(check == ETHOSU_CHECK_JOB_END && ethosu_direct_job_is_still_there(npu)))
		return;
	ethosu_for_each_slot(slot, reading->taken) {
		ethosu_pmu_write(npu, PMEVTYPER(slot), 0);
		direct->written[slot] = 0;
	}
}

/*
 * An application that counts starts with the first counter. It may have one of ours too,
 * with the event that we put there, and that does not show.
 */
static bool ethosu_direct_application_counts(struct ethosu_npu *npu)
{
	return ethosu_pmu_read(npu, PMEVTYPER(0));
}

static bool ethosu_direct_is_running(struct ethosu_npu *npu)
{
	return ethosu_read(npu, NPU_STATUS) & STATUS_RUNNING;
}

/* Gives each free counter the event that it should have, or none. */
static void ethosu_direct_program(struct ethosu_npu *npu, u32 slots)
{
	struct ethosu_direct *direct = npu->owner_data;

	slots &= npu->board.slots & ~direct->contested;
	for (int i = 0; slots && i < TRIES; i++) {
		bool shared;

		ethosu_direct_enable(npu);
		shared = ethosu_direct_application_counts(npu);
		if (shared && ethosu_direct_is_running(npu))
			return;

		ethosu_for_each_slot(slot, slots) {
			direct->written[slot] = direct->config[slot] & PMEVTYPER_BITS;
			ethosu_pmu_write(npu, PMEVTYPER(slot), direct->written[slot]);
			/* The owner may not have read the application's count yet. */
			if (!shared)
				ethosu_pmu_write(npu, PMEVCNTR(slot), 0);
			direct->folded[slot] = shared ? ethosu_pmu_read(npu, PMEVCNTR(slot)) : 0;
		}
		ethosu_pmu_write(npu, PMCNTENSET, slots & direct->wanted);

		/* This read also makes the writes land. */
		if (ethosu_pmu_is_enabled(npu)) {
			direct->programmed |= slots & direct->wanted;
			return;
		}
	}
}

/* In a gap all events stand still, and none is singled out. */
static void ethosu_direct_note_counted(struct ethosu_npu *npu)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_state *state = npu->state;
	u32 displaced = state->use == ETHOSU_OURS ? direct->wanted & ~direct->programmed : 0;

	for (int slot = 0; slot < ETHOSU_PMU_MAX_COUNTERS; slot++) {
		u32 config = displaced & BIT(slot) ? 0 : direct->config[slot];

		state->setup_changed |= state->counted[slot] != config;
		state->counted[slot] = config;
	}
	state->setup_changed |= state->displaced != !!displaced;
	state->displaced = displaced;
}

static u64 ethosu_three_digits(u64 value)
{
	u32 unit = 1;

	while (value >= 1000ULL * unit)
		unit *= 10;
	return DIV_ROUND_CLOSEST_ULL(value, unit) * unit;
}

/* Its node names no clock. Between two readings in one job, the job timer has run throughout. */
static void ethosu_direct_measure_clock(struct ethosu_npu *npu, u64 cycles)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_state *state = npu->state;
	u64 hz;

	direct->clock_cycles += cycles;
	direct->clock_ns += state->now.time_ns - state->read_ns;
	if (direct->clock_ns < CLOCK_WINDOW_NS)
		return;

	hz = mul_u64_u64_div_u64(direct->clock_cycles, NSEC_PER_SEC, direct->clock_ns);
	direct->clock_cycles = 0;
	direct->clock_ns = 0;
	if (abs((s64)(hz - state->clock_hz)) * CLOCK_NOISE <= hz)
		return;

	state->clock_hz = ethosu_three_digits(hz);
	state->clock_flags = ETHOSU_PMU_SETUP_CLOCK_MEASURED;
	state->setup_changed = true;
}

static u32 ethosu_direct_fold(struct ethosu_npu *npu, const struct ethosu_direct_reading *reading,
			      enum ethosu_check check)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_state *state = npu->state;
	u64 active = reading->cycles - (reading->zeroed ? 0 : direct->last_cycles);

	if (reading->wiped || (s64)active < 0)
		return ETHOSU_PMU_GAP_RESET;
	if (active && ethosu_pmu_read(npu, PMCCNTR_CFG) != PMCCNTR_CFG_JOB_TIMER &&
	    ethosu_pmu_is_enabled(npu))
		return ETHOSU_PMU_GAP_FOREIGN;

	state->job_started = reading->zeroed;
	state->jobs += reading->zeroed;
	if (direct->was_mid_job && !reading->zeroed && (state->now.status & STATUS_RUNNING))
		ethosu_direct_measure_clock(npu, active);

	state->now.cycles += active;
	if (direct->config[0])
		state->now.counts[0] += active;
	ethosu_for_each_slot(slot, direct->programmed)
		state->now.counts[slot] += reading->counts[slot] -
					   (reading->zeroed ? 0 : direct->folded[slot]);

	if (direct->programmed && active > U32_MAX / npu->board.product->max_per_cycle)
		return ETHOSU_PMU_GAP_LATE;
	if (check == ETHOSU_CHECK_JOB_END &&
	    !(reading->cycles && ethosu_direct_job_is_still_there(npu)))
		return ETHOSU_PMU_GAP_ZEROED;
	/* The interrupt makes sure of a reading between any two jobs. */
	if (reading->zeroed && (direct->was_running || !state->hears_job_ends))
		return ETHOSU_PMU_GAP_ZEROED;
	return 0;
}

/* An application has every counter. Its cycles still give a time axis, though not a count. */
static u32 ethosu_direct_follow_cycles(struct ethosu_npu *npu, u64 cycles)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_state *state = npu->state;

	if (state->use == ETHOSU_FOREIGN)
		state->now.cycles += cycles - (cycles < direct->last_cycles ? 0 :
									       direct->last_cycles);
	state->use = ETHOSU_FOREIGN;
	return ETHOSU_PMU_GAP_FOREIGN;
}

static u32 ethosu_direct_count(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_direct_reading reading = {};
	struct ethosu_state *state = npu->state;
	u32 canary = BIT(ethosu_direct_canary(npu)), lost = 0;

	if (state->use == ETHOSU_UNUSED || state->now.time_ns - direct->contested_ns > GRACE_NS)
		direct->contested = 0;
	if (!ethosu_direct_fetch(npu, &reading)) {
		state->use = ETHOSU_GATED;
		return ETHOSU_PMU_GAP_RESET;
	}
	if (reading.taken)
		ethosu_direct_yield_taken(npu, &reading, check);

	if (direct->contested & canary) {
		lost = ethosu_direct_follow_cycles(npu, reading.cycles);
	} else {
		if (reading.taken & canary)
			ethosu_pmu_write(npu, PMEVCNTR(ethosu_direct_canary(npu)), CANARY);
		if (state->use == ETHOSU_OURS)
			lost = ethosu_direct_fold(npu, &reading, check);
		state->use = ETHOSU_OURS;
	}

	direct->last_cycles = reading.cycles;
	memcpy(direct->folded, reading.counts, sizeof(direct->folded));
	if (state->use == ETHOSU_OURS)
		ethosu_direct_program(npu, direct->wanted & ~direct->programmed);
	ethosu_pmu_flush(npu);
	return lost;
}

static u32 ethosu_direct_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_direct *direct = npu->owner_data;
	struct ethosu_state *state = npu->state;
	u32 lost = ETHOSU_PMU_GAP_GATED;

	state->job_started = false;
	ethosu_for_each_slot(slot, state->displaced ? direct->wanted & ~direct->programmed : 0)
		state->displaced_ns[slot] += state->now.time_ns - state->read_ns;
	if (!ethosu_runtime_pm_is_active_or_unused(npu))
		return ethosu_state_unreadable(state, ETHOSU_PMU_GAP_GATED);

	/* STATUS first: if it says idle, the counts include all of the last job. */
	state->now.status = ethosu_read_status(npu, state->now.status);
	if (state->now.status & STATUS_RESETTING)
		return ethosu_state_unreadable(state, ETHOSU_PMU_GAP_RESET);
	state->now.qread = ethosu_read(npu, NPU_QREAD);

	/* While these bits are set the NPU powers down when idle, and forgets what it was told. */
	if (ethosu_read(npu, NPU_CMD) & CMD_MAY_POWER_DOWN)
		state->use = ETHOSU_GATED;
	else
		lost = ethosu_direct_count(npu, check);

	state->now.flags = state->use == ETHOSU_OURS ? 0 : ETHOSU_PMU_RECORD_IN_GAP;
	direct->was_running = state->now.status & STATUS_RUNNING;
	direct->was_mid_job = direct->was_running && !state->job_started && !lost;
	ethosu_state_confirm_idle(npu, state);
	ethosu_direct_note_counted(npu);
	if (!lost)
		state->checked_ns = state->now.time_ns;
	return lost;
}

/* The interrupt tells of a job that comes and goes between two polls. */
static bool ethosu_direct_is_still_idle(struct ethosu_npu *npu)
{
	const struct ethosu_state *state = npu->state;

	return state->hears_job_ends && ethosu_runtime_pm_is_active_or_unused(npu) &&
	       ethosu_read_status(npu, state->now.status) == state->now.status;
}

static void ethosu_direct_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots,
				 u32 changed)
{
	struct ethosu_direct *direct = npu->owner_data;

	memcpy(direct->config, slots->config, sizeof(direct->config));
	direct->wanted = slots->used & npu->board.slots;
	direct->programmed &= ~changed;
	if (npu->state->use == ETHOSU_OURS)
		ethosu_direct_program(npu, changed);
	ethosu_direct_note_counted(npu);
}

/* The cycle counter and the canary stay on: an application may be relying on either counter. */
static void ethosu_direct_leave(struct ethosu_npu *npu)
{
	struct ethosu_direct *direct = npu->owner_data;

	if (!ethosu_direct_application_counts(npu) || !ethosu_direct_is_running(npu)) {
		ethosu_for_each_slot(slot, npu->board.slots)
			if (direct->written[slot] && !(direct->contested & BIT(slot)))
				ethosu_pmu_write(npu, PMEVTYPER(slot), 0);
		ethosu_pmu_flush(npu);
	}
	ethosu_direct_forget_counters(direct);
}

static irqreturn_t ethosu_direct_job_ended(int irq, void *data)
{
	struct ethosu_npu *npu = data;
	unsigned long flags = ethosu_lock(npu);

	if (npu->state->active) {
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_JOB_END);
		if (npu->state->job_ended)
			ethosu_events_next_turn(npu);
	}
	ethosu_unlock_and_kick(npu, flags);
	return IRQ_NONE;
}

/* This and release run while access is blocked, so nothing is reading hears_job_ends. */
static void ethosu_direct_hold(struct ethosu_npu *npu)
{
	int irq = platform_get_irq_optional(to_platform_device(npu->dev), 0);
	struct ethosu_direct *direct = npu->owner_data;

	if (irq > 0 && !request_irq(irq, ethosu_direct_job_ended, IRQ_FLAGS, KBUILD_MODNAME, npu))
		direct->irq = irq;
	npu->state->hears_job_ends = direct->irq;
}

static void ethosu_direct_release(struct ethosu_npu *npu)
{
	struct ethosu_direct *direct = npu->owner_data;

	if (direct->irq)
		free_irq(direct->irq, npu);
	direct->irq = 0;
}

static int ethosu_direct_identify(struct ethosu_npu *npu)
{
	int ret = ethosu_identify_by_node(npu, ethosu_runtime_pm_is_active_or_unused);

	if (ret)
		return ret;

	npu->board.slots &= ~(BIT(0) | BIT(ethosu_direct_canary(npu)));
	npu->board.spare_event = EVENT_NPU_ACTIVE;
	npu->board.counts_jobs = true;
	return 0;
}

static int ethosu_direct_create(struct ethosu_npu *npu)
{
	struct ethosu_direct *direct = kzalloc_obj(*direct, GFP_KERNEL);

	npu->owner_data = direct;
	return direct ? 0 : -ENOMEM;
}

static void ethosu_direct_destroy(struct ethosu_npu *npu)
{
	kfree(npu->owner_data);
}

const struct ethosu_owner ethosu_direct_owner = {
	.name = "direct",
	.create = ethosu_direct_create,
	.destroy = ethosu_direct_destroy,
	.identify = ethosu_direct_identify,
	.hold = ethosu_direct_hold,
	.release = ethosu_direct_release,
	.read = ethosu_direct_read,
	.is_still_idle = ethosu_direct_is_still_idle,
	.assign = ethosu_direct_assign,
	.leave = ethosu_direct_leave,
};
