// SPDX-License-Identifier: MIT
#include "sections.h"

#include <errno.h>

#include "array.h"
#include "frame_times.h"
#include "section_network.h"

#define MAX_JOBS_PER_FRAME (2 * NETWORK_MAX_STREAMS)

struct section_state {
	struct section section; /* first, as others are given only this */
	uint32_t process_key;
	bool is_compiled; /* its tracks are the streams of a compiled model */
	struct network own;
	bool network_is_stale;

	bool has_interpreter;
	uint64_t interpreter;

	struct open_frame open;
	size_t first_position, next_position; /* in the model or the pattern */
	uint64_t last_job_ns;
	uint64_t closed; /* frames of any kind, in all periods */
	uint64_t numbered; /* those that were whole and after the warm-up */
};

static struct section_state *state_of(struct section *section)
{
	return (struct section_state *)section;
}

#define for_each_state(state, sections)                                            \
	for (size_t at = 0; at < (sections)->totals.num_sections &&                \
			    ((state) = state_of((sections)->totals.sections[at])); \
	     at++)

int open_frame_add_job(struct open_frame *frame, const struct job *job)
{
	frame->failed |= job->flags & ETHOSU_MON_INFERENCE_FAILED;
	if (frame->num_jobs == MAX_JOBS_PER_FRAME) {
		frame->partial = true;
		return 0;
	}
	if (frame->num_jobs == frame->capacity) {
		if (!array_make_room(frame->jobs, frame->num_jobs))
			return -ENOMEM;
		frame->capacity = MAX(2 * frame->capacity, 1);
	}
	frame->jobs[frame->num_jobs++] = *job;
	return 0;
}

static void empty_frame(struct open_frame *frame)
{
	frame->num_jobs = 0;
	frame->partial = false;
	frame->failed = false;
}

/* -ENOSPC at the limit. */
static int add_section(struct sections *sections, const struct process_name *process,
		       enum frame_source source, struct section_state **result)
{
	struct frame_totals *totals = &sections->totals;
	uint32_t key = processes_find(&sections->processes, process->pid)->pid;
	struct section_state *state;

	if (totals->num_sections == MAX_SECTIONS) {
		totals->full = true;
		return -ENOSPC;
	}
	if (!array_make_room(totals->sections, totals->num_sections))
		return -ENOMEM;
	state = array_new(1, sizeof(*state));
	if (!state)
		return -ENOMEM;

	state->process_key = key;
	state->section.index = totals->num_sections;
	state->section.source = source;
	state->section.workload = sections->options.workload;
	state->section.shared = key == SHARED_PID;
	if (!state->section.shared)
		state->section.process = *process;
	totals->sections[totals->num_sections++] = &state->section;
	*result = state;
	return 0;
}

static int insert_track(struct section *section, struct track *track, size_t place)
{
	struct track **tracks = reallocarray(section->tracks, section->num_tracks + 1,
					     sizeof(void *));

	if (!tracks)
		return -ENOMEM;
	memmove(&tracks[place + 1], &tracks[place], (section->num_tracks - place) * sizeof(void *));
	tracks[place] = track;
	section->tracks = tracks;
	section->num_tracks++;
	section->jobs_per_frame = MAX(section->jobs_per_frame, section->num_tracks);
	track->section = section;
	return 0;
}

int sections_place_track(struct sections *sections, const struct job *job)
{
	struct section_state *state, *found = NULL;
	struct track *track = job->track;
	size_t place = 0;

	if (track->section || !track->network || !track->network->model_name)
		return 0;
	for_each_state(state, sections) if (state->process_key == track->pid &&
					    state->section.network == track->network) found = state;

	if (!found) {
		int ret = add_section(sections, &job->process, FRAMES_FROM_MODEL, &found);

		if (ret)
			return ret == -ENOSPC ? 0 : ret;
		found->is_compiled = true;
		found->section.model = track->network;
		found->section.network = track->network;
	}
	while (place < found->section.num_tracks &&
	       found->section.tracks[place]->place < track->stream)
		place++;
	track->place = track->stream;
	return insert_track(&found->section, track, place);
}

static int refresh_network(struct sections *sections, struct section_state *state)
{
	if (!state->network_is_stale || state->is_compiled)
		return 0;
	state->network_is_stale = false;
	return section_find_network(&state->section, &state->own, &sections->processes,
				    sections->options.product);
}

int sections_add_pattern(struct sections *sections, struct track **pattern, size_t length,
			 const struct process_name *process)
{
	struct section_state *state;
	int ret = add_section(sections, process, FRAMES_FROM_REPETITION, &state);

	if (ret) {
		free(pattern);
		return ret;
	}
	state->section.tracks = pattern;
	state->section.num_tracks = length;
	state->section.jobs_per_frame = length;
	for (size_t i = 0; i < length; i++)
		pattern[i]->section = &state->section;
	state->network_is_stale = true;
	return refresh_network(sections, state);
}

static int count_frame(struct sections *sections, struct section_state *state,
		       const struct frame_edges *edges, const struct open_frame *open)
{
	const struct frame_options *options = &sections->options;
	struct section *section = &state->section;
	struct frame frame = {
		.section = section,
		.process = edges->process,
		.start_ns = edges->start_ns,
		.times_ns[FRAME_LATENCY] = edges->end_ns - MIN(edges->start_ns, edges->end_ns),
		.num_jobs = open->num_jobs,
		.jobs = open->jobs,
	};

	if (state->closed++ < options->warmup || edges->start_ns < sections->warmup_end_ns) {
		section->warmup_frames++;
	} else if (open->failed) {
		section->failed_frames++;
	} else if (open->partial) {
		section->partial_frames++;
	} else {
		frame.number = state->numbered++;
		if (section_add_frame(section, &frame, options->deadline_ns))
			return -ENOMEM;
		if (options->on_frame)
			options->on_frame(&frame, options->data);
	}
	return 0;
}

/* The number of positions in a frame. */
static size_t frame_length(const struct section_state *state)
{
	return state->is_compiled ? state->section.network->num_streams : state->section.num_tracks;
}

/* Some of a model's streams may never run, so a frame is held against those that do. */
static bool has_enough_jobs(const struct sections *sections, const struct section_state *state,
			    bool at_end)
{
	size_t count = state->open.num_jobs, expected = state->section.num_tracks;
	bool has_start = !state->first_position || sections->options.saw_start || state->closed;
	bool has_end = state->next_position == frame_length(state) || !at_end ||
		       (state->closed && count == expected);

	if (!has_start || !has_end)
		return false;
	/* Another model may have a few streams of the same lengths. */
	if (sections->options.workload == WORKLOAD_APPLICATION &&
	    2 * expected <= frame_length(state))
		return false;
	if (state->open.jobs->flags & ETHOSU_MON_INFERENCE_APPROXIMATE)
		return 2 * count > expected;
	return count == expected;
}

void sections_add_unfinished(struct sections *sections, uint64_t start_ns, uint64_t until_ns)
{
	struct frame_totals *totals = &sections->totals;

	totals->unfinished_ns = MAX(totals->unfinished_ns, until_ns - MIN(start_ns, until_ns));
}

static int close_frame(struct sections *sections, struct section_state *state, bool at_end)
{
	struct open_frame *open = &state->open;
	struct frame_edges edges;
	int ret;

	if (!open->num_jobs)
		return 0;
	edges = (struct frame_edges){
		.process = open->jobs->process,
		.start_ns = open->jobs->submit_ns ?: open->jobs->begin_ns,
		.end_ns = open->jobs[open->num_jobs - 1].end_ns,
	};
	/* Its latency would mean something else than that of the section's other frames. */
	open->partial |= state->section.source == FRAMES_FROM_RUNTIME;
	open->partial |= !has_enough_jobs(sections, state, at_end);
	if (at_end && open->partial && state->section.source != FRAMES_FROM_RUNTIME) {
		/* Polling may have missed its last job. */
		bool may_have_ended = open->jobs->flags & ETHOSU_MON_INFERENCE_APPROXIMATE;

		sections_add_unfinished(sections, edges.start_ns,
					may_have_ended ? edges.end_ns : sections->stop_ns);
	}
	ret = count_frame(sections, state, &edges, open);
	empty_frame(open);
	state->next_position = 0;
	return ret;
}

static size_t find_position(const struct section_state *state, const struct track *track)
{
	const struct section *section = &state->section;
	size_t position = state->next_position % section->num_tracks;

	if (state->is_compiled)
		return track->stream;
	while (section->tracks[position] != track)
		position = (position + 1) % section->num_tracks;
	return position;
}

int sections_add_job(struct sections *sections, const struct job *job)
{
	struct section_state *state = state_of(job->track->section);
	size_t position;
	int ret = 0;

	if (state->is_compiled && job->track->network != state->section.network) {
		sections->totals.stray_jobs++;
		return 0;
	}
	position = find_position(state, job->track);
	if (position < state->next_position)
		ret = close_frame(sections, state, false);
	if (ret || open_frame_add_job(&state->open, job))
		return -ENOMEM;

	if (state->open.num_jobs == 1)
		state->first_position = position;
	state->next_position = position + 1;
	state->last_job_ns = job->end_ns;
	/* Polling is blind in a gap. */
	state->open.partial |= job->interleaved || (job->flags & ETHOSU_MON_INFERENCE_GAP &&
						    job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE);
	return state->next_position == frame_length(state) ? close_frame(sections, state, false) :
							     0;
}

/* A job that failed does not show its stream, so it counts against the process's latest model. */
void sections_add_failure(struct sections *sections, const struct job *job)
{
	uint32_t key = processes_find(&sections->processes, job->process.pid)->pid;
	struct section_state *state, *latest = NULL;

	for_each_state(state, sections) if (state->process_key == key &&
					    (!latest || state->last_job_ns > latest->last_job_ns))
		latest = state;
	if (!latest)
		return;

	latest->section.failed_jobs++;
	if (latest->open.num_jobs)
		latest->open.failed = true;
	else
		latest->section.failed_frames++;
}

void sections_add_loss(struct sections *sections)
{
	struct section_state *state;

	for_each_state(state, sections) state->open.partial |= state->open.num_jobs != 0;
}

struct section *sections_find_interpreter(struct sections *sections,
					  const struct frame_edges *edges)
{
	uint32_t key = processes_find(&sections->processes, edges->process.pid)->pid;
	struct section_state *state;

	for_each_state(state, sections) if (state->process_key == key && state->has_interpreter &&
					    state->interpreter ==
						    edges->interpreter) return &state->section;
	return NULL;
}

static bool has_track(const struct open_frame *frame)
{
	for (size_t i = 0; i < frame->num_jobs; i++)
		if (frame->jobs[i].track)
			return true;
	return false;
}

/* The section that a frame goes to, or NULL if it needs a new one. @earlier is its interpreter's. */
static struct section *choose_section(const struct open_frame *frame, struct section *earlier)
{
	for (size_t i = 0; i < frame->num_jobs; i++)
		if (frame->jobs[i].track && frame->jobs[i].track->section)
			return frame->jobs[i].track->section;
	/* An interpreter may have been freed, and another model's put in its place. */
	return earlier && state_of(earlier)->numbered && has_track(frame) ? NULL : earlier;
}

bool sections_is_warmup(struct sections *sections, const struct frame_edges *edges,
			const struct open_frame *frame)
{
	struct section *section;

	if (!sections->options.warmup)
		return false;
	section = choose_section(frame, sections_find_interpreter(sections, edges));
	return !section || state_of(section)->closed < sections->options.warmup;
}

/* -ENOSPC if the frame has no place. */
static int find_runtime_section(struct sections *sections, const struct frame_edges *edges,
				const struct open_frame *frame, struct section_state **result)
{
	struct section *earlier = sections_find_interpreter(sections, edges);
	struct section *section = choose_section(frame, earlier);

	if (earlier && section != earlier)
		state_of(earlier)->has_interpreter = false;
	if (section) {
		*result = state_of(section);
		return 0;
	}
	/* Its jobs may have been lost, so nothing says that it is a model of its own. */
	if (frame->partial && !has_track(frame))
		return -ENOSPC;
	return add_section(sections, &edges->process, FRAMES_FROM_RUNTIME, result);
}

static int adopt_tracks(struct section_state *state, const struct open_frame *frame)
{
	struct section *section = &state->section;
	size_t place = 0;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		struct track *track = frame->jobs[i].track;

		section->failed_jobs += !!(frame->jobs[i].flags & ETHOSU_MON_INFERENCE_FAILED);
		if (!track || state->is_compiled)
			continue;
		if (!track->section) {
			if (insert_track(section, track, place))
				return -ENOMEM;
			state->network_is_stale = true;
		}
		for (size_t at = place; track->section == section && at < section->num_tracks;
		     at++) {
			if (section->tracks[at] == track) {
				place = at + 1;
				break;
			}
		}
	}
	return 0;
}

static int count_runtime_frame(struct sections *sections, struct section_state *state,
			       const struct frame_edges *edges, struct open_frame *frame)
{
	struct section *section = &state->section;

	if (section->source != FRAMES_FROM_RUNTIME) {
		uint64_t earlier = section->frames + section->partial_frames;

		section_clear(section);
		section->partial_frames = earlier;
		section->source = FRAMES_FROM_RUNTIME;
	}
	state->network_is_stale |= !state->closed;
	state->has_interpreter = true;
	state->interpreter = edges->interpreter;
	state->last_job_ns = edges->end_ns;
	if (adopt_tracks(state, frame))
		return -ENOMEM;

	section->jobs_per_frame = MAX(section->jobs_per_frame, frame->num_jobs);
	frame->partial |= !frame->num_jobs && section->jobs_per_frame;
	if (refresh_network(sections, state))
		return -ENOMEM;
	return count_frame(sections, state, edges, frame);
}

int sections_add_runtime_frame(struct sections *sections, const struct frame_edges *edges,
			       struct open_frame *frame)
{
	struct section_state *state;
	int ret = find_runtime_section(sections, edges, frame, &state);

	if (!ret)
		ret = count_runtime_frame(sections, state, edges, frame);
	if (ret == -ENOSPC)
		sections->totals.stray_jobs += frame->num_jobs;
	empty_frame(frame);
	return ret == -ENOSPC ? 0 : ret;
}

int sections_finish(struct sections *sections)
{
	struct section_state *state;

	for_each_state(state, sections) if (close_frame(sections, state, true)) return -ENOMEM;
	return 0;
}

void sections_restart(struct sections *sections)
{
	struct frame_totals *totals = &sections->totals;

	for (size_t i = 0; i < totals->num_sections; i++)
		section_clear(totals->sections[i]);
	totals->failed_jobs = 0;
	totals->stray_jobs = 0;
	totals->interleaved_jobs = 0;
}

void sections_free(struct sections *sections)
{
	struct section_state *state;

	for_each_state(state, sections)
	{
		section_clear(&state->section);
		network_free(&state->own);
		free(state->section.tracks);
		free(state->open.jobs);
		free(state);
	}
	free(sections->totals.sections);
}
