// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following the jobs that NXP's firmware has been sent.
 *
 * An event counts the jobs that were submitted while it was enabled, as each ends.
 * Jobs run in order, so one begins when it is sent or at the reply before it. While
 * nothing counts, only that order is kept, with who sent each job and when.
 */

#include <linux/delay.h>

#include "../compat.h"
#include "../events.h"
#include "../jobs.h"
#include "../sampler/timer.h"
#include "../update.h"
#include "nxp_queue.h"
#include "nxp_totals.h"

/* How long unloading waits for replies that still hold our counts. */
#define DRAIN_MS	10000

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
	ethosu_nxp_prepare_samples(npu);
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
	ethosu_nxp_keep_samples(npu);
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

const char *ethosu_nxp_queue_start(struct ethosu_npu *npu)
{
	struct ethosu_nxp *nxp = npu->owner_data;

	INIT_LIST_HEAD(&nxp->jobs);
	INIT_LIST_HEAD(&nxp->spare);
	return ethosu_nxp_rpmsg_start(&listener, npu);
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

void ethosu_nxp_queue_stop(struct ethosu_npu *npu)
{
	unsigned long timeout = jiffies + msecs_to_jiffies(DRAIN_MS);
	struct ethosu_nxp *nxp = npu->owner_data;
	struct ethosu_nxp_job *job, *next;

	while (ethosu_nxp_owes_zeroes(npu) && time_before(jiffies, timeout))
		fsleep(USEC_PER_MSEC);
	ethosu_nxp_rpmsg_stop();

	list_splice(&nxp->jobs, &nxp->spare);
	list_for_each_entry_safe(job, next, &nxp->spare, node)
		kfree(job);
}
