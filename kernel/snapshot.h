/* SPDX-License-Identifier: GPL-2.0-only */
/* The NPU's totals at one moment. Events and records are views of it. */
#ifndef ETHOSU_PMU_SNAPSHOT_H
#define ETHOSU_PMU_SNAPSHOT_H

#include <linux/types.h>

#include "uapi/ethosu_pmu.h"

/* A struct ethosu_pmu_record with room for its counts. */
struct ethosu_snapshot {
	u8 type;
	u8 nr_counts;
	u16 size;
	u32 flags;
	u64 time_ns;
	u64 cycles;
	u32 qread;
	u32 status;
	u64 counts[ETHOSU_PMU_MAX_COUNTERS];
};

#endif /* ETHOSU_PMU_SNAPSHOT_H */
