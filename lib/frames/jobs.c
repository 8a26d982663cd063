// SPDX-License-Identifier: MIT
#include "jobs.h"

#include "array.h"

/* `profile` runs each stage in a new process, and they all count as the first. */
static void join_stages(struct jobs *jobs, struct process_name *process)
{
	for (size_t i = 0; i < ARRAY_SIZE(jobs->first_of_name); i++) {
		struct process_name *first = &jobs->first_of_name[i];

		if (!first->pid)
			*first = *process;
		if (!strcmp(first->comm, process->comm)) {
			*process = *first;
			return;
		}
	}
}

static void take_clock(struct jobs *jobs, const struct ethosu_mon_status *status)
{
	jobs->job.clock_hz = jobs->clock_hz ?: status->clock_hz;
	jobs->job.clock_at_most = !jobs->clock_hz && status->clock_at_most;
}

void jobs_begin(struct jobs *jobs, const struct record *record)
{
	const struct ethosu_mon_inference *inference = record->monitor->inference;
	const struct ethosu_mon_status *status = record->status;
	struct job *job = &jobs->job;

	jobs->in_job = true;
	*job = (struct job){
		.process.pid = inference->pid,
		.tid = inference->tid,
		.submit_ns = inference->queued_ns,
		.wake_ns = inference->wake_ns,
		.begin_ns = inference->flags & ETHOSU_MON_INFERENCE_EARLY ?
				    inference->begin_ns :
				    record->monitor->time_ns,
		.sees_waking = jobs->source_flags & SOURCE_SEES_WAKING && !status->kept_awake,
		.held_awake = status->kept_awake && !status->exact_boundaries,
		.traced = jobs->source_flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE),
	};
	job->submit_ns = MIN(job->submit_ns, job->begin_ns);
	take_clock(jobs, status);
	memcpy(job->process.comm, inference->comm, sizeof(job->process.comm) - 1);
	if (jobs->source_flags & SOURCE_OWN_WORKLOAD && inference->pid)
		join_stages(jobs, &job->process);
}

static uint64_t active_cycles(const struct jobs *jobs, const struct ethosu_mon_inference *inference)
{
	int active = jobs->active_event;

	if (jobs->source_flags & SOURCE_QREAD_LOG)
		return inference->cycles;
	return active >= 0 && inference->whole[active] ? inference->counts[active] : 0;
}

/* In a log whose jobs all reach their end, one that does not has lost its last lines. */
static bool is_cut_off(struct jobs *jobs)
{
	if (!(jobs->source_flags & SOURCE_QREAD_LOG) ||
	    !(jobs->job.flags & ETHOSU_MON_INFERENCE_UNSEPARATED))
		return false;
	if (jobs->ended > 1 && !jobs->endless)
		return true;
	jobs->endless++;
	return false;
}

bool jobs_end(struct jobs *jobs, const struct record *record)
{
	const struct ethosu_mon_inference *inference = record->monitor->inference;
	struct job *job = &jobs->job;

	jobs->in_job = false;
	jobs->ended++;
	job->flags = inference->flags;
	job->length = inference->length;
	job->end_ns = record->monitor->time_ns;
	job->active_cycles = active_cycles(jobs, inference);
	/* A whole model that the firmware runs has no length, and its hash in place of an address. */
	if (job->traced && !job->length)
		job->stream_id = inference->qbase;
	else
		job->address = inference->qbase;
	/* A rate that is measured may first be known from this very job. */
	if (!job->clock_hz)
		take_clock(jobs, record->status);
	return !is_cut_off(jobs);
}

uint64_t jobs_idle_since(const struct jobs *jobs)
{
	return jobs->num_recent ? jobs->recent[(jobs->num_recent - 1) % RECENT_JOBS].end_ns : 0;
}

void jobs_find_wait(const struct jobs *jobs, struct job *job)
{
	size_t count = MIN(jobs->num_recent, RECENT_JOBS);

	for (size_t age = 1; age <= count && job->submit_ns; age++) {
		const struct recent_job *other =
			&jobs->recent[(jobs->num_recent - age) % RECENT_JOBS];
		uint64_t from_ns = MAX(other->begin_ns, job->submit_ns);

		if (other->end_ns <= from_ns)
			break;
		if (other->process.pid != job->process.pid && other->process.pid &&
		    other->end_ns - from_ns > job->behind_ns) {
			job->behind = other->process;
			job->behind_model = other->model;
			job->behind_ns = other->end_ns - from_ns;
		}
	}
}

void jobs_remember(struct jobs *jobs, const struct job *job)
{
	const struct section *section = job->track ? job->track->section : NULL;

	jobs->recent[jobs->num_recent++ % RECENT_JOBS] = (struct recent_job){
		job->process, section ? section->origin : NULL, job->begin_ns, job->end_ns
	};
}
