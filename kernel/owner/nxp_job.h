/* SPDX-License-Identifier: GPL-2.0-only */
/* One request to NXP's firmware: the events that we add to it, and the counts in its reply. */
#ifndef ETHOSU_PMU_OWNER_NXP_JOB_H
#define ETHOSU_PMU_OWNER_NXP_JOB_H

#include "../accounts.h"
#include "../slots.h"
#include "nxp_rpmsg.h"

/* The cycle counter's place among a job's counts. */
#define NXP_CYCLES	NXP_COUNTERS
#define NXP_NR_COUNTS	(NXP_COUNTERS + 1)

/* A request that has had no reply. */
struct ethosu_nxp_job {
	struct list_head node;
	u64 id;
	struct ethosu_pmu_inference info;
	u32 network;
	struct ethosu_payees payees;

	/* The rest is zeroes unless an event was enabled when it was sent. */
	bool measured;
	bool counts_cycles;
	bool is_operator;
	u32 config[NXP_COUNTERS];	/* what it counts for each of our slots, or 0 */
	u8 counter[NXP_COUNTERS];	/* and in which of the firmware's counters */
	u8 sent[NXP_COUNTERS];		/* the events in the request */
	u8 lent;			/* the counters that we filled in, and BIT(NXP_CYCLES) */
	u8 displaced;			/* our slots for which no counter was left */
};

void ethosu_nxp_job_add_events(struct ethosu_nxp_job *job, const struct ethosu_slots *slots,
			       struct ethosu_nxp_request *request, u32 type);
bool ethosu_nxp_job_take_counts(const struct ethosu_nxp_job *job,
				const struct ethosu_nxp_reply *reply,
				struct ethosu_job_counts *counts);
void ethosu_nxp_job_hide_counts(const struct ethosu_nxp_job *job, struct ethosu_nxp_reply *reply);

#endif /* ETHOSU_PMU_OWNER_NXP_JOB_H */
