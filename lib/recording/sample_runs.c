// SPDX-License-Identifier: MIT
/*
 * Packs samples straight from the module's ring. Each of a run's columns has numbers of
 * one width, so that writing one takes a load, a subtraction and a store, and no branch.
 */
#include "pmu/decoder.h"
#include "writer_buffers.h"

#define NARROW 3
#define WIDE (FIELD_NUMBER_SIZE - 1)
/* The record's size is written last, so it has a fixed width. */
#define COUNT_WIDTH 3

struct rows {
	const uint8_t *first;
	size_t count, size;
};

static inline void store(uint8_t *cursor, uint64_t number)
{
	number = htole64(number);
	memcpy(cursor, &number, sizeof(number));
}

/* Returns the bits that any of the numbers has. */
static inline uint64_t pack_rises(uint8_t *cursor, size_t width, struct rows rows, size_t offset,
				  uint64_t last)
{
	const uint8_t *field = rows.first + offset;
	uint64_t bits = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < rows.count; i++, field += rows.size) {
		uint64_t value = *(const __u64 *)field;

		store(cursor + i * width, value - last);
		bits |= value - last;
		last = value;
	}
	return bits;
}

/* The total that was last written is *@total, which is @base more than the ring's. */
static uint8_t *put_rises(uint8_t *cursor, struct rows rows, size_t offset, uint64_t *total,
			  uint64_t base)
{
	size_t width = NARROW;

	if (pack_rises(cursor + 1, NARROW, rows, offset, *total - base) >> 8 * NARROW) {
		width = WIDE;
		pack_rises(cursor + 1, WIDE, rows, offset, *total - base);
	}
	*total = base + *(const __u64 *)(rows.first + (rows.count - 1) * rows.size + offset);
	*cursor = width << 1 | 1;
	return cursor + 1 + rows.count * width;
}

/* Takes the rows that have the first one's state, and returns how many those are. */
static size_t pack_qreads(uint8_t *cursor, struct rows rows)
{
	const struct ethosu_pmu_record *first = (const void *)rows.first;
	size_t count = 0;

	for (const uint8_t *row = rows.first; count < rows.count; row += rows.size) {
		const struct ethosu_pmu_record *sample = (const void *)row;
		uint32_t qread = htole32(sample->qread);

		if (sample->status != first->status || sample->flags != first->flags)
			break;
		memcpy(cursor + count++ * sizeof(qread), &qread, sizeof(qread));
	}
	return count;
}

static const struct ethosu_tap *find_tap(const struct ethosu_decoder *decoder, size_t event)
{
	for (size_t i = 0; i < decoder->num_taps; i++)
		if (decoder->taps[i].value == &decoder->values[event])
			return &decoder->taps[i];
	return NULL;
}

static uint8_t *put_events(struct recording_writer *writer, uint8_t *cursor, struct rows rows,
			   const struct ethosu_decoder *decoder)
{
	for (struct counted_event *event = writer->counting; event < writer->counting_end;
	     event++) {
		const struct ethosu_tap *tap = find_tap(decoder, event->index);

		if (tap) {
			cursor = put_rises(cursor, rows, tap->word * sizeof(__u64), &event->value,
					   tap->offset);
			continue;
		}
		/* Its SETUP was lost, so it stands still. */
		*cursor = 1 << 1 | 1;
		cursor = (uint8_t *)memset(cursor + 1, 0, rows.count) + rows.count;
	}
	return cursor;
}

static void store_size(uint8_t *cursor, size_t size)
{
	uint32_t bytes = htole32((size << 1 | 1) << (COUNT_WIDTH - 1));

	memcpy(cursor, &bytes, COUNT_WIDTH);
}

/* Returns how many of the rows it took. */
static size_t put_run(struct recording_writer *writer, struct rows rows,
		      const struct ethosu_decoder *decoder)
{
	uint8_t *tag = writer->measured.fields.cursor, *fields = tag + 1 + COUNT_WIDTH;
	uint8_t *cursor = fields + COUNT_WIDTH;
	size_t columns = 3 + (writer->counting_end - writer->counting);

	rows.count = MIN(rows.count,
			 (writer->flush_at - MIN(tag, writer->flush_at)) / (columns * WIDE) + 1);
	*cursor++ = sizeof(uint32_t) << 1 | 1;
	rows.count = pack_qreads(cursor, rows);
	cursor += rows.count * sizeof(uint32_t);
	cursor = put_rises(cursor, rows, offsetof(struct ethosu_pmu_record, time_ns),
			   &writer->time_ns, 0);
	cursor = put_rises(cursor, rows, offsetof(struct ethosu_pmu_record, cycles),
			   &writer->cycles, decoder->cycles_offset);
	cursor = put_events(writer, cursor, rows, decoder);

	*tag = TAG_SAMPLES;
	store_size(tag + 1, cursor - fields);
	store_size(fields, rows.count);
	writer->measured.fields.cursor = cursor;
	return rows.count;
}

int recording_put_samples(struct recording_writer *writer, const struct ethosu_pmu_record *first,
			  size_t count, const struct ethosu_decoder *decoder)
{
	struct rows rows = { (const uint8_t *)first, count, count ? first->size : 0 };

	while (rows.count && decoder->record.inference && !writer->full) {
		const struct ethosu_pmu_record *next = (const void *)rows.first;
		uint32_t flags = next->flags &
				 (ETHOSU_MON_RECORD_IN_GAP | ETHOSU_MON_RECORD_UNREADABLE);
		size_t taken;

		if ((next->status != writer->status || flags != writer->flags) &&
		    writer_put_state(writer, next->status, flags))
			return 1;
		taken = put_run(writer, rows, decoder);
		rows.first += taken * rows.size;
		rows.count -= taken;
		if (flush_if_full(writer))
			return 1;
	}
	return writer->full;
}
