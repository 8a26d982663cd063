// SPDX-License-Identifier: GPL-2.0-only
/*
 * A slow timer that reads the counters before they can wrap, checks them in full,
 * and takes a lost PMU back. It stops by itself when no event is enabled, or the
 * NPU sleeps.
 *
 * It is started outside the NPU's lock: BPF can read an event, and so take that
 * lock, from inside the hrtimer code.
 */

#include "compat.h"
#include "lock.h"
#include "sampler/timer.h"
#include "update.h"
#include "watchdog.h"

/* U85 sums four ports into one 32-bit counter, which wraps in 1.07 s at 1 GHz. */
#define PERIOD_NS	(250 * NSEC_PER_MSEC)
/* How soon to try again for an NPU that is gated or in somebody else's hands. */
#define RETRY_NS	(10 * NSEC_PER_MSEC)

struct ethosu_watchdog {
	struct hrtimer hrtimer;
	struct ethosu_npu *npu;
};

/* Returns the time until the next tick, or 0 for none. */
static u64 ethosu_watchdog_delay(const struct ethosu_state *state)
{
	if (!state->active || state->use == ETHOSU_ASLEEP)
		return 0;
	/* A notifier will say when that changes. */
	if (state->blocked)
		return PERIOD_NS;
	return state->use == ETHOSU_OURS && !state->displaced ? PERIOD_NS : RETRY_NS;
}

static enum hrtimer_restart ethosu_watchdog_tick(struct hrtimer *hrtimer)
{
	struct ethosu_npu *npu = container_of(hrtimer, struct ethosu_watchdog, hrtimer)->npu;
	unsigned long flags = ethosu_lock(npu);
	u64 delay_ns;

	npu->state->watchdog_ticks++;
	ethosu_update_if_active(npu);
	delay_ns = ethosu_watchdog_delay(npu->state);
	ethosu_unlock_and_kick(npu, flags);

	/* Not HRTIMER_RESTART, since another CPU may be starting it too. */
	if (delay_ns)
		hrtimer_start(hrtimer, delay_ns, HRTIMER_MODE_REL_HARD);
	return HRTIMER_NORESTART;
}

/* For when counting has begun, or may be able to go on. */
void ethosu_watchdog_start(struct ethosu_npu *npu)
{
	/* An owner that hands us whole counts leaves nothing to watch. */
	if (!npu->board.counts_at_end)
		hrtimer_start(&npu->watchdog->hrtimer, RETRY_NS, HRTIMER_MODE_REL_HARD);
}

int ethosu_watchdog_create(struct ethosu_npu *npu)
{
	struct ethosu_watchdog *watchdog = kzalloc_obj(*watchdog, GFP_KERNEL);

	if (!watchdog)
		return -ENOMEM;

	hrtimer_setup(&watchdog->hrtimer, ethosu_watchdog_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	watchdog->npu = npu;
	npu->watchdog = watchdog;
	return 0;
}

void ethosu_watchdog_destroy(struct ethosu_npu *npu)
{
	if (npu->watchdog)
		hrtimer_cancel(&npu->watchdog->hrtimer);
	kfree(npu->watchdog);
}
