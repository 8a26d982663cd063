// SPDX-License-Identifier: MIT
#include "fold.h"

#include "array.h"
#include "error.h"

/* Samples wait here until the END says which stream they are of. A long run is thinned. */
#define MAX_PENDING 32768
/* Bounds the tables of operations by events. */
#define MAX_CELLS (4 << 20)

#define INEXACT (ETHOSU_MON_INFERENCE_GAP | ETHOSU_MON_INFERENCE_UNSEPARATED)

struct pending_sample {
	uint32_t position; /* QREAD, and later the operation */
	double weight; /* the time that it stands for */
};

struct run {
	bool open;
	bool lost_samples;
	int active_slot; /* in @events, or -1 */
	uint64_t seen, stride;
	uint64_t last_cycles;
	bool last_running;
	size_t num_events;
	uint16_t events[RECORDING_MAX_COUNTING];
	uint64_t begin_values[RECORDING_MAX_COUNTING];
	size_t count;
	struct pending_sample samples[MAX_PENDING];
	float values[]; /* @num_events for each sample, counted from the BEGIN */
};

static void begin_run(struct run *run, const struct recording *recording, int active_event)
{
	run->open = true;
	run->active_slot = -1;
	run->lost_samples = false;
	run->last_running = false;
	run->seen = 0;
	run->stride = 1;
	run->count = 0;
	run->num_events = recording->num_counting;
	for (size_t i = 0; i < run->num_events; i++) {
		run->events[i] = recording->counting[i];
		run->begin_values[i] = recording->values[run->events[i]];
		if (run->events[i] == active_event)
			run->active_slot = (int)i;
	}
}

static void thin_run(struct run *run)
{
	run->count /= 2;
	run->stride *= 2;
	for (size_t i = 0; i < run->count; i++) {
		double weight = run->samples[2 * i].weight + run->samples[2 * i + 1].weight;

		run->samples[i] = (struct pending_sample){ run->samples[2 * i].position, weight };
		memmove(&run->values[i * run->num_events], &run->values[2 * i * run->num_events],
			run->num_events * sizeof(*run->values));
	}
}

/* Samples from before the NPU started, or after it stopped, are no part of any layer. */
static void add_sample(struct run *run, const struct recording *recording)
{
	bool is_log = recording->source.flags & SOURCE_QREAD_LOG;
	bool running = recording->status & STATUS_RUNNING &&
		       !(recording->flags & ETHOSU_MON_RECORD_UNREADABLE);

	if (is_log && run->last_running)
		run->samples[run->count - 1].weight +=
			(double)(recording->cycles - run->last_cycles);
	run->last_cycles = recording->cycles;
	run->last_running = running;
	run->lost_samples |= recording->flags & ETHOSU_MON_RECORD_UNREADABLE;
	if (!running)
		return;

	if (!(run->seen++ & (run->stride - 1))) {
		if (run->count == MAX_PENDING)
			thin_run(run);
		for (size_t i = 0; i < run->num_events; i++)
			run->values[run->count * run->num_events + i] =
				(float)(recording->values[run->events[i]] - run->begin_values[i]);
		run->samples[run->count++] = (struct pending_sample){ recording->qread, 0 };
	}
	run->samples[run->count - 1].weight += (double)recording->interval_ns;
}

/* Returns false if QREAD went backwards: a loop, or two runs that look like one. */
static bool locate_samples(struct run *run, const struct network_stream *stream)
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

/* Returns the time that the NPU was seen running. */
static double fold_dwell(struct folded_stream *folded, const struct run *run)
{
	double total = 0, time = 0;

	for (size_t i = 0; i < run->count; i++) {
		time += run->samples[i].weight;
		if (i + 1 == run->count ||
		    run->samples[i + 1].position != run->samples[i].position) {
			moments_add(&folded->dwell[run->samples[i].position], time);
			total += time;
			time = 0;
		}
	}
	folded->dwell_runs++;
	return total;
}

static int add_duration(struct fold *fold, struct folded_stream *folded, double cycles)
{
	if (!folded->durations)
		folded->durations = series_new(&fold->pool);
	if (!folded->durations)
		return -ENOMEM;
	return series_add(&fold->pool, folded->durations, (float)cycles, 0);
}

static int fold_event(struct fold *fold, struct folded_stream *folded, const struct run *run,
		      size_t slot, double total)
{
	struct series **series = &folded->events[run->events[slot]];
	float scale = total > 0 ? (float)(1 / total) : 0;

	if (!*series)
		*series = series_new(&fold->pool);
	if (!*series)
		return -ENOMEM;
	moments_add(&(*series)->totals, total);
	for (size_t i = 0; i < run->count && total > 0; i++)
		if (series_add(&fold->pool, *series,
			       MIN(run->values[i * run->num_events + slot] * scale, 1.0F),
			       run->samples[i].position))
			return -ENOMEM;
	return run->events[slot] == fold->active_event ? add_duration(fold, folded, total) : 0;
}

/* The count of the run's event @slot, or -1 if it is not exact. */
static double whole_count(const struct run *run, const struct recording *recording, size_t slot)
{
	uint16_t event = run->events[slot];

	for (size_t i = 0; i < recording->num_counting; i++)
		if (recording->counting[i] == event && recording->inference.whole >> i & 1)
			return (double)(recording->values[event] - run->begin_values[slot]);
	return -1;
}

/* Keeps up with the network, which gains streams as the recording is read. */
static int add_new_streams(struct fold *fold)
{
	while (fold->num_streams < fold->network->num_streams) {
		size_t index = fold->num_streams;
		struct folded_stream *folded;

		if (!array_make_room(fold->streams, index))
			return -ENOMEM;
		folded = &fold->streams[fold->num_streams++];
		*folded = (struct folded_stream){
			.dwell = array_new(fold->network->streams[index].num_ops,
					   sizeof(*folded->dwell)),
			.events = array_new(ETHOSU_MON_MAX_EVENTS, sizeof(void *)),
		};
		if (!folded->dwell || !folded->events)
			return -ENOMEM;
	}
	return stream_matcher_learn(&fold->matcher, fold->network);
}

static void count_run(struct fold *fold, const struct run *run, const struct recording *recording)
{
	const struct recorded_inference *inference = &recording->inference;
	double cycles = (double)(recording->cycles - inference->begin_cycles);
	double active = run->active_slot < 0 ? -1 : whole_count(run, recording, run->active_slot);

	if (!fold->inferences++)
		fold->first_ns = inference->begin_ns;
	fold->last_ns = recording->time_ns;
	fold->regioncfg = inference->regioncfg;
	fold->busy_cycles += active < 0 ? cycles : active;
	if (!(inference->flags & ETHOSU_MON_INFERENCE_GAP)) {
		fold->inference_ns += (double)(recording->time_ns - inference->begin_ns);
		fold->inference_cycles += cycles;
	}
}

/* In a log whose inferences all reach their end, one that does not has lost its last lines. */
static bool is_cut_off(const struct fold *fold, size_t index, const struct recording *recording)
{
	const struct folded_stream *folded = &fold->streams[index];

	return recording->source.flags & SOURCE_QREAD_LOG && folded->runs &&
	       folded->ended_runs == folded->runs &&
	       recording->inference.length != fold->network->streams[index].size;
}

static void count_unmatched(struct fold *fold, const struct recorded_inference *inference)
{
	bool foreign = !(inference->flags & ETHOSU_MON_INFERENCE_UNSEPARATED) &&
		       !stream_matcher_has_length(&fold->matcher, inference->length);

	fold->unmatched++;
	fold->foreign += foreign;
	if (foreign || !fold->foreign)
		fold->unmatched_length = inference->length;
}

static int end_run(struct fold *fold, struct run *run, const struct recording *recording)
{
	struct folded_stream *folded;
	size_t index;
	bool rising;

	count_run(fold, run, recording);
	if (recording->inference.flags & ETHOSU_MON_INFERENCE_FAILED) {
		fold->failed++;
		return 0;
	}
	if (add_new_streams(fold))
		return -ENOMEM;
	index = stream_matcher_find(&fold->matcher, fold->network, recording);
	if (index == NO_STREAM || is_cut_off(fold, index, recording)) {
		count_unmatched(fold, &recording->inference);
		return 0;
	}

	folded = &fold->streams[index];
	folded->runs++;
	folded->ended_runs += recording->inference.length == fold->network->streams[index].size;
	folded->active_runs += run->active_slot >= 0;
	fold->samples += run->seen;
	rising = locate_samples(run, &fold->network->streams[index]);
	if (recording->source.flags & SOURCE_QREAD_LOG)
		return add_duration(fold, folded, fold_dwell(folded, run));
	if (!run->lost_samples) {
		fold_dwell(folded, run);
		folded->dwell_step = (double)recording->interval_ns;
	}
	if (!rising || recording->inference.flags & INEXACT) {
		fold->inexact++;
		return 0;
	}
	for (size_t slot = 0; slot < run->num_events; slot++) {
		double total = whole_count(run, recording, slot);

		if (total >= 0 && fold_event(fold, folded, run, slot, total))
			return -ENOMEM;
	}
	return 0;
}

static int fold_record(struct fold *fold, struct run *run, const struct recording *recording,
		       int tag, struct ethosu_mon_error *error)
{
	switch (tag) {
	case TAG_SAMPLE:
		if (run->open)
			add_sample(run, recording);
		break;
	case TAG_BEGIN:
		begin_run(run, recording, fold->active_event);
		break;
	case TAG_END:
		if (run->open && end_run(fold, run, recording))
			return fail_memory(error);
		run->open = false;
		break;
	case TAG_DAMAGE:
		run->open = false;
		break;
	case TAG_LOST:
		run->lost_samples = true;
		break;
	case TAG_EVENT:
		if (fold->active_event < 0 &&
		    !strcmp(recording->event_names[recording->num_events - 1], "npu_active"))
			fold->active_event = (int)recording->num_events - 1;
		break;
	case TAG_MODEL:
		if (fold->inferences)
			return fail(error, EBADMSG, "%s is corrupt: its model follows an inference",
				    recording->path);
		if (fold->network == &recording->captured)
			fold->network = recording->models.unfinished;
		break;
	default:
		break;
	}
	return 0;
}

int fold_recording(struct fold *fold, struct recording *recording, const struct network *given,
		   struct ethosu_mon_error *error)
{
	struct run *run =
		array_new(1, sizeof(*run) + sizeof(float) * MAX_PENDING * RECORDING_MAX_COUNTING);
	int tag = 0, ret = 0;

	*fold = (struct fold){ .network = given ?: &recording->captured, .active_event = -1 };
	if (!run)
		return fail_memory(error);
	while (!ret && (tag = recording_next(recording, error)) > 0)
		ret = fold_record(fold, run, recording, tag, error);
	free(run);

	if (ret)
		return ret;
	if (tag < 0)
		return tag;

	if (fold->network->num_ops * recording->num_events > MAX_CELLS)
		return fail(error, EFBIG,
			    "%zu operations by %zu events is over the limit of %d figures",
			    fold->network->num_ops, recording->num_events, MAX_CELLS);
	return add_new_streams(fold) ? fail_memory(error) : 0;
}

void fold_free(struct fold *fold)
{
	for (size_t i = 0; i < fold->num_streams; i++) {
		free(fold->streams[i].events);
		free(fold->streams[i].dwell);
	}
	free(fold->streams);
	stream_matcher_free(&fold->matcher);
	series_pool_free(&fold->pool);
}
