// SPDX-License-Identifier: MIT
#include "decoder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "array.h"
#include "error.h"

#define WORD_OF(field) (offsetof(struct ethosu_pmu_record, field) / sizeof(__u64))
#define NO_REGISTERS UINT64_MAX /* QREAD is a multiple of 4 */
#define DRIVER_FLAGS (ETHOSU_PMU_RECORD_IN_GAP | ETHOSU_PMU_RECORD_UNREADABLE)
/* More than the header, 255 counts and any payload that is read here. */
#define MAX_RECORD_WORDS 288
/* So that a run stays in the cache while it is read column by column. */
#define MAX_RUN 256

#define SAME(name) _Static_assert(1ULL * ETHOSU_MON_##name == ETHOSU_PMU_##name, #name)
SAME(MIN_INTERVAL_NS);
SAME(MAX_INTERVAL_NS);
SAME(RECORD_IN_GAP);
SAME(RECORD_UNREADABLE);
SAME(INFERENCE_APPROXIMATE);
SAME(INFERENCE_UNSEPARATED);
SAME(INFERENCE_GAP);
SAME(INFERENCE_FAILED);
SAME(INFERENCE_EARLY);
SAME(GAP_RESET);
SAME(GAP_HOTPLUG);
SAME(GAP_OWNER);

void ethosu_decoder_free(struct ethosu_decoder *decoder)
{
	free(decoder->lookup);
	free(decoder->taps);
	free(decoder->earlier_taps);
	free(decoder->values);
	free(decoder->counting);
	*decoder = (struct ethosu_decoder){ 0 };
}

static int compare_lookups(const void *left, const void *right)
{
	const struct ethosu_lookup *a = left, *b = right;

	return (a->config > b->config) - (a->config < b->config);
}

int ethosu_decoder_start(struct ethosu_decoder *decoder, const struct ethosu_delivery *to,
			 struct ethosu_mon_error *error)
{
	size_t count = to->writer.events->count;

	ethosu_decoder_free(decoder);
	decoder->lookup = calloc(count, sizeof(*decoder->lookup));
	decoder->taps = calloc(count, sizeof(*decoder->taps));
	decoder->earlier_taps = calloc(count, sizeof(*decoder->earlier_taps));
	decoder->values = calloc(3 * count, sizeof(*decoder->values));
	decoder->counting = calloc(2 * count, sizeof(*decoder->counting));
	if (!decoder->lookup || !decoder->taps || !decoder->earlier_taps || !decoder->values ||
	    !decoder->counting)
		return fail_memory(error);

	for (size_t i = 0; i < count; i++)
		decoder->lookup[i] =
			(struct ethosu_lookup){ to->writer.events->items[i].public.config, i };
	qsort(decoder->lookup, count, sizeof(*decoder->lookup), compare_lookups);

	decoder->begin_values = decoder->values + count;
	decoder->counts = decoder->values + 2 * count;
	decoder->whole = decoder->counting + count;
	decoder->to = *to;
	decoder->tapped_size = sizeof(struct ethosu_pmu_record);
	decoder->last_registers = NO_REGISTERS;
	decoder->record.num_events = count;
	decoder->record.values = decoder->values;
	decoder->record.counting = decoder->counting;
	return 0;
}

/* Nothing follows a failed write. */
static void check_write(struct ethosu_decoder *decoder, int ret)
{
	if (ret) {
		decoder->write_error = ret;
		decoder->ended = true;
	}
}

static inline int call_handler(struct ethosu_decoder *decoder, enum ethosu_mon_record_type type)
{
	const struct ethosu_handler *handler = &decoder->to.handlers[type];

	decoder->record.type = type;
	return handler->callback ? handler->callback(&decoder->record, handler->data) : 0;
}

static void end_output(struct ethosu_decoder *decoder)
{
	const struct ethosu_writer *writer = &decoder->to.writer;

	if (!decoder->ended && writer->backend && writer->backend->stop)
		check_write(decoder, writer->backend->stop(writer, decoder->record.time_ns));
	decoder->ended = true;
}

static inline void deliver_sample(struct ethosu_decoder *decoder)
{
	const struct ethosu_writer *writer = &decoder->to.writer;

	decoder->status.samples++;
	if (writer->backend)
		check_write(decoder, writer->backend->sample(writer, &decoder->record));
	if (call_handler(decoder, ETHOSU_MON_RECORD_SAMPLE))
		end_output(decoder);
}

void ethosu_decoder_finish(struct ethosu_decoder *decoder)
{
	if (decoder->ended || !decoder->status.start_ns)
		return;

	decoder->record.flags |= ETHOSU_MON_RECORD_LAST;
	if (!decoder->to.per_inference || decoder->record.inference)
		deliver_sample(decoder);
	end_output(decoder);
}

static void deliver(struct ethosu_decoder *decoder, enum ethosu_mon_record_type type)
{
	bool stop = !decoder->ended && call_handler(decoder, type);

	if (type == ETHOSU_MON_RECORD_END)
		decoder->record.inference = NULL;
	if (stop)
		ethosu_decoder_finish(decoder);
}

static inline void advance(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw)
{
	const struct ethosu_tap *tap = decoder->taps, *end = tap + decoder->num_taps;
	struct ethosu_mon_record *record = &decoder->record;
	const __u64 *words = (const __u64 *)raw;

	record->flags = raw->flags & DRIVER_FLAGS;
	record->time_ns = raw->time_ns;
	record->cycles = raw->cycles + decoder->cycles_offset;
	record->qread = raw->qread;
	record->status = raw->status;
	for (; tap < end; tap++)
		*tap->value = words[tap->word] + tap->offset;
}

/* Makes the totals in @raw stand for the values as they are now. */
static void rebase(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw)
{
	const __u64 *words = (const __u64 *)raw;

	decoder->cycles_offset = decoder->record.cycles - raw->cycles;
	for (size_t i = 0; i < decoder->num_taps; i++) {
		struct ethosu_tap *tap = &decoder->taps[i];

		tap->offset = *tap->value - words[tap->word];
	}
}

/* Taps @word for each event with this config that has no tap yet. */
static void tap_word(struct ethosu_decoder *decoder, uint32_t config, size_t word)
{
	const struct ethosu_lookup *lookup = decoder->lookup;
	size_t count = decoder->record.num_events, low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lookup[middle].config < config)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < count && lookup[low].config == config; low++) {
		size_t index = lookup[low].index;

		if (decoder->counting[index])
			continue;
		decoder->counting[index] = true;
		decoder->taps[decoder->num_taps++] =
			(struct ethosu_tap){ .value = &decoder->values[index], .word = word };
	}
}

static void tap_counters(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw)
{
	struct ethosu_tap *earlier = decoder->taps;
	size_t num_earlier = decoder->num_taps;

	decoder->taps = decoder->earlier_taps;
	decoder->earlier_taps = earlier;
	decoder->num_taps = 0;
	decoder->retapped_in_job = true;
	for (size_t i = 0; i < num_earlier; i++)
		decoder->counting[earlier[i].value - decoder->values] = false;

	tap_word(decoder, ETHOSU_CODE_CYCLE, WORD_OF(cycles));
	for (size_t i = 0; i < raw->nr_counts && i < ETHOSU_PMU_MAX_COUNTERS; i++) {
		if (decoder->configs[i])
			tap_word(decoder, decoder->configs[i], WORD_OF(counts) + i);
	}

	for (size_t i = 0; i < num_earlier; i++) {
		size_t index = earlier[i].value - decoder->values;

		decoder->whole[index] &= decoder->counting[index];
	}
	decoder->tapped_size = sizeof(*raw) + raw->nr_counts * sizeof(raw->counts[0]);
	rebase(decoder, raw);
}

static inline void on_sample(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw)
{
	advance(decoder, raw);
	if (decoder->to.per_inference && !decoder->record.inference)
		return;

	if (decoder->to.merge) {
		uint64_t registers = (uint64_t)raw->status << 32 | raw->qread;

		if (registers == decoder->last_registers)
			return;
		decoder->last_registers = registers;
	}
	deliver_sample(decoder);
}

static void on_setup(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		     const void *payload)
{
	struct ethosu_mon_status *status = &decoder->status;
	struct ethosu_writer *writer = &decoder->to.writer;
	const struct ethosu_pmu_setup *setup = payload;

	/* Neither totals nor an inference carry over from before a start. */
	if (!decoder->running) {
		rebase(decoder, raw);
		status->lost_inferences += !!decoder->record.inference;
		decoder->record.inference = NULL;
		decoder->running = true;
	}
	advance(decoder, raw);

	if (memcmp(decoder->configs, setup->config, sizeof(decoder->configs)) != 0)
		decoder->counters_changed = true;
	memcpy(decoder->configs, setup->config, sizeof(decoder->configs));
	tap_counters(decoder, raw);

	status->clock_hz = setup->clock_hz;
	status->interval_ns = setup->interval_ns;
	status->poll_ns = setup->poll_ns;
	status->exact_boundaries = setup->flags & ETHOSU_PMU_SETUP_EXACT_BOUNDARIES;
	status->idle_cycles = !(setup->flags & ETHOSU_PMU_SETUP_NO_IDLE_CYCLES);
	status->kept_awake = setup->flags & ETHOSU_PMU_SETUP_KEPT_AWAKE;
	status->clock_measured = setup->flags & ETHOSU_PMU_SETUP_CLOCK_MEASURED;
	status->clock_at_most = setup->flags & ETHOSU_PMU_SETUP_CLOCK_AT_MOST;
	if (setup->interval_ns > decoder->to.interval_ns &&
	    setup->interval_ns > status->throttled_ns)
		status->throttled_ns = setup->interval_ns;

	if (!status->start_ns) {
		status->start_ns = raw->time_ns;
		writer->start_ns = raw->time_ns;
		if (writer->backend && writer->backend->start)
			check_write(decoder, writer->backend->start(writer));
	}
	deliver(decoder, ETHOSU_MON_RECORD_CHANGE);
}

static void on_begin(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		     const void *payload)
{
	const struct ethosu_pmu_inference *begin = payload;
	size_t count = decoder->record.num_events;

	advance(decoder, raw);
	if (decoder->to.per_inference) {
		memset(decoder->values, 0, count * sizeof(*decoder->values));
		decoder->record.cycles = 0;
		decoder->last_registers = NO_REGISTERS;
		rebase(decoder, raw);
	}

	memcpy(decoder->begin_values, decoder->values, count * sizeof(*decoder->values));
	memcpy(decoder->whole, decoder->counting, count * sizeof(*decoder->whole));
	decoder->inference = (struct ethosu_mon_inference){
		.sequence = begin->sequence,
		.queued_ns = begin->queued_ns,
		.begin_ns = begin->begin_ns,
		.begin_cycles = decoder->record.cycles,
		.pid = begin->pid,
		.flags = begin->flags,
		.wake_ns = begin->wake_ns,
		.tid = begin->tid,
	};
	memcpy(decoder->inference.comm, begin->comm, sizeof(begin->comm));
	decoder->record.inference = &decoder->inference;
	decoder->retapped_in_job = false;
	deliver(decoder, ETHOSU_MON_RECORD_BEGIN);
}

static void count_job(struct ethosu_decoder *decoder)
{
	const uint64_t *values = decoder->values, *begin_values = decoder->begin_values;
	size_t count = decoder->record.num_events;
	uint64_t *counts = decoder->counts;

	if (decoder->retapped_in_job) {
		for (size_t i = 0; i < count; i++)
			counts[i] = values[i] - begin_values[i];
		return;
	}

	/* Of a long list, only the few that are in a counter have moved. */
	memset(counts, 0, count * sizeof(*counts));
	for (size_t i = 0; i < decoder->num_taps; i++) {
		size_t index = decoder->taps[i].value - values;

		counts[index] = values[index] - begin_values[index];
	}
}

static void on_end(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		   const void *payload)
{
	struct ethosu_mon_inference *inference = &decoder->inference;
	const struct ethosu_pmu_inference *end = payload;

	advance(decoder, raw);
	if (!decoder->record.inference || inference->sequence != end->sequence) {
		decoder->record.inference = NULL;
		decoder->status.lost_inferences++;
		return;
	}

	inference->flags |= end->flags;
	inference->end_ns = raw->time_ns;
	inference->cycles = decoder->record.cycles - inference->begin_cycles;
	inference->qbase = end->qbase;
	inference->length = raw->qread;
	inference->regioncfg = end->regioncfg;
	inference->counts = decoder->counts;
	inference->whole = decoder->whole;
	count_job(decoder);
	if (inference->flags & (ETHOSU_MON_INFERENCE_GAP | ETHOSU_MON_INFERENCE_EARLY))
		memset(decoder->whole, 0, decoder->record.num_events * sizeof(*decoder->whole));

	if (decoder->to.per_inference)
		deliver_sample(decoder);
	if (decoder->ended)
		return;

	decoder->status.inferences++;
	deliver(decoder, ETHOSU_MON_RECORD_END);
}

void ethosu_decoder_add_gap(struct ethosu_decoder *decoder, uint32_t cause, uint64_t since_ns)
{
	if (decoder->ended)
		return;

	decoder->status.gaps++;
	decoder->record.gap_cause = cause;
	decoder->record.gap_since_ns = since_ns;
	deliver(decoder, ETHOSU_MON_RECORD_GAP);
}

static void on_gap(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		   const void *payload)
{
	const struct ethosu_pmu_gap *gap = payload;

	advance(decoder, raw);
	decoder->events_moved |= gap->cause == ETHOSU_PMU_GAP_HOTPLUG;
	ethosu_decoder_add_gap(decoder, gap->cause, gap->since_ns);
}

/* Keeps the cycles, which are the same whatever the other counters hold. */
static void forget_counters(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw)
{
	size_t kept = 0;

	for (size_t i = 0; i < decoder->num_taps; i++) {
		size_t index = decoder->taps[i].value - decoder->values;

		if (decoder->taps[i].word == WORD_OF(cycles)) {
			decoder->taps[kept++] = decoder->taps[i];
		} else {
			decoder->counting[index] = false;
			decoder->whole[index] = false;
		}
	}
	decoder->num_taps = kept;
	advance(decoder, raw);

	memset(decoder->configs, 0, sizeof(decoder->configs));
	tap_counters(decoder, raw);
}

static void on_lost(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		    const void *payload)
{
	const struct ethosu_pmu_lost *lost = payload;
	uint64_t since_ns = decoder->record.time_ns;

	if (lost->setups)
		forget_counters(decoder, raw);
	else
		advance(decoder, raw);

	if (lost->inferences)
		decoder->record.inference = NULL;
	decoder->status.lost_samples += lost->samples;
	decoder->status.lost_inferences += lost->inferences;
	deliver(decoder, ETHOSU_MON_RECORD_LOST);

	if (lost->gaps || lost->setups) {
		decoder->events_moved = true;
		decoder->status.gaps += lost->gaps ? lost->gaps - 1 : 0;
		ethosu_decoder_add_gap(decoder, ETHOSU_MON_GAP_OVERRUN, since_ns);
	}
}

static void on_stop(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		    const void *payload)
{
	const struct ethosu_pmu_stop *stop = payload;

	decoder->status.missed_samples += stop->missed;
	decoder->status.interrupts += stop->interrupts;
	decoder->status.busy_ns += stop->busy_ns;
	if (decoder->ended)
		return;

	advance(decoder, raw);
	decoder->running = false;
}

static const struct record_kind {
	void (*decode)(struct ethosu_decoder *decoder, const struct ethosu_pmu_record *raw,
		       const void *payload);
	size_t payload_size;
} kinds[] = {
	[ETHOSU_PMU_RECORD_SETUP] = { on_setup, sizeof(struct ethosu_pmu_setup) },
	[ETHOSU_PMU_RECORD_BEGIN] = { on_begin, sizeof(struct ethosu_pmu_inference) },
	[ETHOSU_PMU_RECORD_END] = { on_end, sizeof(struct ethosu_pmu_inference) },
	[ETHOSU_PMU_RECORD_GAP] = { on_gap, sizeof(struct ethosu_pmu_gap) },
	[ETHOSU_PMU_RECORD_LOST] = { on_lost, sizeof(struct ethosu_pmu_lost) },
	[ETHOSU_PMU_RECORD_STOP] = { on_stop, sizeof(struct ethosu_pmu_stop) },
};

/* All but a plain sample that does not wrap. Returns false if the record is too short. */
static __attribute__((noinline)) bool decode_other(struct ethosu_decoder *decoder,
						   const struct ethosu_ring *ring, size_t offset,
						   size_t size)
{
	const struct ethosu_pmu_record *raw = (const void *)(ring->data + offset);
	size_t before_end = ring->size - offset, type = raw->type;
	__u64 joined[MAX_RECORD_WORDS];

	if (type != ETHOSU_PMU_RECORD_SAMPLE && (type >= ARRAY_SIZE(kinds) || !kinds[type].decode))
		return true;
	if (size < decoder->tapped_size ||
	    size < sizeof(*raw) + raw->nr_counts * sizeof(__u64) + kinds[type].payload_size)
		return false;

	if (size > sizeof(joined))
		size = sizeof(joined);
	if (size > before_end) {
		memcpy(mempcpy(joined, raw, before_end), ring->data, size - before_end);
		raw = (const void *)joined;
	}

	if (decoder->ended && type != ETHOSU_PMU_RECORD_STOP)
		return true;
	if (type == ETHOSU_PMU_RECORD_SAMPLE)
		on_sample(decoder, raw);
	else
		kinds[type].decode(decoder, raw, &raw->counts[raw->nr_counts]);
	return true;
}

/* Decodes the samples that follow each other in the @room bytes at @data. Returns the new tail. */
static uint64_t decode_samples(struct ethosu_decoder *decoder, const unsigned char *data,
			       size_t room, __u64 *ring_tail, uint64_t tail)
{
	const size_t size = decoder->tapped_size;

	for (const unsigned char *end = data + room - room % size; data != end; data += size) {
		const struct ethosu_pmu_record *raw = (const void *)data;

		if (raw->type != ETHOSU_PMU_RECORD_SAMPLE || raw->size != size || decoder->ended)
			break;
		on_sample(decoder, raw);
		/* Record by record, so that a slow callback holds back as little as it can. */
		tail += size;
		__atomic_store_n(ring_tail, tail, __ATOMIC_RELEASE);
	}
	return tail;
}

/* The same, for a handler that takes them all at once. */
static uint64_t hand_over_samples(struct ethosu_decoder *decoder, const unsigned char *data,
				  size_t room, __u64 *ring_tail, uint64_t tail)
{
	const struct ethosu_run_handler *runs = &decoder->to.runs;
	const size_t size = decoder->tapped_size, most = MIN(room / size, MAX_RUN);
	size_t count = 0;
	int stop;

	for (const unsigned char *next = data; count < most; next += size, count++) {
		const struct ethosu_pmu_record *raw = (const void *)next;

		if (raw->type != ETHOSU_PMU_RECORD_SAMPLE || raw->size != size)
			break;
	}
	if (!count || decoder->ended)
		return tail;

	stop = runs->take((const void *)data, count, decoder, runs->data);
	decoder->status.samples += count;
	advance(decoder, (const void *)(data + (count - 1) * size));
	__atomic_store_n(ring_tail, tail + count * size, __ATOMIC_RELEASE);
	if (stop)
		end_output(decoder);
	return tail + count * size;
}

int ethosu_decoder_drain(struct ethosu_decoder *decoder, const struct ethosu_ring *ring,
			 struct ethosu_mon_error *error)
{
	uint64_t head = __atomic_load_n(ring->head, __ATOMIC_ACQUIRE), tail = *ring->tail;

	/* A 32-bit kernel keeps only the low half of the head. */
	head = tail + (uint32_t)(head - tail);
	while (tail != head) {
		size_t offset = tail & (ring->size - 1);
		const struct ethosu_pmu_record *raw = (const void *)(ring->data + offset);
		uint64_t after = (decoder->to.runs.take ? hand_over_samples : decode_samples)(
			decoder, ring->data + offset, MIN(head - tail, ring->size - offset),
			ring->tail, tail);
		size_t size;

		if (after != tail) {
			tail = after;
			continue;
		}
		size = raw->size;
		if (!size || size % sizeof(__u64) || size > head - tail ||
		    !decode_other(decoder, ring, offset, size))
			break;
		tail += size;
		__atomic_store_n(ring->tail, tail, __ATOMIC_RELEASE);
	}

	if (tail != head)
		return fail(error, EPROTO, "the driver wrote a record that cannot be read");
	return 0;
}
