// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events that are given each job's counts when it ends: those of one process, and all
 * under an owner that tells counts only then. Which of them a job belongs to is settled
 * when it is submitted, since its process then sleeps, and may exit.
 */

#include <linux/math64.h>
#include <linux/percpu.h>

#include "accounts.h"
#include "compat.h"

struct ethosu_account {
	struct perf_event *event;
	u64 serial;		/* a job of the account that had this place before is not its own */
	u32 whole_jobs;
	atomic_t missed_jobs;	/* that perf has not yet been shown */
};

struct ethosu_account_set {
	DECLARE_BITMAP(bits, ETHOSU_MAX_ACCOUNTS);
};

struct ethosu_accounts {
	unsigned int count;
	u64 last_serial;
	struct ethosu_account_set for_all;
	struct ethosu_account_set __percpu *for_current;
	struct ethosu_account table[ETHOSU_MAX_ACCOUNTS];
};

int ethosu_accounts_create(struct ethosu_npu *npu)
{
	npu->accounts = kzalloc_obj(*npu->accounts, GFP_KERNEL);
	if (!npu->accounts)
		return -ENOMEM;

	npu->accounts->for_current = alloc_percpu(struct ethosu_account_set);
	return npu->accounts->for_current ? 0 : -ENOMEM;
}

void ethosu_accounts_destroy(struct ethosu_npu *npu)
{
	if (npu->accounts)
		free_percpu(npu->accounts->for_current);
	kfree(npu->accounts);
}

/* Returns the new account, which is not enabled, or -EMFILE. */
int ethosu_account_open(struct ethosu_npu *npu, struct perf_event *event)
{
	struct ethosu_accounts *accounts = npu->accounts;

	for (int i = 0; i < ETHOSU_MAX_ACCOUNTS; i++) {
		if (accounts->table[i].event)
			continue;
		accounts->table[i] = (struct ethosu_account) {
			.event = event,
			.serial = ++accounts->last_serial,
		};
		accounts->count++;
		return i;
	}
	return -EMFILE;
}

void ethosu_account_close(struct ethosu_npu *npu, int account)
{
	npu->accounts->table[account].event = NULL;
	npu->accounts->count--;
}

void ethosu_account_enable_for_all(struct ethosu_npu *npu, int account, bool enabled)
{
	__assign_bit(account, npu->accounts->for_all.bits, enabled);
}

/* By CPU and not by task, since perf may swap the events of a parent and its child. */
void ethosu_account_enable_for_current(struct ethosu_npu *npu, int account, bool enabled)
{
	__assign_bit(account, this_cpu_ptr(npu->accounts->for_current)->bits, enabled);
}

/* For the thread that is submitting a job. */
void ethosu_accounts_find_payees(struct ethosu_npu *npu, struct ethosu_payees *payees)
{
	struct ethosu_accounts *accounts = npu->accounts;

	payees->last_serial = 0;
	if (!accounts->count)
		return;

	bitmap_or(payees->accounts, accounts->for_all.bits,
		  this_cpu_ptr(accounts->for_current)->bits, ETHOSU_MAX_ACCOUNTS);
	payees->last_serial = accounts->last_serial;
}

/* Returns whether @count is the job's whole count. */
static bool ethosu_job_count(const struct ethosu_job_counts *job, u32 config, u64 *count)
{
	switch (config) {
	case ETHOSU_PMU_EVENT_GAPS:
		*count = job->gap || job->displaced;
		return true;
	case ETHOSU_PMU_EVENT_JOBS:
		*count = 1;
		return true;
	case ETHOSU_PMU_EVENT_BUSY_TIME:
		*count = job->busy_ns;
		return job->busy_ns || !job->gap;
	case EVENT_CYCLE:
		*count = job->cycles;
		return job->cycles && !job->gap;
	}

	for (int slot = 0; slot < ETHOSU_PMU_MAX_COUNTERS; slot++) {
		if (job->config[slot] == config) {
			*count = job->counts[slot];
			return !job->gap;
		}
	}
	*count = 0;
	return false;
}

/* Pays each of @payees once, and forgets them. */
void ethosu_accounts_credit(struct ethosu_npu *npu, struct ethosu_payees *payees,
			    const struct ethosu_job_counts *job)
{
	unsigned int index;

	if (!payees->last_serial)
		return;

	for_each_set_bit(index, payees->accounts, ETHOSU_MAX_ACCOUNTS) {
		struct ethosu_account *account = &npu->accounts->table[index];
		u64 count;

		if (!account->event || account->serial > payees->last_serial)
			continue;
		if (ethosu_job_count(job, account->event->attr.config, &count))
			WRITE_ONCE(account->whole_jobs, account->whole_jobs + 1);
		else
			atomic_inc(&account->missed_jobs);
		local64_add(count, &account->event->count);
	}
	payees->last_serial = 0;
}

/*
 * perf marks a count whose event ran for less time than it was enabled. So for each job
 * that was missed, @event gains an average job's share of enabled time. @event is the
 * account's own or one of its children, and is active on this CPU.
 */
void ethosu_account_show_gaps(struct ethosu_npu *npu, int account, struct perf_event *event)
{
	struct ethosu_account *entry = &npu->accounts->table[account];
	u64 share_ns;

	if (likely(!atomic_read(&entry->missed_jobs)))
		return;

	share_ns = div_u64(event->total_time_running, READ_ONCE(entry->whole_jobs) ?: 1);
	event->total_time_enabled += (share_ns + 1) * atomic_xchg(&entry->missed_jobs, 0);
}
