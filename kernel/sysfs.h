/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMU's files in sysfs: see Documentation/ABI. */
#ifndef ETHOSU_PMU_SYSFS_H
#define ETHOSU_PMU_SYSFS_H

struct ethosu_pmu;

int ethosu_sysfs_create(struct ethosu_pmu *pmu);
const struct attribute_group **ethosu_sysfs_task_groups(struct ethosu_pmu *pmu);
void ethosu_sysfs_free(struct ethosu_pmu *pmu);

#endif /* ETHOSU_PMU_SYSFS_H */
