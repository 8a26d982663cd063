/* SPDX-License-Identifier: GPL-2.0-only */
/* Events that are given each job's counts when it ends. */
#ifndef ETHOSU_PMU_ACCOUNTS_H
#define ETHOSU_PMU_ACCOUNTS_H

#include <linux/bitmap.h>
#include <linux/perf_event.h>

#include "npu.h"
#include "uapi/ethosu_pmu.h"

/* perf opens each event once for each thread of a process that is already running. */
#define ETHOSU_MAX_ACCOUNTS	512

/* The accounts that were enabled for a job's submitter. */
struct ethosu_payees {
	u64 last_serial;	/* of any account then, or 0 if there are no payees */
	DECLARE_BITMAP(accounts, ETHOSU_MAX_ACCOUNTS);
};

/* What is known of a job that has ended. */
struct ethosu_job_counts {
	u32 config[ETHOSU_PMU_MAX_COUNTERS];	/* 0 unless it was counted throughout */
	u64 counts[ETHOSU_PMU_MAX_COUNTERS];
	u64 cycles;
	u64 busy_ns;
	bool gap;
	bool displaced;				/* an event had no counter */
};

int ethosu_accounts_create(struct ethosu_npu *npu);
void ethosu_accounts_destroy(struct ethosu_npu *npu);

/* These need the NPU's lock. */
int ethosu_account_open(struct ethosu_npu *npu, struct perf_event *event);
void ethosu_account_close(struct ethosu_npu *npu, int account);
void ethosu_account_enable_for_all(struct ethosu_npu *npu, int account, bool enabled);
void ethosu_accounts_find_payees(struct ethosu_npu *npu, struct ethosu_payees *payees);
void ethosu_accounts_credit(struct ethosu_npu *npu, struct ethosu_payees *payees,
			    const struct ethosu_job_counts *job);

/* These need only that interrupts are off. */
void ethosu_account_enable_for_current(struct ethosu_npu *npu, int account, bool enabled);
void ethosu_account_show_gaps(struct ethosu_npu *npu, int account, struct perf_event *event);

#endif /* ETHOSU_PMU_ACCOUNTS_H */
