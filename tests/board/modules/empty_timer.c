// SPDX-License-Identifier: GPL-2.0-only
/* A 10 kHz timer that does nothing: the least that any sampler can cost. */

#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/version.h>

#define INTERVAL_NS	(100 * NSEC_PER_USEC)

static unsigned long ticks;
module_param(ticks, ulong, 0444);

static bool stop;
module_param(stop, bool, 0644);

static struct hrtimer timer;

static enum hrtimer_restart tick(struct hrtimer *hrtimer)
{
	ticks++;
	hrtimer_forward_now(hrtimer, INTERVAL_NS);
	return stop ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

static int __init empty_timer_init(void)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = tick;
#else
	hrtimer_setup(&timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#endif
	hrtimer_start(&timer, INTERVAL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(empty_timer_init);

static void __exit empty_timer_exit(void)
{
	hrtimer_cancel(&timer);
}
module_exit(empty_timer_exit);

MODULE_DESCRIPTION("The floor of the sampling benchmark");
MODULE_LICENSE("GPL");
