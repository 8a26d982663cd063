/* SPDX-License-Identifier: MIT */
#ifndef LIB_PMU_NPU_H
#define LIB_PMU_NPU_H

#include <ethosu-mon.h>
#include <limits.h>
#include <sys/types.h>

/* What a board lets Linux count. */
struct ethosu_abilities {
	uint32_t num_counters;
	bool idle_cycles;
	bool channel_filters;
	bool free_active;
};

/* What it takes to open an NPU's events. It holds no pointer, so handles keep a copy. */
struct ethosu_pmu {
	char path[PATH_MAX];
	char name[32];
	char product[16];
	uint32_t type;
	pid_t thread; /* whose jobs alone it counts, or 0 for all */
	struct ethosu_abilities can;
	bool has_sampler;
};

struct ethosu_mon_npu {
	struct ethosu_pmu pmu;
	struct ethosu_mon_npu_info info;
	char owner[16];
	char state[16];
	char accel_path[64];
};

static inline struct ethosu_abilities ethosu_abilities_of(const struct ethosu_mon_npu_info *info)
{
	return (struct ethosu_abilities){
		.num_counters = info->num_counters,
		.idle_cycles = info->idle_cycles,
		.channel_filters = info->channel_filters,
		.free_active = info->free_active,
	};
}

/* Turns @pmu into the one that counts single threads. The caller then sets its thread. */
int ethosu_pmu_choose_task_pmu(struct ethosu_pmu *pmu, struct ethosu_mon_error *error);
/* The CPU that its events are opened on now, or a negative errno. */
int ethosu_pmu_get_cpu(const struct ethosu_pmu *pmu, struct ethosu_mon_error *error);

#endif /* LIB_PMU_NPU_H */
