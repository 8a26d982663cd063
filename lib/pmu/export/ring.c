// SPDX-License-Identifier: MIT
/* The EventRecorder ring records that Arm's ethosu_monitor.py reads. */
#include <endian.h>

#include "backend.h"
#include "error.h"

#define FEW_COUNTERS 4
#define MAX_COUNTERS 8

#define ID_MIDDLE 0xff00
#define ID_LAST 0x0800
#define INFO_FIRST (1U << 24)
#define INFO_LAST (1U << 25)
#define INFO_VALID (1U << 27)
#define INFO_TOP_BITS_SHIFT 28
#define TOGGLE (1U << 31)

struct ring_record {
	uint32_t words[3]; /* timestamp, val1, val2 */
	uint32_t info;
};

/* Each word's top bit is a toggle, so the value's own goes in the info word. */
static struct ring_record make_record(uint32_t time_us, uint32_t first, uint32_t second,
				      uint32_t info)
{
	struct ring_record record = { .words = { time_us, first, second } };

	for (unsigned int i = 0; i < 3; i++) {
		info |= record.words[i] >> 31 << (INFO_TOP_BITS_SHIFT + i);
		record.words[i] = htole32(record.words[i] & ~TOGGLE);
	}
	record.info = htole32(info | INFO_VALID);
	return record;
}

static int check_count(const struct ethosu_writer *writer, struct ethosu_mon_error *error)
{
	if (writer->events->count > MAX_COUNTERS)
		return fail(error, EINVAL,
			    "ring records hold at most %d events; they have the cycles anyway",
			    MAX_COUNTERS);
	return 0;
}

static int write_sample(const struct ethosu_writer *writer, const struct ethosu_mon_record *sample)
{
	uint32_t time_us = (uint32_t)((sample->time_ns - writer->start_ns) / 1000);
	uint32_t count = sample->num_events > FEW_COUNTERS ? MAX_COUNTERS : FEW_COUNTERS;
	struct ring_record records[2 + MAX_COUNTERS];

	records[0] = make_record(time_us, (uint32_t)sample->cycles, sample->cycles >> 32,
				 INFO_FIRST);
	records[1] = make_record(time_us, sample->qread, sample->status, ID_MIDDLE | 1);

	/* A place with nothing to show holds ordinal 0, Arm's "no event". */
	for (uint32_t i = 0; i < count; i++) {
		bool used = i < sample->num_events && sample->counting[i];
		uint32_t ordinal = used ? writer->events->items[i].public.ordinal : 0;
		uint32_t info = (i == count - 1 ? INFO_LAST | ID_LAST : ID_MIDDLE) | (2 + i);

		records[2 + i] = make_record(time_us, ordinal,
					     used ? (uint32_t)sample->values[i] : 0, info);
	}
	return ethosu_write(writer, records, (2 + count) * sizeof(records[0]));
}

const struct ethosu_backend ethosu_backend_eventrecorder_ring = {
	.check = check_count,
	.sample = write_sample,
};
