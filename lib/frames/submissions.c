// SPDX-License-Identifier: MIT
#include "submissions.h"

#include "array.h"
#include "units.h"

/* No driver leaves an idle NPU waiting for this long, so such a job ran unseen. */
#define MAX_START_DELAY_NS (20 * NS_PER_MS)

static void drop(struct submissions *submissions, size_t index)
{
	memmove(&submissions->items[index], &submissions->items[index + 1],
		(--submissions->count - index) * sizeof(*submissions->items));
}

void submissions_add(struct submissions *submissions, const struct app_event *event,
		     const struct known_streams *known)
{
	struct submission *submission;

	if (submissions->count == MAX_SUBMISSIONS)
		drop(submissions, 0);
	submission = &submissions->items[submissions->count++];
	*submission = (struct submission){ .process.pid = event->pid,
					   .tid = event->tid,
					   .length = known_streams_length(known, event->id),
					   .time_ns = event->time_ns,
					   .stream_id = event->id };
	memcpy(submission->process.comm, event->comm, sizeof(event->comm));
}

/* A thread submits one job at a time, so it is the last before the driver had the job. */
static const struct submission *find_by_time(const struct submissions *submissions,
					     const struct job *job)
{
	const struct submission *found = NULL;

	for (size_t i = 0; i < submissions->count; i++) {
		const struct submission *each = &submissions->items[i];

		if (each->process.pid != job->process.pid || each->time_ns > job->submit_ns ||
		    (each->tid && job->tid && each->tid != job->tid))
			continue;
		if (found && found->tid != each->tid)
			return NULL;
		found = each;
	}
	return found;
}

/* Polling misses short jobs. If the thread went on while the NPU seemed idle, this was one. */
static bool ran_unseen(const struct submission *earlier, const struct submission *later,
		       const struct job *job, uint64_t idle_since_ns)
{
	uint64_t active_ns = job->clock_hz ? (uint64_t)((double)job->active_cycles * NS_PER_S /
							(double)job->clock_hz) :
					     0;

	return later->process.pid == earlier->process.pid && later->tid == earlier->tid &&
	       later->time_ns <= job->begin_ns + (job->end_ns - job->begin_ns) / 2 &&
	       later->time_ns > MAX(earlier->time_ns, idle_since_ns) + active_ns;
}

/* Jobs run in the order in which they were submitted. */
static const struct submission *find_by_order(const struct submissions *submissions,
					      const struct job *job, uint64_t idle_since_ns)
{
	bool has_length = !(job->flags &
			    (ETHOSU_MON_INFERENCE_UNSEPARATED | ETHOSU_MON_INFERENCE_FAILED));
	const struct submission *found = NULL;

	for (size_t i = 0; i < submissions->count; i++) {
		const struct submission *each = &submissions->items[i];

		if (each->time_ns >= job->end_ns || (has_length && each->length != job->length) ||
		    (each->length && each->length < job->length) ||
		    MAX(each->time_ns, idle_since_ns) + MAX_START_DELAY_NS < job->begin_ns)
			continue;
		if (!found || ran_unseen(found, each, job, idle_since_ns))
			found = each;
	}
	return found;
}

void submissions_explain(struct submissions *submissions, struct job *job, uint64_t idle_since_ns)
{
	bool is_polled = job->flags & ETHOSU_MON_INFERENCE_APPROXIMATE;
	const struct submission *found = is_polled ?
						 find_by_order(submissions, job, idle_since_ns) :
						 find_by_time(submissions, job);
	struct submission taken;

	if (!found)
		return;
	taken = *found;
	for (size_t i = found - submissions->items + 1; i--;)
		if (submissions->items[i].process.pid == taken.process.pid &&
		    submissions->items[i].tid == taken.tid)
			drop(submissions, i);

	job->tid = job->tid ?: taken.tid;
	job->stream_id = taken.stream_id;
	job->length = taken.length;
	if (is_polled) {
		job->process = taken.process;
		job->submit_ns = MIN(taken.time_ns, job->begin_ns);
	}
}
