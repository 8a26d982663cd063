/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of the NPU now. An owner's read fills it in, and all else reads it. */
#ifndef ETHOSU_PMU_STATE_H
#define ETHOSU_PMU_STATE_H

#include "npu.h"
#include "snapshot.h"

/* Who has the counters. */
enum ethosu_use {
	ETHOSU_UNUSED,
	ETHOSU_OURS,
	ETHOSU_FOREIGN,
	ETHOSU_GATED,
	ETHOSU_ABSENT,
	ETHOSU_ASLEEP,
};

/* Reasons to touch no register. */
#define ETHOSU_BLOCK_UNHELD		BIT(0)
#define ETHOSU_BLOCK_DOMAIN		BIT(1)
#define ETHOSU_BLOCK_SLEEP		BIT(2)
#define ETHOSU_BLOCK_ASLEEP		BIT(3)	/* an idle NPU, so nothing is lost */

/**
 * struct ethosu_state - one NPU, as of the last reading
 * @now: its totals
 * @before: under polling, those of the reading before
 * @counted: the config that each of the totals follows, or 0
 * @hidden: slots to leave out of SETUP records for a moment
 * @job_only: slots whose counts stand still between jobs
 * @use: who has the counters
 * @blocked: ETHOSU_BLOCK_* flags
 * @gap: the cause of the open gap, or 0
 * @gaps: how many gaps there have been
 * @lost_ns: how long they have lasted
 * @displaced_ns: how long each slot has been left without a counter by the owner
 * @job: the job that is under way, or else the last
 * @jobs: how many there have been
 * @busy_ns: the time that those that have ended took, with @exact_jobs
 * @waker: the thread that has woken the NPU, perhaps for a job. It may be gone
 * @waking_ns: when it began to
 * @awake_ns: when that was done
 * @read_ns: the time of the reading before this one
 * @idle_ns: the last time that the NPU was found still idle, without a reading
 * @job_seen_ns: when polling last found the end of a job
 * @checked_ns: the time of the last full check
 * @clock_hz: the NPU's clock rate, or 0 if it is not known
 * @clock_flags: the ETHOSU_PMU_SETUP_CLOCK_* flags
 * @watchdog_ticks: how often the watchdog has run
 * @poll_ns: how often the samplers want the NPU polled for jobs, or 0
 * @active: an event is enabled
 * @kept_awake: we keep an NPU from sleeping that otherwise would
 * @in_job: @job has not ended
 * @migrating: the events are moving to another CPU
 * @exact_jobs: the owner reports where jobs begin and end
 * @hears_job_ends: the owner makes sure of a reading between any two jobs
 * @job_started: the owner saw that a job has started since the reading before
 * @resting: no poll is needed until the owner tells of a job
 * @job_ended: polling has found the end of a job, and no turn has been taken for it
 * @displaced: the owner has no counter for one of our events
 * @displaced_reported: and that gap has been reported
 * @setup_changed: the owner has changed @counted, @displaced or the clock in its read
 */
struct ethosu_state {
	struct ethosu_snapshot now;
	struct ethosu_snapshot before;
	u32 counted[ETHOSU_PMU_MAX_COUNTERS];
	u32 hidden;
	u32 job_only;
	enum ethosu_use use;
	u32 blocked;
	u32 gap;
	u64 gaps;
	u64 lost_ns;
	u64 displaced_ns[ETHOSU_PMU_MAX_COUNTERS];
	struct ethosu_pmu_inference job;
	u64 jobs;
	u64 busy_ns;
	const struct task_struct *waker;
	u64 waking_ns;
	u64 awake_ns;
	u64 read_ns;
	u64 idle_ns;
	u64 job_seen_ns;
	u64 checked_ns;
	u64 clock_hz;
	u32 clock_flags;
	u64 watchdog_ticks;
	u32 poll_ns;
	bool active;
	bool kept_awake;
	bool in_job;
	bool migrating;
	bool exact_jobs;
	bool hears_job_ends;
	bool job_started;
	bool resting;
	bool job_ended;
	bool displaced;
	bool displaced_reported;
	bool setup_changed;
};

/* The gap that an event starts in, if it starts now. */
static inline u32 ethosu_state_open_gap(const struct ethosu_state *state)
{
	return state->migrating ? ETHOSU_PMU_GAP_HOTPLUG : state->gap;
}

/* When the NPU was last looked at. */
static inline u64 ethosu_state_seen_ns(const struct ethosu_state *state)
{
	return max(state->now.time_ns, state->idle_ns);
}

/* Under polling, "idle" must also mean that the counts include nothing of the next job. */
static inline void ethosu_state_confirm_idle(struct ethosu_npu *npu, struct ethosu_state *state)
{
	if (!state->poll_ns || (state->now.status & STATUS_RUNNING) ||
	    !(ethosu_read(npu, NPU_STATUS) & STATUS_RUNNING))
		return;

	state->now.status = ethosu_read(npu, NPU_STATUS) | STATUS_RUNNING;
	state->now.qread = ethosu_read(npu, NPU_QREAD);
}

/* For an owner's read to return. */
static inline u32 ethosu_state_unreadable(struct ethosu_state *state, u32 cause)
{
	state->use = cause == ETHOSU_PMU_GAP_ABSENT ? ETHOSU_ABSENT : ETHOSU_GATED;
	state->now.flags = ETHOSU_PMU_RECORD_IN_GAP | ETHOSU_PMU_RECORD_UNREADABLE;
	state->now.status = 0;
	state->now.qread = 0;
	return cause;
}

#endif /* ETHOSU_PMU_STATE_H */
