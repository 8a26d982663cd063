// SPDX-License-Identifier: MIT
/* The log that CMSIS-View's eventlist reads, and the SCVD file that names its ids. */
#include <endian.h>

#include "backend.h"
#include "error.h"

#define TYPE_EVENT_RECORD_2 2
#define FIRST_RESERVED_ID 0xfe00
#define ID_INITIALIZE 0xff00
#define ID_START 0xff01
#define ID_STOP 0xff02
#define TICKS_PER_SECOND 1000000000

struct log_record {
	uint16_t type;
	uint16_t length; /* of the fields below */
	uint64_t ticks;
	uint16_t id;
	uint16_t info;
	uint32_t values[2];
} __attribute__((packed));

static int write_record(const struct ethosu_writer *writer, uint64_t time_ns, uint16_t id,
			uint32_t first, uint32_t second)
{
	const struct log_record record = {
		.type = htole16(TYPE_EVENT_RECORD_2),
		.length = htole16(sizeof(record) - offsetof(struct log_record, ticks)),
		.ticks = htole64(time_ns - writer->start_ns),
		.id = htole16(id),
		.values = { htole32(first), htole32(second) },
	};

	return ethosu_write(writer, &record, sizeof(record));
}

static uint16_t id_of(const struct ethosu_writer *writer, size_t index)
{
	return writer->num_record_ids ? writer->record_ids[index] : (uint16_t)index;
}

static int check_ids(const struct ethosu_writer *writer, struct ethosu_mon_error *error)
{
	size_t count = writer->events->count;

	if (writer->num_record_ids && writer->num_record_ids < count)
		return fail(error, EINVAL, "%zu events need as many record ids, not %zu", count,
			    writer->num_record_ids);

	for (size_t i = 0; i < count; i++) {
		if (id_of(writer, i) >= FIRST_RESERVED_ID)
			return fail(error, EINVAL,
				    "record id %#x is EventRecorder's own: choose one below %#x",
				    id_of(writer, i), FIRST_RESERVED_ID);
	}
	return 0;
}

static int write_start(const struct ethosu_writer *writer)
{
	int ret = write_record(writer, writer->start_ns, ID_INITIALIZE, 1, TICKS_PER_SECOND);

	if (ret)
		return ret;
	return write_record(writer, writer->start_ns, ID_START, 0, 0);
}

static int write_sample(const struct ethosu_writer *writer, const struct ethosu_mon_record *record)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < record->num_events; i++) {
		if (record->counting[i])
			ret = write_record(writer, record->time_ns, id_of(writer, i),
					   writer->events->items[i].public.ordinal,
					   (uint32_t)record->values[i]);
	}
	return ret;
}

static int write_stop(const struct ethosu_writer *writer, uint64_t time_ns)
{
	return write_record(writer, time_ns, ID_STOP, 0, 0);
}

const struct ethosu_backend ethosu_backend_eventrecorder = {
	.check = check_ids,
	.start = write_start,
	.sample = write_sample,
	.stop = write_stop,
};

/* How many of the first @count ids equal that of event @index, in the bits of @mask. */
static size_t count_alike(const struct ethosu_writer *writer, size_t count, size_t index,
			  uint16_t mask)
{
	size_t alike = 0;

	for (size_t i = 0; i < count; i++)
		alike += !((id_of(writer, i) ^ id_of(writer, index)) & mask);
	return alike;
}

int ethosu_write_scvd(const struct ethosu_writer *writer, FILE *output,
		      struct ethosu_mon_error *error)
{
	size_t count = writer->events->count;
	int ret = check_ids(writer, error);

	if (ret)
		return ret;

	fputs("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
	      "<component_viewer schemaVersion=\"0.1\">\n"
	      "  <component name=\"EthosU\" version=\"1.0\"/>\n"
	      "  <events>\n"
	      "    <group name=\"NPU\">\n",
	      output);
	for (size_t i = 0; i < count; i++) {
		if (!count_alike(writer, i, i, 0xff00))
			fprintf(output,
				"      <component name=\"Ethos-U\" brief=\"EthosU\" no=\"0x%02X\" "
				"prefix=\"EthosU\" info=\"NPU counters\"/>\n",
				id_of(writer, i) >> 8);
	}
	fputs("    </group>\n", output);

	/* Without the mask, eventlist takes a count from 2^31 for a negative one. */
	for (size_t i = 0; i < count; i++) {
		const struct ethosu_mon_event *event = &writer->events->items[i].public;
		bool shared = count_alike(writer, count, i, 0xffff) > 1;

		if (!count_alike(writer, i, i, 0xffff))
			fprintf(output,
				"    <event id=\"0x%04X\" level=\"Detail\" property=\"%s\" "
				"value=\"event=%%u[val1] count=%%u[val2 &amp; 0xFFFFFFFF] "
				"hex=%%x[val2 &amp; 0xFFFFFFFF]\" "
				"info=\"%s\"/>\n",
				id_of(writer, i), shared ? "Counter" : event->name,
				shared ? "One of several events" : event->description);
	}
	fputs("  </events>\n</component_viewer>\n", output);

	if (fflush(output) || ferror(output))
		return fail_errno(error, "cannot write the SCVD file");
	return 0;
}
