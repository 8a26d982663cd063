// SPDX-License-Identifier: MIT
#include "frame_times.h"

#include <errno.h>
#include <math.h>

#include "array.h"
#include "units.h"

#define LATENCY_BINS 4096
#define PART_BINS 512
/* A clock rate that was measured may be a little off. */
#define CLOCK_SLACK 1.02

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
	return MIN(MAX(value, low), high);
}

struct job_span job_span(const struct job *job, uint64_t from_ns, uint64_t frame_end_ns)
{
	struct job_span span;

	span.submit_ns = clamp(job->submit_ns ?: job->begin_ns, from_ns, frame_end_ns);
	span.begin_ns = clamp(job->begin_ns, span.submit_ns, frame_end_ns);
	span.end_ns = clamp(job->end_ns, span.begin_ns, frame_end_ns);
	span.wake_ns = MIN(job->wake_ns, span.begin_ns - span.submit_ns);
	return span;
}

static bool has_active_time(const struct job *job)
{
	return job->active_cycles && job->clock_hz;
}

static uint64_t npu_ns(const struct job *job, struct job_span span)
{
	double ns;

	if (!has_active_time(job))
		return span.end_ns - span.begin_ns;
	ns = (double)job->active_cycles * NS_PER_S / (double)job->clock_hz;
	return (uint64_t)fmin(ns + 0.5, 1e18);
}

/* The NPU cannot be active for longer than its job lasts. A log has no times to test that with. */
static uint64_t limit_to_job(struct section *section, const struct job *job, uint64_t active_ns)
{
	uint64_t job_ns = job->end_ns - MIN(job->begin_ns, job->end_ns);

	if (active_ns <= job_ns || !has_active_time(job) || section->workload == WORKLOAD_LOG)
		return active_ns;
	section->overlong_jobs += (double)active_ns > CLOCK_SLACK * (double)job_ns;
	return job_ns;
}

static int add_to_track(struct track *track, uint64_t cpu_ns, uint64_t queued_ns, uint64_t npu_ns)
{
	if (distribution_add(&track->cpu_before_ns, cpu_ns, MIN_BINS) ||
	    distribution_add(&track->queued_ns, queued_ns, MIN_BINS))
		return -ENOMEM;
	return distribution_add(&track->npu_ns, npu_ns, MIN_BINS);
}

/* Polling may have missed a job. Otherwise, a frame with fewer jobs took a shorter path. */
static bool has_every_job(const struct section *section, const struct frame *frame)
{
	return frame->num_jobs && (frame->num_jobs == section->jobs_per_frame ||
				   !(frame->jobs->flags & ETHOSU_MON_INFERENCE_APPROXIMATE));
}

static void note_what_is_known(struct section *section, const struct job *job)
{
	section->approximate |= job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE;
	section->has_queue_times |= job->submit_ns != 0;
	section->has_wake_times |= job->sees_waking || job->wake_ns;
	section->held_awake |= job->held_awake;
	section->clock_at_most |= job->clock_at_most && has_active_time(job);
	section->npu_from_edges |= !has_active_time(job);
}

static int split_latency(struct section *section, struct frame *frame)
{
	uint64_t *times = frame->times_ns, now_ns = frame->start_ns;
	uint64_t end_ns = frame->end_ns;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		const struct job *job = &frame->jobs[i];
		struct job_span span = job_span(job, now_ns, end_ns);
		uint64_t elapsed_ns = span.end_ns - span.begin_ns;
		uint64_t active_ns = limit_to_job(section, job, npu_ns(job, span));
		uint64_t cpu_ns = span.submit_ns - now_ns;
		uint64_t queued_ns = span.begin_ns - span.submit_ns - span.wake_ns;

		times[i ? FRAME_CPU_BETWEEN : FRAME_CPU_BEFORE] += cpu_ns;
		times[FRAME_QUEUED] += queued_ns;
		times[FRAME_WAKE] += span.wake_ns;
		times[FRAME_NPU] += active_ns;
		times[FRAME_DRIVER] += elapsed_ns - MIN(active_ns, elapsed_ns);
		now_ns = span.end_ns;

		note_what_is_known(section, job);
		if (has_every_job(section, frame) && job->track && job->track->section == section &&
		    add_to_track(job->track, cpu_ns, queued_ns, active_ns))
			return -ENOMEM;
	}

	times[FRAME_LATENCY] = end_ns - frame->start_ns;
	if (!section_counts_pauses(section)) {
		times[FRAME_LATENCY] -= times[FRAME_CPU_BETWEEN];
		times[FRAME_CPU_BETWEEN] = 0;
	}
	/* Polling widens a job, so its limit may lie outside the frame. */
	if (section->workload != WORKLOAD_LOG)
		times[FRAME_NPU] = MIN(times[FRAME_NPU], times[FRAME_LATENCY]);
	times[frame->num_jobs ? FRAME_CPU_AFTER : FRAME_CPU_BEFORE] = end_ns - now_ns;
	times[FRAME_CPU] = times[FRAME_CPU_BEFORE] + times[FRAME_CPU_BETWEEN] +
			   times[FRAME_CPU_AFTER];
	return 0;
}

static void find_delegate_time(struct section *section, struct frame *frame)
{
	uint64_t *times = frame->times_ns, steps_ns = 0;
	uint64_t jobs_ns = times[FRAME_LATENCY] - MIN(times[FRAME_CPU], times[FRAME_LATENCY]);

	for (size_t i = 0; i < frame->num_parts; i++)
		steps_ns += frame->parts[i].on_npu ? frame->parts[i].ns : 0;
	section->has_step_times |= steps_ns != 0;
	times[FRAME_DELEGATE] = steps_ns - MIN(jobs_ns, steps_ns);
}

static void find_cause_of_wait(struct frame *frame)
{
	uint64_t longest_ns = 0;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		if (frame->jobs[i].behind_ns > longest_ns) {
			longest_ns = frame->jobs[i].behind_ns;
			frame->behind = frame->jobs[i].behind;
			frame->behind_model = frame->jobs[i].behind_model;
		}
	}
}

static int add_cycles(struct section *section, const struct frame *frame)
{
	uint64_t cycles = 0;

	if (!has_every_job(section, frame))
		return 0;
	for (size_t i = 0; i < frame->num_jobs; i++) {
		const struct job *job = &frame->jobs[i];

		if (!job->active_cycles || job->flags & ETHOSU_MON_INFERENCE_UNSEPARATED)
			return 0;
		cycles += job->active_cycles;
	}
	return distribution_add(&section->npu_cycles, cycles, PART_BINS);
}

static void keep_if_slow(struct section *section, const struct frame *frame)
{
	struct frame *slowest = section->slowest;
	size_t place = section->num_slowest;

	while (place && slowest[place - 1].times_ns[FRAME_LATENCY] < frame->times_ns[FRAME_LATENCY])
		place--;
	if (place == SLOWEST_FRAMES)
		return;

	section->num_slowest = MIN(section->num_slowest + 1, SLOWEST_FRAMES);
	memmove(&slowest[place + 1], &slowest[place],
		(section->num_slowest - place - 1) * sizeof(*slowest));
	slowest[place] = *frame;
	slowest[place].jobs = NULL;
	slowest[place].parts = NULL;
}

int section_add_frame(struct section *section, struct frame *frame)
{
	if (split_latency(section, frame) || add_cycles(section, frame))
		return -ENOMEM;
	find_delegate_time(section, frame);
	find_cause_of_wait(frame);
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		if (distribution_add(&section->times_ns[time], frame->times_ns[time],
				     time <= FRAME_NPU ? LATENCY_BINS : PART_BINS))
			return -ENOMEM;

	if (!section->frames++) {
		section->first_start_ns = frame->start_ns;
		memcpy(section->first_times_ns, frame->times_ns, sizeof(frame->times_ns));
	}
	section->last_start_ns = frame->start_ns;
	section->last_end_ns = frame->end_ns;
	if (section_knows(section, FRAME_LATENCY))
		keep_if_slow(section, frame);
	return 0;
}

#define FIGURES_SIZE (sizeof(struct section) - offsetof(struct section, frames))

static void *figures_of(struct section *section)
{
	return (char *)section + offsetof(struct section, frames);
}

void section_clear(struct section *section)
{
	for (size_t i = 0; i < section->num_tracks; i++) {
		distribution_clear(&section->tracks[i]->cpu_before_ns);
		distribution_clear(&section->tracks[i]->queued_ns);
		distribution_clear(&section->tracks[i]->npu_ns);
	}
	for (enum frame_time time = 0; time < NUM_FRAME_TIMES; time++)
		distribution_clear(&section->times_ns[time]);
	distribution_clear(&section->npu_cycles);
	distribution_clear(&section->period_ns);
	for (size_t i = 0; i < section->num_steps; i++)
		distribution_clear(&section->steps[i].ns);
	for (size_t i = 0; i < section->num_stages; i++)
		distribution_clear(&section->stages[i].ns);
	memset(figures_of(section), 0, FIGURES_SIZE);
}

void section_move_figures(struct section *to, struct section *from)
{
	memcpy(figures_of(to), figures_of(from), FIGURES_SIZE);
	memset(figures_of(from), 0, FIGURES_SIZE);
	for (size_t i = 0; i < to->num_slowest; i++)
		to->slowest[i].section = to;
	to->jobs_per_frame = from->jobs_per_frame;
	to->stages = from->stages;
	to->num_stages = from->num_stages;
	from->stages = NULL;
	from->num_stages = 0;
	section_clear(from);
}
