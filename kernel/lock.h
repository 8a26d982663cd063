/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking an NPU's lock. */
#ifndef ETHOSU_PMU_LOCK_H
#define ETHOSU_PMU_LOCK_H

#include <linux/percpu.h>

#include "npu.h"

/* Set around the lock, so that code traced from inside it knows not to take it again. */
DECLARE_PER_CPU(bool, ethosu_locking);

static inline void ethosu_lock_in_irq(struct ethosu_npu *npu) __acquires(&npu->lock)
{
	__this_cpu_write(ethosu_locking, true);
	raw_spin_lock(&npu->lock);
}

static inline void ethosu_unlock_in_irq(struct ethosu_npu *npu) __releases(&npu->lock)
{
	raw_spin_unlock(&npu->lock);
	__this_cpu_write(ethosu_locking, false);
}

static inline unsigned long ethosu_lock(struct ethosu_npu *npu) __acquires(&npu->lock)
{
	unsigned long flags;

	local_irq_save(flags);
	ethosu_lock_in_irq(npu);
	return flags;
}

/* Code that may have written a record uses ethosu_unlock_and_kick() instead. */
static inline void ethosu_unlock(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock)
{
	ethosu_unlock_in_irq(npu);
	local_irq_restore(flags);
}

#endif /* ETHOSU_PMU_LOCK_H */
