/* SPDX-License-Identifier: GPL-2.0-only */
/* Following the owner's runtime PM, so that the NPU can sleep while events exist. */
#ifndef ETHOSU_PMU_OWNER_AUTOSUSPEND_H
#define ETHOSU_PMU_OWNER_AUTOSUSPEND_H

#include <linux/device.h>

#include "probes.h"

/* It starts as zeroes. */
struct ethosu_autosuspend {
	bool followed;
	bool awake_for_perfmon;	/* refuse a sleep while the counters are somebody else's */
	struct ethosu_npu *npu;
	struct ethosu_probes probes;
	struct device_type type;
	struct dev_pm_ops ops;
};

/* For an owner that has bound, while access is still blocked. Returns whether it can be done. */
bool ethosu_autosuspend_follow(struct ethosu_autosuspend *autosuspend, struct ethosu_npu *npu);
void ethosu_autosuspend_detach(struct ethosu_autosuspend *autosuspend);
void ethosu_autosuspend_destroy(struct ethosu_autosuspend *autosuspend);

#endif /* ETHOSU_PMU_OWNER_AUTOSUSPEND_H */
