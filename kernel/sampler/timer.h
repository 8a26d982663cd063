/* SPDX-License-Identifier: GPL-2.0-only */
/* The timer that takes samples, polls for jobs and publishes rings. */
#ifndef ETHOSU_PMU_SAMPLER_TIMER_H
#define ETHOSU_PMU_SAMPLER_TIMER_H

#include "../lock.h"

#if IS_ENABLED(CONFIG_ARM_ETHOSU_PMU_SAMPLER)

int ethosu_timer_create(struct ethosu_npu *npu);
void ethosu_timer_destroy(struct ethosu_npu *npu);
void ethosu_timer_reschedule(struct ethosu_npu *npu);
void ethosu_timer_reschedule_soon(struct ethosu_npu *npu);
void ethosu_unlock_and_kick(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock);

#else

static inline int ethosu_timer_create(struct ethosu_npu *npu) { return 0; }
static inline void ethosu_timer_destroy(struct ethosu_npu *npu) {}
static inline void ethosu_timer_reschedule(struct ethosu_npu *npu) {}
static inline void ethosu_timer_reschedule_soon(struct ethosu_npu *npu) {}
#define ethosu_unlock_and_kick ethosu_unlock

#endif

#endif /* ETHOSU_PMU_SAMPLER_TIMER_H */
