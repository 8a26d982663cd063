/* SPDX-License-Identifier: GPL-2.0-only */
/* A slow timer that reads the counters before they can wrap, and takes a lost PMU back. */
#ifndef ETHOSU_PMU_WATCHDOG_H
#define ETHOSU_PMU_WATCHDOG_H

struct ethosu_npu;

int ethosu_watchdog_create(struct ethosu_npu *npu);
void ethosu_watchdog_destroy(struct ethosu_npu *npu);
void ethosu_watchdog_start(struct ethosu_npu *npu);

#endif /* ETHOSU_PMU_WATCHDOG_H */
