// SPDX-License-Identifier: MIT
/* Holds the emulated NPU's timing against the counts from Arm's FPGA and simulator. */
#include <math.h>
#include <stdlib.h>

#include <ethosu-mon/model.h>

#include "../board/qemu/timing.h"
#include "common/reference_counts.h"

#include <kselftest_harness.h>

#define MAX_CASES 256
#define SCRATCH_REGION (1 << 1)
/* The simulator's "cycle" on U55 and U65 has this many beside those of the job. */
#define IDLE_CYCLES 1000

enum event {
	CYCLES,
	MAC_ACTIVE,
	WEIGHT_STALL,
	INPUT_STALL,
	OUTPUT_ACTIVE,
	BEATS,
	FAR_READ_BURSTS,
	NUM_EVENTS
};

struct reference_case {
	char name[64];
	/* As built, with the platform's usual memory */
	bool is_usual;
	double hardware[NUM_EVENTS], emulated[NUM_EVENTS];
};

static void read_hardware(const struct reference_counts *table, double *counts)
{
	bool is_u85 = *reference_cell(table, "npu_active");

	counts[CYCLES] = is_u85 ? reference_number(table, "npu_active") :
				  reference_number(table, "cycle") - IDLE_CYCLES;
	counts[MAC_ACTIVE] = reference_number(table, "mac_active");
	counts[WEIGHT_STALL] = reference_number(table, "mac_stalled_by_w");
	counts[INPUT_STALL] = reference_number(table, "mac_stalled_by_ib");
	counts[OUTPUT_ACTIVE] = reference_number(table, "ao_active");
	counts[FAR_READ_BURSTS] = reference_number(table, "ext_rd_trans_accepted");
	counts[BEATS] = is_u85 ? reference_number(table, "sram_rd_data_beat_received") +
					 reference_number(table, "sram_wr_data_beat_written") +
					 reference_number(table, "ext_rd_data_beat_received") +
					 reference_number(table, "ext_wr_data_beat_written") :
				 reference_number(table, "axi0_beats") +
					 reference_number(table, "axi1_rd_data_beat_received");
}

static void add_up(const EthosuPlan *plan, double *counts)
{
	double tallies[T_COUNT] = { 0 };

	for (unsigned int i = 0; i < plan->share_count; i++)
		tallies[plan->shares[i].tally] += (double)plan->shares[i].amount;
	counts[CYCLES] = (double)ethosu_plan_stop(plan)->retired;
	counts[MAC_ACTIVE] = tallies[T_MAC_8];
	counts[WEIGHT_STALL] = tallies[T_MAC_NO_WEIGHTS];
	counts[INPUT_STALL] = tallies[T_MAC_NO_INPUT];
	counts[OUTPUT_ACTIVE] = tallies[T_AO_8];
	for (unsigned int channel = 0; channel < CHANNEL_COUNT; channel++) {
		counts[BEATS] += tallies[T_BEATS(0, channel)] + tallies[T_BEATS(1, channel)];
		if (!CHANNEL_WRITES(channel))
			counts[FAR_READ_BURSTS] += tallies[T_BURSTS(2, channel, 0)];
	}
}

static bool emulate(const struct reference_counts *table, struct reference_case *result)
{
	EthosuSetup setup = { .slowdown = { 1, 1 } };
	double *latency = &setup.system.memories[MEMORY_FAR].latency[0];
	double wanted_latency = reference_number(table, "dram_read_latency");
	const struct ethosu_mon_stream *stream;
	struct ethosu_mon_model *model;
	EthosuPlan *plan;

	if (ethosu_mon_model_open(reference_path(reference_cell(table, "model")), &model, NULL))
		return false;
	setup.variant = ethosu_find_variant(ethosu_mon_model_get_product(model),
					    ethosu_mon_model_get_macs_per_cycle(model));
	ethosu_find_system("reference", setup.variant, &setup.system);
	result->is_usual = true;
	if (strstr(reference_cell(table, "placement"), "maps=SRAM")) {
		setup.system.sram_regions |= SCRATCH_REGION;
		result->is_usual = false;
	}
	if (wanted_latency > *latency) {
		*latency = wanted_latency;
		result->is_usual = false;
	}
	ethosu_fix_routes(&setup);

	stream = ethosu_mon_model_get_stream(model, 0);
	plan = ethosu_plan_new(&setup, ethosu_mon_stream_get_commands(stream),
			       ethosu_mon_stream_get_size(stream));
	add_up(plan, result->emulated);
	ethosu_plan_free(plan);
	ethosu_mon_model_close(model);
	return true;
}

FIXTURE(reference)
{
	struct reference_case cases[MAX_CASES];
	size_t count;
};

/* The board cannot switch all delays off, which a latency of 0 stands for. */
FIXTURE_SETUP(reference)
{
	struct reference_counts table;

	if (!reference_open(&table))
		SKIP(return, "there is no reference/counts.tsv beside MODELS_DIR");
	while (reference_next_row(&table) && self->count < MAX_CASES) {
		struct reference_case *next = &self->cases[self->count];

		if (!*reference_cell(&table, "model") ||
		    reference_number(&table, "dram_read_latency") == 0)
			continue;
		snprintf(next->name, sizeof(next->name), "%s", reference_cell(&table, "case"));
		read_hardware(&table, next->hardware);
		ASSERT_TRUE(emulate(&table, next));
		self->count++;
	}
	reference_close(&table);
}

FIXTURE_TEARDOWN(reference)
{
}

static int by_size(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

struct errors {
	double median, worst;
};

/* In percent of the hardware's count of @whole. Cases without the counts are left out. */
static struct errors errors_of(const FIXTURE_DATA(reference) * self, const char *title,
			       enum event event, enum event whole, bool usual)
{
	double errors[MAX_CASES], worst = -1;
	const char *worst_name = "";
	size_t count = 0;

	for (const struct reference_case *c = self->cases; c < self->cases + self->count; c++) {
		double error = 100 * fabs(c->emulated[event] - c->hardware[event]) /
			       c->hardware[whole];

		if (c->is_usual != usual || isnan(error))
			continue;
		errors[count++] = error;
		if (error > worst) {
			worst = error;
			worst_name = c->name;
		}
	}
	if (!count)
		return (struct errors){ INFINITY, INFINITY };
	qsort(errors, count, sizeof(*errors), by_size);
	printf("# %s, %zu cases: median %.1f%%, worst %.1f%% (%s)\n", title, count,
	       errors[count / 2], worst, worst_name);
	return (struct errors){ errors[count / 2], worst };
}

#define EXPECT_ERRORS(event, whole, usual, median_limit, worst_limit)                \
	do {                                                                         \
		struct errors errors = errors_of(self, #event, event, whole, usual); \
		EXPECT_TRUE(errors.median <= (median_limit));                        \
		EXPECT_TRUE(errors.worst <= (worst_limit));                          \
	} while (0)

TEST_F(reference, cycles_with_the_usual_memory)
{
	EXPECT_ERRORS(CYCLES, CYCLES, true, 10, 25);
}

TEST_F(reference, cycles_with_slower_dram_or_with_maps_in_sram)
{
	EXPECT_ERRORS(CYCLES, CYCLES, false, 10, 25);
}

TEST_F(reference, work_and_traffic)
{
	EXPECT_ERRORS(MAC_ACTIVE, MAC_ACTIVE, true, 1, 5);
	EXPECT_ERRORS(BEATS, BEATS, true, 1, 5);
	EXPECT_ERRORS(OUTPUT_ACTIVE, OUTPUT_ACTIVE, true, 5, 15);
	EXPECT_ERRORS(FAR_READ_BURSTS, FAR_READ_BURSTS, true, 5, 40);
}

TEST_F(reference, stalls_as_shares_of_the_time)
{
	EXPECT_ERRORS(WEIGHT_STALL, CYCLES, true, 5, 15);
	EXPECT_ERRORS(INPUT_STALL, CYCLES, true, 5, 15);
	EXPECT_ERRORS(WEIGHT_STALL, CYCLES, false, 5, 15);
	EXPECT_ERRORS(INPUT_STALL, CYCLES, false, 5, 15);
}

static const struct reference_case *find(const FIXTURE_DATA(reference) * self, const char *name)
{
	for (size_t i = 0; i < self->count; i++)
		if (!strcmp(self->cases[i].name, name))
			return &self->cases[i];
	return NULL;
}

TEST_F(reference, one_change_has_the_effect_that_it_has_on_the_hardware)
{
	static const char *const pairs[][2] = {
		{ "conv_c200", "conv_c200_slow" },
		{ "conv_c276_dram", "conv_c276_dram_slow" },
		{ "conv_c276_sram", "conv_c276_sram_slow" },
		{ "conv_base_dram", "conv_base_sram" },
		{ "conv_c276_dram", "conv_c276_sram" },
		{ "single_f2_c8", "single_f2_c16" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		const struct reference_case *a = find(self, pairs[i][0]);
		const struct reference_case *b = find(self, pairs[i][1]);
		double hardware, emulated;

		ASSERT_TRUE(a && b);
		hardware = b->hardware[CYCLES] / a->hardware[CYCLES];
		emulated = b->emulated[CYCLES] / a->emulated[CYCLES];
		printf("# %s to %s: %.2f times, and %.2f on the hardware\n", a->name, b->name,
		       emulated, hardware);
		EXPECT_TRUE(fabs(emulated / hardware - 1) <= 0.1);
	}
}

/* Any values in any commands must give a plan, soon, whose spans lie within their operation. */
TEST(random_commands_are_planned)
{
	static const uint16_t operations[] = { OP_CONV,	       OP_DEPTHWISE, OP_POOL,
					       OP_ELEMENTWISE, OP_RESIZE,    OP_DMA_START };
	unsigned int seed = 1;

	for (int round = 0; round < 40; round++) {
		EthosuSetup setup = { .variant = ethosu_find_variant(round % 2 ? "u85" : "u55",
								     256),
				      .slowdown = { 1, 1 },
				      .seed = round };
		uint32_t largest = round < 36 ? 15 : UINT16_MAX, words[256];
		EthosuPlan *plan;

		for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
			uint32_t opcode =
				i % 128 == 127 ?
					operations[rand_r(&seed) % ARRAY_SIZE(operations)] :
					(uint32_t)OP_FIRST_SET + rand_r(&seed) % 0x34;

			words[i] = opcode | (rand_r(&seed) & largest) << 16;
		}
		ethosu_find_system("reference", setup.variant, &setup.system);
		ethosu_fix_routes(&setup);
		plan = ethosu_plan_new(&setup, (const uint8_t *)words, sizeof(words));
		for (const EthosuOperation *op = plan->operations; op <= ethosu_plan_stop(plan);
		     op++)
			for (int phase = 0; phase < PHASE_COUNT; phase++)
				EXPECT_TRUE(op->spans[phase].start <= op->spans[phase].end &&
					    op->spans[phase].end <= op->retired);
		ethosu_plan_free(plan);
	}
}

TEST_HARNESS_MAIN
