// SPDX-License-Identifier: MIT
/* The bytes that each back end writes, also against files that Arm's tools have read. */
#include <kselftest_harness.h>

#include "pmu/export/backend.h"

#define START_NS 5000

static const bool all_counting[16] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 };

FIXTURE(backend)
{
	struct ethosu_mon_events *events;
	struct ethosu_writer writer;
	char written[2048];
};

FIXTURE_SETUP(backend)
{
	self->writer.output = fmemopen(self->written, sizeof(self->written), "w");
	self->writer.start_ns = START_NS;
	ASSERT_NE(NULL, self->writer.output);
}

FIXTURE_TEARDOWN(backend)
{
	fclose(self->writer.output);
	ethosu_mon_events_free(self->events);
}

static int write_sample(FIXTURE_DATA(backend) * self, const struct ethosu_backend *backend,
			const char *list, struct ethosu_mon_record sample)
{
	ethosu_mon_events_free(self->events);
	if (ethosu_mon_events_parse("u65", list, &self->events, NULL))
		abort();

	self->writer.events = self->events;
	sample.num_events = self->events->count;
	sample.counting = sample.counting ?: all_counting;
	sample.time_ns += START_NS;
	return backend->sample(&self->writer, &sample) ?: fflush(self->writer.output);
}

/* The reference files sit beside the real models. Returns the size, or 0 without them. */
static size_t read_reference(const char *name, char *data, size_t size)
{
	char path[4096];
	FILE *file;

	snprintf(path, sizeof(path), "%s/../eventrecorder/%s", getenv("MODELS_DIR") ?: "", name);
	file = fopen(path, "r");
	if (!file)
		return 0;
	size = fread(data, 1, size, file);
	fclose(file);
	return size;
}

TEST_F(backend, text_is_arms_lines)
{
	const struct ethosu_mon_record sample = {
		.cycles = 10,
		.values = (uint64_t[]){ 0, UINT64_MAX, 0 },
		.counting = (bool[]){ true, true, false },
	};

	self->writer.print_cycles = true;
	ASSERT_EQ(0, write_sample(self, &ethosu_backend_printf, "cycle,npu_*", sample));
	EXPECT_STREQ("ethosu_pmu_cycle_cntr : 10\nethosu_pmu_cntr0 : 0\n"
		     "ethosu_pmu_cntr1 : 18446744073709551615\nethosu_pmu_cntr2 : <not counted>\n",
		     self->written);
}

TEST_F(backend, a_long_sample_is_whole)
{
	uint64_t values[26];
	bool counting[26];

	memset(values, 0xff, sizeof(values));
	memset(counting, true, sizeof(counting));
	write_sample(self, &ethosu_backend_printf, "axi?_*",
		     (struct ethosu_mon_record){ .values = values, .counting = counting });
	EXPECT_EQ(10U * 40 + 16 * 41, strlen(self->written));
}

static void write_log(FIXTURE_DATA(backend) * self)
{
	static uint16_t ids[] = { 0x0001 };
	const struct ethosu_mon_record sample = {
		.time_ns = 1000000,
		.values = (uint64_t[]){ (7ULL << 32) + 123456 },
	};

	self->writer.record_ids = ids;
	self->writer.num_record_ids = 1;
	ethosu_backend_eventrecorder.start(&self->writer);
	write_sample(self, &ethosu_backend_eventrecorder, "npu_active", sample);
	ethosu_backend_eventrecorder.stop(&self->writer, START_NS + 5000000000);
	fflush(self->writer.output);
}

TEST_F(backend, a_log_record_has_id_ordinal_and_low_bits)
{
	static const unsigned char expected[] = { 2, 0, 20, 0, 0x40, 0x42, 0x0f, 0,
						  0, 0, 0,  0, 1,    0,	   0,	 0,
						  5, 0, 0,  0, 0x40, 0xe2, 1,	 0 };

	write_log(self);
	EXPECT_EQ(4 * 24, ftell(self->writer.output));
	EXPECT_EQ(0, memcmp(expected, self->written + 48, sizeof(expected)));
}

TEST_F(backend, the_log_equals_what_eventlist_has_read)
{
	char reference[512];
	size_t size = read_reference("sample.log", reference, sizeof(reference));

	if (!size)
		SKIP(return, "no reference files");

	write_log(self);
	EXPECT_EQ(0, memcmp(reference, self->written, 72));
	EXPECT_EQ(0, memcmp(reference + size - 24, self->written + 72, 24));
}

TEST_F(backend, record_ids_are_checked_and_named)
{
	uint16_t ids[] = { 0x0100, 0x0100, 0x0205 };

	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "cycle,npu_*", &self->events, NULL));
	self->writer.events = self->events;
	self->writer.record_ids = ids;
	self->writer.num_record_ids = 2;
	EXPECT_EQ(-EINVAL, ethosu_backend_eventrecorder.check(&self->writer, NULL));

	self->writer.num_record_ids = 3;
	ASSERT_EQ(0, ethosu_write_scvd(&self->writer, self->writer.output, NULL));
	EXPECT_NE(NULL,
		  strstr(self->written, "id=\"0x0100\" level=\"Detail\" property=\"Counter\""));
	EXPECT_NE(NULL, strstr(self->written, "property=\"npu_active\""));
	EXPECT_NE(NULL, strstr(self->written, "no=\"0x02\""));
	EXPECT_NE(NULL, strstr(self->written, "count=%u[val2 &amp; 0xFFFFFFFF]"));

	ids[2] = 0xff00;
	EXPECT_EQ(-EINVAL, ethosu_backend_eventrecorder.check(&self->writer, NULL));
}

static void write_ring(FIXTURE_DATA(backend) * self)
{
	const struct ethosu_mon_record four = {
		.time_ns = 1000 * 1000ULL,
		.cycles = 2000000,
		.qread = 336,
		.status = 1,
		.values = (uint64_t[]){ 1999000, 7, 8, 9 },
	};
	const struct ethosu_mon_record eight = {
		.time_ns = 2147483649 * 1000ULL,
		.cycles = 23890755584,
		.qread = 420,
		.status = 1,
		.values = (uint64_t[]){ 2415919104, 1, 2, 3, 4, 5, 6, 7 },
	};

	write_sample(self, &ethosu_backend_eventrecorder_ring, "enum:5,enum:40,enum:45,enum:62",
		     four);
	write_sample(self, &ethosu_backend_eventrecorder_ring,
		     "enum:5,enum:1,enum:2,enum:3,enum:4,enum:5,enum:6,enum:7", eight);
}

TEST_F(backend, ring_records_move_top_bits_into_info)
{
	static const unsigned char expected[] = { 1, 0, 0, 0,	 5, 0,	  0, 0,
						  0, 0, 0, 0x10, 2, 0xff, 0, 0x58 };

	write_ring(self);
	EXPECT_EQ((6 + 10) * 16, ftell(self->writer.output));
	EXPECT_EQ(0, memcmp(expected, self->written + 128, sizeof(expected)));
}

TEST_F(backend, the_ring_equals_what_arms_script_has_read)
{
	char reference[512];
	size_t size = read_reference("sample.ring", reference, sizeof(reference));

	if (!size)
		SKIP(return, "no reference files");

	write_ring(self);
	EXPECT_EQ((long)size, ftell(self->writer.output));
	EXPECT_EQ(0, memcmp(reference, self->written, size));
}

TEST_HARNESS_MAIN
