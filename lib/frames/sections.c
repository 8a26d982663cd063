// SPDX-License-Identifier: MIT
#include "sections.h"

#include <errno.h>

#include "array.h"
#include "frame_times.h"
#include "models.h"
#include "section_network.h"
#include "steps.h"

static uint32_t key_of(struct sections *sections, uint32_t pid)
{
	return processes_find(&sections->processes, pid)->pid;
}

static void set_deadline(const struct sections *sections, struct section_state *state)
{
	const struct deadline *own = find_deadline(&sections->totals, &state->section);

	state->section.deadline_ns = state->is_inside_marks ? 0 : sections->totals.deadline_ns;
	if (own)
		state->section.deadline_ns = own->ns;
}

void sections_rename(struct sections *sections)
{
	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		section_find_name(sections, state_at(sections, i));
		set_deadline(sections, state_at(sections, i));
	}
}

int sections_add(struct sections *sections, const struct process_name *process,
		 enum frame_source source, struct section_state **result)
{
	struct frame_totals *totals = &sections->totals;
	struct section_state *state;

	*result = NULL;
	if (totals->num_sections == MAX_SECTIONS) {
		totals->full = true;
		return 0;
	}
	totals->sections = totals->sections ?: array_new(MAX_SECTIONS, sizeof(void *));
	state = totals->sections ? array_new(1, sizeof(*state)) : NULL;
	if (!state)
		return -ENOMEM;

	state->process_key = key_of(sections, process->pid);
	state->section.index = totals->num_sections;
	state->section.serial = sections->next_serial++;
	state->section.source = source;
	state->section.workload = sections->workload;
	state->section.has_unseen_frames = sections->lost_events;
	state->section.shared = state->process_key == SHARED_PID;
	if (!state->section.shared)
		state->section.process = *process;
	set_deadline(sections, state);
	totals->sections[totals->num_sections++] = &state->section;
	*result = state;
	return 0;
}

static void remove_section(struct sections *sections, struct section_state *state)
{
	struct frame_totals *totals = &sections->totals;

	totals->num_sections--;
	for (size_t i = state->section.index; i < totals->num_sections; i++) {
		totals->sections[i] = totals->sections[i + 1];
		totals->sections[i]->index = i;
	}
	section_clear(&state->section);
	steps_free(state);
	for (size_t i = 0; i < MAX_FRAMES_IN_FLIGHT; i++)
		open_frame_free(&state->open[i]);
	network_free(&state->own);
	free(state->section.stages);
	free(state->section.tracks);
	free(state);
}

static int insert_track(struct section *section, struct track *track, size_t position)
{
	struct track **tracks = reallocarray(section->tracks, section->num_tracks + 1,
					     sizeof(void *));

	if (!tracks)
		return -ENOMEM;
	memmove(&tracks[position + 1], &tracks[position],
		(section->num_tracks - position) * sizeof(void *));
	tracks[position] = track;
	section->tracks = tracks;
	section->num_tracks++;
	section->jobs_per_frame = MAX(section->jobs_per_frame, section->num_tracks);
	track->section = section;
	return 0;
}

static struct section_state *find_compiled(const struct sections *sections,
					   const struct track *track)
{
	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		struct section_state *state = state_at(sections, i);

		if (state->process_key == track->pid && state->section.network == track->network)
			return state;
	}
	return NULL;
}

int sections_place_compiled(struct sections *sections, const struct job *job)
{
	struct track *track = job->track;
	struct section_state *state;
	size_t position = 0;

	if (track->section || !track->network || !track->network->model_name)
		return 0;
	state = find_compiled(sections, track);
	if (!state) {
		int ret = sections_add(sections, &job->process, FRAMES_FROM_MODEL, &state);

		if (!state)
			return ret;
		state->is_compiled = true;
		state->section.model = track->network;
		state->section.origin = track->network;
		state->section.network = track->network;
		set_deadline(sections, state);
	}
	while (position < state->section.num_tracks &&
	       state->section.tracks[position]->place < track->stream)
		position++;
	track->place = track->stream;
	return insert_track(&state->section, track, position);
}

static int refresh_network(struct sections *sections, struct section_state *state)
{
	int ret = section_find_network(sections, state);

	sections_rename(sections);
	return ret;
}

/* Its streams were captured, and may be only some of those of a plain model of this process. */
static bool may_be_part(const struct section_state *state, uint32_t process_key)
{
	const struct section *section = &state->section;

	if (state->process_key != process_key || state->is_compiled || state->has_runner ||
	    !section->network)
		return false;
	return !state->own.named || state->own.num_streams != section->origin->facts.num_mesa_jobs;
}

static int list_parts(struct sections *sections, struct section_state *whole)
{
	struct section *section = &whole->section;

	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		struct section *part = sections->totals.sections[i];

		for (size_t j = 0; j < part->num_tracks; j++) {
			if (!may_be_part(state_of(part), whole->process_key))
				break;
			if (!array_make_room(section->tracks, section->num_tracks))
				return -ENOMEM;
			section->tracks[section->num_tracks++] = part->tracks[j];
		}
	}
	section->jobs_per_frame = section->num_tracks;
	return 0;
}

/* The first section stays, and takes the tracks of the others. */
static int join_parts(struct sections *sections, const struct section *whole)
{
	struct section_state *first = state_of(whole->tracks[0]->section);

	for (size_t i = first->section.num_tracks; i < whole->num_tracks; i++) {
		struct section *part = whole->tracks[i]->section;

		if (insert_track(&first->section, whole->tracks[i], i))
			return -ENOMEM;
		if (whole->tracks[i] == part->tracks[part->num_tracks - 1])
			remove_section(sections, state_of(part));
	}
	if (first->section.source != FRAMES_FROM_JOBS)
		return 0;
	/* What it has counted so far were only parts of a frame. */
	section_clear(&first->section);
	first->closed = 0;
	first->numbered = 0;
	first->previous_start_ns = 0;
	first->section.source = FRAMES_FROM_MODEL;
	return 0;
}

/* A plain model is known by its commands only once enough of its streams have run. */
static int gather_plain_model(struct sections *sections, uint32_t process_key)
{
	struct section_state *whole = array_new(1, sizeof(*whole));
	int ret;

	if (!whole)
		return -ENOMEM;
	whole->process_key = process_key;
	ret = list_parts(sections, whole) ?: section_find_network(sections, whole);
	if (!ret && whole->section.num_tracks > 1 && whole->section.origin &&
	    whole->own.num_streams == whole->section.num_tracks)
		ret = join_parts(sections, &whole->section);
	/* The trial has changed the places of the tracks. */
	for (size_t i = 0; i < sections->totals.num_sections && !ret; i++)
		if (may_be_part(state_at(sections, i), process_key))
			ret = section_find_network(sections, state_at(sections, i));
	sections_rename(sections);
	network_free(&whole->own);
	free(whole->section.tracks);
	free(whole);
	return ret;
}

/* Under NXP's firmware a job shows no commands, but its process may have only one model. */
static bool has_blind_model(const struct section *section)
{
	return section->model && section->num_tracks && !section->tracks[0]->length &&
	       !section_has_edges(section);
}

static int add_blind_track(struct section *section, struct track *track)
{
	size_t num_streams = section->model->num_streams;

	if (insert_track(section, track, section->num_tracks))
		return -ENOMEM;
	section->jobs_per_frame = MIN(section->jobs_per_frame, num_streams);
	section->is_unclear |= section->has_no_first && section->num_tracks > num_streams;
	return 0;
}

int sections_place_alone(struct sections *sections, const struct job *job)
{
	struct track *track = job->track;
	struct section_state *state;
	int ret;

	for (size_t i = 0; i < sections->totals.num_sections && !track->length; i++) {
		state = state_at(sections, i);
		if (state->process_key == track->pid &&
		    state->section.source == FRAMES_FROM_MODEL && has_blind_model(&state->section))
			return add_blind_track(&state->section, track);
	}

	ret = sections_add(sections, &job->process, FRAMES_FROM_JOBS, &state);
	if (!state)
		return ret;
	if (insert_track(&state->section, track, 0) || refresh_network(sections, state))
		return -ENOMEM;
	if (state->section.model == &state->own || has_blind_model(&state->section))
		state->section.source = FRAMES_FROM_MODEL;
	if (has_blind_model(&state->section))
		state->section.has_no_first = state->section.model->num_streams > 1;
	return track->network ? gather_plain_model(sections, track->pid) : 0;
}

struct section_state *sections_find_by_jobs(const struct open_frame *frame)
{
	struct section *found = NULL;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		struct section *section = frame->jobs[i].track ? frame->jobs[i].track->section :
								 NULL;

		if (section && section->source != FRAMES_FROM_JOBS)
			return state_of(section);
		found = found ?: section;
	}
	return state_of(found);
}

int sections_adopt(struct sections *sections, struct section_state *state,
		   const struct open_frame *frame)
{
	struct section *section = &state->section;
	bool changed = !state->closed;
	size_t position = 0;

	if (state->is_compiled)
		return 0;
	for (size_t i = 0; i < frame->num_jobs; i++) {
		struct track *track = frame->jobs[i].track;

		if (!track)
			continue;
		if (track->section && track->section != section &&
		    track->section->source == FRAMES_FROM_JOBS) {
			remove_section(sections, state_of(track->section));
			track->section = NULL;
		}
		if (!track->section) {
			if (insert_track(section, track, position))
				return -ENOMEM;
			changed = true;
		}
		for (size_t at = position; track->section == section && at < section->num_tracks;
		     at++) {
			if (section->tracks[at] == track) {
				position = at + 1;
				break;
			}
		}
	}
	section->jobs_per_frame = MAX(section->jobs_per_frame, frame->num_jobs);
	return changed ? refresh_network(sections, state) : 0;
}

static bool has_stream_of(const struct section *section, const struct job *job)
{
	for (size_t i = 0; i < section->num_tracks; i++)
		if ((job->address && section->tracks[i]->address == job->address) ||
		    (job->stream_id && section->tracks[i]->stream_id == job->stream_id))
			return true;
	return false;
}

struct section_state *sections_find_by_evidence(struct sections *sections, const struct job *job)
{
	struct section_state *any = NULL, *under_way = NULL;
	uint32_t key = key_of(sections, job->process.pid);
	size_t count = 0, num_under_way = 0;

	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		struct section_state *state = state_at(sections, i);

		if (state->process_key != key)
			continue;
		if (has_stream_of(&state->section, job))
			return state;
		any = state;
		count++;
		under_way = state->num_open ? state : under_way;
		num_under_way += !!state->num_open;
	}
	if (num_under_way == 1)
		return under_way;
	return count == 1 && !job->address && !job->stream_id ? any : NULL;
}

struct section_state *sections_find_latest(struct sections *sections, uint32_t pid)
{
	struct section_state *latest = NULL;
	uint32_t key = key_of(sections, pid);

	for (size_t i = 0; i < sections->totals.num_sections; i++) {
		struct section_state *state = state_at(sections, i);

		if (state->process_key == key &&
		    (!latest || state->last_active_ns > latest->last_active_ns))
			latest = state;
	}
	return latest;
}

int sections_split_marks(struct sections *sections, struct section_state *state,
			 struct section_state **marks)
{
	struct section *model = &state->section;
	int ret = sections_add(sections, &model->process, FRAMES_FROM_MARKS, marks);

	if (!*marks)
		return ret;
	section_move_figures(&(*marks)->section, model);
	memcpy((*marks)->section.mark, model->mark, sizeof(model->mark));
	(*marks)->closed = state->closed;
	(*marks)->numbered = state->numbered;
	(*marks)->previous_start_ns = state->previous_start_ns;
	*model->mark = '\0';
	model->source = FRAMES_FROM_MODEL;
	state->is_inside_marks = true;
	return 0;
}

void sections_forget_process(struct sections *sections, uint32_t pid)
{
	for (size_t i = sections->totals.num_sections; i--;)
		if (state_at(sections, i)->process_key == pid)
			remove_section(sections, state_at(sections, i));
}

void sections_restart(struct sections *sections)
{
	struct frame_totals *totals = &sections->totals;

	for (size_t i = 0; i < totals->num_sections; i++)
		section_clear(totals->sections[i]);
	totals->jobs = 0;
	totals->left_out_jobs = 0;
	totals->failed_jobs = 0;
	totals->stray_jobs = 0;
	totals->interleaved_jobs = 0;
	sections->unplaced_misses = 0;
	sections->num_early_failures = 0;
	sections->lost_events = false;
}

void sections_free(struct sections *sections)
{
	while (sections->totals.num_sections)
		remove_section(sections, state_at(sections, sections->totals.num_sections - 1));
	free(sections->totals.sections);
	free(sections->totals.named_models);
}

bool track_is_doubtful(const struct frame_totals *totals, const struct track *track)
{
	const struct section *section = track->section;

	if (!totals->interleaved_jobs || track->address || track->stream_id)
		return false;
	for (size_t i = 0; i < section->num_tracks; i++)
		if (section->tracks[i]->jobs > 4 * track->jobs)
			return true;
	return false;
}
