/* SPDX-License-Identifier: GPL-2.0-only */
/* Following the jobs that NXP's firmware has been sent. */
#ifndef ETHOSU_PMU_OWNER_NXP_QUEUE_H
#define ETHOSU_PMU_OWNER_NXP_QUEUE_H

struct ethosu_npu;

/* Returns NULL, or why they cannot be followed. */
const char *ethosu_nxp_queue_start(struct ethosu_npu *npu);
void ethosu_nxp_queue_stop(struct ethosu_npu *npu);

#endif /* ETHOSU_PMU_OWNER_NXP_QUEUE_H */
