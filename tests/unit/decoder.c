// SPDX-License-Identifier: MIT
/* The decoder, on a ring that is filled here as the driver would fill it. */
#include "pmu/decoder.h"

#include <kselftest_harness.h>

#define ACTIVE 0x23
#define MAC 0x30
#define RING_SIZE 1024
#define PUT(type, ...) put(self, ETHOSU_PMU_RECORD_##type, &__VA_ARGS__, sizeof(__VA_ARGS__))
#define SETUP(...) PUT(SETUP, (struct ethosu_pmu_setup){ .config = { __VA_ARGS__ } })
#define BEGIN(number) PUT(BEGIN, (struct ethosu_pmu_inference){ .sequence = (number) })
#define END(number) PUT(END, (struct ethosu_pmu_inference){ .sequence = (number) })

FIXTURE(decoder)
{
	struct ethosu_mon_events *events;
	struct ethosu_decoder decoder;
	struct ethosu_ring ring;
	unsigned char *data;
	__u64 head, tail;
	__u64 now, counts[2];
	uint32_t qread;
	int stop_at; /* the type of record that ends the measurement */
	char log[512];
};

/* Logs samples as S1,2 and inferences as E1,2, with ? for a count that is not whole. */
static int on_record(const struct ethosu_mon_record *record, void *data)
{
	FIXTURE_DATA(decoder) *self = data;
	bool is_end = record->type == ETHOSU_MON_RECORD_END;
	const uint64_t *values = is_end ? record->inference->counts : record->values;
	const bool *known = is_end ? record->inference->whole : record->counting;
	char *end = strchr(self->log, '\0');

	if (record->type == ETHOSU_MON_RECORD_GAP)
		sprintf(end, "%s ", ethosu_mon_gap_get_name(record->gap_cause));
	else
		sprintf(end, "%c%d%s,%d%s ", is_end ? 'E' : 'S', (int)values[0],
			known[0] ? "" : "?", (int)values[1], known[1] ? "" : "?");
	return (int)record->type == self->stop_at;
}

FIXTURE_SETUP(decoder)
{
	struct ethosu_delivery to = {
		.handlers[ETHOSU_MON_RECORD_SAMPLE] = { on_record, self },
		.handlers[ETHOSU_MON_RECORD_END] = { on_record, self },
		.handlers[ETHOSU_MON_RECORD_GAP] = { on_record, self },
	};

	ASSERT_EQ(0, ethosu_mon_events_parse("u65", "npu_active,mac_active", &self->events, NULL));
	to.writer.events = self->events;
	ASSERT_EQ(0, ethosu_decoder_start(&self->decoder, &to, NULL));
	self->data = malloc(RING_SIZE);
	self->ring = (struct ethosu_ring){ self->data, RING_SIZE, &self->head, &self->tail };
	self->counts[0] = 1ULL << 40;
	self->counts[1] = 777;
	self->stop_at = -1;
}

FIXTURE_TEARDOWN(decoder)
{
	ethosu_decoder_free(&self->decoder);
	ethosu_mon_events_free(self->events);
	free(self->data);
}

static void put_bytes(FIXTURE_DATA(decoder) * self, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		memcpy(&self->data[self->head++ % RING_SIZE], (const char *)bytes + i, 1);
}

/* Between any two records, counter 0 gains 10 and counter 1 gains 1. */
static int put(FIXTURE_DATA(decoder) * self, int type, const void *payload, size_t size)
{
	const struct ethosu_pmu_record record = {
		.type = type,
		.nr_counts = 2,
		.size = sizeof(record) + sizeof(self->counts) + size,
		.time_ns = ++self->now,
		.qread = self->qread,
	};

	self->counts[0] += 10;
	self->counts[1] += 1;
	put_bytes(self, &record, sizeof(record));
	put_bytes(self, self->counts, sizeof(self->counts));
	put_bytes(self, payload, size);
	return ethosu_decoder_drain(&self->decoder, &self->ring, NULL);
}

static int sample(FIXTURE_DATA(decoder) * self)
{
	return put(self, ETHOSU_PMU_RECORD_SAMPLE, NULL, 0);
}

TEST_F(decoder, values_follow_events_from_counter_to_counter)
{
	SETUP(ACTIVE, MAC);
	sample(self);
	SETUP(MAC, ACTIVE);
	sample(self);
	SETUP(0x40, ACTIVE);
	sample(self);
	EXPECT_STREQ("S10,1 S21,12 S23,22? ", self->log);
}

TEST_F(decoder, records_may_wrap_at_any_word)
{
	SETUP(ACTIVE, MAC);
	for (size_t back = 0; back < 160; back += 8) {
		self->head += 2 * RING_SIZE - self->head % RING_SIZE - back;
		self->tail = self->head;
		self->log[0] = '\0';
		BEGIN(back);
		ASSERT_EQ(0, sample(self));
		END(back);
		ASSERT_EQ(self->head, self->tail);
		ASSERT_STREQ("E20,2 ", strchr(self->log, 'E'));
	}
}

TEST_F(decoder, a_head_of_32_bits_is_enough)
{
	SETUP(ACTIVE, MAC);
	self->tail = self->head + (1ULL << 32);
	EXPECT_EQ(0, sample(self));
	EXPECT_STREQ("S10,1 ", self->log);
}

TEST_F(decoder, unknown_records_and_longer_ones_do_no_harm)
{
	const __u64 extra[9] = { 0 };

	SETUP(ACTIVE, MAC);
	EXPECT_EQ(0, put(self, 200, extra, 8));
	EXPECT_EQ(0, PUT(SAMPLE, extra));
	EXPECT_EQ(0, PUT(GAP, extra));
	EXPECT_STREQ("S20,2 unknown ", self->log);
}

TEST_F(decoder, a_short_record_is_an_error)
{
	EXPECT_EQ(-EPROTO, put(self, ETHOSU_PMU_RECORD_SETUP, NULL, 0));
	memset(self->data, 0, RING_SIZE);
	EXPECT_EQ(-EPROTO, ethosu_decoder_drain(&self->decoder, &self->ring, NULL));
}

TEST_F(decoder, an_inference_is_whole_only_if_counted_throughout)
{
	SETUP(ACTIVE, MAC);
	BEGIN(1);
	SETUP(ACTIVE, 0);
	SETUP(ACTIVE, MAC);
	END(1);
	BEGIN(2);
	PUT(END, (struct ethosu_pmu_inference){ .sequence = 2, .flags = ETHOSU_PMU_INFERENCE_GAP });
	EXPECT_STREQ("E30,2? E10?,1? ", self->log);
}

TEST_F(decoder, a_loss_keeps_totals_and_pairs_no_strangers)
{
	SETUP(ACTIVE, MAC);
	BEGIN(1);
	PUT(LOST, (struct ethosu_pmu_lost){ .samples = 5, .inferences = 2 });
	END(3);
	sample(self);
	EXPECT_STREQ("S40,4 ", self->log);
	EXPECT_EQ(5U, self->decoder.status.lost_samples);
	EXPECT_EQ(3U, self->decoder.status.lost_inferences);
}

TEST_F(decoder, counts_across_a_lost_setup_belong_to_no_event)
{
	SETUP(ACTIVE, MAC);
	PUT(LOST, (struct ethosu_pmu_lost){ .setups = 1, .gaps = 3 });
	SETUP(MAC, ACTIVE);
	sample(self);
	EXPECT_STREQ("overrun S1,10 ", self->log);
	EXPECT_EQ(3U, self->decoder.status.gaps);
}

TEST_F(decoder, a_restart_takes_totals_from_a_new_origin)
{
	SETUP(ACTIVE, MAC);
	PUT(STOP, (struct ethosu_pmu_stop){ .missed = 2 });
	self->counts[0] += 5000;
	SETUP(ACTIVE, MAC);
	PUT(GAP, (struct ethosu_pmu_gap){ .cause = ETHOSU_PMU_GAP_HOTPLUG });
	PUT(STOP, (struct ethosu_pmu_stop){ .missed = 3 });
	ethosu_decoder_finish(&self->decoder);
	EXPECT_STREQ("hotplug S30,3 ", self->log);
	EXPECT_EQ(5U, self->decoder.status.missed_samples);
	EXPECT_TRUE(self->decoder.events_moved);
}

TEST_F(decoder, per_inference_restarts_and_merge_keeps_the_end)
{
	self->decoder.to.per_inference = true;
	self->decoder.to.merge = true;
	SETUP(ACTIVE, MAC);
	for (__u64 i = 0; i < 2; i++) {
		sample(self);
		BEGIN(i);
		sample(self);
		sample(self);
		END(i);
	}
	ethosu_decoder_finish(&self->decoder);
	EXPECT_STREQ("S10,1 S30,3 E30,3 S10,1 S30,3 E30,3 ", self->log);
}

TEST_F(decoder, a_callback_ends_it_with_one_last_sample)
{
	self->stop_at = ETHOSU_MON_RECORD_END;
	SETUP(ACTIVE, MAC);
	BEGIN(1);
	END(1);
	sample(self);
	ethosu_decoder_finish(&self->decoder);
	EXPECT_STREQ("E10,1 S20,2 ", self->log);
}

TEST_HARNESS_MAIN
