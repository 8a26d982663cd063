/* SPDX-License-Identifier: GPL-2.0-only */
/* The second PMU of an NPU, which counts the jobs of one process and its children. */
#ifndef ETHOSU_PMU_TASK_PMU_H
#define ETHOSU_PMU_TASK_PMU_H

struct ethosu_npu;

/* It borrows the sysfs files of the NPU's first PMU, which must outlive it. */
int ethosu_task_pmu_register(struct ethosu_npu *npu);
void ethosu_task_pmu_unregister(struct ethosu_npu *npu);

#endif /* ETHOSU_PMU_TASK_PMU_H */
