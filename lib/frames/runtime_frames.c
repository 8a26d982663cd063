// SPDX-License-Identifier: MIT
#include "runtime_frames.h"

#include <errno.h>

#include "array.h"

/* So many wait only if no job runs at all, and then they need not. */
#define MAX_WAITING_EDGES 65536
/* Processes report their edges almost in order. */
#define MAX_REORDERING 1024
/* In place of an edge's type. */
#define LOSS 0

static struct app_event *edge_at(const struct runtime_frames *runtime, size_t index)
{
	return &runtime->edges[(runtime->first_edge + index) & (runtime->capacity - 1)];
}

static int close_running(struct runtime_frames *runtime, struct running_frame *running)
{
	struct running_frame *last = &runtime->running[--runtime->num_running];
	int ret = sections_add_runtime_frame(runtime->sections, &running->edges, &running->frame);
	struct running_frame closed = *running;

	/* Its array of jobs is kept for the next. */
	memmove(running, running + 1, (last - running) * sizeof(*running));
	*last = closed;
	return ret;
}

static bool is_edge_of(const struct app_event *edge, const struct running_frame *running)
{
	return edge->pid == running->edges.process.pid && edge->id == running->edges.interpreter;
}

static int abandon(struct runtime_frames *runtime, struct running_frame *running)
{
	running->frame.partial = true;
	return close_running(runtime, running);
}

static int begin_frame(struct runtime_frames *runtime, const struct app_event *edge)
{
	struct running_frame *running;

	if (runtime->num_running == MAX_RUNNING_FRAMES && abandon(runtime, runtime->running))
		return -ENOMEM;
	running = &runtime->running[runtime->num_running++];
	running->edges = (struct frame_edges){ .process.pid = edge->pid,
					       .interpreter = edge->id,
					       .start_ns = edge->time_ns };
	memcpy(running->edges.process.comm, edge->comm, sizeof(edge->comm));
	running->frame.partial = runtime->after_loss;
	return 0;
}

static void spoil_running(struct runtime_frames *runtime)
{
	for (size_t i = 0; i < runtime->num_running; i++)
		runtime->running[i].frame.partial = true;
}

static int apply_first_edge(struct runtime_frames *runtime)
{
	struct running_frame *running = runtime->running, *end = running + runtime->num_running;
	const struct app_event *edge = edge_at(runtime, 0);

	runtime->first_edge++;
	runtime->num_edges--;
	if (edge->type == LOSS) {
		spoil_running(runtime);
		return 0;
	}

	while (running < end && !is_edge_of(edge, running))
		running++;
	if (edge->type == APP_FRAME_BEGIN) {
		if (running < end && abandon(runtime, running))
			return -ENOMEM;
		return begin_frame(runtime, edge);
	}
	if (running == end)
		return 0;
	running->edges.end_ns = edge->time_ns;
	running->frame.failed |= edge->type == APP_FRAME_FAILED;
	return close_running(runtime, running);
}

static int make_room(struct runtime_frames *runtime)
{
	size_t capacity = MAX(2 * runtime->capacity, 64);
	struct app_event *edges;

	if (runtime->num_edges == MAX_WAITING_EDGES)
		return apply_first_edge(runtime);
	if (runtime->num_edges < runtime->capacity)
		return 0;

	edges = array_new(capacity, sizeof(*edges));
	if (!edges)
		return -ENOMEM;
	for (size_t i = 0; i < runtime->num_edges; i++)
		edges[i] = *edge_at(runtime, i);
	free(runtime->edges);
	runtime->edges = edges;
	runtime->capacity = capacity;
	runtime->first_edge = 0;
	return 0;
}

int runtime_frames_add_edge(struct runtime_frames *runtime, const struct app_event *edge)
{
	size_t place;

	if (make_room(runtime))
		return -ENOMEM;
	for (place = runtime->num_edges; place && runtime->num_edges - place < MAX_REORDERING;
	     place--) {
		if (edge_at(runtime, place - 1)->time_ns <= edge->time_ns)
			break;
		*edge_at(runtime, place) = *edge_at(runtime, place - 1);
	}
	*edge_at(runtime, place) = *edge;
	runtime->num_edges++;
	return 0;
}

/* What was lost may be jobs, or the edges that follow those which wait. */
int runtime_frames_add_loss(struct runtime_frames *runtime)
{
	struct app_event loss = { .type = LOSS };

	spoil_running(runtime);
	runtime->after_loss = true;
	if (!runtime->num_edges)
		return 0;
	loss.time_ns = edge_at(runtime, runtime->num_edges - 1)->time_ns;
	return runtime_frames_add_edge(runtime, &loss);
}

/*
 * Polling widens a job, so a frame may seem to end inside it. That is the job's own
 * frame, unless it ends early and the next begins inside the job too.
 */
static bool first_edge_precedes(const struct runtime_frames *runtime, const struct job *job)
{
	const struct app_event *edge = edge_at(runtime, 0);

	if (edge->time_ns <= job->begin_ns)
		return true;
	if (edge->time_ns >= job->end_ns || !(job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE))
		return false;
	return edge->type == APP_FRAME_BEGIN ||
	       (edge->time_ns - job->begin_ns < job->end_ns - edge->time_ns &&
		runtime->num_edges > 1 && edge_at(runtime, 1)->time_ns < job->end_ns);
}

static void name_process(struct runtime_frames *runtime, struct job *job)
{
	bool has_length = !(job->flags &
			    (ETHOSU_MON_INFERENCE_UNSEPARATED | ETHOSU_MON_INFERENCE_FAILED));
	struct running_frame *found = NULL;
	bool ambiguous = false;

	for (size_t i = 0; i < runtime->num_running; i++) {
		struct running_frame *running = &runtime->running[i];
		uint32_t pid = running->edges.process.pid;

		if (has_length &&
		    !processes_may_run(&runtime->sections->processes, pid, job->length))
			continue;
		if (found && found->edges.process.pid != pid) {
			ambiguous = true;
			found->frame.partial = true;
			running->frame.partial = true;
		}
		found = running;
	}
	if (found && !ambiguous)
		job->process = found->edges.process;
}

int runtime_frames_reach_job(struct runtime_frames *runtime, struct job *job)
{
	while (runtime->num_edges && first_edge_precedes(runtime, job))
		if (apply_first_edge(runtime))
			return -ENOMEM;
	runtime->after_loss = false;
	if (!job->process.pid)
		name_process(runtime, job);
	return 0;
}

/* How well a job fits a frame, where the threads of one process run several at once. */
static int rate_fit(const struct runtime_frames *runtime, const struct running_frame *running,
		    const struct job *job)
{
	const struct section *known = sections_find_interpreter(runtime->sections, &running->edges);
	const struct section *wanted = job->track ? job->track->section : NULL;
	size_t count = running->frame.num_jobs;

	if (running->edges.start_ns > (job->submit_ns ?: job->end_ns))
		return 0;
	if (known && known != wanted)
		return 1;
	if (!wanted || count >= wanted->num_tracks || wanted->tracks[count] != job->track)
		return 2;
	return known ? 4 : 3;
}

struct running_frame *runtime_frames_find(struct runtime_frames *runtime, const struct job *job)
{
	struct running_frame *best = NULL;

	for (size_t i = 0; i < runtime->num_running; i++) {
		struct running_frame *running = &runtime->running[i];

		if (running->edges.process.pid == job->process.pid &&
		    (!best || rate_fit(runtime, running, job) > rate_fit(runtime, best, job)))
			best = running;
	}
	if (!best)
		return NULL;
	if (!*best->edges.process.comm)
		best->edges.process = job->process;
	return best;
}

int runtime_frames_advance(struct runtime_frames *runtime, uint64_t now_ns)
{
	while (runtime->num_edges && edge_at(runtime, 0)->time_ns <= now_ns)
		if (apply_first_edge(runtime))
			return -ENOMEM;
	return 0;
}

/* Edges may go on after the last job that was recorded, and show when the frame ended. */
static uint64_t last_seen_ns(const struct runtime_frames *runtime,
			     const struct running_frame *running)
{
	uint64_t seen_ns = runtime->sections->stop_ns;

	for (size_t i = 0; i < runtime->num_edges; i++) {
		const struct app_event *edge = edge_at(runtime, i);

		if (is_edge_of(edge, running))
			return edge->time_ns;
		seen_ns = MAX(seen_ns, edge->time_ns);
	}
	return seen_ns;
}

int runtime_frames_finish(struct runtime_frames *runtime)
{
	struct running_frame *first = runtime->running;

	while (runtime->num_running) {
		sections_add_unfinished(runtime->sections, first->edges.start_ns,
					last_seen_ns(runtime, first));
		if (abandon(runtime, first))
			return -ENOMEM;
	}
	return 0;
}

void runtime_frames_free(struct runtime_frames *runtime)
{
	for (size_t i = 0; i < MAX_RUNNING_FRAMES; i++)
		free(runtime->running[i].frame.jobs);
	free(runtime->edges);
}
