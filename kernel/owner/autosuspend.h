/* SPDX-License-Identifier: GPL-2.0-only */
/* Following the owner's runtime PM, so that the NPU can sleep while events exist. */
#ifndef ETHOSU_PMU_OWNER_AUTOSUSPEND_H
#define ETHOSU_PMU_OWNER_AUTOSUSPEND_H

#include "probes.h"

struct ethosu_npu;

/* Returns false if this kernel does not allow it. Removing @probes ends it. */
bool ethosu_autosuspend_follow(struct ethosu_npu *npu, struct ethosu_probes *probes);

#endif /* ETHOSU_PMU_OWNER_AUTOSUSPEND_H */
