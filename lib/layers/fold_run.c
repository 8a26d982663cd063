// SPDX-License-Identifier: MIT
#include "fold_run.h"

#include "array.h"

struct run *run_new(void)
{
	struct run *run =
		malloc(sizeof(*run) + sizeof(float) * MAX_PENDING * RECORDING_MAX_COUNTING);

	if (run)
		run_begin(run);
	return run;
}

void run_begin(struct run *run)
{
	run->lost_samples = false;
	run->last_running = false;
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

/* Samples from before the NPU started, or after it stopped, are no part of any layer. */
void run_add_sample(struct run *run, const struct job_reader *reader)
{
	const struct recording *recording = reader->recording;
	size_t num_events = reader->num_events;
	bool running = recording->status & STATUS_RUNNING &&
		       !(recording->flags & ETHOSU_MON_RECORD_UNREADABLE);

	if (reader->job.traced && run->last_running)
		run->samples[run->count - 1].weight +=
			(double)(recording->cycles - run->last_cycles);
	run->last_cycles = recording->cycles;
	run->last_running = running;
	run->lost_samples |= recording->flags & ETHOSU_MON_RECORD_UNREADABLE;
	if (!running)
		return;

	if (!(run->seen++ & (run->stride - 1))) {
		if (run->count == MAX_PENDING)
			thin(run, num_events);
		for (size_t i = 0; i < num_events; i++)
			run->values[run->count * num_events + i] =
				(float)(recording->values[reader->events[i]] -
					reader->begin_values[i]);
		run->samples[run->count++] = (struct pending_sample){ recording->qread, 0 };
	}
	if (!reader->job.traced)
		run->samples[run->count - 1].weight += (double)recording->interval_ns;
}

bool run_locate_samples(struct run *run, const struct network_stream *stream)
{
	uint32_t last_qread = 0, op = 0;
	bool rising = true;

	for (size_t i = 0; i < run->count; i++) {
		uint32_t qread = run->samples[i].position;

		rising &= qread >= last_qread && qread <= stream->size;
		if (qread != last_qread)
			op = network_op_at(stream, qread);
		last_qread = qread;
		run->samples[i].position = op;
	}
	return rising;
}
