// SPDX-License-Identifier: MIT
#include "job_queue.h"

#include "array.h"
#include "units.h"

/* A job whose program is still waiting, this long after a later job has ended, is never answered. */
#define OVERTAKEN_NS (500 * NS_PER_MS)
#define LONG_JOB_NS NS_PER_S
/* A few jobs show the clock's rate, if any number does. */
#define MAX_JOBS_WITHOUT_RATE 16
#define MAX_WAIT_FOR_RATE_NS (2 * NS_PER_S)

static bool is_awaited(const struct counted_job *job)
{
	return job->report.state == JOB_AWAITED;
}

static bool make_room(struct job_queue *queue)
{
	struct held_job *jobs;

	if (queue->count < queue->room)
		return true;
	jobs = reallocarray(queue->jobs, 2 * queue->room + 16, sizeof(*jobs));
	if (!jobs)
		return false;
	queue->jobs = jobs;
	queue->room = 2 * queue->room + 16;
	return true;
}

/* Returns the place of @new: that of its earlier report, or a free one. */
static struct held_job *find_place(struct job_queue *queue, const struct counted_job *new)
{
	size_t place = queue->count, has_begun = !!queue->records->record.inference;

	for (; place; place--) {
		const struct counted_job *job = &queue->jobs[place - 1].job;

		if (is_awaited(job) && job->origin.pid == new->origin.pid &&
		    job->report.submitted_ns == new->report.submitted_ns)
			return &queue->jobs[place - 1];
		if (job->report.submitted_ns < new->report.submitted_ns)
			break;
	}
	if (!make_room(queue))
		return NULL;
	place = MIN(MAX(place, has_begun), queue->count);
	memmove(&queue->jobs[place + 1], &queue->jobs[place],
		(queue->count++ - place) * sizeof(*queue->jobs));
	return &queue->jobs[place];
}

/* The job that has begun is first, even if an earlier one has been reported since. */
static bool ends_first(const struct job_queue *queue, const struct counted_job *new)
{
	return queue->count && is_awaited(&queue->jobs->job) &&
	       queue->jobs->job.origin.pid == new->origin.pid &&
	       queue->jobs->job.report.submitted_ns == new->report.submitted_ns;
}

void job_queue_add(struct job_queue *queue, const struct job_origin *origin,
		   const struct job_report *report, const void *trace)
{
	struct counted_job new = { .origin = *origin, .report = *report };
	size_t size = report->trace_length * sizeof(*new.trace);
	struct held_job *place;

	if (queue->records->ended)
		return;
	place = ends_first(queue, &new) ? queue->jobs : find_place(queue, &new);
	if (!place) {
		queue->lost++;
		return;
	}
	new.trace = size && report->state == JOB_DONE ? malloc(size) : NULL;
	if (new.trace)
		memcpy(new.trace, trace, size);
	else
		new.report.trace_length = 0;
	*place = (struct held_job){ .job = new };
}

static void gauge_job(struct job_queue *queue, const struct job_report *report)
{
	bool restarted = report->counting.count_cycles || !report->start_cycles;
	uint64_t cycles = job_records_cycles(queue->records, report);

	clock_gauge_add(&queue->gauge,
			(struct clock_reading){ report->submitted_ns, report->seen_ns,
						report->start_cycles,
						report->start_cycles + cycles },
			restarted);
}

/* A job that leaves the rate open has that of the next which does not. */
static void find_rates(struct job_queue *queue)
{
	uint64_t (*ask_board)(void) = queue->counting->settled_clock_hz;
	uint64_t settled_hz = 0;

	queue->gauge.rates_hz = queue->counting->clock_rates_hz;
	for (size_t i = 0, open = 0; i < queue->count; i++) {
		struct held_job *held = &queue->jobs[i];
		uint64_t hz;

		if (held->job.report.state != JOB_DONE || held->gauged)
			continue;
		held->gauged = true;
		gauge_job(queue, &held->job.report);
		if (!queue->gauge.hz && ask_board) {
			settled_hz = ask_board();
			ask_board = NULL;
		}
		hz = queue->gauge.hz ?: settled_hz;
		queue->jobs_without_rate = hz ? 0 : queue->jobs_without_rate + 1;
		for (; hz && open <= i; open++)
			queue->jobs[open].job.clock_hz = queue->jobs[open].job.clock_hz ?: hz;
	}
}

static bool waits_for_rate(const struct job_queue *queue, const struct counted_job *job,
			   uint64_t now_ns)
{
	return job->report.state == JOB_DONE && !job->clock_hz && *queue->gauge.rates_hz &&
	       queue->jobs_without_rate < MAX_JOBS_WITHOUT_RATE &&
	       now_ns < job->report.seen_ns + MAX_WAIT_FOR_RATE_NS;
}

/* Jobs run in order. Returns one that was submitted after job @index and has ended, or NULL. */
static const struct counted_job *find_overtaker(const struct job_queue *queue, size_t index)
{
	uint64_t submitted_ns = queue->jobs[index].job.report.submitted_ns;

	while (++index < queue->count) {
		const struct counted_job *job = &queue->jobs[index].job;

		if (!is_awaited(job) && job->report.submitted_ns > submitted_ns)
			return job;
	}
	return NULL;
}

static bool is_over(struct job_queue *queue, size_t index, enum job_queue_urge urge,
		    uint64_t now_ns)
{
	struct counted_job *job = &queue->jobs[index].job;
	const struct counted_job *overtaker;

	if (!is_awaited(job))
		return urge == DELIVER_ALL || !waits_for_rate(queue, job, now_ns);
	overtaker = find_overtaker(queue, index);
	if (!overtaker ||
	    (urge != DELIVER_ALL && now_ns < overtaker->report.seen_ns + OVERTAKEN_NS))
		return false;
	job->report.seen_ns = overtaker->report.submitted_ns;
	return true;
}

/* Only the first job shows which counters the application leaves to us. */
static void start_records(struct job_queue *queue, const struct counted_job *first)
{
	struct job_records *records = queue->records;

	if (records->record.values)
		return;
	if (first && first->clock_hz)
		records->status.clock_hz = first->clock_hz;
	job_records_start(records, first ? &first->report.counting : &queue->planned);
}

/* Most of the time between the two checks was the suspend, so the middle lies inside it. */
static uint64_t asleep_at_ns(const struct sleep_watch *sleep)
{
	return sleep->since_ns + (sleep->until_ns - sleep->since_ns) / 2;
}

static void end_job(struct job_queue *queue, struct counted_job *job)
{
	uint64_t asleep_ns = asleep_at_ns(&queue->sleep);

	start_records(queue, job);
	job->slept = job->report.submitted_ns < asleep_ns && asleep_ns < job->report.seen_ns;
	if (queue->owes_sleep_gap && job->report.submitted_ns >= asleep_ns)
		job_records_sleep(queue->records, queue->sleep.since_ns, job->report.submitted_ns);
	queue->owes_sleep_gap &= job->report.seen_ns <= asleep_ns;

	job->queue_ns = module_queue_wait_ns(queue->module, job->origin.pid, &job->report);
	job_records_end(queue->records, job);
	free(job->trace);
}

static void begin_job(struct job_queue *queue, enum job_queue_urge urge, uint64_t now_ns)
{
	const struct counted_job *job = &queue->jobs->job;

	if (!is_awaited(job) ||
	    (urge == DELIVER_ENDED && now_ns < job->report.submitted_ns + LONG_JOB_NS))
		return;
	start_records(queue, job);
	job_records_begin(queue->records, job);
}

void job_queue_deliver(struct job_queue *queue, enum job_queue_urge urge)
{
	uint64_t now_ns = monotonic_ns();
	size_t over = 0;

	queue->owes_sleep_gap |= sleep_watch_check(&queue->sleep);
	module_queue_update(queue->module);
	find_rates(queue);
	while (over < queue->count && is_over(queue, over, urge, now_ns))
		end_job(queue, &queue->jobs[over++].job);
	queue->count -= over;
	if (over)
		memmove(queue->jobs, queue->jobs + over, queue->count * sizeof(*queue->jobs));
	if (queue->count)
		begin_job(queue, urge, now_ns);

	/* Nothing can follow a job that has not ended. */
	for (size_t i = 0; urge == DELIVER_ALL && i < queue->count; i++)
		queue->lost += !is_awaited(&queue->jobs[i].job);
	if (urge != DELIVER_ENDED || queue->lost || queue->owes_sleep_gap)
		start_records(queue, NULL);
	if (queue->owes_sleep_gap && (!queue->count || urge == DELIVER_ALL)) {
		job_records_sleep(queue->records, queue->sleep.since_ns, queue->sleep.until_ns);
		queue->owes_sleep_gap = false;
	}
	if (queue->lost)
		job_records_lose(queue->records, queue->lost);
	queue->lost = 0;
}

void job_queue_free(struct job_queue *queue)
{
	for (size_t i = 0; i < queue->count; i++)
		free(queue->jobs[i].job.trace);
	free(queue->jobs);
}
