// SPDX-License-Identifier: MIT
#include "counting.h"

#include <errno.h>

#include "array.h"
#include "frame_times.h"

#define PERIOD_BINS 1024

bool is_warming_up(const struct sections *sections, const struct section_state *state)
{
	return (state ? state->closed : 0) < sections->totals.warmup;
}

static bool spans_suspend(const struct sections *sections, uint64_t start_ns, uint64_t end_ns)
{
	return start_ns < sections->sleep_end_ns && end_ns > sections->sleep_start_ns;
}

bool is_whole(const struct sections *sections, const struct open_frame *frame)
{
	return !frame->failed && !frame->partial && !frame->unbounded && !frame->unfinished &&
	       !spans_suspend(sections, frame->start_ns, frame->end_ns);
}

static uint64_t latency_of(const struct open_frame *frame)
{
	return frame->end_ns - MIN(frame->start_ns, frame->end_ns);
}

/* What is held against the deadline. */
static uint64_t time_taken(const struct section_state *state, const struct open_frame *frame)
{
	uint64_t ns = 0;

	if (!state || section_counts_pauses(&state->section))
		return latency_of(frame);
	for (const struct job *job = frame->jobs; job != array_end(frame->jobs, frame->num_jobs);
	     job++)
		ns += job->end_ns - MIN(job->submit_ns ?: job->begin_ns, job->end_ns);
	return ns;
}

static void count_jobs(struct section *section, const struct open_frame *frame)
{
	section->jobs += frame->num_jobs;
	for (size_t i = 0; i < frame->num_jobs; i++) {
		const struct job *job = &frame->jobs[i];

		if (job->flags & ETHOSU_MON_INFERENCE_FAILED)
			section->failed_jobs++;
		else if (!job->track || (section->num_tracks && job->track->section != section))
			section->stray_jobs++;
	}
}

/* A frame that fails gives no result in time, however soon it ends. */
static bool misses(const struct sections *sections, const struct section_state *state,
		   const struct open_frame *frame)
{
	uint64_t deadline_ns = state ? state->section.deadline_ns : sections->totals.deadline_ns;

	if (!deadline_ns)
		return false;
	return frame->failed || frame->hung ||
	       (!frame->unbounded && time_taken(state, frame) > deadline_ns &&
		!spans_suspend(sections, frame->start_ns, frame->end_ns));
}

/* An application that marks its frames may run the model outside them, to warm it up. */
static bool has_deadline(const struct section *section, const struct open_frame *frame)
{
	if (section->source == FRAMES_FROM_MARKS && frame->source != FRAMES_FROM_MARKS)
		return frame->failed || frame->hung;
	return section->workload != WORKLOAD_LOG;
}

static int count_period(const struct sections *sections, struct section_state *state,
			const struct open_frame *frame)
{
	struct section *section = &state->section;
	uint64_t previous_ns = state->previous_start_ns;

	/* Without edges, a frame that lacks its first job has no start. */
	if (frame->source != section->source || (frame->unbounded && !section_has_edges(section))) {
		state->previous_start_ns = 0;
		return 0;
	}
	state->previous_start_ns = MAX(previous_ns, frame->start_ns);
	if (!previous_ns || frame->start_ns < previous_ns ||
	    spans_suspend(sections, previous_ns, frame->start_ns))
		return 0;
	if (frame->start_ns - previous_ns > section->period_ns.max)
		section->longest_period_start_ns = previous_ns;
	return distribution_add(&section->period_ns, frame->start_ns - previous_ns, PERIOD_BINS);
}

static int count_whole_frame(struct sections *sections, struct section_state *state,
			     const struct open_frame *open)
{
	const struct frame_options *options = &sections->options;
	struct frame frame = {
		.section = &state->section,
		.number = state->numbered++,
		.process = open->process,
		.start_ns = open->start_ns,
		.end_ns = open->start_ns + latency_of(open),
		.num_jobs = open->num_jobs,
		.jobs = open->jobs,
		.num_parts = open->num_parts,
		.parts = open->parts,
	};

	if (section_add_frame(&state->section, &frame))
		return -ENOMEM;
	if (options->on_frame)
		options->on_frame(&frame, options->data);
	return 0;
}

/* Its latency would mean something else than that of the frames that had worse edges. */
static void take_better_edges(struct section_state *state, enum frame_source source)
{
	struct section *section = &state->section;
	const struct section earlier = *section;

	section_clear(section);
	section->source = source;
	section->partial_frames = earlier.frames + earlier.partial_frames;
	section->failed_frames = earlier.failed_frames;
	section->warmup_frames = earlier.warmup_frames;
	section->missed_deadlines = earlier.missed_deadlines;
	if (source == FRAMES_FROM_MARKS)
		section->missed_deadlines = MIN(earlier.missed_deadlines, earlier.failed_frames);
	section->has_unseen_frames = earlier.has_unseen_frames;
	section->jobs = earlier.jobs;
	section->failed_jobs = earlier.failed_jobs;
	section->stray_jobs = earlier.stray_jobs;
	state->previous_start_ns = 0;
}

int count_frame(struct sections *sections, struct section_state *state,
		const struct open_frame *frame)
{
	struct frame_totals *totals = &sections->totals;
	struct section *section;
	bool is_warmup;

	if (frame->unfinished && !frame->unbounded && (!state || !state->section.has_no_first))
		totals->unfinished_ns = MAX(totals->unfinished_ns, latency_of(frame));
	if (!state) {
		sections->unplaced_misses += misses(sections, NULL, frame);
		return 0;
	}

	section = &state->section;
	if (frame->source < section->source)
		take_better_edges(state, frame->source);
	is_warmup = is_warming_up(sections, state);
	state->closed++;
	state->last_active_ns = frame->end_ns;
	/* A warm-up may be slow, but it may not fail. */
	if (is_warmup && !frame->failed && !frame->hung) {
		section->warmup_frames++;
		return 0;
	}

	count_jobs(section, frame);
	if (section->workload == WORKLOAD_APPLICATION && count_period(sections, state, frame))
		return -ENOMEM;
	if (has_deadline(section, frame))
		section->missed_deadlines += misses(sections, state, frame);
	/* Jobs outside the runtime's frames are of frames that it did not report. */
	section->has_unseen_frames |= section->source == FRAMES_FROM_RUNTIME &&
				      frame->source != FRAMES_FROM_RUNTIME;

	if (frame->failed)
		section->failed_frames++;
	else if (spans_suspend(sections, frame->start_ns, frame->end_ns))
		section->suspended_frames++;
	else if (!is_whole(sections, frame) || frame->source != section->source)
		section->partial_frames++;
	else
		return count_whole_frame(sections, state, frame);
	return 0;
}

/* The stream of a job that failed may have run well since, which shows whose it was. */
static void place_early_failures(struct sections *sections)
{
	for (size_t i = sections->num_early_failures; i--;) {
		struct job *job = &sections->early_failures[i];
		struct section_state *state = sections_find_by_evidence(sections, job);

		if (!state || state->num_open)
			continue;
		state->section.jobs++;
		state->section.failed_jobs++;
		state->section.failed_frames++;
		state->section.missed_deadlines += !!state->section.deadline_ns;
		sections->unplaced_misses -= !!sections->totals.deadline_ns;
		*job = sections->early_failures[--sections->num_early_failures];
	}
}

void count_deadlines(struct sections *sections)
{
	struct frame_totals *totals = &sections->totals;

	place_early_failures(sections);
	totals->missed_deadlines = sections->unplaced_misses;
	totals->unproven_deadlines = !!frames_unused_deadline(totals);
	for (size_t i = 0; i < totals->num_sections; i++) {
		const struct section *section = totals->sections[i];

		totals->missed_deadlines += section->missed_deadlines;
		totals->unproven_deadlines += section->deadline_ns &&
					      !value_is_known(section_missed_deadlines(section));
	}
}
