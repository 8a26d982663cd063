// SPDX-License-Identifier: MIT
/* The rules that need no real timing. selftests/profile_advice.sh holds the others to the truth. */
#include <math.h>

#include "advice/advice.h"
#include "advice/advice_rule.h"
#include "common/profile_helpers.h"
#include "array.h"
#include "model/load.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

FIXTURE(model)
{
	struct network network;
	struct simulation simulation;
	struct profile profile;
	struct advice_list advice;
};

FIXTURE_SETUP(model)
{
	add_demo_stream(&self->network, 50000);
	self->simulation.network = &self->network;
	self->simulation.inferences = 2000;
}

FIXTURE_TEARDOWN(model)
{
	advice_list_free(&self->advice);
	profile_free(&self->profile);
	network_free(&self->network);
}

static const struct advice *advice_for(FIXTURE_DATA(model) * self, const char *id)
{
	advice_list_free(&self->advice);
	profile_free(&self->profile);
	if (*profile_simulation(&self->profile, &self->simulation) ||
	    advise(&self->profile, &self->advice))
		abort();
	for (size_t i = 0; i < self->advice.count; i++)
		if (!strcmp(self->advice.items[i].id, id))
			return &self->advice.items[i];
	return NULL;
}

static const struct advice *advice_about(FIXTURE_DATA(model) * self, const char *words)
{
	advice_for(self, "");
	for (size_t i = 0; i < self->advice.count; i++)
		if (strstr(self->advice.items[i].title, words))
			return &self->advice.items[i];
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

TEST_F(model, any_type_that_takes_long_is_named_as_the_model_names_it)
{
	const struct advice *item;

	name_operation(&self->network, 0, "HardSwish");
	EXPECT_EQ(NULL, advice_about(self, "HARD_SWISH"));

	self->simulation.slowdown = 50;
	item = advice_about(self, "One HARD_SWISH operator takes");
	ASSERT_NE(NULL, item);
	EXPECT_EQ(0U, item->layers[0]);
	EXPECT_TRUE(isnan(item->saves_at_most));

	name_operation(&self->network, 0, "NoSuchThing");
	EXPECT_NE(NULL, advice_about(self, "One NoSuchThing operator takes"));
}

TEST_F(model, only_a_softmax_that_makes_an_output_can_go)
{
	struct network *network = &self->network;

	network_free(network);
	ASSERT_EQ(0, network_load(network, "tests/selftests/models/pad_vela.tflite",
				  &(struct vela_files){ 0 }, NULL, NULL));
	layer_set_text(&network->layers[1].operator_name, "Softmax");
	EXPECT_EQ(NULL, advice_for(self, "softmax"));
	layer_set_text(&network->layers[2].operator_name, "Softmax");
	ASSERT_NE(NULL, advice_for(self, "softmax"));
	EXPECT_EQ(1U, advice_for(self, "softmax")->num_layers);
}

TEST(an_sram_that_is_external_memory_is_not_advised)
{
	const struct model_facts facts = { .kind = MODEL_VELA,
					   .build.memory_mode = MEMORY_MODE_SHARED_SRAM };
	struct profile profile = { 0 };
	const struct evidence evidence = { .profile = &profile, .facts = &facts };

	EXPECT_TRUE(leaves_sram_unused(&evidence));
	profile.memory.sram_is_slow = true;
	EXPECT_FALSE(leaves_sram_unused(&evidence));
}

TEST_F(model, a_clock_far_below_the_plan_is_said)
{
	self->network.facts.build.clock_hz = 1000000000;
	self->simulation.clock_hz = 800000000;
	EXPECT_EQ(NULL, advice_for(self, "clock"));
	self->simulation.clock_hz = 500000000;
	EXPECT_NE(NULL, advice_for(self, "clock"));
}

/* The command for a build that needs more SRAM than there is, or "none". */
static const char *command_for(FIXTURE_DATA(model) * self, const char *product)
{
	struct profile *profile = &self->profile;
	static struct recording_source npu;

	advice_for(self, "");
	advice_list_free(&self->advice);
	npu = *profile->breakdown.npu;
	npu.product = product;
	npu.sram_bytes = profile->memory.sram_bytes = 16;
	profile->breakdown.npu = &npu;
	if (advise(profile, &self->advice) || !self->advice.count)
		return "no advice";
	return self->advice.items[0].command ?: "none";
}

TEST_F(model, a_command_runs_as_it_is_or_is_not_given)
{
	struct model_facts *facts = &self->network.facts;

	facts->kind = MODEL_VELA;
	facts->build.cop2 = true;
	facts->build.system_config = strdup("RZG3E_DIRECT_DRIVE");
	rename_model(&self->network, "-it's $(x)_vela.tflite");
	EXPECT_STREQ("vela './-it'\\''s $(x).tflite' --accelerator-config ethos-u55-256 "
		     "--config Arm/vela.ini --system-config Ethos_U65_High_End "
		     "--memory-mode Dedicated_Sram --arena-cache-size 16 "
		     "--optimise Performance --cop-format COP2 " VELA_FLAGS,
		     command_for(self, "u55"));

	facts->build.old_compiler = true;
	EXPECT_EQ(NULL, strstr(command_for(self, "u65"), "--config "));

	rename_model(&self->network, "renamed.tflite");
	EXPECT_STREQ("none", command_for(self, "u65"));

	facts->kind = MODEL_EXECUTORCH;
	facts->build.old_compiler = false;
	EXPECT_NE(NULL, strstr(command_for(self, "u65"), "EthosUCompileSpec(\"ethos-u65-256\""));
}

TEST_HARNESS_MAIN
