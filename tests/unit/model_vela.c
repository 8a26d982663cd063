// SPDX-License-Identifier: MIT
/* What Vela's files say about a model: CPU operators, options, and layers from every version. */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "model/formats/builtins.h"
#include "model/number.h"
#include "model/pairing.h"

#include "common/model_fixture.h"

#define KWS "vela3/u65-256/kws_ref_model"
#define KWS_SUMMARY KWS "_summary_Ethos_U65_High_End.csv"
#define MOVENET_3 "cases/empty-streams/movenet_single_pose_lightning_ptq_vela.tflite"
#define MOVENET_5 "vela5/u65-256/movenet_single_pose_lightning_ptq_vela.tflite"
#define FIRST_CYCLES "16725.333333333332,"

/* Copies the keyword model and its files, as "m". */
static void copy_kws(void)
{
	save_copy("m_vela.tflite", real_path(KWS "_vela.tflite"), NULL, NULL);
	save_copy("m_debug.xml", real_path(KWS "_debug.xml"), NULL, NULL);
	save_copy("m_per-layer.csv", real_path(KWS "_per-layer.csv"), NULL, NULL);
	save_copy("m_summary_a.csv", real_path(KWS_SUMMARY), NULL, NULL);
}

static int load_copy(FIXTURE_DATA(loader) * self)
{
	return load(self, scratch_path("m_vela.tflite"));
}

TEST_F(loader, nxps_movenet_has_empty_streams_and_41_cpu_operators)
{
	const struct model_facts *facts = &self->network.facts;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path(MOVENET_3)));
	EXPECT_EQ(0U, facts->num_warnings);
	ASSERT_EQ(13U, self->network.num_streams);
	EXPECT_EQ(0U, ethosu_mon_stream_get_num_operations(self->network.streams[7].decoded));
	ASSERT_EQ(106U, self->network.num_layers);
	EXPECT_STREQ("kpt_offset_0/separable_conv2d_6/separable_conv2d/depthwise1",
		     self->network.layers[self->network.streams[2].layer_of[0]].name);
	/* As under NXP's real delegate, which runs the file's operator 38 third. */
	EXPECT_EQ(9U, self->network.streams[1].place_in_file);
	EXPECT_EQ(38U, self->network.streams[2].place_in_file);
	EXPECT_EQ(12U, self->network.streams[3].place_in_file);

	ASSERT_EQ(41U, facts->num_cpu_operators);
	EXPECT_STREQ(
		"0:CAST:needs_u85 0:QUANTIZE:conversion 3:ARG_MAX:arg_max 3:FLOOR_DIV:unsupported 3:MUL:unquantised",
		list_cpu_operators(&self->network, 5));
	EXPECT_EQ(13U, facts->cpu_operators[40].jobs_before);
	EXPECT_STREQ("1x1x17x3", facts->cpu_operators[40].shape);
	EXPECT_STREQ("StatefulPartitionedCall:0", facts->cpu_operators[40].name);
}

TEST_F(loader, operations_that_vela_adds_belong_to_the_users_operator)
{
	const struct network *network = &self->network;

	/* NXP's Vela ends a PAD with an Add that has no source. */
	ASSERT_EQ(0, load(self, "tests/selftests/models/pad_vela.tflite"));
	ASSERT_EQ(3U, network->num_layers);
	EXPECT_STREQ("Pad", network->layers[1].operator_name);

	/* Vela 5 lists only the last operation of each transposition. */
	ASSERT_EQ(0, load(self, "tests/selftests/models/vela5/transpose_vela.tflite"));
	EXPECT_EQ(0U, network->facts.num_warnings);
	ASSERT_EQ(5U, network->num_layers);
	EXPECT_STREQ("to_nchw", network->layers[network->streams[0].layer_of[1]].name);
}

TEST_F(loader, root_reads_no_file_that_a_third_user_has_put_beside_a_model)
{
	const char *database = save_copy("m_debug.xml", "tests/selftests/models/pad_debug.xml",
					 NULL, NULL);
	const char *model = save_copy("m_vela.tflite", "tests/selftests/models/pad_vela.tflite",
				      NULL, NULL);

	if (geteuid() != 0 || chown(database, 1234, 0))
		SKIP(return, "it cannot give a file away");
	ASSERT_EQ(0, load(self, model));
	EXPECT_FALSE(self->network.named);
	ASSERT_EQ(0, chown(model, 1234, 0));
	ASSERT_EQ(0, load(self, model));
	EXPECT_TRUE(self->network.named);
}

TEST_F(loader, reasons_are_those_that_vela_printed)
{
	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path("cases/transpose-conv/tconv_stride3_vela.tflite")));
	EXPECT_STREQ("0:TRANSPOSE_CONV:stride", list_cpu_operators(&self->network, 9));
	ASSERT_EQ(0, load(self, real_path("cases/dynamic-shape/nms_model_vela.tflite")));
	EXPECT_STREQ("0:STRIDED_SLICE:dynamic_shape 0:STRIDED_SLICE:dynamic_shape "
		     "0:STRIDED_SLICE:dynamic_shape 0:NON_MAX_SUPPRESSION_V5:unsupported",
		     list_cpu_operators(&self->network, 4));
}

TEST_F(loader, a_model_that_never_reaches_the_npu_lists_its_operators)
{
	struct ethosu_mon_model *model;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, network_load(&self->network,
				  real_path("cases/all-on-cpu/kws_float32_vela.tflite"),
				  &self->files, &model, NULL));
	EXPECT_EQ(NULL, model);
	EXPECT_EQ(MODEL_VELA, self->network.facts.kind);
	EXPECT_EQ(0U, self->network.facts.num_warnings);
	EXPECT_EQ(13U, self->network.num_cpu_operators);
	EXPECT_STREQ("0:CONV_2D:float 0:DEPTHWISE_CONV_2D:float",
		     list_cpu_operators(&self->network, 2));
	EXPECT_STREQ("ethos-u65-256", self->network.facts.build.accelerator);
}

TEST_F(loader, a_table_whose_rows_were_sorted_gives_no_wrong_names)
{
	const char *table = "vela3/u65-256/ad01_int8_per-layer.csv";

	NEED_REAL_MODELS();
	/* All ten rows have the same operator. These two edits keep the sum of their MACs. */
	save_copy("half.csv", real_path(table), ",81920,", ",16385,");
	self->files.per_layer = save_copy("sorted.csv", scratch_path("half.csv"), ",16384,",
					  ",81919,");
	EXPECT_EQ(-EBADMSG, load(self, real_path("vela3/u65-256/ad01_int8_vela.tflite")));
	EXPECT_HAS(self->error.message, "do not sort");
}

TEST_F(loader, reasons_follow_the_version_of_vela)
{
	const struct test_operator ops[] = {
		{ BUILTIN_CONV_2D, .stride = 4 },
		{ BUILTIN_AVERAGE_POOL_2D, .kernel = 9 },
		{ BUILTIN_RESIZE_BILINEAR, .side = 24 },
		{ BUILTIN_RESIZE_NEAREST_NEIGHBOR, .side = 32 },
		{ .builtin = 100 },
		{ .builtin = 999 },
	};

	ASSERT_EQ(0, load(self, save_bytes("m", make_tflite(ops, 6, "Vela 3.10.0 Optimised"))));
	EXPECT_STREQ(
		"0:CONV_2D:stride 0:AVERAGE_POOL_2D:pool_kernel 0:RESIZE_BILINEAR:resize "
		"0:RESIZE_NEAREST_NEIGHBOR: 0:MIRROR_PAD:unsupported 0:BUILTIN_999:unsupported",
		list_cpu_operators(&self->network, 6));
	ASSERT_EQ(0, load(self, save_bytes("m", make_tflite(ops + 4, 1, "Vela Optimised"))));
	/* The amounts of its padding are not constant in this file. */
	EXPECT_STREQ("0:MIRROR_PAD:not_constant", list_cpu_operators(&self->network, 1));
}

TEST_F(loader, the_summary_gives_options_and_plan)
{
	const struct build *build = &self->network.facts.build;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self,
			  real_path("options/cache-16k/mobilenet_v1_0.25_128_quant_vela.tflite")));
	EXPECT_STREQ("3.10", build->vela_version);
	EXPECT_STREQ("internal-default", build->memory_mode_name);
	EXPECT_EQ(MEMORY_MODE_DEDICATED_SRAM, build->memory_mode);
	EXPECT_EQ(16384U, build->arena_cache_bytes);
	EXPECT_EQ(16384U, build->fast_scratch_bytes);
	EXPECT_EQ(3750000000U, build->plan[PLAN_DRAM].bytes_per_s);
	EXPECT_EQ(195561U, build->plan[PLAN_DRAM].feature_write_bytes);
	EXPECT_EQ(655207U, build->total_cycles);

	ASSERT_EQ(0, load(self,
			  real_path("vela5/u55-256-cop2/mobilenet_v2_1.0_224_quant_vela.tflite")));
	EXPECT_STREQ("Ethos_U55_High_End_Embedded", build->system_config);
	EXPECT_EQ(MEMORY_MODE_SHARED_SRAM, build->memory_mode);
	EXPECT_EQ(ARENA_CACHE_UNLIMITED, build->arena_cache_bytes);
	EXPECT_EQ(500000000U, build->clock_hz);
	EXPECT_EQ(PLAN_OFF_CHIP_FLASH, build->weights_in);
	EXPECT_EQ(500000000U, build->plan[PLAN_OFF_CHIP_FLASH].bytes_per_s);
	EXPECT_EQ(3099968U, build->plan[PLAN_OFF_CHIP_FLASH].total_bytes);
	EXPECT_TRUE(build->cop2 && build->separate_io_regions);
}

TEST_F(loader, older_versions_pair_with_3_10)
{
	/* The summaries of 3.3 and 3.5 have a column too many in their header. */
	static const struct {
		const char *path;
		uint64_t total_cycles, dram_bytes;
		size_t warnings;
	} versions[] = {
		{ "older/vela3.1/kws_ref_model_vela.tflite", 49005, 108940, 0 },
		{ "older/vela3.3/kws_ref_model_vela.tflite", 68010, 108940, 0 },
		{ "older/vela3.5/kws_ref_model_vela.tflite", 70855, 108124, 1 },
		{ "older/vela3.7/kws_ref_model_vela.tflite", 69348, 106264, 0 },
	};
	const uint32_t expected[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11 };
	struct network *network = &self->network;
	uint32_t partner[11];

	NEED_REAL_MODELS();
	ASSERT_EQ(0, network_load(&self->other, real_path(KWS "_vela.tflite"), &self->files, NULL,
				  NULL));
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		ASSERT_EQ(0, load(self, real_path(versions[i].path)));
		EXPECT_STREQ("ethos-u65-256", network->facts.build.accelerator);
		EXPECT_EQ(versions[i].total_cycles, network->facts.build.total_cycles);
		EXPECT_EQ(versions[i].dram_bytes, network->facts.build.plan[PLAN_DRAM].total_bytes);
		EXPECT_EQ(versions[i].warnings, network->facts.num_warnings);
		EXPECT_STREQ("1:AVERAGE_POOL_2D:stride", list_cpu_operators(network, 9));
		ASSERT_EQ(11U, network->num_layers);
		EXPECT_EQ(12, network->layers[10].source_index);

		/* The second round has the indexes that release 0.1 recorded. */
		for (int round = 0; round < 2; round++) {
			ASSERT_EQ(0, network_pair_layers(network, &self->other, partner, NULL));
			EXPECT_EQ(0, memcmp(expected, partner, sizeof(partner)));
			for (size_t layer = 0; layer < 11; layer++)
				network->layers[layer].source_index++;
		}
	}
}

TEST_F(loader, layers_that_two_versions_number_differently_are_never_mixed_up)
{
	uint32_t by_name[106], unnamed[106];
	size_t pairs = 0, unnamed_pairs = 0;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path(MOVENET_3)));
	ASSERT_EQ(0, network_load(&self->other, real_path(MOVENET_5), &self->files, NULL, NULL));
	ASSERT_EQ(106U, self->network.num_layers);
	ASSERT_EQ(0, network_pair_layers(&self->network, &self->other, by_name, NULL));
	for (size_t i = 0; i < 106; i++) {
		pairs += by_name[i] != NO_LAYER;
		layer_set_text(&self->network.layers[i].name, NULL);
	}
	ASSERT_EQ(0, network_pair_layers(&self->network, &self->other, unnamed, NULL));
	for (size_t i = 0; i < 106; i++) {
		unnamed_pairs += unnamed[i] != NO_LAYER;
		if (unnamed[i] != NO_LAYER && by_name[i] != NO_LAYER)
			EXPECT_EQ(by_name[i], unnamed[i]);
	}
	EXPECT_GE(pairs, 90U);
	EXPECT_GE(unnamed_pairs, 15U);
}

TEST_F(loader, a_bad_file_is_a_warning_if_found_and_an_error_if_given)
{
	NEED_REAL_MODELS();
	copy_kws();
	save_text("m_per-layer.csv", "\x1f\x8b");
	ASSERT_EQ(0, load_copy(self));
	EXPECT_HAS(only_warning(&self->network), "compressed with gzip");
	ASSERT_EQ(12U, self->network.num_layers);
	EXPECT_EQ(NULL, self->network.layers[0].name);

	save_copy("m_debug.xml", real_path(KWS "_debug.xml"), "\n1484,", "\n1488,");
	ASSERT_EQ(0, load_copy(self));
	EXPECT_HAS(only_warning(&self->network), "m_debug.xml does not match m_vela.tflite");
	EXPECT_FALSE(self->network.named);
	EXPECT_EQ(NO_LAYER, self->network.streams[0].layer_of[0]);
	EXPECT_TRUE(self->network.facts.build.has_plan);

	self->files.database = scratch_path("m_debug.xml");
	EXPECT_EQ(-EBADMSG, load_copy(self));
	EXPECT_HAS(self->error.message, "does not match");
}

TEST_F(loader, thousands_are_never_read_as_a_fraction)
{
	NEED_REAL_MODELS();
	copy_kws();
	self->files.per_layer = save_copy("edited.csv", real_path(KWS "_per-layer.csv"),
					  FIRST_CYCLES, "16.725,");
	EXPECT_EQ(-EBADMSG, load_copy(self));
	EXPECT_HAS(self->error.message, "row 1 has 16.725 for 'Op Cycles'");
}

TEST(a_mark_means_what_the_other_numbers_show)
{
	static const struct {
		const char *text, *other;
		double value; /* NAN if it is ambiguous */
	} cases[] = {
		{ "16.725", "4592", NAN },
		{ "16.725", "4592,5", NAN },
		{ "16.725", "1.234,5", 16725 },
		{ "16.725", "1.234.567", 16725 },
		{ "16.725", "4592.0", 16.725 },
		{ "16,725", "4592,5", 16.725 },
		{ "16,725", "1,234.5", 16725 },
		{ "0.125", "", 0.125 },
		{ "1.234,5", "", 1234.5 },
		{ "4,9E-05", "", 4.9e-5 },
		{ "-1", "", -1 },
	};
	struct number_style style = { 0 };
	bool ambiguous;
	double value;

	EXPECT_EQ(NUMBER_INVALID, number_parse(&style, "1.23.4", &value));
	EXPECT_EQ(NUMBER_INVALID, number_parse(&style, "12%", &value));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		style = (struct number_style){ 0 };
		number_observe(&style, cases[i].other);
		ambiguous = number_parse(&style, cases[i].text, &value) == NUMBER_AMBIGUOUS;
		EXPECT_TRUE(ambiguous ? isnan(cases[i].value) : value == cases[i].value);
	}
}

TEST_F(loader, estimates_of_another_system_configuration_are_not_used)
{
	NEED_REAL_MODELS();
	copy_kws();
	save_copy("m_summary_a.csv", real_path(KWS_SUMMARY), "52274.05", "41000.");
	ASSERT_EQ(0, load_copy(self));
	EXPECT_HAS(only_warning(&self->network),
		   "add up to 52274 cycles, but the summary for Ethos_U65_High_End has 41000");
	EXPECT_TRUE(isnan(self->network.layers[0].estimate_cycles));
	EXPECT_NE(NULL, self->network.layers[0].name);

	self->files.database = scratch_path("m_debug.xml");
	EXPECT_EQ(-EBADMSG, load_copy(self));
}

TEST_F(loader, summaries_of_earlier_runs_are_passed_over)
{
	const struct timespec long_ago[2] = { { 1000, 0 }, { 1000, 0 } };

	NEED_REAL_MODELS();
	copy_kws();
	save_copy("m_summary_b.csv", real_path(KWS_SUMMARY), "52274.05", "41000.");
	save_copy("m_summary_c.csv", real_path(KWS_SUMMARY), "Ethos_U65_256", "Ethos_U65_512");
	ASSERT_EQ(0, load_copy(self));
	EXPECT_EQ(0U, self->network.facts.num_warnings);
	EXPECT_EQ(52274U, self->network.facts.build.total_cycles);

	self->files.ignore = true;
	ASSERT_EQ(0, load_copy(self));
	EXPECT_HAS(only_warning(&self->network), "2 summaries of Vela fit");
	EXPECT_FALSE(self->network.facts.build.has_plan);

	ASSERT_EQ(0, utimensat(AT_FDCWD, scratch_path("m_summary_a.csv"), long_ago, 0));
	ASSERT_EQ(0, load_copy(self));
	EXPECT_EQ(41000U, self->network.facts.build.total_cycles);
}

TEST_F(loader, facts_survive_a_recording)
{
	const struct model_facts *facts = &self->other.facts;
	uint8_t *bytes, *again;
	size_t size, size_again;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path("older/vela3.5/kws_ref_model_vela.tflite")));
	ASSERT_EQ(0, facts_encode(&self->network.facts, &bytes, &size, NULL));
	ASSERT_EQ(0, facts_decode(&self->other.facts, bytes, size, NULL));
	EXPECT_STREQ("1:AVERAGE_POOL_2D:stride", list_cpu_operators(&self->other, 9));
	EXPECT_HAS(only_warning(&self->other), "covers only the last job");
	EXPECT_EQ(0, memcmp(self->network.facts.build.plan, facts->build.plan,
			    sizeof(facts->build.plan)));
	ASSERT_EQ(0, facts_encode(facts, &again, &size_again, NULL));
	EXPECT_TRUE(size == size_again && !memcmp(bytes, again, size));

	network_free(&self->other);
	EXPECT_EQ(-EBADMSG, facts_decode(&self->other.facts, bytes, size - 1, NULL));
	free(bytes);
	free(again);
}

TEST_F(loader, facts_of_earlier_and_later_releases_are_read)
{
	/* A short entry, an unknown one, and one with an unknown reason and a further field. */
	const char bytes[] = "\1\1\1"
			     "\77\2ab"
			     "\4\14\3SIN\1y\0017\2\177\5";

	ASSERT_EQ(0,
		  facts_decode(&self->network.facts, (const uint8_t *)bytes, sizeof(bytes), NULL));
	EXPECT_EQ(MODEL_VELA, self->network.facts.kind);
	EXPECT_STREQ("2:SIN:", list_cpu_operators(&self->network, 9));
}

TEST_HARNESS_MAIN
