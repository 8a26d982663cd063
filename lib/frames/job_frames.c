// SPDX-License-Identifier: MIT
#include "job_frames.h"

#include <errno.h>

#include "array.h"
#include "counting.h"

static const struct job *last_job(const struct open_frame *frame)
{
	return &frame->jobs[frame->num_jobs - 1];
}

static bool is_polled(const struct job *job)
{
	return job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE;
}

/* How many jobs a frame has at the most. The first frame may have to show that. */
static size_t frame_length(const struct section_state *state)
{
	const struct section *section = &state->section;

	if (state->is_compiled)
		return section->network->num_streams;
	if (state->closed || section->source != FRAMES_FROM_MODEL)
		return section->jobs_per_frame;
	return section->network || section->has_no_first ? SIZE_MAX : section->jobs_per_frame;
}

static bool is_complete(const struct section_state *state, const struct open_frame *frame)
{
	const struct job *job = last_job(frame);

	if (frame->num_jobs == frame_length(state))
		return true;
	if (is_polled(job) && job->track && job->track->place != NO_PLACE)
		return job->track->place + 1 == frame_length(state);
	/* With frames in flight together, the next to begin does not show that this one is over. */
	return state->overlaps && state->closed && frame->num_jobs == state->section.num_tracks;
}

/* Some of a model's streams may never run, so a frame is held against those that do. */
static bool has_enough_jobs(const struct sections *sections, const struct section_state *state,
			    const struct open_frame *frame)
{
	size_t expected = MIN(state->section.num_tracks, state->section.jobs_per_frame);

	/* Another model may have a few streams of the same lengths. */
	if (sections->workload == WORKLOAD_APPLICATION && state->is_compiled &&
	    2 * expected <= frame_length(state))
		return false;
	return is_polled(frame->jobs) ? 2 * frame->num_jobs > expected :
					frame->num_jobs == expected;
}

static int close_frame(struct sections *sections, struct section_state *state, size_t index)
{
	struct open_frame *frame = &state->open[index], *last = &state->open[--state->num_open];

	/* It goes behind the open ones, where its memory is kept for the next. */
	if (frame != last) {
		struct open_frame closed = *frame;

		memmove(frame, frame + 1, (last - frame) * sizeof(*frame));
		*last = closed;
	}
	last->partial |= !has_enough_jobs(sections, state, last);
	last->unbounded |= state->section.is_unclear;
	return count_frame(sections, state, last);
}

static bool can_take(const struct open_frame *frame, const struct job *job)
{
	const struct track *last = last_job(frame)->track;
	bool has_order = last && last->place != NO_PLACE && job->track->place != NO_PLACE;

	if (job->submit_ns && job->submit_ns < frame->start_ns)
		return false;
	/* Polling misses jobs, so a frame that lacks this one may be over all the same. */
	if (has_order && is_polled(job))
		return job->track->place > last->place;
	return !open_frame_has_track(frame, job->track);
}

/* The oldest frame that lacks the job's stream, and in its own thread if there is one. */
static struct open_frame *find_frame(struct section_state *state, const struct job *job)
{
	struct open_frame *found = NULL;

	if (job->track == state->section.tracks[0])
		return NULL;
	for (struct open_frame *frame = state->open;
	     frame != array_end(state->open, state->num_open); frame++)
		if (can_take(frame, job) &&
		    (!found || (found->tid != job->tid && frame->tid == job->tid)))
			found = frame;
	return found;
}

static void start_with(struct open_frame *frame, enum frame_source source, const struct job *job)
{
	open_frame_begin(frame, source, job->submit_ns ?: job->begin_ns);
	frame->process = job->process;
	frame->tid = job->tid;
}

static enum frame_source source_without_edges(const struct section_state *state)
{
	return state ? MAX(state->section.source, FRAMES_FROM_MODEL) : FRAMES_FROM_JOBS;
}

static int begin_frame(struct sections *sections, struct section_state *state,
		       const struct job *job, struct open_frame **result)
{
	const struct track *first = state->section.tracks[0];

	for (size_t i = 0; i < state->num_open; i++) {
		const struct open_frame *frame = &state->open[i];

		state->overlaps |= (job->submit_ns && job->submit_ns < frame->end_ns) ||
				   (job->tid && frame->tid && job->tid != frame->tid);
	}
	for (size_t i = 0; i < state->num_open;) {
		const struct open_frame *frame = &state->open[i];

		if (state->overlaps && !frame->unbounded && !frame->failed &&
		    state->num_open < MAX_FRAMES_IN_FLIGHT)
			i++;
		else if (close_frame(sections, state, i))
			return -ENOMEM;
	}

	*result = &state->open[state->num_open++];
	start_with(*result, source_without_edges(state), job);
	/* The measurement may have begun in the middle of a frame. */
	(*result)->unbounded = state->is_compiled && !state->closed &&
			       !sections->processes.saw_start &&
			       (job->track != first || (first->place && state->num_open == 1));
	return 0;
}

static int add_to_frame(struct open_frame *frame, const struct job *job)
{
	frame->end_ns = job->end_ns;
	/* Polling is blind in a gap. */
	frame->unbounded |= job->interleaved ||
			    (job->flags & ETHOSU_MON_INFERENCE_GAP && is_polled(job));
	return open_frame_add_job(frame, job);
}

int job_frames_add(struct sections *sections, const struct job *job)
{
	struct section_state *state = state_of(job->track->section);
	struct open_frame *frame = find_frame(state, job);

	/* The jobs of one frame run one after the other, so these may be of several. */
	state->section.is_unclear |= state->section.has_no_first && job->submit_ns &&
				     job->submit_ns < state->last_active_ns;
	if ((!frame && begin_frame(sections, state, job, &frame)) || add_to_frame(frame, job))
		return -ENOMEM;
	state->last_active_ns = job->end_ns;
	return is_complete(state, frame) ? close_frame(sections, state, frame - state->open) : 0;
}

/* The open frame that a job with no track most likely is of, or NULL. */
static struct open_frame *find_by_thread(struct section_state *state, const struct job *job)
{
	for (size_t i = 0; state && i < state->num_open; i++) {
		struct open_frame *frame = &state->open[i];

		if (frame->tid == job->tid &&
		    !(state->closed && frame->num_jobs >= state->section.num_tracks))
			return frame;
	}
	return NULL;
}

int job_frames_add_failure(struct sections *sections, const struct job *job)
{
	struct section_state *state;
	struct open_frame *frame, alone = { 0 };
	int ret;

	if (job->track && job->track->section)
		return job_frames_add(sections, job);
	state = sections_find_by_evidence(sections, job);
	frame = find_by_thread(state, job);
	if (frame)
		return add_to_frame(frame, job);

	if (!state && sections->num_early_failures < MAX_EARLY_FAILURES)
		sections->early_failures[sections->num_early_failures++] = *job;
	start_with(&alone, source_without_edges(state), job);
	ret = add_to_frame(&alone, job) ?: count_frame(sections, state, &alone);
	open_frame_free(&alone);
	return ret;
}

void job_frames_add_loss(struct sections *sections)
{
	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		struct section_state *state = state_at(sections, i);

		if (!section_has_edges(&state->section))
			state->previous_start_ns = 0;
		for (size_t j = 0; j < state->num_open; j++)
			state->open[j].unbounded = true;
	}
}

static int add_running_job(struct sections *sections, uint64_t stop_ns, const struct job *job,
			   bool is_hung)
{
	struct section_state *state = sections_find_by_evidence(sections, job);
	struct open_frame alone = { 0 }, *frame = find_by_thread(state, job) ?: &alone;

	if (frame == &alone)
		start_with(frame, source_without_edges(state), job);
	frame->end_ns = stop_ns;
	frame->unfinished = true;
	frame->hung = is_hung;
	return frame == &alone ? count_frame(sections, state, frame) : 0;
}

static int finish_oldest(struct sections *sections, struct section_state *state, uint64_t stop_ns)
{
	struct open_frame *frame = state->open;
	bool may_be_whole = state->closed ? frame->num_jobs == state->section.num_tracks :
					    !state->is_compiled;

	if (!may_be_whole && !section_has_edges(&state->section)) {
		frame->unfinished = true;
		/* Polling may have missed its last job. */
		if (!is_polled(frame->jobs) && !frame->failed)
			frame->end_ns = MAX(frame->end_ns, stop_ns);
	}
	return close_frame(sections, state, 0);
}

int job_frames_finish(struct sections *sections, uint64_t stop_ns, const struct job *running,
		      bool is_hung)
{
	if (running && add_running_job(sections, stop_ns, running, is_hung))
		return -ENOMEM;
	for (size_t i = 0; i < sections->totals.num_sections; i++)
		while (state_at(sections, i)->num_open)
			if (finish_oldest(sections, state_at(sections, i), stop_ns))
				return -ENOMEM;
	return 0;
}
