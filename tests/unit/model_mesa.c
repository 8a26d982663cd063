// SPDX-License-Identifier: MIT
/* Plain models and the streams that Mesa makes of them. system/real_application.sh has the real Mesa. */
#include "model/formats/builtins.h"

#include "common/model_fixture.h"

#define BUILTIN_LOGISTIC 14

#define CONV(depth, input_depth, kernel) \
	{ ETHOSU_MON_OPERATION_CONV, 8, 8, depth, input_depth, kernel, kernel }
#define COPY(depth) { ETHOSU_MON_OPERATION_POOL, 8, 8, depth, depth, 1, 1 }
#define ADD(depth) { ETHOSU_MON_OPERATION_ELEMENTWISE, 8, 8, depth, depth, 1, 1 }
#define ADD_STREAM(network, ...)                                      \
	add_test_stream(network, (struct signature[]){ __VA_ARGS__ }, \
			sizeof((struct signature[]){ __VA_ARGS__ }) / sizeof(struct signature))

/* op2 waits for the CPU, so its twin op3 runs before it. op6 looks like them, but Mesa refuses it. */
static const struct test_operator branches[] = {
	{ BUILTIN_CONV_2D, { 0 }, .kernel = 3 },
	{ BUILTIN_LOGISTIC, { 1 }, .depth = 4 },
	{ BUILTIN_CONV_2D, { 2 }, .depth = 16 },
	{ BUILTIN_CONV_2D, { 1 }, .depth = 16 },
	{ BUILTIN_PAD, { 1 }, .side = 10 },
	{ BUILTIN_CONV_2D, { 5 }, .depth = 8, .kernel = 3 },
	{ BUILTIN_CONV_2D, { 0 }, .depth = 16, .relu6 = true },
	{ BUILTIN_CONCATENATION, { 3, 6 }, .depth = 24 },
	{ BUILTIN_CONV_2D, { 8 }, .kernel = 3, .dilation = 2 },
};

static int match(FIXTURE_DATA(loader) * self, const struct test_operator *ops, size_t count)
{
	int ret = load(self,
		       save_bytes("plain.tflite", make_tflite(ops, count, "MLIR Converted.")));

	return ret ? ret : network_adopt_streams(&self->network, &self->other, &self->error);
}

/* The name of each operation's layer, with a bar between jobs. */
static const char *list_names(const struct network *network)
{
	static char text[256];

	*text = '\0';
	for (size_t i = 0; i < network->num_streams; i++) {
		for (size_t op = 0; op < network->streams[i].num_ops; op++) {
			uint32_t layer = network->streams[i].layer_of[op];

			snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s",
				 op ? " " :
				 i  ? " | " :
				      "",
				 layer == NO_LAYER ? "-" : network->layers[layer].name);
		}
	}
	return text;
}

static void add_branch_streams(struct network *captured)
{
	ADD_STREAM(captured, CONV(4, 4, 3), CONV(16, 4, 1), CONV(8, 4, 3));
	ADD_STREAM(captured, CONV(16, 4, 1), COPY(8), COPY(16));
}

TEST_F(loader, operators_are_named_in_the_order_in_which_they_run)
{
	ADD_STREAM(&self->other, ADD(4));
	add_branch_streams(&self->other);
	ASSERT_EQ(0, match(self, branches, ARRAY_SIZE(branches)));
	EXPECT_EQ(0U, self->network.facts.num_warnings);
	EXPECT_STREQ("op0 op3 op5 | op2 op7 op7", list_names(&self->network));
	EXPECT_STREQ("1:LOGISTIC:mesa_operator 1:CONV_2D:mesa_relu6 2:CONV_2D:mesa_dilation",
		     list_cpu_operators(&self->network, 9));
	EXPECT_EQ(3U, self->network.num_cpu_operators);
	ASSERT_EQ(5U, self->network.num_layers);
	EXPECT_STREQ("PAD", self->network.layers[2].fused);
	EXPECT_EQ(24U, self->network.layers[4].shape.depth);
	EXPECT_EQ(7, self->network.layers[4].source_index);
}

TEST_F(loader, a_copy_of_the_facts_is_enough_to_match)
{
	uint8_t *bytes;
	size_t size;

	ASSERT_EQ(0, match(self, branches, ARRAY_SIZE(branches)));
	EXPECT_EQ(ARRAY_SIZE(branches), self->network.facts.num_cpu_operators);
	ASSERT_EQ(0, facts_encode(&self->network.facts, &bytes, &size, NULL));
	network_free(&self->network);
	ASSERT_EQ(0, facts_decode(&self->network.facts, bytes, size, NULL));
	free(bytes);

	add_branch_streams(&self->other);
	ASSERT_EQ(0, network_adopt_streams(&self->network, &self->other, NULL));
	EXPECT_STREQ("op0 op3 op5 | op2 op7 op7", list_names(&self->network));
}

TEST_F(loader, one_captured_stream_serves_two_equal_jobs)
{
	const struct test_operator ops[] = {
		{ BUILTIN_LOGISTIC, { 0 }, .depth = 4 },     { BUILTIN_ADD, { 1, 1 }, .depth = 4 },
		{ BUILTIN_LOGISTIC, { 2 }, .depth = 4 },     { BUILTIN_ADD, { 3, 3 }, .depth = 4 },
		{ BUILTIN_ADD, { 4, 4 }, .is_float = true },
	};

	ADD_STREAM(&self->other, ADD(4));
	ASSERT_EQ(0, match(self, ops, ARRAY_SIZE(ops)));
	EXPECT_STREQ("op1 | op3", list_names(&self->network));
	EXPECT_STREQ("0:LOGISTIC:mesa_operator 1:LOGISTIC:mesa_operator 2:ADD:float",
		     list_cpu_operators(&self->network, 9));
}

TEST_F(loader, another_version_of_mesa_gets_only_the_names_that_are_certain)
{
	/* It takes every operator. Nothing shows which of the three twins is which. */
	ADD_STREAM(&self->other, CONV(4, 4, 3), COPY(4), CONV(16, 4, 1), CONV(16, 4, 1),
		   CONV(8, 4, 3), CONV(16, 4, 1), COPY(8), COPY(16), CONV(4, 24, 3));
	ASSERT_EQ(0, match(self, branches, ARRAY_SIZE(branches)));
	EXPECT_STREQ("op0 - - - op5 - - - op8", list_names(&self->network));
	EXPECT_HAS(only_warning(&self->network), "the CPU operators are not known");
	EXPECT_EQ(0U, self->network.facts.num_cpu_operators);
}

TEST_F(loader, twins_that_depend_on_each_other_keep_their_order)
{
	const struct test_operator ops[] = {
		{ BUILTIN_CONV_2D, { 0 }, .depth = 4 },
		{ BUILTIN_LOGISTIC, { 1 }, .depth = 4 },
		{ BUILTIN_CONV_2D, { 2 }, .depth = 4 },
	};

	ADD_STREAM(&self->other, CONV(4, 4, 1), COPY(4), CONV(4, 4, 1));
	ASSERT_EQ(0, match(self, ops, ARRAY_SIZE(ops)));
	EXPECT_STREQ("op0 - op2", list_names(&self->network));
}

TEST_F(loader, another_model_gets_no_stream)
{
	ADD_STREAM(&self->other, CONV(4, 4, 3), CONV(32, 4, 1), CONV(8, 32, 3));
	ASSERT_EQ(0, match(self, branches, ARRAY_SIZE(branches)));
	EXPECT_EQ(0U, self->network.num_streams);
	EXPECT_HAS(only_warning(&self->network), "No command stream matches plain.tflite");
}

TEST_F(loader, the_plain_movenet_is_nine_jobs_and_63_cpu_operators)
{
	const struct model_facts *facts = &self->network.facts;
	size_t on_cpu = 0;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path("plain/movenet_single_pose_lightning_ptq.tflite")));
	EXPECT_EQ(MODEL_PLAIN, facts->kind);
	EXPECT_EQ(9U, facts->num_mesa_jobs);
	for (size_t i = 0; i < facts->num_steps; i++)
		on_cpu += !facts->steps[i].on_npu;
	EXPECT_EQ(63U, on_cpu);
}

TEST_HARNESS_MAIN
