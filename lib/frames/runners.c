// SPDX-License-Identifier: MIT
#include "runners.h"

#include <errno.h>

#include "array.h"
#include "counting.h"

static bool is_runner_of(const struct runner *runner, const struct app_event *event)
{
	bool is_mark = event->type == APP_MARK_BEGIN;

	return runner->pid == event->pid && runner->is_mark == is_mark &&
	       (is_mark ? !strcmp(runner->name, event->name) : runner->interpreter == event->id);
}

static void forget(struct runner *runner)
{
	plan_free(&runner->plan);
	*runner = (struct runner){ 0 };
}

struct runner *runners_find(struct runners *runners, const struct app_event *event)
{
	struct runner *runner = runners->items, *idlest = runner, *end = runner + runners->count;

	for (; runner < end && !is_runner_of(runner, event); runner++)
		if (runner->last_used < idlest->last_used)
			idlest = runner;

	if (runner == end) {
		runner = runners->count == MAX_RUNNERS ? idlest : &runners->items[runners->count++];
		forget(runner);
		runner->pid = event->pid;
		runner->is_mark = event->type == APP_MARK_BEGIN;
		runner->interpreter = event->id;
		memcpy(runner->name, event->name, sizeof(runner->name));
	}
	runner->last_used = ++runners->uses;
	return runner;
}

void runners_forget_process(struct runners *runners, uint32_t pid)
{
	for (size_t i = 0; i < runners->count; i++) {
		struct runner *runner = &runners->items[i];

		if (runner->pid == pid || (runner->state && runner->state->process_key == pid))
			forget(runner);
	}
}

void runners_free(struct runners *runners)
{
	for (size_t i = 0; i < runners->count; i++)
		forget(&runners->items[i]);
}

static bool has_any_track(const struct open_frame *frame)
{
	for (size_t i = 0; i < frame->num_jobs; i++)
		if (frame->jobs[i].track)
			return true;
	return false;
}

struct section_state *runner_guess_section(const struct runner *runner,
					   const struct open_frame *frame)
{
	struct section_state *state = runner->has_own_section ? NULL : sections_find_by_jobs(frame);
	bool is_new_model = !runner->is_mark && has_any_track(frame);

	/* An interpreter may have been freed, and another model's put in its place. */
	if (state || (runner->state && runner->state->numbered && is_new_model))
		return state;
	return runner->state;
}

/* Leaves the runner with no section at the limit, or if nothing shows that it has a model. */
static int find_section(struct sections *sections, struct runner *runner,
			const struct open_frame *frame)
{
	bool may_lack_jobs = frame->saw_loss || frame->partial || frame->unbounded;
	struct section_state *state = runner_guess_section(runner, frame);

	if (!state && (has_any_track(frame) || !may_lack_jobs) &&
	    sections_add(sections, &frame->process, frame->source, &state))
		return -ENOMEM;
	runner->state = state;
	if (!state) {
		sections->totals.stray_jobs += frame->num_jobs;
		return 0;
	}
	state->has_runner = true;
	if (state->section.source == FRAMES_FROM_JOBS)
		state->section.source = FRAMES_FROM_MODEL;
	return runner->has_own_section ? 0 : sections_adopt(sections, state, frame);
}

/* After a loss, a frame is whole only if it has as many jobs as any had. */
static void check_jobs(struct section_state *state, struct open_frame *frame)
{
	struct section *section = &state->section;
	size_t expected = section->jobs_per_frame;

	if (!state->closed)
		expected = state->is_compiled ? section->network->num_streams : SIZE_MAX;
	frame->partial |= frame->saw_loss && frame->num_jobs < expected;
	section->jobs_per_frame = MAX(section->jobs_per_frame, frame->num_jobs);
}

int runner_end_frame(struct sections *sections, struct runner *runner, struct open_frame *frame,
		     bool is_in_mark)
{
	struct section_state *state;
	bool is_timed;

	if (find_section(sections, runner, frame))
		return -ENOMEM;
	state = runner->state;
	if (!state)
		return is_in_mark ? 0 : count_frame(sections, NULL, frame);

	check_jobs(state, frame);
	frame->partial |= !frame->num_jobs && state->section.jobs_per_frame;
	is_timed = !is_warming_up(sections, state) && is_whole(sections, frame);
	if (!is_in_mark && count_frame(sections, state, frame))
		return -ENOMEM;
	return is_timed ? steps_add_frame(state, &runner->plan, frame) : 0;
}

/* Whether the mark's frames can go on standing for those of one model. */
static bool fits_one_model(const struct runner *runner, const struct open_frame *frame)
{
	struct section_state *state = runner->state ?: sections_find_by_jobs(frame);

	if (!runner->state && state && state->section.source == FRAMES_FROM_MARKS &&
	    strcmp(state->section.mark, runner->name) != 0)
		return false;
	if (state && state->is_inside_marks)
		return false;
	for (size_t i = 0; i < frame->num_jobs; i++) {
		struct section *other = frame->jobs[i].track ? frame->jobs[i].track->section : NULL;

		if (other && state_of(other) != state && other->source != FRAMES_FROM_JOBS)
			return false;
	}
	return true;
}

static int give_own_section(struct sections *sections, struct runner *runner,
			    const struct open_frame *frame)
{
	struct section_state *earlier = runner->state;

	runner->has_own_section = true;
	if (!earlier)
		return sections_add(sections, &frame->process, FRAMES_FROM_MARKS, &runner->state);
	return earlier->section.num_tracks ?
		       sections_split_marks(sections, earlier, &runner->state) :
		       0;
}

/* Returns whether that is news. */
static bool put_models_inside(const struct open_frame *frame)
{
	bool changed = false;

	for (size_t i = 0; i < frame->num_jobs; i++) {
		struct section *section = frame->jobs[i].track ? frame->jobs[i].track->section :
								 NULL;

		if (section && section->source != FRAMES_FROM_MARKS) {
			changed |= !state_of(section)->is_inside_marks;
			state_of(section)->is_inside_marks = true;
		}
	}
	return changed;
}

int runner_end_mark(struct sections *sections, struct runner *runner, struct open_frame *frame)
{
	struct section *section;
	bool is_timed;

	if (!runner->has_own_section && !fits_one_model(runner, frame) &&
	    give_own_section(sections, runner, frame))
		return -ENOMEM;
	if (find_section(sections, runner, frame))
		return -ENOMEM;
	if (!runner->state)
		return count_frame(sections, NULL, frame);

	section = &runner->state->section;
	if ((runner->has_own_section && put_models_inside(frame)) ||
	    strcmp(section->mark, runner->name) != 0) {
		memcpy(section->mark, runner->name, sizeof(section->mark));
		sections_rename(sections);
	}
	check_jobs(runner->state, frame);
	/* An application may skip its model in some frames, but polling may have missed the job. */
	frame->partial |= !frame->num_jobs && section->approximate;
	is_timed = !is_warming_up(sections, runner->state) && is_whole(sections, frame);
	if (count_frame(sections, runner->state, frame))
		return -ENOMEM;
	for (size_t i = 0; i < frame->num_parts && is_timed; i++)
		if (*frame->parts[i].stage &&
		    stages_add(section, frame->parts[i].stage, frame->parts[i].ns))
			return -ENOMEM;
	return 0;
}
