// SPDX-License-Identifier: MIT
#include "edge_frames.h"

#include <errno.h>

#include "array.h"
#include "counting.h"

static struct running_frame *end_of(struct edge_frames *edges)
{
	return edges->running + edges->num_running;
}

/* Its memory is kept for the next. */
static void drop(struct edge_frames *edges, struct running_frame *running)
{
	struct running_frame dropped = *running, *last = &edges->running[--edges->num_running];

	memmove(running, running + 1, (last - running) * sizeof(*running));
	*last = dropped;
}

static int close_running(struct edge_frames *edges, struct running_frame *running)
{
	struct open_frame *frame = &running->frame;
	int ret;

	if (running->is_outside && (!frame->unfinished || !running->runner->state))
		ret = frame->unfinished ? count_frame(edges->sections, NULL, frame) : 0;
	else if (frame->source == FRAMES_FROM_MARKS)
		ret = runner_end_mark(edges->sections, running->runner, frame);
	else
		ret = runner_end_frame(edges->sections, running->runner, frame,
				       running->is_in_mark);
	drop(edges, running);
	return ret;
}

/* Its end was never reported. */
static int abandon(struct edge_frames *edges, struct running_frame *running)
{
	running->frame.unbounded = true;
	running->frame.end_ns = running->frame.start_ns;
	if (running->runner->state)
		running->runner->state->section.has_unseen_frames = true;
	return close_running(edges, running);
}

static struct running_frame *find_by_id(struct edge_frames *edges, enum frame_source source,
					const struct app_event *event)
{
	for (struct running_frame *each = edges->running; each < end_of(edges); each++)
		if (each->frame.source == source && each->frame.process.pid == event->pid &&
		    each->id == event->id)
			return each;
	return NULL;
}

/* The newest marked frame that the thread has begun, or NULL. */
static struct running_frame *find_mark_of_thread(struct edge_frames *edges,
						 const struct app_event *event)
{
	struct running_frame *found = NULL;

	for (struct running_frame *each = edges->running; each < end_of(edges); each++)
		if (each->frame.source == FRAMES_FROM_MARKS &&
		    each->frame.process.pid == event->pid && each->frame.tid == event->tid)
			found = each;
	return found;
}

static int begin_frame(struct edge_frames *edges, enum frame_source source,
		       const struct app_event *event)
{
	struct running_frame *running = find_by_id(edges, source, event);

	if (!running && edges->num_running == MAX_RUNNING_FRAMES)
		running = edges->running;
	if (running && abandon(edges, running))
		return -ENOMEM;

	running = &edges->running[edges->num_running++];
	*running = (struct running_frame){ .frame = running->frame,
					   .runner = runners_find(&edges->runners, event),
					   .id = event->id,
					   .last_step_ns = event->time_ns,
					   .is_outside = edges->after_jobs };
	open_frame_begin(&running->frame, source, event->time_ns);
	running->frame.process.pid = event->pid;
	memcpy(running->frame.process.comm, event->comm, sizeof(event->comm));
	running->frame.tid = event->tid;
	running->frame.saw_loss = edges->after_loss;
	return 0;
}

static int end_frame(struct edge_frames *edges, enum frame_source source,
		     const struct app_event *event)
{
	bool failed = event->type == APP_FRAME_FAILED || event->type == APP_MARK_FAILED;
	struct running_frame *running = find_by_id(edges, source, event);

	if (!running)
		return 0;
	running->frame.end_ns = event->time_ns;
	running->frame.failed |= failed;
	if (running->is_in_mark && failed && find_mark_of_thread(edges, event))
		find_mark_of_thread(edges, event)->frame.failed = true;
	return close_running(edges, running);
}

static int add_step(struct edge_frames *edges, const struct app_event *event)
{
	struct running_frame *running = find_by_id(edges, FRAMES_FROM_RUNTIME, event);
	struct timed_part part = { .step = event->step, .end_ns = event->time_ns };
	struct running_frame *mark = find_mark_of_thread(edges, event);

	if (!running)
		return 0;
	part.on_npu = plan_has_npu_step(&running->runner->plan, event->step);
	part.ns = event->time_ns - MIN(running->last_step_ns, event->time_ns);
	running->last_step_ns = event->time_ns;
	if (mark && !mark->runner->has_own_section && open_frame_add_part(&mark->frame, &part))
		return -ENOMEM;
	return open_frame_add_part(&running->frame, &part);
}

/* One that is in no marked frame is shown with the model that its process ran last. */
static int add_stage(struct edge_frames *edges, const struct app_event *event)
{
	struct running_frame *mark = event->id ? find_by_id(edges, FRAMES_FROM_MARKS, event) :
						 find_mark_of_thread(edges, event);
	struct timed_part part = { .end_ns = event->time_ns, .ns = event->duration_ns };
	struct section_state *state;

	snprintf(part.stage, sizeof(part.stage), "%s", *event->name ? event->name : "stage");
	if (mark)
		return open_frame_add_part(&mark->frame, &part);
	state = sections_find_latest(edges->sections, event->pid);
	if (!state || is_warming_up(edges->sections, state) || edges->after_jobs)
		return 0;
	return stages_add(&state->section, part.stage, part.ns);
}

/* A @pid of 0 stands for all. */
static void lose_events(struct edge_frames *edges, uint32_t pid)
{
	edges->sections->lost_events = true;
	for (struct running_frame *each = edges->running; each < end_of(edges); each++)
		each->frame.unbounded |= !pid || each->frame.process.pid == pid;
	for (size_t i = 0; i < edges->runners.count; i++) {
		const struct runner *runner = &edges->runners.items[i];

		if (runner->state && (!pid || runner->pid == pid)) {
			runner->state->section.has_unseen_frames = true;
			runner->state->previous_start_ns = 0;
		}
	}
}

int edge_frames_add_event(struct edge_frames *edges, const struct app_event *event)
{
	switch (event->type) {
	case APP_FRAME_BEGIN:
		return begin_frame(edges, FRAMES_FROM_RUNTIME, event);
	case APP_FRAME_END:
	case APP_FRAME_FAILED:
		return end_frame(edges, FRAMES_FROM_RUNTIME, event);
	case APP_MARK_BEGIN:
		return begin_frame(edges, FRAMES_FROM_MARKS, event);
	case APP_MARK_END:
	case APP_MARK_FAILED:
		return end_frame(edges, FRAMES_FROM_MARKS, event);
	case APP_PLAN_START:
	case APP_PLAN_CPU:
	case APP_PLAN_NPU:
		return plan_add(&runners_find(&edges->runners, event)->plan, event);
	case APP_STEP:
		return add_step(edges, event);
	case APP_STAGE:
		return add_stage(edges, event);
	case APP_EVENTS_LOST:
		lose_events(edges, event->pid);
		return 0;
	default:
		return 0;
	}
}

void edge_frames_add_loss(struct edge_frames *edges)
{
	for (struct running_frame *each = edges->running; each < end_of(edges); each++)
		each->frame.saw_loss = true;
	edges->after_loss = true;
}

void edge_frames_name_process(struct edge_frames *edges, struct job *job)
{
	bool has_length = !(job->flags &
			    (ETHOSU_MON_INFERENCE_UNSEPARATED | ETHOSU_MON_INFERENCE_FAILED));
	struct open_frame *found = NULL;
	bool ambiguous = false;

	for (struct running_frame *each = edges->running; each < end_of(edges); each++) {
		uint32_t pid = each->frame.process.pid;

		if (has_length && !processes_may_run(&edges->sections->processes, pid, job->length))
			continue;
		if (found && found->process.pid != pid) {
			ambiguous = true;
			found->partial = true;
			each->frame.partial = true;
		}
		found = &each->frame;
	}
	if (found && !ambiguous)
		job->process = found->process;
}

/* How well a job fits a frame, where a process runs several at once. Each test outweighs the later ones. */
static unsigned int rate_fit(const struct running_frame *running, const struct job *job)
{
	const struct open_frame *frame = &running->frame;
	const struct section *known = running->runner->state ? &running->runner->state->section :
							       NULL;
	const struct section *wanted = job->track ? job->track->section : NULL;
	const bool tests[] = {
		frame->start_ns <= (job->submit_ns ?: job->end_ns),
		frame->tid == job->tid,
		!known || known == wanted || running->runner->has_own_section,
		!open_frame_has_track(frame, job->track),
		wanted && frame->num_jobs < wanted->num_tracks &&
			wanted->tracks[frame->num_jobs] == job->track,
		known && known == wanted,
		!frame->num_jobs,
	};
	unsigned int rating = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		rating = 2 * rating + tests[i];
	return rating;
}

/* The runtime submits a frame's jobs from the thread that runs it. An application need not. */
static bool may_hold(const struct open_frame *frame, const struct job *job)
{
	return frame->process.pid == job->process.pid &&
	       (frame->source == FRAMES_FROM_MARKS || !frame->tid || !job->tid ||
		frame->tid == job->tid);
}

static struct running_frame *find_frame(struct edge_frames *edges, enum frame_source source,
					const struct job *job)
{
	struct running_frame *best = NULL;

	for (struct running_frame *each = edges->running; each < end_of(edges); each++)
		if (each->frame.source == source && may_hold(&each->frame, job) &&
		    (!best || rate_fit(each, job) > rate_fit(best, job)))
			best = each;
	if (best && !*best->frame.process.comm)
		best->frame.process = job->process;
	return best;
}

/* Finds the job's frames, and returns the one that is its model's. Any of them may be NULL. */
static struct running_frame *find_frames(struct edge_frames *edges, const struct job *job,
					 struct running_frame *found[2])
{
	struct running_frame *mark = find_frame(edges, FRAMES_FROM_MARKS, job);
	struct running_frame *inner = find_frame(edges, FRAMES_FROM_RUNTIME, job);

	found[0] = mark;
	found[1] = inner;
	if (!mark || mark->runner->has_own_section)
		return inner;
	if (inner)
		inner->is_in_mark = true;
	return mark;
}

int edge_frames_add_job(struct edge_frames *edges, struct job *job)
{
	struct running_frame *found[2], *own = find_frames(edges, job, found);

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		if (found[i] && open_frame_add_job(&found[i]->frame, job))
			return -ENOMEM;
	if (own && edges->sections->totals.warmup && !(job->flags & ETHOSU_MON_INFERENCE_FAILED))
		job->left_out = is_warming_up(edges->sections,
					      runner_guess_section(own->runner, &own->frame));
	return !!own;
}

bool edge_frames_add_running_job(struct edge_frames *edges, const struct job *job, bool is_hung)
{
	struct running_frame *found[2], *own = find_frames(edges, job, found);

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		if (found[i])
			found[i]->frame.hung = is_hung;
	return own;
}

void edge_frames_end_jobs(struct edge_frames *edges)
{
	edge_frames_add_loss(edges);
	edges->after_jobs = true;
}

int edge_frames_finish(struct edge_frames *edges, uint64_t stop_ns)
{
	/* The newest first, as a runtime's frame ends before the marked one around it. */
	while (edges->num_running) {
		struct running_frame *last = &edges->running[edges->num_running - 1];

		last->frame.unfinished = true;
		last->frame.end_ns = stop_ns;
		if (close_running(edges, last))
			return -ENOMEM;
	}
	return 0;
}

void edge_frames_forget_process(struct edge_frames *edges, uint32_t pid)
{
	for (size_t i = edges->num_running; i--;)
		if (edges->running[i].frame.process.pid == pid)
			drop(edges, &edges->running[i]);
	runners_forget_process(&edges->runners, pid);
}

void edge_frames_free(struct edge_frames *edges)
{
	for (size_t i = 0; i < MAX_RUNNING_FRAMES; i++)
		open_frame_free(&edges->running[i].frame);
	runners_free(&edges->runners);
}
