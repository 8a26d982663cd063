// SPDX-License-Identifier: MIT
/* The rule for the bound, on counts from the real Ethos-U85 logic on Arm's FPGA. */
#include "array.h"
#include "common/reference_counts.h"
#include "common/simulation.h"
#include "layers/bound/peak_rates.h"
#include "layers/bound/verdict.h"
#include "model/formats/model.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define WEIGHT_BUFFER 3 /* the regions of this test: where weights are copied to */
#define INSIDE 4 /* and where feature maps pass between two operations */

static const struct recording_source fpga = { .product = "u85", .macs_per_cycle = 1024 };

static struct estimate count(const struct reference_counts *table, const char *event)
{
	return (struct estimate){ reference_number(table, event), 0 };
}

static struct role_counts counts_of(const struct reference_counts *table)
{
	struct role_counts counts = { .cycles = count(table, "npu_active") };

	for (enum role role = 0; role < NUM_ROLES; role++)
		counts.of[role] = count(table, role_event(role, "u85"));
	return counts;
}

static struct memory_map map_of(const char *placement)
{
	struct memory_map map = { .bytes_per_beat = 16 };
	bool maps_in_sram = strstr(placement, "maps=SRAM");

	map.memory_of[REGION_WEIGHTS] = strstr(placement, "weights=SRAM") ? MEMORY_SRAM :
									    MEMORY_DRAM;
	map.memory_of[REGION_SCRATCH] = maps_in_sram ? MEMORY_SRAM : MEMORY_DRAM;
	map.memory_of[WEIGHT_BUFFER] = MEMORY_SRAM;
	map.memory_of[INSIDE] = strstr(placement, "inside=SRAM") ? MEMORY_SRAM :
								   map.memory_of[REGION_SCRATCH];
	return map;
}

/* An element-wise operation, which the caller may give weights and MACs. */
static struct operation operation_like(struct ethosu_mon_operation shape, uint64_t input_bytes)
{
	struct operation op = { .public = shape,
				.input_bits = 8,
				.output_bits = 8,
				.stride_y = 1,
				.stride_x = 1,
				.block_height = shape.height,
				.block_width = shape.width };

	op.operands[OPERAND_INPUT] = (struct operand_access){ input_bytes,
							      .region = REGION_SCRATCH };
	op.operands[OPERAND_OUTPUT] = (struct operand_access){
		(uint64_t)shape.height * shape.width * shape.depth, .region = REGION_SCRATCH
	};
	return op;
}

static void add_two_adds(struct demand *demand, struct operation add)
{
	add.operands[OPERAND_INPUT2] = add.operands[OPERAND_INPUT];
	add.operands[OPERAND_OUTPUT].region = INSIDE;
	demand_add(demand, &add);
	add.operands[OPERAND_INPUT].region = INSIDE;
	add.operands[OPERAND_OUTPUT].region = REGION_SCRATCH;
	demand_add(demand, &add);
}

/* From a text such as "conv 24x24x16 to 24x24x96, kernel 1x1". False for a whole network. */
static bool demand_of(const struct reference_counts *table, struct demand *demand)
{
	const char *what = reference_cell(table, "what"), *to = strstr(what, " to "), *from = to;
	struct ethosu_mon_operation shape = { .kernel_height = 1, .kernel_width = 1 };
	struct operation op, copy = { .feeds = OPERAND_WEIGHTS };
	uint32_t height, width;
	uint64_t weights;

	while (from && from > what && from[-1] != ' ')
		from--;
	/* NOLINTNEXTLINE(cert-err34-c) */
	if (!to || sscanf(from, "%ux%ux%u to %ux%ux%u, kernel %ux%u", &height, &width,
			  &shape.input_depth, &shape.height, &shape.width, &shape.depth,
			  &shape.kernel_height, &shape.kernel_width) < 6)
		return false;

	*demand = (struct demand){ 0 };
	op = operation_like(shape, (uint64_t)height * width * shape.input_depth);
	if (strstr(what, "between 2 adds")) {
		add_two_adds(demand, op);
		op.operands[OPERAND_INPUT].region = op.operands[OPERAND_OUTPUT].region = INSIDE;
	}
	op.public.macs = (uint64_t)count(table, "macs").value;
	weights = op.public.macs / ((uint64_t)shape.height * shape.width);
	op.operands[OPERAND_WEIGHTS].bytes = weights;
	if (!weights && strncmp(what, "abs", 3) != 0)
		op.operands[OPERAND_INPUT2] = op.operands[OPERAND_INPUT];
	if (strstr(reference_cell(table, "placement"), "copied_to_SRAM")) {
		op.operands[OPERAND_WEIGHTS].region = copy.operands[OPERAND_OUTPUT].region =
			WEIGHT_BUFFER;
		op.main_copy = &copy;
		op.copied_bytes = weights;
	}
	demand_add(demand, &op);
	return true;
}

FIXTURE(study)
{
	struct reference_counts table;
	struct role_counts counts;
	struct demand demand;
	struct memory_map map;
	struct limit limit;
};

FIXTURE_SETUP(study)
{
	if (!reference_open(&self->table))
		SKIP(return, "MODELS_DIR does not have reference/ beside it");
}

FIXTURE_TEARDOWN(study)
{
	reference_close(&self->table);
}

/* Judges the next row that is of single operators. */
static bool next_case(FIXTURE_DATA(study) * self)
{
	struct reference_counts *table = &self->table;

	do {
		if (!reference_next_row(table))
			return false;
	} while (!demand_of(table, &self->demand));
	self->counts = counts_of(table);
	self->map = map_of(reference_cell(table, "placement"));
	self->limit = find_limit(&self->counts, &self->demand, &self->map);
	return true;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool contradicts(const struct limit *limit, const char *finding)
{
	bool on_memory = is_memory_bound(limit->bound);

	if (starts_with(finding, "DRAM"))
		return limit->bound && limit->bound != BOUND_DRAM;
	if (starts_with(finding, "the MAC array"))
		return limit->bound && limit->bound != BOUND_MAC;
	if (starts_with(finding, "not DRAM"))
		return limit->bound == BOUND_DRAM;
	if (starts_with(finding, "not the MAC array"))
		return limit->bound == BOUND_MAC;
	if (starts_with(finding, "not the weights"))
		return limit->bound == BOUND_DECODER ||
		       (on_memory && limit->stall == STALL_WEIGHTS);
	if (starts_with(finding, "not input reads"))
		return on_memory && limit->stall == STALL_INPUT;
	/* Any other wording must be added above. A partial cause rules nothing out. */
	return *finding && !starts_with(finding, "partly");
}

static bool has_every_count(const struct role_counts *counts)
{
	for (enum role role = 0; role < ROLE_READ_BEATS; role++)
		if (isnan(counts->of[role].value))
			return false;
	return true;
}

TEST_F(study, no_finding_is_contradicted_and_full_counts_always_name_a_bound)
{
	size_t findings = 0;

	while (next_case(self)) {
		const char *finding = reference_cell(&self->table, "finding");

		EXPECT_FALSE(contradicts(&self->limit, finding))
		TH_LOG("%s: %s", reference_cell(&self->table, "case"), finding);
		if (has_every_count(&self->counts))
			EXPECT_NE(BOUND_UNKNOWN, self->limit.bound);
		findings += *finding && self->limit.bound;
	}
	EXPECT_GE(findings, 15U);
}

TEST_F(study, the_operand_is_named)
{
	static const struct {
		const char *name;
		enum stall stall;
	} cases[] = {
		{ "conv_base", STALL_OUTPUT }, { "conv_c200", STALL_INPUT },
		{ "add_h72", STALL_INPUT },    { "conv_c276_sram_slow", STALL_WEIGHTS },
		{ "fc_base", STALL_WEIGHTS },  { "single_f1_cin16", STALL_OUTPUT },
	};
	size_t found = 0;

	while (next_case(self)) {
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
			if (strcmp(cases[i].name, reference_cell(&self->table, "case")) != 0)
				continue;
			EXPECT_EQ(BOUND_DRAM, self->limit.bound);
			EXPECT_EQ(cases[i].stall, self->limit.stall);
			found++;
		}
	}
	EXPECT_EQ(ARRAY_SIZE(cases), found);
}

TEST_F(study, four_events_give_the_same_bound_or_none)
{
	size_t same = 0;

	while (next_case(self)) {
		struct limit limit;

		for (enum role role = ROLE_WAIT_INPUT + 1; role < NUM_ROLES; role++)
			self->counts.of[role].value = NAN;
		limit = find_limit(&self->counts, &self->demand, &self->map);
		if (limit.bound)
			EXPECT_EQ(self->limit.bound, limit.bound);
		same += limit.bound != BOUND_UNKNOWN;
	}
	EXPECT_GE(same, 15U);
}

TEST_F(study, an_element_wise_operator_is_never_bound_by_the_array)
{
	size_t found = 0;

	while (next_case(self)) {
		if (self->demand.num_array_ops)
			continue;
		/* As when the convolution before it is still running. */
		self->counts.of[ROLE_MAC_ACTIVE] = self->counts.cycles;
		EXPECT_EQ(BOUND_DRAM, find_limit(&self->counts, &self->demand, &self->map).bound);
		found++;
	}
	EXPECT_GT(found, 0U);
}

TEST(a_depthwise_layer_reaches_an_eighth_of_u85s_array)
{
	struct operation op = { .public = { .kind = ETHOSU_MON_OPERATION_DEPTHWISE,
					    .height = 56,
					    .width = 56,
					    .kernel_height = 3,
					    .kernel_width = 3,
					    .macs = 4064256 } };

	/* The hardware's mac_active for these MACs. */
	EXPECT_EQ(31752, lround((double)op.public.macs / peak_mac_rate(&fpga, &op)));
}

TEST(a_port_that_reaches_both_memories_is_divided)
{
	struct memory_map map = { .ports_known = true, .behind = { MEMORY_UNKNOWN, MEMORY_DRAM } };
	const double moved[NUM_PORTS] = { 5000, 700 };
	struct demand demand = { .num_ops = 1 };

	/* As on RZ/G3E. The input is read four times. */
	map.port_of[REGION_WEIGHTS] = 1;
	map.memory_of[REGION_WEIGHTS] = map.memory_of[REGION_SCRATCH] = MEMORY_DRAM;
	map.memory_of[REGION_FAST_SCRATCH] = MEMORY_SRAM;
	demand.bytes[FLOW_ARRAY_INPUT][REGION_SCRATCH] = 1000;
	demand.bytes[FLOW_OUTPUT][REGION_FAST_SCRATCH] = 1000;
	EXPECT_EQ(4700, lround(bytes_in_memory(moved, &demand, &map, MEMORY_DRAM)));
	EXPECT_EQ(1000, lround(bytes_in_memory(moved, &demand, &map, MEMORY_SRAM)));
}

TEST(a_regioncfg_of_0_is_a_value)
{
	struct recording_source npu = { .product = "u65", .bytes_per_beat = 16 };
	struct role_counts total = { .of[ROLE_READ_BEATS + 1].value = 1e9 };
	const struct network no_fast_scratch = { 0 };
	const uint32_t zero = 0;
	const bool ran = true;

	EXPECT_EQ(1, map_memory(&npu, &no_fast_scratch, &ran, NULL, &total).port_of[0]);
	EXPECT_EQ(0, map_memory(&npu, &no_fast_scratch, &ran, &zero, &total).port_of[0]);
	npu.product = "u85";
	EXPECT_FALSE(map_memory(&npu, &no_fast_scratch, &ran, NULL, &total).sram_is_slow);
	EXPECT_TRUE(map_memory(&npu, &no_fast_scratch, &ran, &zero, &total).sram_is_slow);
}

TEST(a_fast_scratch_that_is_not_on_u85s_sram_port_is_not_sram)
{
	struct recording_source npu = { .product = "u85",
					.bytes_per_beat = 16,
					.sram_bytes = 1 << 20 };
	struct role_counts total = { .of[ROLE_READ_BEATS + 1].value = 1e9 };
	struct network network = { 0 };
	const bool ran = true;

	add_demo_stream(&network, 50000);
	EXPECT_EQ(MEMORY_DRAM,
		  map_memory(&npu, &network, &ran, NULL, &total).memory_of[REGION_FAST_SCRATCH]);
	total.of[ROLE_READ_BEATS].value = 1e9;
	EXPECT_EQ(MEMORY_SRAM,
		  map_memory(&npu, &network, &ran, NULL, &total).memory_of[REGION_FAST_SCRATCH]);
	network_free(&network);
}

TEST(one_sample_supports_no_verdict)
{
	const struct judged_layer layer = { .share = 1, .limit.bound = BOUND_DRAM };
	struct verdict_input input = { .npu = &fpga,
				       .map = &(struct memory_map){ 0 },
				       .layers = &layer,
				       .num_layers = 1,
				       .total.cycles.value = 1000,
				       .samples = 1 };
	struct verdict verdict;

	ASSERT_EQ(0, verdict_reach(&verdict, &input));
	EXPECT_EQ(BOUND_UNKNOWN, verdict.bound);
	EXPECT_GT(verdict.frames_needed, 0U);
	verdict_free(&verdict);

	input.samples = 100;
	ASSERT_EQ(0, verdict_reach(&verdict, &input));
	EXPECT_EQ(BOUND_DRAM, verdict.bound);
	verdict_free(&verdict);
}

TEST_HARNESS_MAIN
