// SPDX-License-Identifier: GPL-2.0-only
/*
 * The totals and the clock rate under NXP's firmware. Both come from its replies. With
 * firmware_owner, samples of the registers move the totals on while a job runs.
 */

#include "../compat.h"
#include "../update.h"
#include "nxp_totals.h"
#include "power.h"

static u64 *ethosu_nxp_total(struct ethosu_state *state, unsigned int slot)
{
	return slot == NXP_CYCLES ? &state->now.cycles : &state->now.counts[slot];
}

/* Totals never fall, even if a sample has taken counts from the next job by mistake. */
static void ethosu_nxp_raise(u64 *total, u64 value)
{
	*total = max(*total, value);
}

static __always_inline void ethosu_nxp_raise_slot(struct ethosu_snapshot *now,
						  const struct ethosu_nxp *nxp, int slot, u32 count)
{
	ethosu_nxp_raise(&now->counts[slot], nxp->replied[slot] + (count & nxp->mask[slot]));
}

/* The counters hold a job's counts only while it runs, and nothing else is ever read. */
static void ethosu_nxp_sample(struct ethosu_npu *npu, struct ethosu_nxp *nxp)
{
	struct ethosu_snapshot *now = &npu->state->now;
	u32 last = npu->last_read;
	u32 count0 = ethosu_readl(npu, nxp->reg[0], &last);
	u32 count1 = ethosu_readl(npu, nxp->reg[1], &last);
	u32 qread = ethosu_readl(npu, npu->board.regs + NPU_QREAD, &last);
	u32 count2 = ethosu_readl(npu, nxp->reg[2], &last);
	u32 count3 = ethosu_readl(npu, nxp->reg[3], &last);
	u32 cycles = ethosu_readl(npu, npu->board.pmu_regs + PMCCNTR_LO, &last);

	now->status = ethosu_read_status(npu, now->status);
	/* The firmware has gone on to the next job, and its reply is on the way. */
	if (unlikely(cycles < nxp->sample_cycles)) {
		nxp->may_read = false;
		now->flags = ETHOSU_PMU_RECORD_UNREADABLE;
		now->status = 0;
		now->qread = 0;
		return;
	}
	/* The job ended during the reads. The counters run on after the firmware has read them. */
	if (unlikely(!(now->status & STATUS_RUNNING))) {
		now->qread = ethosu_read(npu, NPU_QREAD);
		return;
	}

	nxp->sample_cycles = cycles;
	if (unlikely(!list_is_singular(&nxp->jobs)))
		nxp->sample_ns = now->time_ns;
	now->qread = qread;
	ethosu_nxp_raise(&now->cycles, nxp->replied[NXP_CYCLES] + cycles);
	ethosu_nxp_raise_slot(now, nxp, 0, count0);
	ethosu_nxp_raise_slot(now, nxp, 1, count1);
	ethosu_nxp_raise_slot(now, nxp, 2, count2);
	ethosu_nxp_raise_slot(now, nxp, 3, count3);
}

__flatten u32 ethosu_nxp_read(struct ethosu_npu *npu, enum ethosu_check check)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_state *state = npu->state;
	struct ethosu_snapshot *now = &state->now;

	state->use = ETHOSU_OURS;
	if (nxp->may_read && ethosu_runtime_pm_is_active_or_unused(npu)) {
		now->flags = 0;
		now->status = ethosu_read_status(npu, now->status);
		if (now->status & STATUS_RUNNING)
			ethosu_nxp_sample(npu, nxp);
		else
			now->qread = ethosu_read(npu, NPU_QREAD);
		return 0;
	}

	now->flags = ETHOSU_PMU_RECORD_UNREADABLE;
	now->status = 0;
	now->qread = 0;
	if (likely(!nxp->hidden))
		return 0;

	state->use = ETHOSU_FOREIGN;
	now->flags |= ETHOSU_PMU_RECORD_IN_GAP;
	return ETHOSU_PMU_GAP_FOREIGN;
}

/* The records follow the events of the running job, or else those that the next will have. */
void ethosu_nxp_note_counted(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	const u32 *config = nxp->running ? nxp->running->config : nxp->slots.config;
	struct ethosu_state *state = npu->state;

	for (int slot = 0; slot < NXP_COUNTERS; slot++) {
		if (state->counted[slot] == config[slot])
			continue;
		/* No later reply can make up for what a sample took by mistake. */
		if (nxp->replied[slot] != state->now.counts[slot] && state->active)
			ethosu_report_gap(npu, ETHOSU_PMU_GAP_ZEROED);
		nxp->replied[slot] = state->now.counts[slot];
		state->counted[slot] = config[slot];
	}
	state->displaced = state->active && nxp->running && nxp->running->displaced;
}

static void ethosu_nxp_note_clock(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	const struct ethosu_nxp_rates *fit = &nxp->clock.fit;
	struct ethosu_state *state = npu->state;
	u32 flags = fit->least_hz == fit->most_hz ? ETHOSU_PMU_SETUP_CLOCK_MEASURED :
						    ETHOSU_PMU_SETUP_CLOCK_AT_MOST;

	state->setup_changed |= state->clock_hz != fit->most_hz || state->clock_flags != flags;
	state->clock_hz = fit->most_hz;
	state->clock_flags = flags;
}

void ethosu_nxp_forget_clock(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	ethosu_nxp_clock_reset(&nxp->clock);
	ethosu_nxp_note_clock(npu);
}

void ethosu_nxp_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots, u32 changed)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	/* The rate may have changed while nothing counted. */
	if (!npu->state->active)
		ethosu_nxp_forget_clock(npu);
	nxp->slots = *slots;
	ethosu_nxp_note_counted(npu);
}

bool ethosu_nxp_samples_ran_ahead(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	for (int slot = 0; slot < NXP_NR_COUNTS; slot++)
		if (*ethosu_nxp_total(npu->state, slot) != nxp->replied[slot])
			return true;
	return false;
}

/* For a job that will have no counts: what samples have seen of it stays. */
void ethosu_nxp_keep_samples(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	for (int slot = 0; slot < NXP_NR_COUNTS; slot++)
		nxp->replied[slot] = *ethosu_nxp_total(npu->state, slot);
}

/* For a job that begins. */
void ethosu_nxp_prepare_samples(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	const struct ethosu_nxp_job *job = nxp->running;

	nxp->sample_ns = 0;
	nxp->sample_cycles = 0;
	nxp->may_read = job && npu->board.regs && nxp->awake && job->counts_cycles;
	for (int slot = 0; nxp->may_read && slot < NXP_COUNTERS; slot++) {
		nxp->reg[slot] = npu->board.pmu_regs + PMEVCNTR(job->counter[slot]);
		nxp->mask[slot] = job->config[slot] ? U32_MAX : 0;
	}
}

/* With a job queued behind this one, its last sample must fit between its start and its end. */
static bool ethosu_nxp_last_sample_fits(struct ethosu_npu *npu, u64 cycles)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	const struct ethosu_state *state = npu->state;
	u64 since_ns = state->now.time_ns - nxp->sample_ns;

	return !nxp->sample_ns ||
	       cycles - nxp->sample_cycles <= mul_u64_u32_div(since_ns, state->clock_hz,
							      NSEC_PER_SEC);
}

/* Adds the running job's counts to the totals. Returns its flags. */
u32 ethosu_nxp_add_to_totals(struct ethosu_npu *npu, const struct ethosu_job_counts *counts)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_state *state = npu->state;

	for (int slot = 0; slot < NXP_NR_COUNTS; slot++) {
		nxp->replied[slot] += slot == NXP_CYCLES ? counts->cycles : counts->counts[slot];
		ethosu_nxp_raise(ethosu_nxp_total(state, slot), nxp->replied[slot]);
	}

	if (!(state->now.flags & ETHOSU_PMU_RECORD_UNREADABLE) && !npu->board.config) {
		npu->board.id = ethosu_read(npu, NPU_ID);
		npu->board.config = ethosu_read(npu, NPU_CONFIG);
	}
	if (ethosu_nxp_samples_ran_ahead(npu) || !ethosu_nxp_last_sample_fits(npu, counts->cycles))
		return ETHOSU_PMU_INFERENCE_UNSEPARATED;
	return 0;
}

/* Before the job's END, so that the rate that it shows applies to it. */
void ethosu_nxp_measure_clock(struct ethosu_npu *npu, const struct ethosu_nxp_job *job, u64 cycles)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	const struct ethosu_state *state = npu->state;
	const struct ethosu_nxp_timing timing = {
		.cycles = cycles,
		.sent_ns = job->info.queued_ns,
		.begin_ns = state->job.begin_ns,
		.reply_ns = state->now.time_ns,
		.is_operator = job->is_operator,
	};

	if (!cycles || state->job.flags)
		return;

	ethosu_nxp_clock_add(&nxp->clock, &timing);
	ethosu_nxp_note_clock(npu);
	if (state->setup_changed)
		ethosu_update_setup(npu);
}
