// SPDX-License-Identifier: GPL-2.0-only
/*
 * Listening to the direct owner's interrupt, which it allows to be shared. Its
 * jobs can follow each other too closely for polling, and each zeroes the last
 * one's count. The interrupt is never acknowledged here.
 */

#include <linux/interrupt.h>
#include <linux/platform_device.h>

#include "../ethosu_pmu.h"

/* In a thread of its own, the handler could be held up for a whole job. */
#define IRQ_FLAGS	(IRQF_SHARED | IRQF_PROBE_SHARED | IRQF_COND_ONESHOT | IRQF_NO_THREAD)

static irqreturn_t job_ended(int irq, void *data)
{
	struct ethosu_npu *npu = data;
	unsigned long flags = ethosu_lock(npu);

	if (npu->active)
		ethosu_update(npu, ktime_get_ns(), ETHOSU_CHECK_JOB_END);
	ethosu_unlock_and_kick(npu, flags);
	return IRQ_NONE;
}

/* Both are called while access is blocked, so nothing is reading npu->irq. */
void ethosu_interrupt_share(struct ethosu_npu *npu)
{
	int irq = platform_get_irq_optional(to_platform_device(npu->dev), 0);

	if (irq > 0 && !request_irq(irq, job_ended, IRQ_FLAGS, npu->name, npu))
		npu->irq = irq;
}

void ethosu_interrupt_unshare(struct ethosu_npu *npu)
{
	if (npu->irq)
		free_irq(npu->irq, npu);
	npu->irq = 0;
}
