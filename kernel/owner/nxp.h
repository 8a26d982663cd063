/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of NXP's owner share. nxp_queue.c has the jobs, and nxp_totals.c the rest. */
#ifndef ETHOSU_PMU_OWNER_NXP_H
#define ETHOSU_PMU_OWNER_NXP_H

#include "nxp_clock.h"
#include "nxp_job.h"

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

#endif /* ETHOSU_PMU_OWNER_NXP_H */
