// SPDX-License-Identifier: GPL-2.0-only
/* The NPU's one timer, which serves its samplers, polling and folding, and its throttle. */

#include "../hot_path.h"

/* U85 sums four ports into one 32-bit counter, which wraps in 1.07 s at 1 GHz. */
#define FOLD_NS			(250 * NSEC_PER_MSEC)
/* From this age on, a tick that happens anyway makes the full check. */
#define CHECK_NS		(200 * NSEC_PER_MSEC)
/* How soon to try again for an NPU that is gated or in somebody else's hands. */
#define RETRY_NS		(10 * NSEC_PER_MSEC)

/* A prime, so that it does not fall in step with the bursts. */
#define MEASURE_EVERY		61
/* An interrupt's entry and handler may take one part in this many of the CPU. */
#define THROTTLE_RATIO		3

#define TIMER_MODE		HRTIMER_MODE_ABS_PINNED_HARD

static u64 watch_deadline(struct ethosu_npu *npu)
{
	/* A notifier will say when that changes. */
	if (unlikely(npu->blocked))
		return npu->checked_ns + FOLD_NS;
	if (npu->poll_ns)
		return npu->now.time_ns + npu->poll_ns;
	if (unlikely(npu->state != ETHOSU_OURS))
		return npu->now.time_ns + RETRY_NS;
	return npu->checked_ns + FOLD_NS;
}

static u64 throttled(struct ethosu_timer *timer, u64 deadline_ns)
{
	return max(deadline_ns, timer->last_deadline_ns + timer->floor_ns);
}

/* A sample is also a poll, and one that is dithered a little late will do. */
static u64 first_deadline(struct ethosu_npu *npu, u64 samplers_ns)
{
	u64 watch_ns = watch_deadline(npu);

	return samplers_ns <= watch_ns + npu->poll_ns / 4 ? samplers_ns : watch_ns;
}

static u64 next_deadline(struct ethosu_npu *npu)
{
	return first_deadline(npu, ethosu_samplers_deadline(npu));
}

static u64 achievable_deadline(struct ethosu_npu *npu)
{
	return max(throttled(&npu->timer, next_deadline(npu)), npu->now.time_ns);
}

static bool needs_kick(struct ethosu_npu *npu)
{
	return npu->active && achievable_deadline(npu) < npu->timer.deadline_ns;
}

static void start_measuring(struct ethosu_timer *timer)
{
	timer->until_measure = MEASURE_EVERY - 1;
	timer->min_late_ns = ETHOSU_NEVER;
	timer->min_sleep_ns = ETHOSU_NEVER;
}

/*
 * A tick costs the time from its deadline to the end of the handler. Take the
 * least of recent ticks, since any one may have waited for something else.
 */
static noinline void adjust_throttle(struct ethosu_npu *npu, u64 busy_ns)
{
	struct ethosu_timer *timer = &npu->timer;
	u64 floor_ns = (timer->min_late_ns + min(busy_ns, timer->last_busy_ns)) * THROTTLE_RATIO;

	timer->busy_ns += busy_ns * MEASURE_EVERY;
	timer->last_busy_ns = busy_ns;

	/* After a long sleep, lateness measures the CPU's idle state and not our cost. */
	if (timer->min_sleep_ns > max_t(u64, 2 * timer->floor_ns, NSEC_PER_MSEC))
		floor_ns = 0;
	start_measuring(timer);

	/* Each change is a record, so let small ones pass. */
	if (floor_ns > timer->floor_ns + timer->floor_ns / 4 ||
	    floor_ns < timer->floor_ns * 3 / 4) {
		timer->floor_ns = floor_ns;
		/* The next full tick tells the samplers. */
		npu->burst.left = 0;
		timer->floor_changed = true;
	}
}

/*
 * Most ticks are one sample of an undisturbed NPU, and were planned as such.
 * On any doubt this returns false, having changed nothing, for a full tick.
 */
static __always_inline bool burst_tick(struct ethosu_npu *npu, u64 now_ns)
{
	struct ethosu_burst *burst = &npu->burst;
	struct ethosu_sampler *sampler = burst->sampler;
	u64 next_ns;
	u32 status;

	if (!burst->left)
		return false;
	next_ns = sampler->sample_ns + sampler->interval_ns;
	if (now_ns >= next_ns || !ethosu_runtime_active(npu))
		return false;

	status = ethosu_read(npu, NPU_STATUS);
	if (!ethosu_counters_fetch_quickly(npu, now_ns - npu->now.time_ns))
		return false;
	/* Perhaps a boundary. */
	if (npu->poll_ns && (!(status & npu->now.status & STATUS_RUNNING) ||
			     npu->counters.qread < npu->now.qread))
		return false;

	ethosu_counters_fold(npu);
	npu->now.time_ns = now_ns;
	npu->now.status = status;
	npu->now.qread = npu->counters.qread;

	*(struct ethosu_snapshot *)burst->cursor = npu->now;
	burst->cursor += npu->now.size;
	burst->left--;
	sampler->ring.written += npu->now.size;
	sampler->samples++;
	sampler->sample_ns = next_ns;
	npu->timer.deadline_ns = next_ns;
	return true;
}

static noinline void full_tick(struct ethosu_npu *npu, u64 now_ns)
{
	struct ethosu_timer *timer = &npu->timer;
	u64 deadline_ns;

	npu->burst.left = 0;
	ethosu_update(npu, now_ns, now_ns - npu->checked_ns < CHECK_NS ? ETHOSU_CHECK_QUICK :
									 ETHOSU_CHECK_FULL);
	if (timer->floor_changed)
		ethosu_samplers_refresh(npu);
	timer->floor_changed = false;
	deadline_ns = throttled(timer, first_deadline(npu, ethosu_samplers_tick(npu)));
	timer->deadline_ns = max(deadline_ns, now_ns + timer->floor_ns / 2);

	/* An idle NPU that is polled would fail every burst, after reading it all. */
	if (npu->state == ETHOSU_OURS && !npu->owner->zeroes_every_job &&
	    (!npu->poll_ns || (npu->now.status & STATUS_RUNNING)))
		ethosu_samplers_plan_burst(npu, npu->checked_ns + CHECK_NS);
}

static enum hrtimer_restart tick(struct hrtimer *hrtimer)
{
	struct ethosu_npu *npu = container_of(hrtimer, struct ethosu_npu, timer.hrtimer);
	struct ethosu_timer *timer = &npu->timer;
	u64 now_ns, due_ns;

	ethosu_lock_in_irq(npu);
	now_ns = ktime_get_ns();
	due_ns = timer->deadline_ns;
	timer->min_sleep_ns = min(timer->min_sleep_ns, due_ns - npu->now.time_ns);
	timer->last_deadline_ns = due_ns;
	timer->min_late_ns = min(timer->min_late_ns, now_ns - due_ns);

	if (!burst_tick(npu, now_ns))
		full_tick(npu, now_ns);

	timer->interrupts++;
	if (unlikely(!timer->until_measure--))
		adjust_throttle(npu, ktime_get_ns() - now_ns);
	hrtimer_set_expires(hrtimer, timer->deadline_ns);
	ethosu_unlock_in_irq(npu);
	return HRTIMER_RESTART;
}

/* On event_cpu with interrupts off, so the handler is not running. */
void ethosu_timer_reschedule(struct ethosu_npu *npu)
{
	struct ethosu_timer *timer = &npu->timer;
	u64 deadline_ns;

	ethosu_samplers_publish(npu);
	deadline_ns = achievable_deadline(npu);
	if (deadline_ns >= timer->deadline_ns)
		return;
	timer->deadline_ns = deadline_ns;
	hrtimer_start(&timer->hrtimer, deadline_ns, TIMER_MODE);
}

/* Likewise. */
void ethosu_timer_stop(struct ethosu_npu *npu)
{
	struct ethosu_timer *timer = &npu->timer;

	hrtimer_try_to_cancel(&timer->hrtimer);
	timer->deadline_ns = ETHOSU_NEVER;
	timer->floor_ns = 0;
	start_measuring(timer);
}

static void serve_kick(struct ethosu_npu *npu)
{
	if (npu->active && npu->event_cpu == smp_processor_id())
		ethosu_timer_reschedule(npu);
}

static void kicked(void *data)
{
	struct ethosu_npu *npu = data;
	unsigned long flags = ethosu_lock(npu);

	npu->timer.kicking = false;
	serve_kick(npu);
	ethosu_unlock(npu, flags);
}

static void kicked_locally(struct irq_work *work)
{
	struct ethosu_npu *npu = container_of(work, struct ethosu_npu, timer.local_kick);
	unsigned long flags = ethosu_lock(npu);

	serve_kick(npu);
	ethosu_unlock(npu, flags);
}

/* On event_cpu, for callers that may have been reached from inside the hrtimer code. */
void ethosu_timer_reschedule_soon(struct ethosu_npu *npu)
{
	if (needs_kick(npu))
		irq_work_queue(&npu->timer.local_kick);
}

/* For any CPU that may have written a record or brought a deadline forward. */
void ethosu_unlock_and_kick(struct ethosu_npu *npu, unsigned long flags) __releases(&npu->lock)
{
	bool kick = !npu->timer.kicking && needs_kick(npu);
	int cpu = npu->event_cpu;

	npu->timer.kicking |= kick;
	/* That CPU stays online until we can be preempted. */
	preempt_disable();
	ethosu_unlock(npu, flags);
	/* Unlocked, since on this CPU the function runs at once. */
	if (kick)
		smp_call_function_single_async(cpu, &npu->timer.kick);
	preempt_enable();
}

void ethosu_timer_init(struct ethosu_npu *npu)
{
	hrtimer_setup(&npu->timer.hrtimer, tick, CLOCK_MONOTONIC, TIMER_MODE);
	INIT_CSD(&npu->timer.kick, kicked, npu);
	npu->timer.local_kick = IRQ_WORK_INIT_HARD(kicked_locally);
	ethosu_timer_stop(npu);
}

/* With no event left, only a kick can still be on its way. */
void ethosu_timer_exit(struct ethosu_npu *npu)
{
	irq_work_sync(&npu->timer.local_kick);
	while (READ_ONCE(npu->timer.kicking))
		cond_resched();
	synchronize_rcu();
}
