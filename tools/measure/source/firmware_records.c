// SPDX-License-Identifier: MIT
#include "firmware_records.h"

#include <stdio.h>
#include <sys/param.h>

#include "recording/format.h"
#include "stack/nxp/nxp_turns.h"
#include "units.h"

/* In place of a counter's number. */
#define NO_COUNTER (-1)
#define CYCLE_COUNTER NXP_COUNTERS

/* More than it takes Linux and the firmware to pass a job to and fro. */
#define ROUND_TRIP_NS NS_PER_MS

static bool call(struct firmware_records *records, enum ethosu_mon_record_type type)
{
	const struct source_callback *callback = &records->callbacks[type];

	records->record.type = type;
	records->status.samples += type == ETHOSU_MON_RECORD_SAMPLE;
	return callback->function && callback->function(&records->record, callback->data);
}

/* A job is reported when it is over, so a sample may already have been taken during it. */
static void move_to(struct firmware_records *records, uint64_t time_ns)
{
	records->record.time_ns = MAX(records->record.time_ns, time_ns);
}

void firmware_records_finish(struct firmware_records *records, uint64_t time_ns)
{
	if (records->ended)
		return;
	move_to(records, time_ns);
	records->record.flags |= ETHOSU_MON_RECORD_LAST;
	call(records, ETHOSU_MON_RECORD_SAMPLE);
	records->ended = true;
}

static void deliver(struct firmware_records *records, enum ethosu_mon_record_type type)
{
	bool stop;

	if (records->ended)
		return;
	records->status.inferences += type == ETHOSU_MON_RECORD_END;
	stop = call(records, type);
	if (type == ETHOSU_MON_RECORD_END)
		records->record.inference = NULL;
	if (stop && type != ETHOSU_MON_RECORD_SAMPLE)
		firmware_records_finish(records, 0);
	records->ended |= stop;
}

void firmware_records_sample(struct firmware_records *records, uint64_t time_ns)
{
	move_to(records, time_ns);
	deliver(records, ETHOSU_MON_RECORD_SAMPLE);
}

static void add_gap(struct firmware_records *records, uint32_t cause, uint64_t since_ns)
{
	if (records->ended)
		return;
	records->status.gaps++;
	records->record.gap_cause = cause;
	records->record.gap_since_ns = since_ns;
	deliver(records, ETHOSU_MON_RECORD_GAP);
}

void firmware_records_lose(struct firmware_records *records, uint64_t jobs)
{
	if (records->ended)
		return;
	records->status.lost_inferences += jobs;
	deliver(records, ETHOSU_MON_RECORD_LOST);
	add_gap(records, ETHOSU_MON_GAP_OVERRUN, records->record.time_ns);
}

/* Returns whether other events count now. */
static bool find_counters(struct firmware_records *records, const struct nxp_counting *counting)
{
	bool changed = false;

	for (size_t i = 0; i < records->record.num_events; i++) {
		const struct ethosu_mon_event *event = ethosu_mon_events_get(records->events, i);
		int counter = nxp_find_counter(counting, event->ordinal);

		if (event->flags & ETHOSU_MON_EVENT_FREE)
			counter = counting->count_cycles ? CYCLE_COUNTER : NO_COUNTER;
		changed |= records->counting[i] != (counter != NO_COUNTER);
		records->counting[i] = counter != NO_COUNTER;
		records->counters[i] = counter;
	}
	return changed;
}

void firmware_records_start(struct firmware_records *records, const struct nxp_counting *first)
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

/* The cycle counter is left off for an application that would print it. */
static uint64_t cycles_at(const struct nxp_counting *counting, const struct nxp_slot *point)
{
	int active = nxp_find_counter(counting, NXP_ORDINAL_NPU_ACTIVE);

	if (counting->count_cycles)
		return point->cycles;
	return active == NO_COUNTER ? 0 : point->counters[active].count;
}

static uint64_t cycles_to_ns(uint64_t cycles)
{
	return (uint64_t)((double)cycles * NS_PER_S / NXP_CLOCK_HZ);
}

/* Sets the record's totals to what they were at this point of the job. */
static void advance(struct firmware_records *records, const struct nxp_counting *counting,
		    const struct nxp_slot *point)
{
	uint64_t cycles = cycles_at(counting, point);

	records->record.cycles = records->inference.begin_cycles + cycles;
	records->record.qread = point->qread;
	records->record.status = point->status;
	for (size_t i = 0; i < records->record.num_events; i++) {
		int counter = records->counters[i];
		uint64_t count;

		if (counter == NO_COUNTER)
			continue;
		count = counter == CYCLE_COUNTER ? cycles : point->counters[counter].count;
		records->values[i] += count - records->counts[i];
		records->counts[i] = count;
	}
}

/* A whole trace rises all the way, and ends with the NPU stopped. */
static bool is_whole(const struct nxp_result *result, const struct nxp_slot *end)
{
	const struct nxp_counting *counting = &result->status.counting;
	const struct nxp_slot *trace = result->trace;
	uint32_t length = result->trace_length;

	if (!length || trace[length - 1].status & STATUS_RUNNING || !trace[length - 1].qread ||
	    !cycles_at(counting, end))
		return false;
	for (uint32_t i = 0; i < length; i++) {
		const struct nxp_slot *next = i + 1 < length ? &trace[i + 1] : end;

		if (cycles_at(counting, &trace[i]) > cycles_at(counting, next))
			return false;
		for (size_t counter = 0; counter < NXP_COUNTERS; counter++)
			if (trace[i].counters[counter].count > next->counters[counter].count)
				return false;
	}
	return true;
}

static void replay_trace(struct firmware_records *records, const struct nxp_result *result,
			 uint64_t end_ns)
{
	const struct nxp_counting *counting = &result->status.counting;

	records->traced_jobs++;
	for (uint32_t i = 0; i < result->trace_length && !records->ended; i++) {
		uint64_t since_begin_ns = cycles_to_ns(cycles_at(counting, &result->trace[i]));

		advance(records, counting, &result->trace[i]);
		firmware_records_sample(records,
					MIN(records->inference.begin_ns + since_begin_ns, end_ns));
	}
}

/* An application may look at a job long after its end, which then follows from the cycles. */
static uint64_t find_end(const struct firmware_job *job, uint64_t begin_ns, uint64_t cycles)
{
	uint64_t earliest_ns = begin_ns + cycles_to_ns(cycles);

	if (cycles && job->waited_ns > earliest_ns + ROUND_TRIP_NS)
		return earliest_ns;
	return MAX(job->seen_ns, begin_ns);
}

static void begin_job(struct firmware_records *records, const struct firmware_job *job)
{
	struct ethosu_mon_inference *inference = &records->inference;

	*inference = (struct ethosu_mon_inference){
		.sequence = inference->sequence + 1,
		.queued_ns = job->submitted_ns,
		.begin_ns = MAX(job->submitted_ns, records->last_end_ns),
		.begin_cycles = records->record.cycles,
		.pid = job->pid,
	};
	snprintf(inference->comm, sizeof(inference->comm), "%s", job->comm);
	memset(records->counts, 0, records->record.num_events * sizeof(*records->counts));
	records->status.num_groups = MAX(records->status.num_groups, job->num_turns);

	move_to(records, inference->begin_ns);
	if (find_counters(records, &job->result.status.counting))
		deliver(records, ETHOSU_MON_RECORD_CHANGE);
	records->record.inference = inference;
	deliver(records, ETHOSU_MON_RECORD_BEGIN);
}

void firmware_records_add(struct firmware_records *records, const struct firmware_job *job)
{
	const struct nxp_status *status = &job->result.status;
	struct ethosu_mon_inference *inference = &records->inference;
	bool failed = status->status != NXP_STATUS_OK;
	struct nxp_slot end = { .cycles = failed ? 0 : status->cycles, .qread = job->length };
	/* The firmware returns no counts for a job that failed, and only 32 bits of any. */
	bool exact = !failed && end.cycles <= UINT32_MAX;
	uint64_t end_ns;

	if (records->ended)
		return;
	for (size_t i = 0; i < NXP_COUNTERS && !failed; i++)
		end.counters[i].count = status->counts[i];
	begin_job(records, job);
	end_ns = find_end(job, inference->begin_ns, cycles_at(&status->counting, &end));
	if (!failed && is_whole(&job->result, &end))
		replay_trace(records, &job->result, end_ns);

	move_to(records, end_ns);
	advance(records, &status->counting, &end);
	if (!exact)
		add_gap(records, failed ? ETHOSU_MON_GAP_RESET : ETHOSU_MON_GAP_LATE,
			inference->begin_ns);
	for (size_t i = 0; i < records->record.num_events; i++)
		records->whole[i] = records->counting[i] && exact;
	inference->flags = (failed ? ETHOSU_MON_INFERENCE_FAILED : 0) |
			   (exact ? 0 : ETHOSU_MON_INFERENCE_GAP);
	inference->end_ns = end_ns;
	inference->cycles = records->record.cycles - inference->begin_cycles;
	inference->qbase = job->stream_id;
	inference->length = job->length;
	inference->regioncfg = NXP_REGIONCFG;
	inference->counts = records->counts;
	inference->whole = records->whole;
	records->last_end_ns = end_ns;
	deliver(records, ETHOSU_MON_RECORD_END);
}
