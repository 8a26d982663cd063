/* SPDX-License-Identifier: MIT */
/* Decodes points and samples. They are most of a recording, so a caller's loop can inline this. */
#ifndef LIB_RECORDING_POINTS_H
#define LIB_RECORDING_POINTS_H

#include "reader.h"

/* It is checked only once. If it is bad, the time stays as it was. */
static inline bool get_point(struct recording *recording, struct field_reader *fields)
{
	const uint8_t *cursor = fields->cursor;
	uint64_t ns = decode_number(&cursor);
	uint64_t cycles = decode_number(&cursor);
	uint64_t bits = ns | cycles;

	for (size_t i = 0, count = recording->num_counting; i < count; i++) {
		uint64_t rise = decode_number(&cursor);

		recording->values[recording->counting[i]] += rise;
		bits |= rise;
	}
	if (!field_accept(fields, cursor, bits))
		return false;
	recording->monitor.time_ns += ns;
	recording->monitor.cycles += cycles;
	return true;
}

static inline uint64_t next_in_column(struct run_column *column)
{
	uint64_t bytes;

	memcpy(&bytes, column->cursor, sizeof(bytes));
	column->cursor += column->width;
	return le64toh(bytes) & column->mask;
}

static inline void next_in_run(struct recording *recording)
{
	struct run_column *column = recording->run.columns;

	recording->run.count--;
	recording->monitor.qread = next_in_column(column++);
	recording->monitor.time_ns += next_in_column(column++);
	recording->monitor.cycles += next_in_column(column++);
	for (size_t i = 0, count = recording->num_counting; i < count; i++)
		recording->values[recording->counting[i]] += next_in_column(column++);
}

/*
 * A short cut for recording_read(), after a RECORD_BEGIN or a RECORD_SAMPLE. If it returns
 * true, the recording's @monitor has the next sample. Otherwise, go on with recording_read().
 */
static inline __attribute__((always_inline)) bool recording_next_sample(struct recording *recording)
{
	struct field_reader fields = { .cursor = recording->cursor, .end = recording->end };

	if (recording->run.count) {
		next_in_run(recording);
		return true;
	}
	if (!field_follows(&fields) || *fields.cursor++ != TAG_SAMPLE)
		return false;
	recording->monitor.qread = field_get_u32(&fields);
	if (fields.bad || !get_point(recording, &fields))
		return false;
	recording->cursor = fields.cursor;
	return true;
}

#endif /* LIB_RECORDING_POINTS_H */
