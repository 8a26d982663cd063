// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting under NXP's BSP, where firmware on a Cortex-M33 drives the NPU.
 *
 * The firmware programs all four counters for each job, with the events that the
 * request names, and returns their counts in its reply. So we put our events in the
 * places that the application left empty, and empty them again in the reply.
 *
 * An event counts the jobs that were submitted while it was enabled, as each ends.
 * Jobs run in order, so one begins when it is sent or at the reply before it. While
 * nothing counts, only that order is kept, with who sent each job and when.
 */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/sizes.h>

#include "../compat.h"
#include "../events.h"
#include "../jobs.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "identify.h"
#include "nxp_clock.h"
#include "nxp_job.h"
#include "power.h"

static bool firmware_owner;
module_param(firmware_owner, bool, 0444);
MODULE_PARM_DESC(firmware_owner, "On NXP's BSP, also read the NPU's registers for samples inside a job");

/* How long unloading waits for replies that still hold our counts. */
#define DRAIN_MS	10000

/* The owner's node describes none of this. The firmware chooses the SRAM. */
static const struct ethosu_nxp_soc {
	const char *compatible;
	phys_addr_t base;
	u32 config;
	u32 sram_bytes;
} socs[] = {
	{ "fsl,imx93", 0x4a900000, 0x10003008, 384 * SZ_1K },
};

struct ethosu_nxp {
	struct list_head jobs;		/* oldest first */
	struct list_head spare;		/* done with, and kept for the next requests */
	struct ethosu_nxp_job *running;	/* the oldest, if it is measured */
	struct ethosu_slots slots;
	/* The totals of all replies. Samples inside a job can take the snapshot past them. */
	u64 replied[NXP_NR_COUNTS];
	/* Where the running job counts each slot, and a mask that is 0 if it does not. */
	void __iomem *reg[NXP_COUNTERS];
	u32 mask[NXP_COUNTERS];
	struct ethosu_nxp_clock clock;
	u64 sample_ns;			/* of the last sample that might be of the next job, or 0 */
	u32 sample_cycles;
	bool listening;
	bool hidden;			/* jobs may run that we cannot see */
	bool expects_strays;		/* replies to requests from before anything counted */
	bool awake;			/* the firmware has set up the NPU, and keeps it powered */
	bool may_read;
};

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
	u32 count0 = ethosu_readl(npu, nxp->reg[0], &npu->last_read);
	u32 count1 = ethosu_readl(npu, nxp->reg[1], &npu->last_read);
	u32 qread = ethosu_read(npu, NPU_QREAD);
	u32 count2 = ethosu_readl(npu, nxp->reg[2], &npu->last_read);
	u32 count3 = ethosu_readl(npu, nxp->reg[3], &npu->last_read);
	u32 cycles = ethosu_pmu_read(npu, PMCCNTR_LO);

	/* The firmware has gone on to the next job, and its reply is on the way. */
	if (unlikely(cycles < nxp->sample_cycles)) {
		nxp->may_read = false;
		now->flags = ETHOSU_PMU_RECORD_UNREADABLE;
		now->status = 0;
		now->qread = 0;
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

static __flatten u32 ethosu_nxp_read(struct ethosu_npu *npu, enum ethosu_check check)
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
static void ethosu_nxp_note_counted(struct ethosu_npu *npu)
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

static void ethosu_nxp_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots, u32 changed)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	/* The rate may have changed while nothing counted. */
	if (!npu->state->active) {
		ethosu_nxp_clock_reset(&nxp->clock);
		ethosu_nxp_note_clock(npu);
	}
	nxp->slots = *slots;
	ethosu_nxp_note_counted(npu);
}

static bool ethosu_nxp_samples_ran_ahead(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	for (int slot = 0; slot < NXP_NR_COUNTS; slot++)
		if (*ethosu_nxp_total(npu->state, slot) != nxp->replied[slot])
			return true;
	return false;
}

/* Begins the oldest job, if there is one. None may be running. */
static void ethosu_nxp_begin_next(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = list_first_entry_or_null(&nxp->jobs, typeof(*job), node);
	struct ethosu_state *state = npu->state;

	nxp->running = job && job->measured && state->active ? job : NULL;
	if (state->active) {
		ethosu_nxp_note_counted(npu);
		ethosu_update_setup(npu);
	}
	if (!job)
		return;

	if (!nxp->running)
		job->info.flags |= ETHOSU_PMU_INFERENCE_EARLY;
	else if (ethosu_nxp_samples_ran_ahead(npu))
		job->info.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	ethosu_job_begin(npu, &job->info, &state->now);

	nxp->sample_ns = 0;
	nxp->sample_cycles = 0;
	nxp->may_read = nxp->running && npu->board.regs && nxp->awake && job->counts_cycles;
	for (int slot = 0; nxp->may_read && slot < NXP_COUNTERS; slot++) {
		nxp->reg[slot] = npu->board.pmu_regs + PMEVCNTR(job->counter[slot]);
		nxp->mask[slot] = job->config[slot] ? U32_MAX : 0;
	}
}

static struct ethosu_nxp_job *ethosu_nxp_oldest(struct ethosu_nxp *nxp)
{
	return list_first_entry(&nxp->jobs, struct ethosu_nxp_job, node);
}

static void ethosu_nxp_end_oldest(struct ethosu_npu *npu, u32 flags)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = ethosu_nxp_oldest(nxp);

	ethosu_job_end(npu, flags, job->network, &npu->state->now);
	list_move(&job->node, &nxp->spare);
	nxp->may_read = false;
	ethosu_nxp_begin_next(npu);
}

/* For the oldest job. Counts were exact until it began, whatever has been read since. */
static void ethosu_nxp_report_gap(struct ethosu_npu *npu, u32 cause)
{
	npu->state->checked_ns = npu->state->job.begin_ns;
	ethosu_report_gap(npu, cause);
}

static void ethosu_nxp_credit_oldest(struct ethosu_npu *npu, struct ethosu_job_counts *counts)
{
	struct ethosu_nxp_job *job = ethosu_nxp_oldest(npu->owner_data);
	struct ethosu_state *state = npu->state;

	counts->busy_ns = state->now.time_ns - state->job.begin_ns;
	counts->displaced = job->displaced;
	ethosu_for_each_slot(slot, job->displaced)
		state->displaced_ns[slot] += counts->busy_ns;
	ethosu_accounts_credit(npu, &job->payees, counts);
}

/* Forgets the oldest job. With a @cause it may have run, and its counts will never be known. */
static void ethosu_nxp_lose_oldest(struct ethosu_npu *npu, u32 cause)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (cause && ethosu_nxp_oldest(nxp)->measured) {
		ethosu_nxp_report_gap(npu, cause);
		ethosu_nxp_credit_oldest(npu, &(struct ethosu_job_counts) { .gap = true });
	}
	for (int slot = 0; slot < NXP_NR_COUNTS; slot++)
		nxp->replied[slot] = *ethosu_nxp_total(npu->state, slot);
	ethosu_nxp_end_oldest(npu, ETHOSU_PMU_INFERENCE_FAILED);
}

/* Requests come one at a time, and only they take from the spare jobs. */
static bool ethosu_nxp_add_spare(struct ethosu_npu *npu)
{
	struct ethosu_nxp_job *job = kzalloc_obj(*job, GFP_KERNEL);
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags;

	if (!job)
		return false;

	flags = ethosu_lock(npu);
	list_add(&job->node, &nxp->spare);
	ethosu_unlock(npu, flags);
	return true;
}

static void ethosu_nxp_request(void *data, struct ethosu_nxp_request *request, u32 type)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_state *state = npu->state;
	struct ethosu_nxp_job *job;
	unsigned long flags;

	/* If this fails, the reply comes as a surprise, and that is a gap. */
	if (list_empty(&nxp->spare) && !ethosu_nxp_add_spare(npu))
		return;

	flags = ethosu_lock(npu);
	job = list_first_entry(&nxp->spare, typeof(*job), node);
	list_move_tail(&job->node, &nxp->jobs);
	job->id = request->id;
	job->network = request->network.address;
	memset_startat(job, 0, measured);
	ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);
	ethosu_job_note_submitter(&job->info, state->now.time_ns);
	ethosu_accounts_find_payees(npu, &job->payees);

	if (state->active)
		ethosu_nxp_job_add_events(job, &nxp->slots, request, type);
	if (list_is_singular(&nxp->jobs))
		ethosu_nxp_begin_next(npu);
	if (state->active)
		ethosu_events_next_turn(npu);
	ethosu_unlock_and_kick(npu, flags);
}

/* For a job that never ran, so that nothing was lost. */
static void ethosu_nxp_withdraw(struct ethosu_npu *npu, struct ethosu_nxp_job *job)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (list_is_first(&job->node, &nxp->jobs))
		ethosu_nxp_lose_oldest(npu, 0);
	else
		list_move(&job->node, &nxp->spare);
}

static void ethosu_nxp_unsent(void *data, u64 id)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_nxp_job *job = list_last_entry(&nxp->jobs, typeof(*job), node);

	if (!list_empty(&nxp->jobs) && job->id == id) {
		ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);
		ethosu_nxp_withdraw(npu, job);
	}
	ethosu_unlock_and_kick(npu, flags);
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
static u32 ethosu_nxp_add_to_totals(struct ethosu_npu *npu, const struct ethosu_job_counts *counts)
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
static void ethosu_nxp_measure_clock(struct ethosu_npu *npu, const struct ethosu_nxp_job *job,
				     u64 cycles)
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

/* Takes the counts of the oldest job, which was measured and has succeeded. Returns its flags. */
static u32 ethosu_nxp_count_oldest(struct ethosu_npu *npu, const struct ethosu_nxp_reply *reply)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = ethosu_nxp_oldest(nxp);
	struct ethosu_state *state = npu->state;
	struct ethosu_job_counts counts = {};
	u64 gaps = state->gaps;

	if (!ethosu_nxp_job_take_counts(job, reply, &counts))
		ethosu_nxp_report_gap(npu, ETHOSU_PMU_GAP_FOREIGN);

	/* A reset just before or after the job wipes the PMU, and the firmware does not notice. */
	if (job->counts_cycles && !counts.cycles)
		ethosu_nxp_report_gap(npu, ETHOSU_PMU_GAP_RESET);

	/* The event counters have 32 bits. A cycle takes a nanosecond or more. */
	if ((counts.cycles ?: state->now.time_ns - state->job.begin_ns) > U32_MAX)
		ethosu_nxp_report_gap(npu, ETHOSU_PMU_GAP_LATE);

	counts.gap = state->gaps != gaps;
	ethosu_nxp_credit_oldest(npu, &counts);
	if (job != nxp->running)
		return 0;

	ethosu_nxp_measure_clock(npu, job, counts.cycles);
	return ethosu_nxp_add_to_totals(npu, &counts);
}

static struct ethosu_nxp_job *ethosu_nxp_find_job(struct ethosu_nxp *nxp, u64 id)
{
	struct ethosu_nxp_job *job;

	list_for_each_entry(job, &nxp->jobs, node)
		if (job->id == id)
			return job;
	return NULL;
}

static void ethosu_nxp_finish(struct ethosu_npu *npu, struct ethosu_nxp_job *job,
			      const struct ethosu_nxp_reply *reply)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (reply->status == NXP_STATUS_REJECTED) {
		ethosu_nxp_withdraw(npu, job);
		return;
	}

	/* Replies come in order, so those of any older jobs have been lost. */
	nxp->expects_strays = false;
	while (!list_is_first(&job->node, &nxp->jobs))
		ethosu_nxp_lose_oldest(npu, ETHOSU_PMU_GAP_FOREIGN);

	if (reply->status == NXP_STATUS_OK) {
		nxp->awake = true;
		ethosu_nxp_end_oldest(npu, job->measured ? ethosu_nxp_count_oldest(npu, reply) : 0);
		return;
	}
	nxp->awake = false;
	ethosu_nxp_lose_oldest(npu, ETHOSU_PMU_GAP_RESET);
}

static void ethosu_nxp_reply(void *data, struct ethosu_nxp_reply *reply)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_nxp_job *job = ethosu_nxp_find_job(nxp, reply->id);

	/* The registers still show how this job ended only if no other is queued. */
	nxp->may_read &= job && reply->status == NXP_STATUS_OK && list_is_singular(&nxp->jobs);
	ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);
	if (job) {
		ethosu_nxp_finish(npu, job, reply);
		ethosu_nxp_job_hide_counts(job, reply);
	} else if (!nxp->expects_strays) {
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_FOREIGN);
	} else if (nxp->running) {
		/* It began only now, and its time includes the wait. */
		npu->state->job.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	}
	ethosu_unlock_and_kick(npu, flags);
}

static void ethosu_nxp_news(void *data, enum ethosu_nxp_news news)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);

	nxp->awake = false;
	nxp->may_read = false;
	if (news != NXP_POWER_CHANGE && news != NXP_MESSAGE_MISSED)
		nxp->hidden = news == NXP_CHANNEL_HIDDEN;
	ethosu_update_for_job(npu, ETHOSU_CHECK_FULL);

	if (news == NXP_MESSAGE_MISSED)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_FOREIGN);
	/* The firmware outlives our view of the channel, and may still take a request. */
	if (news == NXP_CHANNEL_GONE)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_GATED);
	if (news == NXP_CHANNEL_FOUND)
		nxp->expects_strays = !npu->state->active;
	while ((news == NXP_CHANNEL_FOUND || news == NXP_CHANNEL_GONE) && !list_empty(&nxp->jobs))
		ethosu_nxp_lose_oldest(npu, ETHOSU_PMU_GAP_GATED);
	ethosu_unlock_and_kick(npu, flags);
}

static const struct ethosu_nxp_listener listener = {
	.request = ethosu_nxp_request,
	.unsent = ethosu_nxp_unsent,
	.reply = ethosu_nxp_reply,
	.news = ethosu_nxp_news,
};

static const struct ethosu_nxp_soc *ethosu_nxp_find_soc(void)
{
	for (int i = 0; i < ARRAY_SIZE(socs); i++)
		if (of_machine_is_compatible(socs[i].compatible))
			return &socs[i];
	return NULL;
}

static int ethosu_nxp_identify(struct ethosu_npu *npu)
{
	const struct ethosu_nxp_soc *soc = ethosu_nxp_find_soc();
	struct ethosu_nxp *nxp = npu->owner_data;
	const char *fault;

	if (nxp->listening)
		return 0;
	if (!soc)
		return ethosu_identify_refuse(npu, "firmware drives it, and this SoC is not known");
	if (firmware_owner && ethosu_identify_map(npu, soc->base, SZ_4K))
		return -ENOMEM;

	ethosu_identify_set_product(npu, soc->config);
	npu->board.sram_bytes = soc->sram_bytes;
	npu->board.samples_in_jobs = firmware_owner;
	npu->board.firmware_trace = true;
	npu->board.counts_at_end = true;
	npu->board.counts_jobs = true;
	npu->board.times_jobs = true;
	npu->state->exact_jobs = true;
	ethosu_nxp_clock_reset(&nxp->clock);
	ethosu_nxp_note_clock(npu);

	fault = ethosu_nxp_rpmsg_start(&listener, npu);
	if (fault)
		return ethosu_identify_refuse(npu, fault);
	nxp->listening = true;
	return 0;
}

static int ethosu_nxp_create(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = kzalloc_obj(*nxp, GFP_KERNEL);

	if (!nxp)
		return -ENOMEM;

	INIT_LIST_HEAD(&nxp->jobs);
	INIT_LIST_HEAD(&nxp->spare);
	npu->owner_data = nxp;
	return 0;
}

static bool ethosu_nxp_owes_zeroes(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_nxp_job *job;
	bool owes = false;

	list_for_each_entry(job, &nxp->jobs, node)
		owes |= job->lent;
	ethosu_unlock(npu, flags);
	return owes;
}

static void ethosu_nxp_destroy(struct ethosu_npu *npu)
{
	unsigned long timeout = jiffies + msecs_to_jiffies(DRAIN_MS);
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job, *next;

	if (nxp->listening) {
		while (ethosu_nxp_owes_zeroes(npu) && time_before(jiffies, timeout))
			fsleep(USEC_PER_MSEC);
		ethosu_nxp_rpmsg_stop();
	}
	list_splice(&nxp->jobs, &nxp->spare);
	list_for_each_entry_safe(job, next, &nxp->spare, node)
		kfree(job);
	kfree(nxp);
}

const struct ethosu_owner ethosu_nxp_owner = {
	.name = "firmware",
	.create = ethosu_nxp_create,
	.destroy = ethosu_nxp_destroy,
	.identify = ethosu_nxp_identify,
	.read = ethosu_nxp_read,
	.assign = ethosu_nxp_assign,
};
