/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking a reading, and passing on what it found. All need the NPU's lock. */
#ifndef ETHOSU_PMU_UPDATE_H
#define ETHOSU_PMU_UPDATE_H

#include "owner/owner.h"
#include "state.h"

int ethosu_state_create(struct ethosu_npu *npu);
void ethosu_update(struct ethosu_npu *npu, u64 now_ns, enum ethosu_check check);
void ethosu_update_if_active(struct ethosu_npu *npu);
void ethosu_update_setup(struct ethosu_npu *npu);
void ethosu_report_gap(struct ethosu_npu *npu, u32 cause);
void ethosu_set_uncounted(struct ethosu_npu *npu, u32 reason, bool uncounted);
void ethosu_deactivate(struct ethosu_npu *npu);
void ethosu_block(struct ethosu_npu *npu, u32 reason);
void ethosu_unblock(struct ethosu_npu *npu, u32 reason);

#endif /* ETHOSU_PMU_UPDATE_H */
