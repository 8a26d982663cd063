// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timer that takes samples, polls for jobs and publishes rings, and its throttle.
 * It runs, and is started, only on the CPU that has the events.
 */

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "../compat.h"
#include "../events.h"
#include "../update.h"
#include "schedule.h"
#include "timer.h"

/* A prime, so that it does not fall in step with the ring's pages. */
#define MEASURE_EVERY		61
/* How many ticks before each measurement are timed. */
#define TIMED_TICKS		8
/* An interrupt's entry and handler may take one part in this many of the CPU. */
#define THROTTLE_RATIO		3

#define TIMER_MODE		HRTIMER_MODE_ABS_PINNED_HARD

struct ethosu_timer {
	struct hrtimer hrtimer;
	struct ethosu_npu *npu;
	u64 deadline_ns;	/* ETHOSU_NEVER while it is stopped */
	u64 last_deadline_ns;
	u64 min_late_ns;
	u64 min_sleep_ns;
	u64 last_busy_ns;
	unsigned int until_measure;
	int cpu;
	bool kicking;
	call_single_data_t kick;
	struct irq_work local_kick;
};

/* A sample is also a poll, and one that is dithered a little late will do. */
static __always_inline u64 ethosu_timer_add_poll(const struct ethosu_state *state, u64 seen_ns,
						 u64 samplers_ns)
{
	u32 poll_ns = state->poll_ns;

	/* A notifier will say when a blocked NPU can be read again. */
	if (!poll_ns || samplers_ns <= seen_ns + poll_ns + poll_ns / 4 || state->blocked ||
	    state->resting)
		return samplers_ns;
	return seen_ns + poll_ns;
}

static u64 ethosu_timer_next_deadline(struct ethosu_npu *npu)
{
	u64 seen_ns = ethosu_state_seen_ns(npu->state);
	u64 wanted_ns = ethosu_timer_add_poll(npu->state, seen_ns, ethosu_samplers_deadline(npu));

	return max3(wanted_ns, npu->timer->last_deadline_ns + npu->samplers->floor_ns, seen_ns);
}

static void ethosu_timer_start_measuring(struct ethosu_timer *timer)
{
	timer->until_measure = MEASURE_EVERY - 1;
	timer->min_late_ns = ETHOSU_NEVER;
	timer->min_sleep_ns = ETHOSU_NEVER;
}

static noinline void ethosu_timer_time_tick(struct ethosu_timer *timer, u64 now_ns)
{
	u64 sleep_ns = timer->deadline_ns - ethosu_state_seen_ns(timer->npu->state);

	timer->min_sleep_ns = min(timer->min_sleep_ns, sleep_ns);
	timer->min_late_ns = min(timer->min_late_ns, now_ns - timer->deadline_ns);
}

/*
 * A tick costs the time from its deadline to the end of the handler. Take the
 * least of recent ticks, since any one may have waited for something else.
 */
static noinline void ethosu_timer_adjust_throttle(struct ethosu_npu *npu, u64 busy_ns)
{
	struct ethosu_samplers *samplers = npu->samplers;
	struct ethosu_timer *timer = npu->timer;
	u64 floor_ns = (timer->min_late_ns + min(busy_ns, timer->last_busy_ns)) * THROTTLE_RATIO;

	samplers->busy_ns += busy_ns * MEASURE_EVERY;
	timer->last_busy_ns = busy_ns;

	/* After a long sleep, lateness measures the CPU's idle state and not our cost. */
	if (timer->min_sleep_ns > max_t(u64, 2 * samplers->floor_ns, NSEC_PER_MSEC))
		floor_ns = 0;
	ethosu_timer_start_measuring(timer);

	/* Each change can be a record, so let small ones pass. The next reading writes it. */
	if (floor_ns > samplers->floor_ns + samplers->floor_ns / 4 ||
	    floor_ns < samplers->floor_ns * 3 / 4) {
		samplers->floor_ns = floor_ns;
		npu->state->setup_changed = true;
	}
}

/* Whether this tick is only a poll, and the owner can tell cheaply that nothing has happened. */
static __always_inline bool ethosu_timer_finds_idle(struct ethosu_npu *npu,
						    const struct ethosu_state *state, u64 now_ns)
{
	return !(state->now.status & STATUS_RUNNING) && state->poll_ns && !state->now.flags &&
	       !state->job_ended && now_ns < npu->samplers->idle_sample_ns &&
	       npu->owner->is_still_idle(npu);
}

/* This and the owners' readings are flattened for kernels that are optimised for size. */
static __flatten enum hrtimer_restart ethosu_timer_tick(struct hrtimer *hrtimer)
{
	struct ethosu_timer *timer = container_of(hrtimer, struct ethosu_timer, hrtimer);
	struct ethosu_npu *npu = timer->npu;
	struct ethosu_samplers *samplers = npu->samplers;
	struct ethosu_state *state = npu->state;
	u64 now_ns, due_ns, next_ns;

	ethosu_lock_in_irq(npu);
	now_ns = ktime_get_ns();
	if (unlikely(timer->until_measure < TIMED_TICKS))
		ethosu_timer_time_tick(timer, now_ns);
	due_ns = timer->deadline_ns;
	timer->last_deadline_ns = due_ns;

	if (ethosu_timer_finds_idle(npu, state, now_ns)) {
		state->idle_ns = now_ns;
		state->resting = ethosu_polling_may_rest(state, now_ns);
	} else {
		__ethosu_update(npu, state, now_ns, ETHOSU_CHECK_QUICK);
		if (unlikely(state->job_ended))
			ethosu_events_next_turn(npu);
	}

	next_ns = ethosu_samplers_tick(samplers, &state->now, now_ns);
	next_ns = max3(ethosu_timer_add_poll(state, now_ns, next_ns), due_ns + samplers->floor_ns,
		       now_ns + samplers->floor_ns / 2);
	timer->deadline_ns = next_ns;
	hrtimer_set_expires(hrtimer, next_ns);

	samplers->interrupts++;
	if (unlikely(!timer->until_measure--))
		ethosu_timer_adjust_throttle(npu, ktime_get_ns() - now_ns);
	ethosu_unlock_in_irq(npu);
	return next_ns == ETHOSU_NEVER ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

/* On the events' CPU with interrupts off, so the handler is not running. */
void ethosu_timer_reschedule(struct ethosu_npu *npu)
{
	struct ethosu_timer *timer = npu->timer;
	u64 deadline_ns;

	timer->cpu = smp_processor_id();
	if (list_empty(&npu->samplers->list)) {
		hrtimer_try_to_cancel(&timer->hrtimer);
		timer->deadline_ns = ETHOSU_NEVER;
		npu->samplers->floor_ns = 0;
		ethosu_timer_start_measuring(timer);
		return;
	}

	ethosu_samplers_publish(npu);
	deadline_ns = ethosu_timer_next_deadline(npu);
	if (deadline_ns >= timer->deadline_ns)
		return;
	timer->deadline_ns = deadline_ns;
	hrtimer_start(&timer->hrtimer, deadline_ns, TIMER_MODE);
}

static bool ethosu_timer_needs_kick(struct ethosu_npu *npu)
{
	return !list_empty(&npu->samplers->list) &&
	       ethosu_timer_next_deadline(npu) < npu->timer->deadline_ns;
}

static void ethosu_timer_serve_kick(struct ethosu_timer *timer, bool remote)
{
	unsigned long flags = ethosu_lock(timer->npu);

	if (remote)
		timer->kicking = false;
	if (timer->cpu == smp_processor_id())
		ethosu_timer_reschedule(timer->npu);
	ethosu_unlock(timer->npu, flags);
}

static void ethosu_timer_kicked(void *timer)
{
	ethosu_timer_serve_kick(timer, true);
}

static void ethosu_timer_kicked_locally(struct irq_work *work)
{
	ethosu_timer_serve_kick(container_of(work, struct ethosu_timer, local_kick), false);
}

/* On the events' CPU, for callers that may have been reached from inside the hrtimer code. */
void ethosu_timer_reschedule_soon(struct ethosu_npu *npu)
{
	if (ethosu_timer_needs_kick(npu))
		irq_work_queue(&npu->timer->local_kick);
}

/* For any CPU that may have written a record or brought a deadline forward. */
__flatten void ethosu_unlock_and_kick(struct ethosu_npu *npu, unsigned long flags)
	__releases(&npu->lock)
{
	struct ethosu_timer *timer = npu->timer;
	bool kick = !timer->kicking && ethosu_timer_needs_kick(npu);
	int cpu = timer->cpu;

	timer->kicking |= kick;
	/* That CPU stays online until we can be preempted. */
	preempt_disable();
	ethosu_unlock(npu, flags);
	/* Unlocked, since on this CPU the function runs at once. */
	if (kick)
		smp_call_function_single_async(cpu, &timer->kick);
	preempt_enable();
}

int ethosu_timer_create(struct ethosu_npu *npu)
{
	struct ethosu_timer *timer = kzalloc_obj(*timer, GFP_KERNEL);

	if (!timer)
		return -ENOMEM;

	hrtimer_setup(&timer->hrtimer, ethosu_timer_tick, CLOCK_MONOTONIC, TIMER_MODE);
	INIT_CSD(&timer->kick, ethosu_timer_kicked, timer);
	timer->local_kick = IRQ_WORK_INIT_HARD(ethosu_timer_kicked_locally);
	timer->npu = npu;
	timer->deadline_ns = ETHOSU_NEVER;
	ethosu_timer_start_measuring(timer);
	npu->timer = timer;
	return 0;
}

/* With no event left, only a kick can still be on its way. */
void ethosu_timer_destroy(struct ethosu_npu *npu)
{
	struct ethosu_timer *timer = npu->timer;

	if (!timer)
		return;

	irq_work_sync(&timer->local_kick);
	while (READ_ONCE(timer->kicking))
		cond_resched();
	synchronize_rcu();
	kfree(timer);
}
