/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping the NPU accessible while it has an owner and events exist. */
#ifndef ETHOSU_PMU_OWNER_POWER_H
#define ETHOSU_PMU_OWNER_POWER_H

#include <linux/pm_runtime.h>

#include "../npu.h"

/* How long the owner may take to recover from a fault, with the NPU off or in reset. */
#define ETHOSU_RECOVERY_MS	5000

int ethosu_power_create(struct ethosu_npu *npu);
void ethosu_power_destroy(struct ethosu_npu *npu);
int ethosu_power_attach(struct ethosu_npu *npu);
void ethosu_power_detach(struct ethosu_npu *npu);
bool ethosu_power_is_attached(struct ethosu_npu *npu);
int ethosu_power_get(struct ethosu_npu *npu, bool keep_awake);
void ethosu_power_put(struct ethosu_npu *npu, bool keep_awake);
void ethosu_power_set_blocked(struct ethosu_npu *npu, u32 reason, bool blocked);

static inline void ethosu_power_put_runtime_pm(struct device *dev)
{
	pm_runtime_mark_last_busy(dev);
	pm_runtime_put_autosuspend(dev);
}

/*
 * Fault recovery disables runtime PM and suspends the NPU in spite of our
 * reference. If it starts after this test, the NPU stays accessible until we unlock:
 * we hold its clocks, and we hear of the power domain's end.
 */
static inline bool ethosu_runtime_pm_is_active(struct ethosu_npu *npu)
{
	return pm_runtime_enabled(npu->dev) &&
	       READ_ONCE(npu->dev->power.runtime_status) == RPM_ACTIVE;
}

/* For an owner that may not use runtime PM at all. */
static inline bool ethosu_runtime_pm_is_active_or_unused(struct ethosu_npu *npu)
{
	return !pm_runtime_enabled(npu->dev) || ethosu_runtime_pm_is_active(npu);
}

#endif /* ETHOSU_PMU_OWNER_POWER_H */
