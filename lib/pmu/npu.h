/* SPDX-License-Identifier: MIT */
#ifndef LIB_PMU_NPU_H
#define LIB_PMU_NPU_H

#include <ethosu-mon.h>
#include <limits.h>

/* What it takes to open an NPU's events. It holds no pointer, so handles keep a copy. */
struct ethosu_pmu {
	char path[PATH_MAX];
	char name[32];
	char product[16];
	uint32_t type;
	uint32_t num_counters;
};

struct ethosu_mon_npu {
	struct ethosu_pmu pmu;
	struct ethosu_mon_npu_info info;
	char owner[16];
	char state[16];
	char accel_path[64];
};

/* The CPU that its events are opened on now, or a negative errno. */
int ethosu_pmu_get_cpu(const struct ethosu_pmu *pmu, struct ethosu_mon_error *error);

#endif /* LIB_PMU_NPU_H */
