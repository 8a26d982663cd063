// SPDX-License-Identifier: MIT
/* The rules that need no real timing. selftests/profile_advice.sh holds the others to the truth. */
#include <math.h>

#include "common/profile_helpers.h"
#include "array.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

FIXTURE(model)
{
	struct network network;
	struct simulation simulation;
	struct profile profile;
};

FIXTURE_SETUP(model)
{
	add_demo_stream(&self->network, 50000);
	self->simulation.network = &self->network;
	self->simulation.inferences = 2000;
}

FIXTURE_TEARDOWN(model)
{
	profile_free(&self->profile);
	network_free(&self->network);
}

static const struct advice *advice_for(FIXTURE_DATA(model) * self, const char *id)
{
	profile_free(&self->profile);
	if (*profile_simulation(&self->profile, &self->simulation))
		abort();
	for (size_t i = 0; i < self->profile.advice.count; i++)
		if (!strcmp(self->profile.advice.items[i].id, id))
			return &self->profile.advice.items[i];
	return NULL;
}

static void name_operation(struct network *network, size_t op, const char *operator_name)
{
	const struct layer layer = { (char *)operator_name, NULL, NULL, -1, { 1, 1, 1 }, NAN };

	network->streams[0].layer_of[op] = network_add_layer(network, &layer);
	network->named = true;
}

static void rename_model(struct network *network, const char *name)
{
	free(network->model_name);
	network->model_name = strdup(name);
}

TEST_F(model, costly_operators_save_their_time_and_the_largest_is_first)
{
	static const struct {
		size_t op;
		const char *operator_name, *id;
	} cases[] = {
		{ 3, "RESIZE_BILINEAR", "resize" },
		{ 4, "Mean", "mean" },
		{ 8, "Softmax", "softmax" },
	};
	const struct advice_list *list = &self->profile.advice;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		name_operation(&self->network, cases[i].op, cases[i].operator_name);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct advice *item = advice_for(self, cases[i].id);

		ASSERT_NE(NULL, item);
		ASSERT_EQ(1U, item->num_layers);
		EXPECT_EQ(cases[i].op, item->layers[0]);
		/* The driver's time is in a frame too. */
		EXPECT_TRUE(fabs(item->saves_at_most * (self->profile.total.cycles.value + 10000) -
				 simulated_cycles(&self->simulation, 0, cases[i].op)) < 150);
	}
	for (size_t i = 1; i < list->count; i++)
		EXPECT_FALSE(list->items[i].saves_at_most > list->items[i - 1].saves_at_most);
}

TEST_F(model, a_saving_below_two_percent_is_not_said)
{
	name_operation(&self->network, 0, "Transpose");
	EXPECT_EQ(NULL, advice_for(self, "transpose"));
	self->simulation.slowdown = 9;
	EXPECT_NE(NULL, advice_for(self, "transpose"));
}

TEST_F(model, a_softmax_that_is_not_last_is_needed)
{
	name_operation(&self->network, 3, "Softmax");
	EXPECT_EQ(NULL, advice_for(self, "softmax"));
}

TEST_F(model, a_clock_below_the_plan_is_said)
{
	self->network.facts.build.clock_hz = 1000000000;
	EXPECT_EQ(NULL, advice_for(self, "clock"));
	self->simulation.clock_hz = 800000000;
	EXPECT_NE(NULL, advice_for(self, "clock"));
}

TEST_F(model, the_command_suits_the_runtime_and_quotes_the_name)
{
	struct model_facts *facts = &self->network.facts;
	const struct advice *item;

	facts->kind = MODEL_VELA;
	facts->build.memory_mode = MEMORY_MODE_SHARED_SRAM;
	facts->build.cop2 = true;
	rename_model(&self->network, "-it's $(x)_vela.tflite");
	item = advice_for(self, "memory_mode");
	ASSERT_NE(NULL, item);
	EXPECT_STREQ("vela ./'-it'\\''s $(x).tflite' --accelerator-config ethos-u65-256 "
		     "--config Arm/vela.ini --system-config Ethos_U65_High_End "
		     "--memory-mode Dedicated_Sram --arena-cache-size SRAM_BYTES "
		     "--optimise Performance --cop-format COP2 " VELA_FLAGS,
		     item->command);

	facts->kind = MODEL_EXECUTORCH;
	item = advice_for(self, "memory_mode");
	ASSERT_NE(NULL, item);
	EXPECT_NE(NULL, strstr(item->command, "EthosUCompileSpec(\"ethos-u65-256\""));
}

TEST_HARNESS_MAIN
