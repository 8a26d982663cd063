// SPDX-License-Identifier: MIT
/* ExecuTorch's programs and debug files. */
#include <sys/stat.h>

#include "cli/alloc.h"

#include "common/model_fixture.h"

static const char database[] =
	"<debug><table name='queue'>offset,cmdstream_id,optimised_id\n12,1,7</table>"
	"<table name='optimised'>id,source_id,operator,ofm_w,ofm_h,ofm_d\n7,3,Conv2D,8,8,16</table>"
	"<table name='source'>id,operator,ofm_w,ofm_h,ofm_d,ext_key\n3,Conv2D,8,8,16,1</table>"
	"<table name='perf'>id,source_id,name,op_cycles\n9,3,conv_out,500</table></debug>";

#define RECORD                                                                                                   \
	"{'aten_info': {'node_name': 'aten_convolution_default'}, 'tosa_info': {'node_name': 'conv_out'},"       \
	" 'torch_info': {'nn_module_stack': {'L__self__': ['', 'Net'], 'L__self___stem': ['stem.0', 'Conv2d']}," \
	" 'stack_trace': ['  File \\\"/src/net.py\\\", line 42, in forward', '    return self.stem(x)',"         \
	" '  File \\\"/lib/torch/nn/modules/conv.py\\\", line 548, in forward']}}"
#define NAME "stem.0/aten_convolution_default (net.py:42)"

TEST_F(loader, real_programs_have_their_kernels_and_options)
{
	const struct build *build = &self->network.facts.build;

	NEED_REAL_MODELS();
	ASSERT_EQ(0, load(self, real_path("executorch/ethos_u_minimal_example.pte")));
	EXPECT_EQ(MODEL_EXECUTORCH, self->network.facts.kind);
	EXPECT_STREQ("0:quantized_decomposed::quantize_per_tensor:conversion "
		     "0:quantized_decomposed::quantize_per_tensor:conversion "
		     "1:quantized_decomposed::dequantize_per_tensor:conversion",
		     list_cpu_operators(&self->network, 9));
	EXPECT_STREQ("ethos-u55-128", build->accelerator);
	EXPECT_STREQ("Ethos_U55_High_End_Embedded", build->system_config);
	EXPECT_EQ(MEMORY_MODE_SHARED_SRAM, build->memory_mode);

	/* Its memory mode has a name of the user's, so only its copies show what it is. */
	ASSERT_EQ(0, load(self,
			  real_path("executorch/mbv2_cifar10_ptq_quant_himax_ini_vela_4_5_0.pte")));
	EXPECT_EQ(379U, self->network.num_ops);
	EXPECT_EQ(1327520U, build->weight_bytes);
	EXPECT_STREQ("My_Mem_Mode_Parent", build->memory_mode_name);
	EXPECT_EQ(MEMORY_MODE_SHARED_SRAM, build->memory_mode);
}

TEST_F(loader, segments_and_bundles_hold_the_same_program)
{
	const struct model_facts *facts = &self->network.facts;

	for (unsigned int flags = 0; flags <= (PTE_IN_SEGMENT | PTE_BUNDLED); flags++) {
		ASSERT_EQ(0, load(self, save_bytes("m.pte", make_pte(flags))));
		EXPECT_EQ(2U, self->network.num_streams);
		EXPECT_STREQ("0:aten::argmax: 1:aten::sin:float",
			     list_cpu_operators(&self->network, 9));
		EXPECT_STREQ("1x10", facts->cpu_operators[0].shape);
		EXPECT_EQ(MEMORY_MODE_DEDICATED_SRAM, facts->build.memory_mode);
		EXPECT_EQ(OPTIMISE_SIZE, facts->build.optimise);
		EXPECT_EQ(98304U, facts->build.arena_cache_bytes);
		EXPECT_EQ(0U, facts->num_warnings);
	}
}

TEST_F(loader, what_is_not_read_is_said)
{
	ASSERT_EQ(0, load(self, save_bytes("m.pte", make_pte(PTE_SECOND_METHOD))));
	EXPECT_HAS(only_warning(&self->network),
		   "2 methods that use the NPU. Only 'forward' is read");
	EXPECT_EQ(-ENOTSUP, load(self, save_bytes("m.pte", make_pte(PTE_EXTERNAL))));
	EXPECT_HAS(self->error.message, "in a .ptd file");
}

TEST(a_program_cut_anywhere_is_refused)
{
	struct byte_span file = make_pte(PTE_IN_SEGMENT);
	struct ethosu_mon_model *model;

	for (size_t cut = 1; cut < file.size; cut++) {
		void *copy = memcpy(must(malloc(cut)), file.data, cut);

		ASSERT_EQ(-EBADMSG, ethosu_mon_model_open_memory(copy, cut, &model, NULL));
		free(copy);
	}
}

/* The records are written with apostrophes, to be easier to read. */
static const char *json(const char *text)
{
	static char copy[1024];

	snprintf(copy, sizeof(copy), "%s", text);
	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';
	return copy;
}

static const char *name_with_debug_files(FIXTURE_DATA(loader) * self)
{
	mkdir(scratch_path("output"), 0700);
	save_text("output/out_debug.xml", database);
	self->files.database = scratch_path("");
	if (load(self, save_bytes("m.pte", make_pte(0))))
		return self->error.message;
	return self->network.layers[0].name;
}

TEST_F(loader, debug_files_name_the_last_job_after_its_source)
{
	ASSERT_STREQ("conv_out", name_with_debug_files(self));
	EXPECT_EQ(NO_LAYER, self->network.streams[0].layer_of[0]);
	EXPECT_EQ(0U, self->network.streams[1].layer_of[0]);

	save_bytes("out.tosa", make_tosa(json(RECORD)));
	EXPECT_STREQ(NAME, name_with_debug_files(self));

	save_bytes("out.tosa", make_tosa(""));
	save_text("debug.json", json("[" RECORD "]"));
	EXPECT_STREQ(NAME, name_with_debug_files(self));

	ASSERT_EQ(0, remove(scratch_path("out.tosa")));
	EXPECT_STREQ(NAME, name_with_debug_files(self));

	save_text("debug.json", "[{");
	EXPECT_STREQ("conv_out", name_with_debug_files(self));
	EXPECT_HAS(only_warning(&self->network), "debug.json is not a list");
}

TEST_HARNESS_MAIN
