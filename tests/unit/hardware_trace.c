// SPDX-License-Identifier: MIT
/*
 * Replays the samples of one job on the real Ethos-U85 logic through the analysis. They are
 * reference/yolo-trace.tsv beside $MODELS_DIR, from the study Kwon-GiHwan/mps4_prototyping_board.
 */
#include "cli/alloc.h"
#include "common/profile_helpers.h"
#include "model/load.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define EVENTS "npu_active,mac_active,mac_stalled_by_w,mac_stalled_by_ib,ao_active"
#define NUM_EVENTS 5
#define NUM_SAMPLES 171

struct sample {
	uint32_t qread;
	uint64_t totals[NUM_EVENTS];
};

FIXTURE(yolo)
{
	struct network network;
	struct sample samples[NUM_SAMPLES];
	struct profile profile;
};

static char *reference(const char *name)
{
	return text_printf("%s/../reference/%s", getenv("MODELS_DIR") ?: "", name);
}

static size_t read_samples(FILE *file, struct sample *samples)
{
	struct sample sample = { 0 };
	size_t count = 0;
	char line[128], *next;

	while (count < NUM_SAMPLES && fgets(line, sizeof(line), file)) {
		sample.qread = strtoul(line, &next, 10);
		if (next == line)
			continue;
		for (size_t event = 0; event < NUM_EVENTS; event++)
			sample.totals[event] += strtoul(next, &next, 10);
		samples[count++] = sample;
	}
	return count;
}

FIXTURE_SETUP(yolo)
{
	char *trace = reference("yolo-trace.tsv");
	char *model = reference("u85-1024/yolo-fastest_192_face_v4_vela.tflite");
	FILE *file = fopen(trace, "re");
	int ret = file ? network_load(&self->network, model, &(struct vela_files){ 0 }, NULL,
				      NULL) :
			 0;

	free(trace);
	free(model);
	if (!file)
		SKIP(return, "MODELS_DIR does not have reference/ beside it");
	ASSERT_EQ(0, ret);
	ASSERT_EQ((size_t)NUM_SAMPLES, read_samples(file, self->samples));
	fclose(file);
}

FIXTURE_TEARDOWN(yolo)
{
	profile_free(&self->profile);
	network_free(&self->network);
}

static void put_job(struct recording_writer *writer, const struct sample *samples, uint32_t length)
{
	static const bool yes[NUM_EVENTS] = { true, true, true, true, true };
	static const uint64_t zeroes[NUM_EVENTS];
	const struct ethosu_mon_status status = { .interval_ns = 2600, .clock_hz = 1000000000 };
	struct ethosu_mon_inference job = { .pid = 1,
					    .qbase = 4096,
					    .length = length,
					    .whole = yes };
	struct ethosu_mon_record record = { .type = ETHOSU_MON_RECORD_CHANGE,
					    .num_events = NUM_EVENTS,
					    .values = zeroes,
					    .counting = yes,
					    .inference = &job };

	recording_put(writer, &record, &status);
	record.type = ETHOSU_MON_RECORD_BEGIN;
	recording_put(writer, &record, &status);
	for (size_t i = 0; i < NUM_SAMPLES; i++) {
		record.type = ETHOSU_MON_RECORD_SAMPLE;
		record.time_ns = record.cycles = samples[i].totals[0];
		record.values = samples[i].totals;
		record.qread = samples[i].qread;
		record.status = i + 1 < NUM_SAMPLES ? STATUS_RUNNING : 0;
		recording_put(writer, &record, &status);
	}
	record.type = ETHOSU_MON_RECORD_END;
	recording_put(writer, &record, &status);
	recording_finish(writer, &status);
}

static const char *replay(FIXTURE_DATA(yolo) * self)
{
	const struct recording_source source = { .npu = "ethosu_0",
						 .product = "u85",
						 .owner = "direct",
						 .macs_per_cycle = 1024,
						 .bytes_per_beat = 16,
						 .flags = SOURCE_EXACT_BOUNDARIES };
	struct recording_writer *writer = must_new(1, sizeof(*writer));
	struct ethosu_mon_events *events;
	FILE *file = must(tmpfile());

	if (ethosu_mon_events_parse("u85", EVENTS, &events, NULL))
		abort();
	writer->fd = fileno(file);
	recording_start(writer, &source, events);
	recording_put_model(writer, &self->network);
	put_job(writer, self->samples, self->network.streams[0].size);
	ethosu_mon_events_free(events);
	free(writer);
	if (fseek(file, 0, SEEK_SET))
		abort();
	profile_free(&self->profile);
	return read_quietly(&self->profile, file, NULL);
}

/* QREAD rests four bytes past the operation that has finished. */
static size_t count_finished(const struct network_stream *stream, uint32_t qread)
{
	size_t count = 0;

	while (count < stream->num_ops && stream->ops[count]->offset + 4 <= qread)
		count++;
	return count;
}

/* The operations that had ended at a sample have at most its counts, and the next one the rest. */
static size_t count_contradictions(FIXTURE_DATA(yolo) * self, const struct sample *samples,
				   size_t skip_every)
{
	const struct breakdown *breakdown = &self->profile.breakdown;
	size_t contradictions = 0;

	for (size_t i = 0; i + 1 < NUM_SAMPLES; i++) {
		size_t finished = count_finished(&self->network.streams[0], samples[i].qread);

		for (size_t event = 0; event < NUM_EVENTS && i % skip_every != 5; event++) {
			double counted = (double)samples[i].totals[event], before = 0;

			for (size_t op = 0; op < finished; op++)
				before += breakdown->ops[op].cost.counts[event].value;
			contradictions += !(before <= counted + 1);
			before += breakdown->ops[MIN(finished, breakdown->num_ops - 1)]
					  .cost.counts[event]
					  .value;
			contradictions += !(before >= counted - 1);
		}
	}
	return contradictions;
}

TEST_F(yolo, every_layer_agrees_with_the_samples)
{
	const struct breakdown *breakdown = &self->profile.breakdown;

	ASSERT_STREQ("", replay(self));
	EXPECT_EQ(0U, self->profile.fold.inexact);
	EXPECT_EQ(447987, (int)lround(breakdown->total.cycles.value));
	EXPECT_EQ(171576, (int)lround(breakdown->total.counts[1].value));
	EXPECT_EQ(0U, count_contradictions(self, self->samples, NUM_SAMPLES));
}

TEST_F(yolo, the_first_layer_is_the_slowest_and_waits_for_its_input)
{
	const struct verdict *verdict = &self->profile.verdict;

	ASSERT_STREQ("", replay(self));
	ASSERT_TRUE(verdict->ranked);
	EXPECT_EQ(0U, verdict->costliest[0]);
	EXPECT_EQ(STALL_INPUT, self->profile.breakdown.layers[0].cost.limit.stall);
	EXPECT_NE(BOUND_MAC, verdict->npu_bound);
}

TEST_F(yolo, a_qread_that_repeats_another_register_moves_no_layer)
{
	struct sample truth[NUM_SAMPLES];

	memcpy(truth, self->samples, sizeof(truth));
	for (size_t i = 5; i + 1 < NUM_SAMPLES; i += 15)
		self->samples[i].qread = i % 2 ? STATUS_RUNNING : truth[i].totals[0];
	ASSERT_STREQ("", replay(self));
	EXPECT_EQ(0U, self->profile.fold.inexact);
	EXPECT_EQ(0U, count_contradictions(self, truth, 15));
}

TEST_HARNESS_MAIN
