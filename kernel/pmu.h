/* SPDX-License-Identifier: GPL-2.0-only */
/* The NPU as a perf PMU. */
#ifndef ETHOSU_PMU_PMU_H
#define ETHOSU_PMU_PMU_H

#include <linux/perf_event.h>

#include "npu.h"

enum ethosu_group_read {
	ETHOSU_GROUP_READ_NONE,
	ETHOSU_GROUP_READ_PENDING,
	ETHOSU_GROUP_READ_DONE,
};

struct ethosu_pmu {
	struct pmu pmu;
	struct ethosu_npu *npu;
	struct hlist_node cpuhp_node;
	struct ethosu_sysfs *sysfs;
	int cpu;		/* where new events go */
	int event_cpu;		/* where the enabled events are */
	int dirty_cpu;		/* where events await a commit, or -1 */
	enum ethosu_group_read group_read;
};

static inline struct ethosu_pmu *to_ethosu_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct ethosu_pmu, pmu);
}

int ethosu_pmu_setup_hotplug(void);
void ethosu_pmu_remove_hotplug(void);
int ethosu_pmu_register(struct ethosu_npu *npu);
void ethosu_pmu_unregister(struct ethosu_npu *npu);

#endif /* ETHOSU_PMU_PMU_H */
