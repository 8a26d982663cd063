// SPDX-License-Identifier: MIT
#include "frames.h"

#include <errno.h>

#include "array.h"
#include "repetition.h"
#include "runtime_frames.h"
#include "tracks.h"

#define RECENT_JOBS 64
/* Jobs of no known model wait until one has run this often, or there are this many. */
#define RUNS_TO_LEARN 32
#define MAX_HELD_JOBS 16384
#define MIN_RUNS 3

struct recent_job {
	struct process_name process;
	uint64_t begin_ns, end_ns;
};

struct frames {
	struct sections sections;
	struct tracks *tracks;
	struct runtime_frames runtime;

	struct recent_job recent[RECENT_JOBS];
	size_t num_recent;

	/* One with no track marks a loss, unless it failed. */
	struct job *held;
	size_t num_held;
};

struct frames *frames_new(const struct frame_options *options, uint64_t start_ns)
{
	struct frames *frames = array_new(1, sizeof(*frames));

	if (!frames)
		return NULL;
	frames->sections = (struct sections){
		.options = *options,
		.totals = { .deadline_ns = options->deadline_ns, .start_ns = start_ns },
	};
	processes_init(&frames->sections.processes);
	frames->tracks = tracks_new(&frames->sections.processes, options->saw_start);
	frames->runtime.sections = &frames->sections;
	frames->held = malloc(MAX_HELD_JOBS * sizeof(*frames->held));
	if (!frames->tracks || !frames->held) {
		frames_free(frames);
		return NULL;
	}
	return frames;
}

void frames_free(struct frames *frames)
{
	if (!frames)
		return;
	runtime_frames_free(&frames->runtime);
	sections_free(&frames->sections);
	tracks_free(frames->tracks);
	processes_free(&frames->sections.processes);
	free(frames->held);
	free(frames);
}

const struct frame_totals *frames_totals(const struct frames *frames)
{
	return &frames->sections.totals;
}

int frames_add_model(struct frames *frames, const struct network *model)
{
	return processes_add_model(&frames->sections.processes, model);
}

int frames_set_captured(struct frames *frames, const struct network *captured)
{
	return processes_set_captured(&frames->sections.processes, captured);
}

static bool is_wanted(const struct frames *frames, uint32_t pid)
{
	return !frames->sections.options.pid || frames->sections.options.pid == pid;
}

int frames_add_app_event(struct frames *frames, const struct app_event *event)
{
	switch (event->type) {
	case APP_FRAME_BEGIN:
	case APP_FRAME_END:
	case APP_FRAME_FAILED:
		if (!is_wanted(frames, event->pid))
			return 0;
		return runtime_frames_add_edge(&frames->runtime, event);
	case APP_STREAM_USE:
	case APP_MODEL_USE:
		return processes_add_use(&frames->sections.processes, event);
	default:
		return 0;
	}
}

static void find_wait(const struct frames *frames, struct job *job)
{
	size_t count = MIN(frames->num_recent, RECENT_JOBS);

	for (size_t age = 1; age <= count && job->submit_ns; age++) {
		const struct recent_job *other =
			&frames->recent[(frames->num_recent - age) % RECENT_JOBS];
		uint64_t from_ns = MAX(other->begin_ns, job->submit_ns);

		if (other->end_ns <= from_ns)
			return;
		if (other->process.pid != job->process.pid && other->process.pid &&
		    other->end_ns - from_ns > job->behind_ns) {
			job->behind = other->process;
			job->behind_ns = other->end_ns - from_ns;
		}
	}
}

static const struct job *first_held_job(const struct frames *frames, const struct track *track)
{
	const struct job *job = frames->held;

	while (job->track != track)
		job++;
	return job;
}

/* Makes a section for each model that has run @min_runs times among the held jobs. */
static int learn_models(struct frames *frames, size_t min_runs)
{
	struct sections *sections = &frames->sections;
	const struct repetition_search search = {
		.jobs = frames->held,
		.num_jobs = frames->num_held,
		.num_tracks = tracks_summary(frames->tracks)->count,
		.min_runs = min_runs,
		.start_ns = sections->totals.start_ns,
		.saw_start = sections->options.saw_start,
	};

	for (;;) {
		struct track **pattern;
		int ret = find_repetition(&search, &pattern);

		if (ret <= 0) {
			free(pattern);
			return ret;
		}
		ret = sections_add_pattern(sections, pattern, ret,
					   &first_held_job(frames, pattern[0])->process);
		if (ret)
			return ret == -ENOSPC ? 0 : ret;
	}
}

static bool process_is_held(const struct frames *frames, uint32_t pid)
{
	for (size_t i = frames->num_held; i--;)
		if (frames->held[i].track && frames->held[i].process.pid == pid)
			return true;
	return false;
}

/* With @for_good, a job that still has no section is given up. */
static int release_held(struct frames *frames, bool for_good)
{
	struct sections *sections = &frames->sections;
	size_t kept = 0;

	for (size_t i = 0; i < frames->num_held; i++) {
		const struct job *job = &frames->held[i];

		if (job->flags & ETHOSU_MON_INFERENCE_FAILED) {
			sections_add_failure(sections, job);
		} else if (!job->track) {
			sections_add_loss(sections);
		} else if (job->track->section) {
			if (sections_add_job(sections, job))
				return -ENOMEM;
		} else if (for_good) {
			sections->totals.stray_jobs++;
		} else {
			frames->held[kept++] = *job;
		}
	}
	frames->num_held = kept;
	return 0;
}

static int settle(struct frames *frames, bool for_good)
{
	if (!frames->num_held)
		return 0;
	for (size_t min_runs = MIN_RUNS; min_runs >= (for_good ? 1 : MIN_RUNS); min_runs--)
		if (learn_models(frames, min_runs))
			return -ENOMEM;
	return release_held(frames, for_good);
}

static int hold(struct frames *frames, const struct job *job)
{
	frames->held[frames->num_held++] = *job;
	if (frames->num_held == MAX_HELD_JOBS)
		return settle(frames, true);
	return job->track && job->track->jobs == RUNS_TO_LEARN ? settle(frames, false) : 0;
}

static int add_failed_job(struct frames *frames, struct job *job)
{
	struct running_frame *running = runtime_frames_find(&frames->runtime, job);

	frames->sections.totals.failed_jobs++;
	processes_add_loss(&frames->sections.processes);
	if (running)
		return open_frame_add_job(&running->frame, job);
	if (process_is_held(frames, job->process.pid))
		return hold(frames, job);
	sections_add_failure(&frames->sections, job);
	return 0;
}

static int add_good_job(struct frames *frames, struct job *job)
{
	struct sections *sections = &frames->sections;
	const struct tracks_summary *summary = tracks_summary(frames->tracks);
	struct running_frame *running;

	if (tracks_identify(frames->tracks, job) ||
	    (job->track && sections_place_track(sections, job)))
		return -ENOMEM;
	sections->totals.used_order = summary->used_order;
	sections->totals.full |= summary->full || sections->processes.full;
	sections->totals.interleaved_jobs += job->interleaved;

	running = runtime_frames_find(&frames->runtime, job);
	if (running) {
		if (open_frame_add_job(&running->frame, job))
			return -ENOMEM;
		job->left_out = job->track &&
				sections_is_warmup(sections, &running->edges, &running->frame);
		return 0;
	}

	/* Its frame may not be known yet, so each run of its stream is taken for one. */
	job->left_out = job->track && job->track->jobs <= sections->options.warmup;
	if (job->track && job->track->section)
		return sections_add_job(sections, job);
	if (job->track && sections->totals.num_sections < MAX_SECTIONS)
		return hold(frames, job);
	sections->totals.stray_jobs++;
	return 0;
}

int frames_add_job(struct frames *frames, struct job *job)
{
	if (runtime_frames_reach_job(&frames->runtime, job))
		return -ENOMEM;
	find_wait(frames, job);
	frames->recent[frames->num_recent++ % RECENT_JOBS] =
		(struct recent_job){ job->process, job->begin_ns, job->end_ns };

	job->left_out = !is_wanted(frames, job->process.pid);
	if (job->left_out)
		return 0;
	return job->flags & ETHOSU_MON_INFERENCE_FAILED ? add_failed_job(frames, job) :
							  add_good_job(frames, job);
}

int frames_add_loss(struct frames *frames)
{
	processes_add_loss(&frames->sections.processes);
	sections_add_loss(&frames->sections);
	if (frames->num_held && hold(frames, &(struct job){ 0 }))
		return -ENOMEM;
	return runtime_frames_add_loss(&frames->runtime);
}

int frames_advance(struct frames *frames, uint64_t now_ns)
{
	if (runtime_frames_advance(&frames->runtime, now_ns))
		return -ENOMEM;
	return settle(frames, false);
}

void frames_set_stop(struct frames *frames, uint64_t stop_ns, const struct job *running)
{
	frames->sections.stop_ns = stop_ns;
	if (running && is_wanted(frames, running->process.pid))
		sections_add_unfinished(&frames->sections, running->submit_ns ?: running->begin_ns,
					stop_ns);
}

int frames_finish(struct frames *frames, uint64_t end_ns)
{
	if (runtime_frames_advance(&frames->runtime, end_ns) ||
	    runtime_frames_finish(&frames->runtime) || settle(frames, true))
		return -ENOMEM;
	return sections_finish(&frames->sections);
}

void frames_end_warmup(struct frames *frames, uint64_t now_ns)
{
	frames->sections.warmup_end_ns = now_ns;
}

void frames_restart(struct frames *frames)
{
	sections_restart(&frames->sections);
}
