// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting under NXP's BSP, where firmware on a Cortex-M33 drives the NPU.
 *
 * The firmware programs all four counters for each job, with the events that the
 * request names, and returns their counts in its reply. So we put our events in the
 * places that the application left empty, and empty them again in the reply.
 *
 * An event counts the jobs that were submitted while it was enabled, as each ends.
 * Jobs run in order, so one begins when it is sent or at the reply before it.
 */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/sizes.h>

#include "../compat.h"
#include "../events.h"
#include "../sampler/jobs.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "identify.h"
#include "nxp_job.h"
#include "power.h"

static bool firmware_owner;
module_param(firmware_owner, bool, 0444);
MODULE_PARM_DESC(firmware_owner, "On NXP's BSP, also read the NPU's registers for samples inside a job");

/* How long unloading waits for replies that still hold our counts. */
#define DRAIN_MS	10000

/* The owner's node describes none of this. The firmware chooses the clock and the SRAM. */
static const struct ethosu_nxp_soc {
	const char *compatible;
	phys_addr_t base;
	u32 config;
	u32 clock_hz;
	u32 sram_bytes;
} socs[] = {
	{ "fsl,imx93", 0x4a900000, 0x10003008, 1000000000, 384 * SZ_1K },
};

struct ethosu_nxp {
	struct list_head jobs;		/* oldest first */
	struct list_head done;		/* kfree() may not be called under a raw lock */
	struct ethosu_nxp_job *running;	/* the oldest, if it is measured */
	struct ethosu_slots slots;
	/* The totals of all replies. Samples inside a job can take the snapshot past them. */
	u64 replied[NXP_NR_COUNTS];
	/* Where the running job counts each slot, and a mask that is 0 if it does not. */
	void __iomem *reg[NXP_COUNTERS];
	u32 mask[NXP_COUNTERS];
	u64 begin_ns;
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
	u32 count0 = readl_relaxed(nxp->reg[0]);
	u32 count1 = readl_relaxed(nxp->reg[1]);
	u32 qread = ethosu_read(npu, NPU_QREAD);
	u32 count2 = readl_relaxed(nxp->reg[2]);
	u32 count3 = readl_relaxed(nxp->reg[3]);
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
		now->status = ethosu_read(npu, NPU_STATUS);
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

static void ethosu_nxp_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots, u32 changed)
{
	struct ethosu_nxp *nxp = npu->owner_data;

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

/* Begins the oldest job, if there is one and it is measured. None may be running. */
static void ethosu_nxp_begin_next(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = list_first_entry_or_null(&nxp->jobs, typeof(*job), node);

	nxp->running = job && job->measured && npu->state->active ? job : NULL;
	ethosu_nxp_note_counted(npu);
	ethosu_update_setup(npu);
	if (!nxp->running)
		return;

	if (ethosu_nxp_samples_ran_ahead(npu))
		job->info.flags |= ETHOSU_PMU_INFERENCE_UNSEPARATED;
	ethosu_job_begin(npu, &job->info);
	nxp->begin_ns = npu->state->now.time_ns;
	nxp->sample_ns = 0;
	nxp->sample_cycles = 0;
	nxp->may_read = npu->board.regs && nxp->awake && job->counts_cycles;
	for (int slot = 0; nxp->may_read && slot < NXP_COUNTERS; slot++) {
		nxp->reg[slot] = npu->board.pmu_regs + PMEVCNTR(job->counter[slot]);
		nxp->mask[slot] = job->config[slot] ? U32_MAX : 0;
	}
}

/* Counts were exact until this job began, whatever has been read since. */
static void ethosu_nxp_report_gap(struct ethosu_npu *npu, const struct ethosu_nxp_job *job,
				  u32 cause)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (!job->measured)
		return;
	npu->state->checked_ns = job == nxp->running ? nxp->begin_ns : job->info.queued_ns;
	ethosu_report_gap(npu, cause);
}

/* Forgets the oldest job, whose counts will never be known. */
static void ethosu_nxp_lose_oldest(struct ethosu_npu *npu, u32 cause)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = list_first_entry(&nxp->jobs, typeof(*job), node);

	if (cause)
		ethosu_nxp_report_gap(npu, job, cause);
	if (job == nxp->running) {
		ethosu_job_end(npu, ETHOSU_PMU_INFERENCE_FAILED, job->network);
		for (int slot = 0; slot < NXP_NR_COUNTS; slot++)
			nxp->replied[slot] = *ethosu_nxp_total(npu->state, slot);
	}
	list_move(&job->node, &nxp->done);
	nxp->may_read = false;
	ethosu_nxp_begin_next(npu);
}

static void ethosu_nxp_request(void *data, struct ethosu_nxp_request *request, u32 type)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned int room = 2 * NXP_NR_COUNTS;
	struct ethosu_nxp_job *job;
	unsigned long flags;

	for (;;) {
		/* If this fails, the reply comes as a surprise, and that is a gap. */
		job = kzalloc(struct_size(job, events, room), GFP_KERNEL);
		if (!job)
			return;

		flags = ethosu_lock(npu);
		job->nr_events = ethosu_nxp_job_list_events(job, npu, room);
		if (job->nr_events <= room)
			break;
		ethosu_unlock(npu, flags);
		room = 2 * job->nr_events;
		kfree(job);
	}

	job->id = request->id;
	job->network = request->network.address;
	list_add_tail(&job->node, &nxp->jobs);
	if (npu->state->active) {
		ethosu_job_note_submitter(&job->info);
		ethosu_nxp_job_add_events(job, &nxp->slots, request, type);
		ethosu_update_if_active(npu);
		if (list_is_singular(&nxp->jobs))
			ethosu_nxp_begin_next(npu);
		ethosu_events_next_turn(npu);
	}
	ethosu_unlock_and_kick(npu, flags);
}

/* Frees the jobs that are done with, too. */
static void ethosu_nxp_unlock(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job, *next;
	LIST_HEAD(done);

	list_splice_init(&nxp->done, &done);
	ethosu_unlock_and_kick(npu, flags);
	list_for_each_entry_safe(job, next, &done, node)
		kfree(job);
}

/* For a job that never ran, so that nothing was lost. */
static void ethosu_nxp_withdraw(struct ethosu_npu *npu, struct ethosu_nxp_job *job)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	if (list_is_first(&job->node, &nxp->jobs))
		ethosu_nxp_lose_oldest(npu, 0);
	else
		list_move(&job->node, &nxp->done);
}

static void ethosu_nxp_unsent(void *data, u64 id)
{
	struct ethosu_npu *npu = data;
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_nxp_job *job = list_last_entry(&nxp->jobs, typeof(*job), node);

	if (!list_empty(&nxp->jobs) && job->id == id) {
		ethosu_update_if_active(npu);
		ethosu_nxp_withdraw(npu, job);
	}
	ethosu_nxp_unlock(npu, flags);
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

static void ethosu_nxp_end_running(struct ethosu_npu *npu, const u64 *counts)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_state *state = npu->state;
	bool separate;

	for (int slot = 0; slot < NXP_NR_COUNTS; slot++) {
		nxp->replied[slot] += counts[slot];
		ethosu_nxp_raise(ethosu_nxp_total(state, slot), nxp->replied[slot]);
	}
	separate = !ethosu_nxp_samples_ran_ahead(npu) &&
		   ethosu_nxp_last_sample_fits(npu, counts[NXP_CYCLES]);

	if (!(state->now.flags & ETHOSU_PMU_RECORD_UNREADABLE) && !npu->board.config) {
		npu->board.id = ethosu_read(npu, NPU_ID);
		npu->board.config = ethosu_read(npu, NPU_CONFIG);
	}
	ethosu_job_end(npu, separate ? 0 : ETHOSU_PMU_INFERENCE_UNSEPARATED,
		       nxp->running->network);
}

/* Takes the counts of the oldest job, which has succeeded. */
static void ethosu_nxp_count_oldest(struct ethosu_npu *npu, const struct ethosu_nxp_reply *reply)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job = list_first_entry(&nxp->jobs, typeof(*job), node);
	u64 counts[NXP_NR_COUNTS], length;

	if (!ethosu_nxp_job_take_counts(job, reply, counts))
		ethosu_nxp_report_gap(npu, job, ETHOSU_PMU_GAP_FOREIGN);

	/* A reset just before or after the job wipes the PMU, and the firmware does not notice. */
	if (job->counts_cycles && !counts[NXP_CYCLES])
		ethosu_nxp_report_gap(npu, job, ETHOSU_PMU_GAP_RESET);

	/* The event counters have 32 bits. A cycle takes a nanosecond or more. */
	length = counts[NXP_CYCLES];
	if (!job->counts_cycles && job == nxp->running)
		length = npu->state->now.time_ns - nxp->begin_ns;
	if (length > U32_MAX)
		ethosu_nxp_report_gap(npu, job, ETHOSU_PMU_GAP_LATE);

	if (job == nxp->running)
		ethosu_nxp_end_running(npu, counts);
	list_move(&job->node, &nxp->done);
	nxp->may_read = false;
	nxp->awake = true;
	ethosu_nxp_begin_next(npu);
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
		ethosu_nxp_count_oldest(npu, reply);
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
	ethosu_update_if_active(npu);
	if (job) {
		ethosu_nxp_finish(npu, job, reply);
		ethosu_nxp_job_hide_counts(job, reply);
	} else if (!nxp->expects_strays) {
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_FOREIGN);
	} else if (nxp->running) {
		/* It began only now, and its time includes the wait. */
		ethosu_job_add_flags(npu, ETHOSU_PMU_INFERENCE_UNSEPARATED);
	}
	ethosu_nxp_unlock(npu, flags);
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
	ethosu_update_if_active(npu);

	if (news == NXP_MESSAGE_MISSED)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_FOREIGN);
	/* The firmware outlives our view of the channel, and may still take a request. */
	if (news == NXP_CHANNEL_GONE)
		ethosu_report_gap(npu, ETHOSU_PMU_GAP_GATED);
	if (news == NXP_CHANNEL_FOUND)
		nxp->expects_strays = !npu->state->active;
	while ((news == NXP_CHANNEL_FOUND || news == NXP_CHANNEL_GONE) && !list_empty(&nxp->jobs))
		ethosu_nxp_lose_oldest(npu, ETHOSU_PMU_GAP_GATED);
	ethosu_nxp_unlock(npu, flags);
}

static const struct ethosu_nxp_listener listener = {
	.request = ethosu_nxp_request,
	.unsent = ethosu_nxp_unsent,
	.reply = ethosu_nxp_reply,
	.news = ethosu_nxp_news,
};

static void ethosu_nxp_forget_event(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_nxp *nxp = npu->owner_data;
	unsigned long flags = ethosu_lock(npu);
	struct ethosu_nxp_job *job;

	list_for_each_entry(job, &nxp->jobs, node)
		for (unsigned int i = 0; i < job->nr_events; i++)
			if (job->events[i] == event)
				job->events[i] = NULL;
	ethosu_unlock(npu, flags);
}

static bool ethosu_nxp_reports_jobs(void)
{
	return true;
}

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
	npu->state->clock_hz = soc->clock_hz;
	npu->state->exact_jobs = true;

	fault = ethosu_nxp_rpmsg_start(&listener, npu);
	if (fault)
		return ethosu_identify_refuse(npu, fault);
	nxp->listening = true;
	return 0;
}

static int ethosu_nxp_create(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = kzalloc_obj(*nxp);

	if (!nxp)
		return -ENOMEM;

	INIT_LIST_HEAD(&nxp->jobs);
	INIT_LIST_HEAD(&nxp->done);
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

	if (nxp->listening) {
		while (ethosu_nxp_owes_zeroes(npu) && time_before(jiffies, timeout))
			fsleep(USEC_PER_MSEC);
		ethosu_nxp_rpmsg_stop();
		/* Frees what a last sender has left. */
		ethosu_nxp_news(npu, NXP_CHANNEL_GONE);
	}
	kfree(nxp);
}

const struct ethosu_owner ethosu_nxp_owner = {
	.name = "firmware",
	.create = ethosu_nxp_create,
	.destroy = ethosu_nxp_destroy,
	.identify = ethosu_nxp_identify,
	.reports_jobs = ethosu_nxp_reports_jobs,
	.forget_event = ethosu_nxp_forget_event,
	.read = ethosu_nxp_read,
	.assign = ethosu_nxp_assign,
};
