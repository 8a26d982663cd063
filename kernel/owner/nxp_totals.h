/* SPDX-License-Identifier: GPL-2.0-only */
/* The totals and the clock rate under NXP's firmware. All need the NPU's lock. */
#ifndef ETHOSU_PMU_OWNER_NXP_TOTALS_H
#define ETHOSU_PMU_OWNER_NXP_TOTALS_H

#include "nxp.h"
#include "owner.h"

u32 ethosu_nxp_read(struct ethosu_npu *npu, enum ethosu_check check);
void ethosu_nxp_assign(struct ethosu_npu *npu, const struct ethosu_slots *slots, u32 changed);
void ethosu_nxp_note_counted(struct ethosu_npu *npu);
void ethosu_nxp_forget_clock(struct ethosu_npu *npu);
void ethosu_nxp_measure_clock(struct ethosu_npu *npu, const struct ethosu_nxp_job *job, u64 cycles);
void ethosu_nxp_prepare_samples(struct ethosu_npu *npu);
bool ethosu_nxp_samples_ran_ahead(struct ethosu_npu *npu);
void ethosu_nxp_keep_samples(struct ethosu_npu *npu);
u32 ethosu_nxp_add_to_totals(struct ethosu_npu *npu, const struct ethosu_job_counts *counts);

#endif /* ETHOSU_PMU_OWNER_NXP_TOTALS_H */
