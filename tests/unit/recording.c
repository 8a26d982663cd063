// SPDX-License-Identifier: MIT
/* What is written is read back, and a damaged recording is never taken for a whole one. */
#include "cli/alloc.h"
#include "common/profile_helpers.h"
#include "common/scenario.h"
#include "pmu/decoder.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define FOUR_EVENTS "npu_active,mac_active,axi0_rd_data_beat_received,axi1_rd_data_beat_received"

FIXTURE(recorded)
{
	struct network network;
	struct profile profile;
	uint8_t bytes[1 << 16];
	size_t size;
};

FIXTURE_SETUP(recorded)
{
	FILE *file;

	add_demo_stream(&self->network, 50000);
	file = simulate(&(struct simulation){ .network = &self->network,
					      .inferences = 40,
					      .interval_ns = 20000 });
	self->size = fread(self->bytes, 1, sizeof(self->bytes), file);
	fclose(file);
}

FIXTURE_TEARDOWN(recorded)
{
	profile_free(&self->profile);
	network_free(&self->network);
}

static const char *read_bytes(FIXTURE_DATA(recorded) * self, size_t size)
{
	profile_free(&self->profile);
	return read_quietly(&self->profile, file_of(self->bytes, size), NULL);
}

TEST_F(recorded, a_cut_loses_only_what_follows_it)
{
	uint64_t inferences = 0;

	for (size_t cut = 0; cut < self->size;
	     cut += cut > 200 && cut < self->size - 200 ? 13 : 1) {
		const char *error = read_bytes(self, cut);

		if (!inferences && *error)
			continue;
		ASSERT_STREQ("", error);
		ASSERT_TRUE(has_note(&self->profile, "cut short"));
		ASSERT_GE(self->profile.breakdown.frames, inferences);
		inferences = self->profile.breakdown.frames;
	}
	EXPECT_EQ(40U, inferences);
	EXPECT_STREQ("", read_bytes(self, self->size));
	EXPECT_FALSE(has_note(&self->profile, "cut short"));
}

TEST_F(recorded, zeroes_from_a_power_loss_are_a_cut)
{
	memset(self->bytes + self->size - 500, 0, 500);
	ASSERT_STREQ("", read_bytes(self, self->size + 4096));
	EXPECT_TRUE(has_note(&self->profile, "cut short"));
	EXPECT_GT(self->profile.breakdown.frames, 20U);
	EXPECT_LT(self->profile.breakdown.frames, 40U);
}

TEST_F(recorded, no_flipped_bit_is_read_as_data)
{
	unsigned int seed = 1;

	for (int i = 0; i < 400; i++) {
		size_t place = rand_r(&seed) % self->size;
		uint8_t bit = 1 << rand_r(&seed) % 8;
		const char *error;

		self->bytes[place] ^= bit;
		error = read_bytes(self, self->size);
		EXPECT_TRUE(self->profile.recording.damaged_chunks || strstr(error, "damaged") ||
			    strstr(error, "version") || strstr(error, "neither"))
		TH_LOG("byte %zu of %zu: '%s'", place, self->size, error);
		self->bytes[place] ^= bit;
	}
}

/* Two processes take turns, at a clock rate that changes, so a wrong guess after damage shows. */
static FILE *record_turns(const struct network *network)
{
	struct scenario *scenario = scenario_new(SOURCE_EXACT_BOUNDARIES, 0);

	recording_put_model(&scenario->writer, network);
	for (uint32_t frame = 0; frame < 300; frame++) {
		uint32_t turn = frame / 25 % 2;

		if (frame % 25 == 0)
			scenario_set_clock(scenario, 1000000000 >> turn);
		scenario_event(scenario, APP_FRAME_BEGIN, 1 + turn, 0);
		scenario_run(scenario, &(struct scenario_stream){ 1 + turn, "app", network,
								  .address = 8, .cycles = 45000 });
		scenario_event(scenario, APP_FRAME_END, 1 + turn, 0);
		scenario_wait(scenario, 1000);
		if (frame % 10 == 9)
			recording_flush(&scenario->writer);
	}
	return scenario_finish(scenario);
}

TEST_F(recorded, damage_loses_only_its_chunk_and_is_reported)
{
	FILE *file = record_turns(&self->network);
	size_t size = fread(self->bytes, 1, sizeof(self->bytes), file);

	fclose(file);
	ASSERT_LT(size, sizeof(self->bytes));
	for (size_t place = 200; place < size; place += 499) {
		uint64_t frames = 0;

		self->bytes[place] ^= 0x10;
		ASSERT_STREQ("", read_bytes(self, size))
		TH_LOG("byte %zu", place);
		self->bytes[place] ^= 0x10;
		EXPECT_TRUE(has_note(&self->profile, "damaged in 1 place"));

		for (const struct profile *each = &self->profile; each; each = each->next) {
			const struct distribution *npu_ns = &each->section->times_ns[FRAME_NPU];

			frames += each->section->frames;
			EXPECT_TRUE(npu_ns->min == 45000 * each->section->process.pid &&
				    npu_ns->max == npu_ns->min)
			TH_LOG("byte %zu", place);
		}
		EXPECT_GE(frames, 279U)
		TH_LOG("byte %zu", place);
	}
}

TEST_F(recorded, what_the_recorder_knew_is_read_back)
{
	struct scenario *scenario = scenario_new(SOURCE_EXACT_BOUNDARIES, 0);
	const struct cpu_operator softmax = { .type = "SOFTMAX", .jobs_before = 1 };

	ASSERT_EQ(0, facts_add_cpu_operator(&self->network.facts, &softmax, NULL));
	recording_put_model(&scenario->writer, &self->network);
	scenario_run(scenario,
		     &(struct scenario_stream){ 1, "app", &self->network, .cycles = 900 });
	recording_put_note(&scenario->writer, "capture", "It went wrong.");
	scenario->writer.ending = (struct recording_ending){ .how = ENDING_SIGNALLED, .code = 11 };

	ASSERT_STREQ("", read_quietly(&self->profile, scenario_finish(scenario), NULL));
	ASSERT_EQ(1U, self->profile.breakdown.network->facts.num_cpu_operators);
	EXPECT_STREQ("SOFTMAX", self->profile.breakdown.network->facts.cpu_operators[0].type);
	EXPECT_STREQ("capture", self->profile.recording.notes[0].id);
	EXPECT_TRUE(has_note(&self->profile, "It went wrong."));
	EXPECT_TRUE(has_note(&self->profile, "signal 11"));
}

TEST_F(recorded, a_compressed_one_is_named)
{
	memcpy(self->bytes, (uint8_t[]){ 0x1f, 0x8b }, 2);
	EXPECT_NE(NULL, strstr(read_bytes(self, self->size), "gzip: unpack it first"));
}

TEST_F(recorded, a_newer_version_is_refused_by_name)
{
	self->bytes[RECORDING_MAGIC_SIZE] = 4;
	EXPECT_NE(NULL, strstr(read_bytes(self, self->size), "is a version 4 recording"));
}

TEST_F(recorded, an_unknown_record_is_skipped)
{
	const uint8_t record[] = { 200, 2 << 1 | 1, 0xaa, 0xbb };
	const uint32_t header[] = { htole32(sizeof(record)), ~htole32(sizeof(record)),
				    htole32(chunk_checksum(record, sizeof(record))) };

	memcpy(mempcpy(self->bytes + self->size, header, sizeof(header)), record, sizeof(record));
	EXPECT_STREQ("", read_bytes(self, self->size + sizeof(header) + sizeof(record)));
	EXPECT_EQ(40U, self->profile.breakdown.frames);
}

TEST_F(recorded, max_size_ends_it_cleanly)
{
	for (uint64_t limit = 4000; limit < 80000; limit += 7919) {
		FILE *file = simulate(&(struct simulation){ .network = &self->network,
							    .inferences = 4000,
							    .max_size = limit });

		profile_free(&self->profile);
		ASSERT_STREQ("", read_quietly(&self->profile, file, NULL));
		EXPECT_TRUE(has_note(&self->profile, "--max-size"));
		EXPECT_FALSE(has_note(&self->profile, "cut short"));
		EXPECT_LE((uint64_t)ftell(file), limit);
		EXPECT_GE((uint64_t)ftell(file), limit - 1024);
	}
}

TEST(a_sample_of_four_events_takes_under_32_bytes_with_everything)
{
	struct network network = { 0 };
	struct profile profile = { 0 };

	add_demo_stream(&network, 2000000);
	ASSERT_STREQ("",
		     profile_simulation(&profile, &(struct simulation){ .network = &network,
									.events = FOUR_EVENTS }));
	EXPECT_LT((uint64_t)ftell(profile.source->file), 32 * profile.fold.samples);
	profile_free(&profile);
	network_free(&network);
}

TEST(numbers_of_every_length_are_read_back)
{
	static struct recording_writer writer;
	static struct recording recording;
	struct ethosu_mon_record record = { .inference = &(struct ethosu_mon_inference){ 0 } };
	FILE *file = must(tmpfile());

	writer.fd = fileno(file);
	recording_start(&writer, &(struct recording_source){ .product = "u65" }, NULL);
	for (int bits = 1; bits <= 56; bits++) {
		record.time_ns += (1ULL << bits) - 1;
		record.cycles += 1ULL << (bits - 1);
		recording_put_sample(&record, &writer);
	}
	recording_flush(&writer);

	ASSERT_EQ(0,
		  fseek(file, 0, SEEK_SET) ?: recording_open(&recording, file, "test.data", NULL));
	for (int bits = 1; bits <= 56; bits++) {
		ASSERT_EQ(TAG_SAMPLE, recording_next(&recording, NULL));
		EXPECT_EQ((2ULL << bits) - 2 - bits, recording.monitor.time_ns);
		EXPECT_EQ((1ULL << bits) - 1, recording.monitor.cycles);
	}
	EXPECT_EQ(0, recording_next(&recording, NULL));
	recording_close(&recording);
	fclose(file);
}

/* A CHANGE and a sample, from a monitor whose arrays are no longer than its list. */
static void put_stage(struct recording_writer *writer, size_t num_events, uint64_t time_ns)
{
	const struct ethosu_mon_status status = { .interval_ns = 1000 };
	uint64_t *values = must_new(num_events, sizeof(*values));
	bool *counting = must_new(num_events, sizeof(*counting));
	struct ethosu_mon_record record = { .type = ETHOSU_MON_RECORD_CHANGE,
					    .time_ns = time_ns,
					    .num_events = num_events,
					    .values = values,
					    .counting = counting,
					    .inference = &(struct ethosu_mon_inference){ 0 } };

	counting[0] = true;
	counting[num_events - 1] = true;
	recording_put(writer, &record, &status);
	values[0] = 10;
	values[num_events - 1] = 7;
	recording_put_sample(&record, writer);
	free(counting);
	free(values);
}

TEST(a_shorter_list_and_a_step_backwards_leave_it_whole)
{
	static struct recording_writer writer;
	static struct recording recording;
	struct ethosu_mon_events *events;
	FILE *file = must(tmpfile());
	int tag;

	writer.fd = fileno(file);
	ASSERT_EQ(0, ethosu_mon_events_parse("u65", FOUR_EVENTS, &events, NULL));
	recording_start(&writer, &(struct recording_source){ .product = "u65" }, events);
	ethosu_mon_events_free(events);
	put_stage(&writer, 4, 500);
	recording_restart_totals(&writer);
	put_stage(&writer, 2, 499);
	recording_flush(&writer);

	ASSERT_EQ(0,
		  fseek(file, 0, SEEK_SET) ?: recording_open(&recording, file, "test.data", NULL));
	do
		tag = recording_next(&recording, NULL);
	while (tag > 0);
	EXPECT_EQ(0, tag);
	EXPECT_EQ(500U, recording.monitor.time_ns);
	EXPECT_EQ(20U, recording.values[0]);
	EXPECT_EQ(7U, recording.values[1]);
	EXPECT_EQ(7U, recording.values[3]);
	recording_close(&recording);
	fclose(file);
}

#define RING_SAMPLES 5000

/* A struct ethosu_pmu_record with two counts. */
struct ring_sample {
	__u8 type, nr_counts;
	__u16 size;
	__u32 flags;
	__u64 time_ns, cycles;
	__u32 qread, status;
	__u64 counts[2];
};

/* The state changes now and then, and some rises are too large for a narrow column. */
static void fill_ring(struct ring_sample *ring)
{
	struct ring_sample now = { .size = sizeof(now) };
	unsigned int seed = 1;

	for (size_t i = 0; i < RING_SAMPLES; i++) {
		now.time_ns += rand_r(&seed) % 100000;
		now.cycles += i % 999 ? 1000 : 1ULL << 40;
		now.qread = rand_r(&seed);
		now.status ^= rand_r(&seed) % 300 == 0;
		now.counts[0] += rand_r(&seed) % 100;
		now.counts[1] += i % 700 ? (1 << 24) - 1 : 1 << 24;
		ring[i] = now;
	}
}

TEST(samples_that_are_packed_from_the_ring_are_read_back)
{
	static struct ring_sample ring[RING_SAMPLES];
	static struct recording recording;
	struct scenario *scenario = scenario_new(SOURCE_EXACT_BOUNDARIES, 0);
	/* The list has the events in another order than the counters. */
	struct ethosu_tap taps[] = { { &scenario->values[1], 7, 4 },
				     { &scenario->values[0], 0, 5 } };
	const struct ethosu_decoder decoder = { .record.inference = &scenario->inference,
						.taps = taps,
						.num_taps = 2,
						.cycles_offset = 3,
						.values = scenario->values };
	struct record record;
	size_t count = 0;
	FILE *file;

	fill_ring(ring);
	for (size_t i = 0; i < RING_SAMPLES; i++)
		ring[i].time_ns += SCENARIO_START_NS;
	ASSERT_EQ(0, recording_put_samples(&scenario->writer, (const void *)ring, RING_SAMPLES,
					   &decoder));
	file = scenario_finish(scenario);

	ASSERT_EQ(0, recording_open(&recording, file, "test.data", NULL));
	while (recording_read(&recording, &record, NULL) > 0) {
		const struct ethosu_mon_record *got = record.monitor;
		const struct ring_sample *sample = &ring[count];

		if (record.kind != RECORD_SAMPLE)
			continue;
		ASSERT_TRUE(got->time_ns == sample->time_ns && got->cycles == sample->cycles + 3 &&
			    got->qread == sample->qread && got->status == sample->status &&
			    got->values[0] == sample->counts[1] &&
			    got->values[1] == sample->counts[0] + 7)
		TH_LOG("sample %zu", count);
		count++;
	}
	EXPECT_EQ((size_t)RING_SAMPLES, count);
	recording_close(&recording);
	fclose(file);
}

TEST_F(recorded, the_last_stretch_is_a_whole_recording)
{
	const struct scenario_stream stream = { 1, "app", &self->network, .address = 8,
						.cycles = 45000 };
	struct scenario *scenario = scenario_new_last(SOURCE_EXACT_BOUNDARIES, 5, 100000000);
	uint64_t most_bytes = 0;

	scenario_add_model(scenario, &self->network);
	scenario_set_clock(scenario, 500000000);
	scenario_lose_job(scenario, &stream);
	for (int frame = 0; frame < 5000; frame++) {
		scenario_event(scenario, APP_FRAME_BEGIN, 1, 0);
		scenario_run(scenario, &stream);
		scenario_event(scenario, APP_FRAME_END, 1, 0);
		scenario_wait(scenario, 905000);
		if (frame % 10 == 9)
			recording_flush(&scenario->writer);
		most_bytes = MAX(most_bytes, scenario->writer.history.recent.size);
	}
	EXPECT_LT(most_bytes, scenario->writer.size / 20);

	ASSERT_STREQ("", read_quietly(&self->profile, scenario_finish(scenario), NULL));
	EXPECT_STREQ("demo.tflite", section_name(self->profile.section));
	EXPECT_GE(self->profile.section->frames, 100U);
	EXPECT_LE(self->profile.section->frames, 110U);
	EXPECT_EQ(0U, self->profile.section->warmup_frames);
	EXPECT_EQ(90000U, self->profile.section->times_ns[FRAME_NPU].min);
	EXPECT_EQ(0U, self->profile.recording.lost_inferences);
	EXPECT_TRUE(self->profile.recording.stopped && !self->profile.recording.damaged_chunks);
}

TEST_HARNESS_MAIN
