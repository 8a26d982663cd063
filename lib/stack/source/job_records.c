// SPDX-License-Identifier: MIT
#include "job_records.h"

#include <string.h>
#include <sys/param.h>

#include "recording/format.h"
#include "units.h"

/* In place of a counter's number. */
#define NO_COUNTER (-1)
#define CYCLE_COUNTER JOB_COUNTERS

/* More than it takes a driver to pass a job to and fro. */
#define ROUND_TRIP_NS NS_PER_MS
/* No NPU's clock fills a 32-bit counter sooner. */
#define WRAP_NS (4 * NS_PER_S)

/* Where a job had got to. */
struct point {
	uint64_t cycles;
	uint64_t counts[JOB_COUNTERS];
	uint32_t qread, status;
};

static bool call(struct job_records *records, enum ethosu_mon_record_type type)
{
	const struct source_callback *callback = &records->callbacks[type];

	records->record.type = type;
	records->status.samples += type == ETHOSU_MON_RECORD_SAMPLE;
	return callback->function && callback->function(&records->record, callback->data);
}

/* A job is reported when it is over, so a sample may already have been taken during it. */
static void move_to(struct job_records *records, uint64_t time_ns)
{
	records->record.time_ns = MAX(records->record.time_ns, time_ns);
}

void job_records_finish(struct job_records *records, uint64_t time_ns)
{
	if (records->ended)
		return;
	move_to(records, time_ns);
	records->record.flags |= ETHOSU_MON_RECORD_LAST;
	call(records, ETHOSU_MON_RECORD_SAMPLE);
	records->ended = true;
}

static void deliver(struct job_records *records, enum ethosu_mon_record_type type)
{
	bool stop;

	if (records->ended)
		return;
	records->status.inferences += type == ETHOSU_MON_RECORD_END;
	stop = call(records, type);
	if (type == ETHOSU_MON_RECORD_END)
		records->record.inference = NULL;
	if (stop && type != ETHOSU_MON_RECORD_SAMPLE)
		job_records_finish(records, 0);
	records->ended |= stop;
}

void job_records_sample(struct job_records *records, uint64_t time_ns)
{
	move_to(records, time_ns);
	deliver(records, ETHOSU_MON_RECORD_SAMPLE);
}

static void add_gap(struct job_records *records, uint32_t cause, uint64_t since_ns)
{
	if (records->ended)
		return;
	records->status.gaps++;
	records->record.gap_cause = cause;
	records->record.gap_since_ns = since_ns;
	deliver(records, ETHOSU_MON_RECORD_GAP);
}

void job_records_lose(struct job_records *records, uint64_t jobs)
{
	if (records->ended)
		return;
	records->status.lost_inferences += jobs;
	deliver(records, ETHOSU_MON_RECORD_LOST);
	add_gap(records, ETHOSU_MON_GAP_OVERRUN, records->record.time_ns);
}

void job_records_sleep(struct job_records *records, uint64_t since_ns, uint64_t until_ns)
{
	since_ns = MAX(since_ns, records->last_end_ns);
	move_to(records, MAX(since_ns, until_ns));
	add_gap(records, ETHOSU_MON_GAP_SLEEP, since_ns);
}

/* Returns whether other events count now. */
static bool find_counters(struct job_records *records, const struct job_counting *counting)
{
	bool has_cycles = counting->count_cycles ||
			  job_find_counter(counting, records->active) >= 0;
	bool changed = false;

	for (size_t i = 0; i < records->record.num_events; i++) {
		const struct ethosu_mon_event *event = ethosu_mon_events_get(records->events, i);
		int counter = job_find_counter(counting, event->ordinal);

		if (event->flags & ETHOSU_MON_EVENT_FREE)
			counter = has_cycles ? CYCLE_COUNTER : NO_COUNTER;
		changed |= records->counting[i] != (counter != NO_COUNTER);
		records->counting[i] = counter != NO_COUNTER;
		records->counters[i] = counter;
	}
	return changed;
}

void job_records_start(struct job_records *records, const struct job_counting *first)
{
	records->record = (struct ethosu_mon_record){
		.time_ns = records->status.start_ns,
		.num_events = ethosu_mon_events_get_count(records->events),
		.values = records->values,
		.counting = records->counting,
	};
	records->last_end_ns = records->status.start_ns;
	find_counters(records, first);
	deliver(records, ETHOSU_MON_RECORD_CHANGE);
}

/* The cycle counter runs on between most jobs, so npu_active is a job's time where it can be. */
static int find_timer(const struct job_records *records, const struct job_report *report)
{
	int active = job_find_counter(&report->counting, records->active);

	if (report->counting.count_cycles && (active == NO_COUNTER || report->whole_model))
		return CYCLE_COUNTER;
	return active;
}

uint64_t job_records_cycles(const struct job_records *records, const struct job_report *report)
{
	int timer = find_timer(records, report);

	if (timer == NO_COUNTER)
		return 0;
	return timer == CYCLE_COUNTER ? report->cycles : report->counts[timer];
}

static struct point point_of(const struct trace_slot *slot, int timer)
{
	struct point point = { .qread = slot->qread, .status = slot->status };

	for (size_t i = 0; i < TRACE_COUNTERS; i++)
		point.counts[i] = slot->counters[i].count;
	point.cycles = timer == CYCLE_COUNTER ? slot->cycles : point.counts[timer];
	return point;
}

/* Sets the record's totals to what they were at this point of the job. */
static void advance(struct job_records *records, const struct point *point)
{
	records->record.cycles = records->inference.begin_cycles + point->cycles;
	records->record.qread = point->qread;
	records->record.status = point->status;
	for (size_t i = 0; i < records->record.num_events; i++) {
		int counter = records->counters[i];
		uint64_t count;

		if (counter == NO_COUNTER)
			continue;
		count = counter == CYCLE_COUNTER ? point->cycles : point->counts[counter];
		records->values[i] += count - records->counts[i];
		records->counts[i] = count;
	}
}

static bool follows(const struct point *before, const struct point *after)
{
	for (size_t i = 0; i < TRACE_COUNTERS; i++)
		if (before->counts[i] > after->counts[i])
			return false;
	return before->cycles <= after->cycles;
}

/* A whole trace rises all the way, and ends with the NPU stopped. */
static bool has_whole_trace(const struct counted_job *job, int timer, const struct point *end)
{
	struct point before = { 0 };

	if (!end->cycles)
		return false;
	for (uint32_t i = 0; i < job->report.trace_length; i++) {
		struct point point = point_of(&job->trace[i], timer);

		if (!follows(&before, &point))
			return false;
		before = point;
	}
	return before.qread && !(before.status & STATUS_RUNNING) && follows(&before, end);
}

static void replay_trace(struct job_records *records, const struct counted_job *job,
			 const struct point *end, uint64_t end_ns)
{
	uint64_t begin_ns = records->inference.begin_ns;
	double ns_per_cycle = job->clock_hz ? (double)NS_PER_S / (double)job->clock_hz :
					      (double)(end_ns - begin_ns) / (double)end->cycles;
	int timer = find_timer(records, &job->report);

	records->traced_jobs++;
	for (uint32_t i = 0; i < job->report.trace_length && !records->ended; i++) {
		struct point point = point_of(&job->trace[i], timer);

		advance(records, &point);
		job_records_sample(records,
				   MIN(begin_ns + (uint64_t)((double)point.cycles * ns_per_cycle),
				       end_ns));
	}
}

/* An application may look at a job long after its end, which then follows from the cycles. */
static uint64_t find_end(const struct counted_job *job, uint64_t begin_ns, uint64_t cycles)
{
	if (cycles && job->clock_hz) {
		uint64_t earliest_ns =
			begin_ns + (uint64_t)((double)cycles * NS_PER_S / (double)job->clock_hz);

		if (job->slept || job->report.waited_ns > earliest_ns + ROUND_TRIP_NS)
			return earliest_ns;
	}
	return MAX(job->report.seen_ns, begin_ns);
}

/* Returns whether it is another rate. Only a job that is done tells it. */
static bool take_clock(struct job_records *records, const struct counted_job *job)
{
	if (job->report.state != JOB_DONE || records->status.clock_hz == job->clock_hz)
		return false;
	records->status.clock_hz = job->clock_hz;
	return true;
}

void job_records_begin(struct job_records *records, const struct counted_job *job)
{
	struct ethosu_mon_inference *inference = &records->inference;
	bool changed;

	if (records->ended || records->record.inference)
		return;
	*inference = (struct ethosu_mon_inference){
		.sequence = inference->sequence + 1,
		.queued_ns = job->report.submitted_ns,
		.begin_ns = MAX(job->report.submitted_ns + job->queue_ns, records->last_end_ns),
		.begin_cycles = records->record.cycles,
		.pid = job->origin.pid,
		.tid = job->origin.tid,
		.qbase = job->origin.stream_id,
		.length = job->origin.length,
	};
	memcpy(inference->comm, job->origin.comm, sizeof(inference->comm) - 1);
	memset(records->counts, 0, records->record.num_events * sizeof(*records->counts));
	records->status.num_groups = MAX(records->status.num_groups, job->report.num_turns);

	move_to(records, inference->begin_ns);
	changed = find_counters(records, &job->report.counting);
	if (take_clock(records, job) || changed)
		deliver(records, ETHOSU_MON_RECORD_CHANGE);
	records->record.inference = inference;
	deliver(records, ETHOSU_MON_RECORD_BEGIN);
}

/* A driver returns no counts for a job that failed, and only 32 bits of any. 0 if all is well. */
static uint32_t find_gap(const struct counted_job *job, uint64_t begin_ns)
{
	const struct job_report *report = &job->report;

	if (job->slept)
		return ETHOSU_MON_GAP_SLEEP;
	if (report->state != JOB_DONE)
		return ETHOSU_MON_GAP_RESET;
	if (report->counting.count_cycles ? report->cycles > UINT32_MAX :
					    report->seen_ns > begin_ns + WRAP_NS)
		return ETHOSU_MON_GAP_LATE;
	return 0;
}

void job_records_end(struct job_records *records, const struct counted_job *job)
{
	struct ethosu_mon_inference *inference = &records->inference;
	struct point end = { .qread = job->origin.length };
	bool done = job->report.state == JOB_DONE;
	uint64_t end_ns;
	uint32_t gap;

	job_records_begin(records, job);
	if (take_clock(records, job))
		deliver(records, ETHOSU_MON_RECORD_CHANGE);
	if (records->ended)
		return;
	if (done) {
		end.cycles = job_records_cycles(records, &job->report);
		memcpy(end.counts, job->report.counts, sizeof(end.counts));
	}
	end_ns = find_end(job, inference->begin_ns, end.cycles);
	if (has_whole_trace(job, find_timer(records, &job->report), &end))
		replay_trace(records, job, &end, end_ns);
	else
		records->untraced_jobs += done && !job->report.whole_model;

	move_to(records, job->slept ? job->report.seen_ns : end_ns);
	advance(records, &end);
	gap = find_gap(job, inference->begin_ns);
	if (gap)
		add_gap(records, gap, inference->begin_ns);
	for (size_t i = 0; i < records->record.num_events; i++)
		records->whole[i] = records->counting[i] && !gap;
	inference->flags = (done ? 0 : ETHOSU_MON_INFERENCE_FAILED) |
			   (gap ? ETHOSU_MON_INFERENCE_GAP : 0);
	inference->end_ns = end_ns;
	inference->cycles = end.cycles;
	inference->regioncfg = records->regioncfg;
	inference->counts = records->counts;
	inference->whole = records->whole;
	records->last_end_ns = end_ns;
	deliver(records, ETHOSU_MON_RECORD_END);
}
