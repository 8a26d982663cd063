// SPDX-License-Identifier: MIT
#include "fold_run.h"

#include "array.h"
#include "recording/points.h"

#define SAMPLES_FOR_EACH_MISREAD 8

struct run *run_new(void)
{
	return calloc(1, sizeof(struct run) + sizeof(float) * MAX_PENDING * RECORDING_MAX_COUNTING);
}

void run_begin(struct run *run, const struct recording *recording)
{
	run->traced = recording->source.flags & (SOURCE_QREAD_LOG | SOURCE_QREAD_TRACE);
	run->num_events = recording->num_counting;
	for (size_t i = 0; i < run->num_events; i++) {
		run->events[i] = recording->counting[i];
		run->begin_values[i] = recording->values[run->events[i]];
	}
	run->lost_samples = false;
	run->last_running = false;
	run->stopped_at = 0;
	run->seen = 0;
	run->stride = 1;
	run->count = 0;
}

static void thin(struct run *run, size_t num_events)
{
	run->count /= 2;
	run->stride *= 2;
	for (size_t i = 0; i < run->count; i++) {
		double weight = run->samples[2 * i].weight + run->samples[2 * i + 1].weight;

		run->samples[i] = (struct pending_sample){ run->samples[2 * i].position, weight };
		memmove(&run->values[i * num_events], &run->values[2 * i * num_events],
			num_events * sizeof(*run->values));
	}
}

static uint64_t active_cycles(const struct run *run, const struct recording *recording)
{
	for (size_t i = 0; i < run->num_events; i++)
		if (run->events[i] == recording->active_event)
			return recording->values[run->events[i]] - run->begin_values[i];
	return 0;
}

/* Samples from before the NPU started, or after it stopped, are no part of any layer. */
static inline __attribute__((always_inline)) void add_sample(struct run *run,
							     const struct recording *recording)
{
	const struct ethosu_mon_record *sample = &recording->monitor;
	size_t num_events = run->num_events;
	bool running = sample->status & STATUS_RUNNING &&
		       !(sample->flags & ETHOSU_MON_RECORD_UNREADABLE);

	if (run->traced && run->last_running) {
		run->samples[run->count - 1].weight += (double)(sample->cycles - run->last_cycles);
		run->stopped_at = running ? 0 : active_cycles(run, recording);
	}
	run->last_cycles = sample->cycles;
	run->last_running = running;
	run->lost_samples |= sample->flags & ETHOSU_MON_RECORD_UNREADABLE;
	if (!running)
		return;

	if (!(run->seen++ & (run->stride - 1))) {
		if (run->count == MAX_PENDING)
			thin(run, num_events);
		for (size_t i = 0; i < num_events; i++)
			run->values[run->count * num_events + i] =
				(float)(recording->values[run->events[i]] - run->begin_values[i]);
		run->samples[run->count++] = (struct pending_sample){ sample->qread, 0 };
	}
	if (!run->traced)
		run->samples[run->count - 1].weight += (double)recording->interval_ns;
}

bool run_add_samples(struct run *run, struct recording *recording, bool is_at_sample)
{
	if (!is_at_sample && !recording_next_sample(recording))
		return false;
	do
		add_sample(run, recording);
	while (recording_next_sample(recording));
	return true;
}

/*
 * On Arm's FPGA, a read of QREAD sometimes gave the value of another register. Such a sample
 * is out of order while those around it are in order. Its time goes to the one before it.
 * Returns false if that is true of too many, as when several short runs look like one.
 */
static bool drop_misread_samples(struct run *run, uint32_t size, size_t num_events)
{
	size_t kept = 0, all = run->count;

	for (size_t i = 0; i < run->count; i++) {
		struct pending_sample sample = run->samples[i];
		uint32_t before = kept ? run->samples[kept - 1].position : 0;
		uint32_t after = i + 1 < run->count ? run->samples[i + 1].position : size;
		bool is_inner = kept && i + 1 < run->count;

		if (sample.position > size ||
		    (is_inner && before <= after &&
		     (sample.position < before || sample.position > after))) {
			if (kept)
				run->samples[kept - 1].weight += sample.weight;
			continue;
		}
		if (kept != i)
			memcpy(&run->values[kept * num_events], &run->values[i * num_events],
			       num_events * sizeof(*run->values));
		run->samples[kept++] = sample;
	}
	run->count = kept;
	return (all - kept) * SAMPLES_FOR_EACH_MISREAD <= all;
}

static bool is_rising(const struct run *run, uint32_t size)
{
	uint32_t last = 0;

	for (size_t i = 0; i < run->count; last = run->samples[i++].position)
		if (run->samples[i].position < last)
			return false;
	return last <= size;
}

bool run_check_order(struct run *run, const struct network_stream *stream)
{
	return is_rising(run, stream->size) ||
	       (drop_misread_samples(run, stream->size, run->num_events) &&
		is_rising(run, stream->size));
}

void run_locate_samples(struct run *run, const struct network_stream *stream)
{
	uint32_t last_qread = 0, op = 0;

	for (size_t i = 0; i < run->count; i++) {
		uint32_t qread = run->samples[i].position;

		if (qread != last_qread)
			op = network_op_at(stream, qread);
		last_qread = qread;
		run->samples[i].position = op;
	}
}
