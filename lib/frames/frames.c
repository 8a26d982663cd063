// SPDX-License-Identifier: MIT
#include "frames.h"

#include <errno.h>

#include "array.h"
#include "counting.h"
#include "edge_frames.h"
#include "event_queue.h"
#include "job_frames.h"
#include "jobs.h"
#include "stack/stack.h"
#include "submissions.h"
#include "tracks.h"
#include "units.h"

/* A job is hung once it has taken this many times as long as its process's slowest stream. */
#define HUNG_RATIO 10
/* A busy system can delay any job, but hardly for this long. */
#define MIN_HUNG_NS (100 * NS_PER_MS)
/* With no job to compare it with. A large model on a small NPU can take a second. */
#define FIRST_JOB_HUNG_NS (2 * NS_PER_S)

struct frames {
	struct jobs jobs;
	struct event_queue queue;
	struct submissions submissions;
	struct tracks *tracks;
	struct sections sections;
	struct edge_frames edges;

	bool has_job; /* the last END gave one */
	bool past_warmup;
	uint64_t lost_jobs;
	uint64_t last_record_ns; /* of the monitor, apart from its samples */
	uint64_t last_sample_ns, last_event_ns;
};

static enum workload workload_of(const struct recording_source *source)
{
	if (source->flags & SOURCE_QREAD_LOG)
		return WORKLOAD_LOG;
	return source->flags & SOURCE_OWN_WORKLOAD ? WORKLOAD_PROFILER : WORKLOAD_APPLICATION;
}

static void start_sections(struct sections *sections, const struct recording_source *source,
			   const struct frame_options *options)
{
	const struct stack *stack = ethosu_stack_of_owner(source->owner ?: "");
	struct frame_totals *totals = &sections->totals;

	sections->options = *options;
	sections->product = source->product;
	sections->workload = workload_of(source);
	sections->mesa_compiles = !stack || !stack->counting;
	processes_init(&sections->processes,
		       source->flags & (SOURCE_OWN_WORKLOAD | SOURCE_HAS_COMMAND));

	totals->pid = options->pid ?: source->pid;
	totals->warmup = source->warmup;
	totals->start_ns = source->start_ns;
	totals->deadlines = options->deadlines;
	totals->num_deadlines = options->num_deadlines;
	for (size_t i = 0; i < options->num_deadlines; i++)
		if (!options->deadlines[i].model)
			totals->deadline_ns = options->deadlines[i].ns;
}

struct frames *frames_start(const struct recording_source *source, int active_event,
			    const struct frame_options *options)
{
	struct frames *frames = array_new(1, sizeof(*frames));
	int ret;

	if (!frames)
		return NULL;
	frames->jobs.source_flags = source->flags;
	frames->jobs.active_event = active_event;
	frames->jobs.clock_hz = options->clock_hz;
	frames->edges.sections = &frames->sections;
	start_sections(&frames->sections, source, options);
	frames->tracks = tracks_new(&frames->sections.processes);

	ret = frames->tracks ? 0 : -ENOMEM;
	for (size_t i = 0; i < options->num_models && !ret; i++)
		ret = processes_give_model(&frames->sections.processes, &options->models[i]);
	if (!ret)
		return frames;
	frames_free(frames);
	return NULL;
}

void frames_free(struct frames *frames)
{
	if (!frames)
		return;
	free(frames->queue.ring);
	edge_frames_free(&frames->edges);
	sections_free(&frames->sections);
	tracks_free(frames->tracks);
	processes_free(&frames->sections.processes);
	free(frames);
}

const struct frame_totals *frames_totals(const struct frames *frames)
{
	return &frames->sections.totals;
}

const struct job *frames_last_job(const struct frames *frames)
{
	return frames->has_job ? &frames->jobs.job : NULL;
}

static bool is_wanted(const struct frames *frames, uint32_t pid)
{
	return !frames->sections.totals.pid || frames->sections.totals.pid == pid;
}

static int apply_events(struct frames *frames, size_t count)
{
	while (count--) {
		const struct app_event *event = event_queue_take(&frames->queue);

		if (event->type == APP_JOB_SUBMIT)
			submissions_add(&frames->submissions, event,
					&frames->sections.processes.known);
		else if ((!event->pid || is_wanted(frames, event->pid)) &&
			 edge_frames_add_event(&frames->edges, event))
			return -ENOMEM;
	}
	return 0;
}

static int apply_events_until(struct frames *frames, uint64_t time_ns)
{
	return apply_events(frames, event_queue_count_until(&frames->queue, time_ns));
}

/* A frame may have ended, and still wait for the END of its last job. */
static int catch_up(struct frames *frames, uint64_t now_ns)
{
	return apply_events_until(frames, frames->jobs.in_job ? frames->jobs.job.begin_ns : now_ns);
}

static int add_app_event(struct frames *frames, const struct app_event *event)
{
	if (event->type == APP_STREAM_USE || event->type == APP_MODEL_USE)
		return processes_add_use(&frames->sections.processes, event);
	frames->last_event_ns = MAX(frames->last_event_ns, event->time_ns);
	if (frames->queue.count == MAX_WAITING_EVENTS && apply_events(frames, 1))
		return -ENOMEM;
	return event_queue_add(&frames->queue, event);
}

static void lose_jobs(struct frames *frames)
{
	frames->jobs.in_job = false;
	frames->submissions.count = 0;
	processes_add_loss(&frames->sections.processes);
	job_frames_add_loss(&frames->sections);
	edge_frames_add_loss(&frames->edges);
}

/* What is missing may be jobs, or the events that follow those which wait. */
static int add_damage(struct frames *frames)
{
	const struct app_event loss = { .type = APP_EVENTS_LOST, .time_ns = frames->last_event_ns };

	lose_jobs(frames);
	return add_app_event(frames, &loss);
}

static void resume(struct frames *frames, uint64_t time_ns)
{
	frames->sections.processes.saw_start = false;
	frames->sections.totals.warmup = 0;
	frames->sections.totals.start_ns = time_ns;
	edge_frames_add_loss(&frames->edges);
}

/* Adds what the application says of the job. */
static int explain_job(struct frames *frames, struct job *job)
{
	if (apply_events(frames, event_queue_count_before(&frames->queue, job)))
		return -ENOMEM;
	frames->edges.after_loss = false;
	submissions_explain(&frames->submissions, job, jobs_idle_since(&frames->jobs));
	if (!job->process.pid)
		edge_frames_name_process(&frames->edges, job);
	processes_name_job(&frames->sections.processes, job);
	return 0;
}

static int identify(struct frames *frames, struct job *job)
{
	struct sections *sections = &frames->sections;
	const struct tracks_summary *summary = tracks_summary(frames->tracks);

	if (tracks_identify(frames->tracks, job) ||
	    (job->track && sections_place_compiled(sections, job)))
		return -ENOMEM;
	sections->totals.used_order = summary->used_order;
	sections->totals.full |= summary->full || sections->processes.full;
	sections->totals.interleaved_jobs += job->interleaved;
	return 0;
}

/* A job that failed stopped anywhere in its stream, so its length says nothing. */
static int add_failed_job(struct frames *frames, struct job *job)
{
	struct sections *sections = &frames->sections;
	uint32_t length = known_streams_length(&sections->processes.known, job->stream_id);
	int ret;

	sections->totals.failed_jobs++;
	job->length = length ?: job->length;
	if (length && identify(frames, job))
		return -ENOMEM;
	processes_add_loss(&sections->processes);
	ret = edge_frames_add_job(&frames->edges, job);
	if (!ret)
		ret = job_frames_add_failure(sections, job);
	/* Its counts are no part of its stream's. */
	job->track = NULL;
	return MIN(ret, 0);
}

static int add_good_job(struct frames *frames, struct job *job)
{
	struct sections *sections = &frames->sections;
	int ret = identify(frames, job) ?: edge_frames_add_job(&frames->edges, job);

	if (ret)
		return MIN(ret, 0);
	/* Its frame is not known yet, so each run of its stream is taken for one. */
	job->left_out = job->track && job->track->jobs <= sections->totals.warmup;
	if (job->track && !job->track->section && sections_place_alone(sections, job))
		return -ENOMEM;
	if (job->track && job->track->section)
		return job_frames_add(sections, job);
	sections->totals.stray_jobs++;
	return 0;
}

static int add_job(struct frames *frames, struct job *job)
{
	struct frame_totals *totals = &frames->sections.totals;
	int ret = explain_job(frames, job);

	jobs_find_wait(&frames->jobs, job);
	job->left_out = !is_wanted(frames, job->process.pid);
	if (!ret && !job->left_out)
		ret = job->flags & ETHOSU_MON_INFERENCE_FAILED ? add_failed_job(frames, job) :
								 add_good_job(frames, job);
	jobs_remember(&frames->jobs, job);
	totals->jobs++;
	totals->left_out_jobs += job->left_out;
	return ret;
}

static int end_job(struct frames *frames, const struct record *record)
{
	struct job *job = &frames->jobs.job;
	bool is_early;

	frames->has_job = false;
	if (!frames->jobs.in_job)
		return 0;
	/* It began before the measurement. That matters only if it went wrong. */
	is_early = record->monitor->inference->flags & ETHOSU_MON_INFERENCE_EARLY;
	if (!jobs_end(&frames->jobs, record) ||
	    (is_early && !(job->flags & ETHOSU_MON_INFERENCE_FAILED))) {
		lose_jobs(frames);
		return 0;
	}
	frames->has_job = true;
	if (add_job(frames, job))
		return -ENOMEM;

	frames->past_warmup |= job->track && !job->left_out;
	if (!frames->past_warmup && job->track)
		frames->sections.totals.warmup_gaps = record->status->gaps;
	return 0;
}

static bool is_hung(struct frames *frames, const struct job *job, uint64_t running_ns)
{
	uint64_t usual_ns;

	if (running_ns <= MIN_HUNG_NS)
		return false;
	usual_ns = tracks_usual_ns(frames->tracks, job->process.pid);
	return running_ns > (usual_ns ? HUNG_RATIO * usual_ns : FIRST_JOB_HUNG_NS);
}

static void judge_running_job(struct frames *frames, uint64_t now_ns)
{
	struct frame_totals *totals = &frames->sections.totals;
	const struct job *job = &frames->jobs.job;
	uint64_t since_ns = MAX(job->begin_ns, frames->sections.sleep_end_ns);

	totals->unfinished_jobs = frames->jobs.in_job;
	totals->unfinished_job = frames->jobs.in_job ? *job : (struct job){ 0 };
	totals->unfinished_job_ns = frames->jobs.in_job ? now_ns - MIN(since_ns, now_ns) : 0;
	totals->hung_jobs = frames->jobs.in_job && is_hung(frames, job, totals->unfinished_job_ns);
}

static int sum_up(struct frames *frames)
{
	struct frame_totals *totals = &frames->sections.totals;

	sections_rename(&frames->sections);
	count_deadlines(&frames->sections);
	return processes_list_named(&frames->sections.processes,
				    frames->sections.workload == WORKLOAD_PROFILER,
				    &totals->named_models, &totals->num_named_models);
}

int frames_advance(struct frames *frames, uint64_t now_ns)
{
	if (catch_up(frames, now_ns))
		return -ENOMEM;
	judge_running_job(frames, now_ns);
	return sum_up(frames);
}

/* Up to when the jobs are all there. Unless COMMAND ended by itself, it may have gone on. */
static uint64_t find_end_of_jobs(const struct frames *frames, const struct recording_ending *ending)
{
	bool saw_end = !ending->cut_off &&
		       (ending->how == ENDING_EXITED || ending->how == ENDING_SIGNALLED);

	if (frames->jobs.in_job)
		return frames->jobs.job.begin_ns;
	return saw_end || !frames->jobs.ended ? UINT64_MAX : frames->last_record_ns;
}

static int finish(struct frames *frames, uint64_t end_of_jobs_ns, uint64_t stop_ns)
{
	const struct frame_totals *totals = &frames->sections.totals;
	struct job *running = frames->jobs.in_job ? &frames->jobs.job : NULL;

	if (apply_events_until(frames, end_of_jobs_ns))
		return -ENOMEM;
	if (running && !running->process.pid) {
		running->flags = ETHOSU_MON_INFERENCE_UNSEPARATED;
		edge_frames_name_process(&frames->edges, running);
	}
	/* The last sample shows how long the job was watched, as the end may come much later. */
	judge_running_job(frames, running && frames->last_sample_ns > running->begin_ns ?
					  frames->last_sample_ns :
					  stop_ns);
	if (running && (!is_wanted(frames, running->process.pid) ||
			edge_frames_add_running_job(&frames->edges, running, totals->hung_jobs)))
		running = NULL;

	edge_frames_end_jobs(&frames->edges);
	if (apply_events_until(frames, UINT64_MAX) ||
	    edge_frames_finish(&frames->edges, MAX(stop_ns, frames->last_event_ns)) ||
	    job_frames_finish(&frames->sections, stop_ns, running, totals->hung_jobs))
		return -ENOMEM;
	return sum_up(frames);
}

static int stop(struct frames *frames, const struct recording_ending *ending)
{
	uint64_t stop_ns = MAX(frames->last_record_ns, frames->last_sample_ns);

	if (!ending->cut_off)
		stop_ns = MAX(stop_ns, ending->stop_ns);
	return finish(frames, find_end_of_jobs(frames, ending), stop_ns);
}

static int add_monitor_record(struct frames *frames, const struct record *record)
{
	const struct ethosu_mon_record *monitor = record->monitor;

	if (record->status->lost_inferences != frames->lost_jobs ||
	    (record->kind == RECORD_BEGIN && frames->jobs.in_job)) {
		/* Frames that ended before the last record lost nothing, whoever looked since. */
		if (catch_up(frames, MAX(MAX(frames->last_record_ns, frames->last_sample_ns),
					 record->dropped_sample_ns)))
			return -ENOMEM;
		lose_jobs(frames);
	}
	frames->last_record_ns = monitor->time_ns;
	frames->lost_jobs = record->status->lost_inferences;

	if (record->kind == RECORD_BEGIN)
		jobs_begin(&frames->jobs, record);
	if (record->kind == RECORD_GAP && monitor->gap_cause == ETHOSU_MON_GAP_SLEEP) {
		frames->sections.sleep_start_ns = monitor->gap_since_ns;
		frames->sections.sleep_end_ns = monitor->time_ns;
	}
	return record->kind == RECORD_END ? end_job(frames, record) : 0;
}

int frames_add(struct frames *frames, const struct record *record)
{
	switch (record->kind) {
	case RECORD_SAMPLE:
		frames->last_sample_ns = record->monitor->time_ns;
		return 0;
	case RECORD_MODEL:
		return processes_add_model(&frames->sections.processes, record->network);
	case RECORD_STREAM:
		return processes_set_captured(&frames->sections.processes, record->network);
	case RECORD_APP:
		return add_app_event(frames, record->app);
	case RECORD_NOTE:
		return 0;
	case RECORD_STOP:
		return stop(frames, record->ending);
	case RECORD_DAMAGE:
		return add_damage(frames);
	case RECORD_RESUME:
		resume(frames, record->monitor->time_ns);
		return 0;
	default:
		return add_monitor_record(frames, record);
	}
}

static bool is_short_of_room(const struct frames *frames)
{
	return frames->sections.processes.count > MAX_PROCESSES / 2 ||
	       frames->sections.totals.num_sections > MAX_SECTIONS / 2 ||
	       tracks_summary(frames->tracks)->count > MAX_TRACKS / 2;
}

static void forget_exited_processes(struct frames *frames)
{
	struct sections *sections = &frames->sections;
	struct processes *processes = &sections->processes;

	for (size_t i = processes->count; i--;) {
		uint32_t pid = processes->items[i].pid;

		if (!is_one_process(&processes->items[i]) || !sections->options.has_exited(pid))
			continue;
		edge_frames_forget_process(&frames->edges, pid);
		sections_forget_process(sections, pid);
		tracks_forget_process(frames->tracks, pid);
		processes_forget(processes, pid);
		sections->totals.full = false;
		frames->has_job = false;
	}
}

void frames_restart(struct frames *frames)
{
	sections_restart(&frames->sections);
	if (frames->sections.options.has_exited && is_short_of_room(frames))
		forget_exited_processes(frames);
}
