/* SPDX-License-Identifier: GPL-2.0-only */
/* The NPU's clock rate under NXP's firmware, which does not tell it. */
#ifndef ETHOSU_PMU_OWNER_NXP_CLOCK_H
#define ETHOSU_PMU_OWNER_NXP_CLOCK_H

#include <linux/types.h>

/* How many jobs in a row must be slow before the clock is taken to be. */
#define NXP_CLOCK_JOBS	4

struct ethosu_nxp_rates {
	u32 least_hz;
	u32 most_hz;
};

struct ethosu_nxp_clock {
	struct ethosu_nxp_rates fit;	/* the rates that the clock may have */
	struct ethosu_nxp_rates recent[NXP_CLOCK_JOBS];
	unsigned int jobs;
	u64 longest_cycles;
	u64 longest_ns;			/* when a job of about that length last ended */
};

/* A job's cycles, and Linux's times around them. */
struct ethosu_nxp_timing {
	u64 cycles;
	u64 sent_ns;
	u64 begin_ns;
	u64 reply_ns;
	bool is_operator;
};

void ethosu_nxp_clock_reset(struct ethosu_nxp_clock *clock);
void ethosu_nxp_clock_add(struct ethosu_nxp_clock *clock, const struct ethosu_nxp_timing *job);

#endif /* ETHOSU_PMU_OWNER_NXP_CLOCK_H */
