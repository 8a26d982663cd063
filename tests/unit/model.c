// SPDX-License-Identifier: MIT
/* The model reader and the stream decoder, and Vela's names for the real models. */
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "common/demo_network.h"
#include "common/model_files.h"
#include "common/profile_helpers.h"
#include "model/formats/file_kind.h"
#include "model/load.h"
#include "model/operation.h"
#include "model/stream/refusal.h"
#include "model/stream/stream_commands.h"

/* Last, as it defines ARRAY_SIZE only if nothing else has. */
#include <kselftest_harness.h>

#define SET(command, value) ((command) | (value) << 16)
#define STOP 0xffff0000

static const struct real_model {
	const char *path, *product;
	unsigned int macs_per_cycle;
	size_t streams, compute, copies, longest, layers;
	const char *first_name; /* how it starts */
	double first_estimate; /* from Vela's per-layer CSV */
} real_models[] = {
	{ "vela3/u55-256/vww_96_int8", "u55", 256, 1, 86, 54, 8000, 30, "model/activation/Relu;",
	  21132 },
	{ "vela3/u65-256/mobilenet_v1_0.25_128_quant", "u65", 256, 1, 63, 31, 6068, 30,
	  "MobilenetV1/MobilenetV1/Conv2d_0/", 250675 },
	{ "vela3/u65-256/kws_ref_model", "u65", 256, 1, 43, 11, 3312, 12,
	  "functional_1/activation/Relu;", 16725 },
	{ "vela3/u65-256/ad01_int8", "u65", 256, 1, 10, 0, 856, 10, "functional_1/activation/Relu",
	  15023 },
	{ "vela5/u55-256-cop2/mobilenet_v2_1.0_224_quant", "u55", 256, 1, 112, 66, 11752, 65,
	  "MobilenetV2/Conv/Relu6", 159610 },
	{ "vela5/u65-256/vww_96_int8", "u65", 256, 1, 56, 29, 5928, 30, "model/activation/Relu;",
	  133448 },
	{ "vela5/u65-256-shared-sram/vww_96_int8", "u65", 256, 1, 200, 17, 14712, 30,
	  "model/activation/Relu;", 12672 },
	{ "vela5/u65-256/movenet_single_pose_lightning_ptq", "u65", 256, 13, 151, 81, 13000, 120,
	  "sub", 943718 },
	{ "vela5/u85-256/kws_ref_model", "u85", 256, 1, 39, 12, 5256, 12,
	  "functional_1/activation/Relu;", 8510 },
	{ "vela5/u85-1024-cop2/mobilenet_v1_0.25_128_quant", "u85", 1024, 1, 58, 28, 9160, 30,
	  "MobilenetV1/MobilenetV1/Conv2d_0/", 81210 },
};

static void check_real_model(struct __test_metadata *_metadata, const struct real_model *expected)
{
	char *path = text_printf("%s/%s_vela.tflite", getenv("MODELS_DIR"), expected->path);
	struct ethosu_mon_model *model = NULL;
	struct network network = { 0 };
	size_t operations = 0, longest = 0;

	TH_LOG("%s", expected->path);
	ASSERT_EQ(0, network_load(&network, path, &(struct vela_files){ 0 }, &model, NULL));
	for (size_t i = 0; i < network.num_streams; i++) {
		struct stream_refusal refusal;

		ethosu_stream_explain_refusal(network.streams[i].decoded, &refusal);
		EXPECT_EQ(NULL, refusal.operation);
		operations += ethosu_mon_stream_get_num_operations(network.streams[i].decoded);
		longest = MAX(longest, network.streams[i].size);
	}
	EXPECT_STREQ(expected->product, ethosu_mon_model_get_product(model));
	EXPECT_EQ(expected->macs_per_cycle, ethosu_mon_model_get_macs_per_cycle(model));
	EXPECT_EQ(expected->streams, network.num_streams);
	EXPECT_EQ(expected->streams > 1 ? 29 : 0, (int)network.num_cpu_operators);
	EXPECT_EQ(expected->compute, network.num_ops);
	EXPECT_EQ(expected->copies, operations - network.num_ops);
	EXPECT_EQ(expected->longest, longest);

	ASSERT_EQ(expected->layers, network.num_layers);
	for (size_t i = 0; i < network.num_layers; i++)
		EXPECT_TRUE(network.layers[i].name && network.layers[i].estimate_cycles >= 0);
	EXPECT_EQ(0, strncmp(expected->first_name, network.layers[0].name,
			     strlen(expected->first_name)));
	EXPECT_TRUE(fabs(expected->first_estimate - network.layers[0].estimate_cycles) < 1);
	network_free(&network);
	ethosu_mon_model_close(model);
	free(path);
}

TEST(real_models_have_their_published_figures)
{
	struct ethosu_mon_error error;
	struct ethosu_mon_model *model;
	char *plain;

	if (!getenv("MODELS_DIR"))
		SKIP(return, "MODELS_DIR is not set");
	for (size_t i = 0; i < ARRAY_SIZE(real_models); i++)
		check_real_model(_metadata, &real_models[i]);

	plain = text_printf("%s/plain/kws_ref_model.tflite", getenv("MODELS_DIR"));
	EXPECT_EQ(-ENOEXEC, ethosu_mon_model_open(plain, &model, &error));
	EXPECT_NE(NULL, strstr(error.message, "compile it with Vela"));
	free(plain);
}

TEST(a_model_cut_anywhere_is_refused)
{
	struct ethosu_mon_model *model;
	size_t size;
	void *file = demo_network_build("u85", 512, 50000, &size);

	ASSERT_EQ(0, ethosu_mon_model_open_memory(file, size, &model, NULL));
	EXPECT_STREQ("u85", ethosu_mon_model_get_product(model));
	EXPECT_EQ(512U, ethosu_mon_model_get_macs_per_cycle(model));
	ethosu_mon_model_close(model);

	for (size_t cut = size; cut-- > 0; cut -= cut > 4096 ? 997 : 0) {
		/* Shrunk, so that the sanitizer sees a read past the cut. */
		file = must(realloc(file, cut + !cut));
		ASSERT_EQ(-EBADMSG, ethosu_mon_model_open_memory(file, cut, &model, NULL));
	}
	free(file);
}

TEST(errors_name_the_file_and_the_cause)
{
	FILE *huge = file_of("\0\0\0\0TFL3", 8), *text = file_of("hello, world", 12);
	struct ethosu_mon_error error;
	struct ethosu_mon_model *model;
	char path[32];

	EXPECT_EQ(-ENOENT, ethosu_mon_model_open("/no/model", &model, &error));
	EXPECT_STREQ("/no/model: No such file or directory", error.message);
	EXPECT_EQ(-EINVAL, ethosu_mon_model_open("/", &model, &error));
	EXPECT_STREQ("/: the model is not a regular file", error.message);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(text));
	EXPECT_EQ(-EBADMSG, ethosu_mon_model_open(path, &model, &error));
	EXPECT_NE(NULL, strstr(error.message, "not a TensorFlow Lite model"));

	EXPECT_EQ(0, ftruncate(fileno(huge), (1 << 30) + 1));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(huge));
	EXPECT_EQ(-EFBIG, ethosu_mon_model_open(path, &model, &error));
	EXPECT_NE(NULL, strstr(error.message, "limit of 1 GiB"));
	fclose(huge);
	fclose(text);
}

TEST(a_newer_payload_is_refused_by_version)
{
	struct ethosu_mon_error error;
	struct ethosu_mon_model *model;
	size_t size;
	void *file = demo_network_build("u65", 256, 50000, &size);

	memcpy(must(memmem(file, size, "COP1", 4)), (char[]){ 'C', 'O', 'P', '2', 7, 0 }, 6);
	EXPECT_EQ(-ENOTSUP, ethosu_mon_model_open_memory(file, size, &model, &error));
	EXPECT_NE(NULL, strstr(error.message, "COP2 version 7"));
	free(file);
}

TEST(operations_use_the_state_that_was_set_before_them)
{
	const uint32_t words[] = {
		SET(SET_OFM_HEIGHT_M1, 4),
		SET(SET_OFM_WIDTH_M1, 5),
		SET(SET_OFM_DEPTH_M1, 7),
		SET(SET_IFM_DEPTH_M1, 2),
		/* Three taps, dilated to five. */
		SET(SET_KERNEL_WIDTH_M1, 4),
		SET(SET_KERNEL_STRIDE, 1 << 3),
		SET(SET_WEIGHT_REGION, 5),
		SET_WEIGHT_BASE,
		1000,
		SET_WEIGHT_BASE + 1,
		64,
		OP_CONV,
		OP_DEPTHWISE,
		SET(OP_ELEMENTWISE, 2),
		/* A payload that looks like an operation. */
		SET(SET_DMA_TARGET_REGION, 6),
		SET_DMA_LENGTH,
		OP_CONV,
		OP_DMA_START,
		STOP,
	};
	const struct ethosu_mon_operation *op;
	struct ethosu_mon_stream *stream;

	ASSERT_EQ(0, ethosu_mon_stream_decode(words, sizeof(words), "u65", &stream, NULL));
	ASSERT_EQ(4U, ethosu_mon_stream_get_num_operations(stream));
	op = ethosu_mon_stream_get_operation(stream, 0);
	EXPECT_EQ(44U, op->offset);
	EXPECT_EQ(3U, op->kernel_width);
	EXPECT_EQ(5U * 6 * 8 * 3 * 3, op->macs);
	EXPECT_EQ(64U, op->bytes);
	EXPECT_EQ(5U * 6 * 8 * 3, ethosu_mon_stream_get_operation(stream, 1)->macs);
	EXPECT_STREQ("sub", ethosu_mon_stream_get_operation(stream, 2)->name);
	EXPECT_EQ(2U, ethosu_mon_stream_get_operation(stream, 3)->bytes);
	EXPECT_EQ(NULL, ethosu_mon_stream_get_operation(stream, 4));
	EXPECT_EQ(1064U, ethosu_mon_stream_get_region_size(stream, 5));
	EXPECT_EQ(2U, ethosu_mon_stream_get_region_size(stream, 6));
	EXPECT_EQ(0U, ethosu_mon_stream_get_region_size(stream, 7));
	ethosu_mon_stream_free(stream);
}

TEST(corrupt_streams_are_refused)
{
	const uint32_t corrupt[][2] = { { OP_CONV, OP_CONV },
					{ STOP, SET_DMA_LENGTH },
					{ 0x8000, STOP } };
	struct ethosu_mon_stream *stream;

	for (size_t i = 0; i < ARRAY_SIZE(corrupt); i++)
		EXPECT_EQ(-EBADMSG, ethosu_mon_stream_decode(corrupt[i], 8, "u55", &stream, NULL));
	EXPECT_EQ(-EBADMSG, ethosu_mon_stream_decode(corrupt, 7, "u55", &stream, NULL));
	EXPECT_EQ(-EFBIG, ethosu_mon_stream_decode(corrupt, 17 << 20, "u55", &stream, NULL));
	EXPECT_EQ(-EINVAL, ethosu_mon_stream_decode(corrupt, 8, "u95", &stream, NULL));
}

TEST(a_wrong_file_is_named_for_what_it_is)
{
	static const struct {
		char start[128];
		const char *kind;
	} files[] = {
		{ "\x1f\x8b\x08", "compressed with gzip" },
		{ "PK\3\4 twenty-six other bytes   cmd_data.npy", "Vela's raw output (.npz)" },
		{ "unsigned char model[] = {\n 0x1c, 0x00, 0x00, 0x00, 0x54, 0x46, 0x4c, 0x33, 0x14,",
		  "a C array" },
		{ "version https://git-lfs.github.com/spec/v1", "a Git LFS pointer" },
	};
	struct ethosu_mon_error error;
	struct ethosu_mon_model *model;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		EXPECT_EQ(-EBADMSG,
			  ethosu_mon_model_open_memory(files[i].start, strlen(files[i].start),
						       &model, &error));
		EXPECT_NE(NULL, strstr(error.message, files[i].kind)) TH_LOG("%s", error.message);
	}
	EXPECT_EQ(NULL, ethosu_file_kind("index:1,qread:0x10,status:0x1,cycle count:5", 43));
}

TEST(copies_are_tied_to_the_operations_whose_weights_they_fetch)
{
	const struct operation *ops[4];
	struct ethosu_mon_model *model;
	uint64_t fetched = 0;
	const struct ethosu_mon_stream *stream;
	const struct ethosu_mon_operation *op;

	if (!getenv("MODELS_DIR"))
		SKIP(return, "MODELS_DIR is not set");
	ASSERT_EQ(0, ethosu_mon_model_open(real_path("vela3/u65-256/kws_ref_model_vela.tflite"),
					   &model, NULL));
	stream = ethosu_mon_model_get_stream(model, 0);
	for (size_t i = 0; (op = ethosu_mon_stream_get_operation(stream, i)); i++) {
		const struct operation *detail = operation_of(op);

		if (!detail->consumer || detail->feeds != OPERAND_WEIGHTS)
			continue;
		EXPECT_EQ(detail->consumer->public.bytes, op->bytes);
		fetched += op->bytes;
	}
	/* Vela's summary has this figure as sram_weight_write_bytes. */
	EXPECT_EQ(28704U, fetched);

	/* The first convolution runs in two parts, of 16 and 48 channels, each after its copy. */
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = operation_of(ethosu_mon_stream_get_operation(stream, i));
	EXPECT_EQ(ops[1], ops[0]->consumer);
	EXPECT_EQ(ops[3], ops[2]->consumer);
	EXPECT_EQ(25U * 5 * 16, ops[1]->operands[OPERAND_OUTPUT].bytes);
	EXPECT_EQ(49U * 10, ops[1]->operands[OPERAND_INPUT].bytes);
	EXPECT_EQ(1, ops[1]->operands[OPERAND_INPUT].region);
	EXPECT_EQ(2, ops[1]->operands[OPERAND_WEIGHTS].region);
	ethosu_mon_model_close(model);
}

static const char *explain(const uint32_t *words, size_t size)
{
	static struct stream_refusal refusal;
	struct ethosu_mon_stream *stream;

	if (ethosu_mon_stream_decode(words, size, "u85", &stream, NULL))
		return "not decoded";
	ethosu_stream_explain_refusal(stream, &refusal);
	ethosu_mon_stream_free(stream);
	return refusal.text;
}

TEST(a_refusal_names_the_operation_and_the_cause)
{
	const uint32_t resize[] = { SET(SET_OFM_HEIGHT_M1, 11), OP_RESIZE, STOP },
		       stops[] = { STOP, STOP };
	struct ethosu_mon_model *model;
	struct stream_refusal refusal;

	EXPECT_STREQ(
		"the resize with output 12x1x1 at offset 4 is of a kind that the driver does not support",
		explain(resize, sizeof(resize)));
	EXPECT_STREQ("the STOP at offset 0 is not the last command", explain(stops, sizeof(stops)));
	if (!getenv("MODELS_DIR"))
		return;

	ASSERT_EQ(0, ethosu_mon_model_open(real_path("cases/refused-stream-u55-64.tflite"), &model,
					   NULL));
	ethosu_stream_explain_refusal(ethosu_mon_model_get_stream(model, 0), &refusal);
	EXPECT_NE(
		NULL,
		strstr(refusal.text,
		       "max_pool with output 99x1x1 at offset 380 comes before any address of scales"));
	ethosu_mon_model_close(model);
}

TEST_HARNESS_MAIN
