// SPDX-License-Identifier: MIT
#include "model_files.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/alloc.h"
#include "flatbuffer_writer.h"
#include "model/formats/builtins.h"
#include "model/formats/file.h"
#include "model/stream/stream_commands.h"

#define MAX_OPERATORS 32
#define SET(command, value) ((command) | (uint32_t)(value) << 16)
#define STOP 0xffff0000
#define TYPE_INT32 2
#define TYPE_INT8 9

static struct fb_value put_tensor(const char *name, uint32_t side, uint32_t depth, bool is_float)
{
	const float scale = 0.5F;
	const int64_t zero_point = 0;
	struct fb_value quantization =
		FB_TABLE([2] = fb_put_array(&scale, 1, 4), [3] = fb_put_array(&zero_point, 1, 8));

	return FB_TABLE([0] = fb_put_array((uint32_t[]){ 1, side, side, depth }, 4, 4),
			[1] = fb_scalar(is_float ? 0 : TYPE_INT8), [3] = fb_put_text(name),
			[4] = quantization);
}

static struct fb_value put_options(const struct test_operator *op)
{
	struct fb_value stride = fb_scalar(op->stride), kernel = fb_scalar(op->kernel);

	if (op->builtin == BUILTIN_CONV_2D)
		return FB_TABLE([1] = stride, stride, fb_scalar(op->relu6 ? 3 : 0),
				fb_scalar(op->dilation));
	if (op->builtin == BUILTIN_CONCATENATION)
		return FB_TABLE(fb_scalar(3));
	return FB_TABLE([1] = stride, stride, kernel, kernel);
}

/* After the outputs, each operator has a tensor for its weights or its amounts of padding. */
struct byte_span make_tflite(const struct test_operator *ops, size_t count, const char *description)
{
	struct fb_value tensors[2 * MAX_OPERATORS + 1], operators[MAX_OPERATORS],
		codes[MAX_OPERATORS];
	const uint32_t padding[] = { 0, 0, 1, 1, 1, 1, 0, 0 };
	struct fb_value subgraph, buffers;

	tensors[0] = put_tensor("input", 8, 4, false);
	for (uint32_t i = 0; i < count; i++) {
		const struct test_operator *op = &ops[i];
		const uint32_t inputs[] = { op->inputs[0], op->inputs[1] ?: count + 1 + i },
			       output = i + 1;
		char name[16];

		snprintf(name, sizeof(name), "op%u", i);
		tensors[output] = put_tensor(name, op->side ?: 8, op->depth ?: 4, op->is_float);
		tensors[count + 1 + i] =
			op->builtin == BUILTIN_PAD ?
				FB_TABLE([1] = fb_scalar(TYPE_INT32), [2] = fb_scalar(1)) :
				put_tensor("weights", op->kernel ?: 1, 4, false);
		codes[i] = FB_TABLE([3] = fb_scalar(op->builtin));
		operators[i] = FB_TABLE(fb_scalar(i), fb_put_array(inputs, 2, 4),
					fb_put_array(&output, 1, 4), [4] = put_options(op));
	}
	subgraph = FB_TABLE(fb_put_vector(tensors, 2 * count + 1), [3] = fb_put_vector(operators,
										       count));
	buffers = FB_VECTOR(FB_TABLE(fb_scalar(0)),
			    FB_TABLE(fb_put_array(padding, sizeof(padding), 1)));
	return fb_finish(FB_TABLE([1] = fb_put_vector(codes, count), FB_VECTOR(subgraph),
				  fb_put_text(description), buffers),
			 "TFL3");
}

static uint8_t *put_block(uint8_t *cursor, const char *name, const void *data, uint32_t size,
			  bool external)
{
	memcpy(cursor, name, strlen(name) + 1);
	memcpy(cursor + 16, &size, sizeof(size));
	cursor[20] = external;
	memcpy(cursor + 32, data, size);
	return cursor + 32 + roundup(size, 16);
}

static size_t put_delegate(uint8_t *blocks, bool external)
{
	/* COP1, the CONFIG of a U65-256, and a stream of five words. */
	const uint32_t payload[] = { 0x31504f43,
				     1,
				     1U << 28 | 8,
				     0,
				     SET(2, 5),
				     SET(SET_OFM_HEIGHT_M1, 7),
				     SET(SET_OFM_WIDTH_M1, 7),
				     SET(SET_OFM_DEPTH_M1, 15),
				     OP_CONV,
				     STOP };
	uint8_t *cursor = put_block(blocks, "vela_bin_stream", "", 0, false);

	cursor = put_block(cursor, "cmd_data", payload, sizeof(payload), external);
	cursor = put_block(cursor, "vela_model", "skipped", 7, false);
	cursor = put_block(cursor, "weight_data", "weights", 7, false);
	return put_block(cursor, "vela_end_stream", "", 0, false) - blocks;
}

static struct fb_value put_call(unsigned int type, uint32_t target, uint32_t value)
{
	return FB_TABLE(fb_scalar(type), FB_TABLE(fb_scalar(target), fb_put_array(&value, 1, 4)));
}

static struct fb_value put_value(unsigned int element)
{
	return FB_TABLE(fb_scalar(5),
			FB_TABLE(fb_scalar(element), [2] = fb_put_array((uint32_t[]){ 1, 10 }, 2,
									4)));
}

static struct fb_value put_method(const char *name, bool in_segment)
{
	struct fb_value flags = FB_TABLE(
		fb_put_text("compile_flags"),
		fb_put_text(
			"--memory-mode=Dedicated_Sram_384KB --optimise Size --arena-cache-size=98304"));
	struct fb_value delegate = FB_TABLE(fb_put_text("EthosUBackend"),
					    FB_TABLE(fb_scalar(in_segment)), FB_VECTOR(flags));
	struct fb_value calls = FB_VECTOR(put_call(1, 0, 0), put_call(2, 0, 0), put_call(1, 1, 1),
					  put_call(2, 0, 0));

	return FB_TABLE(fb_put_text(name), [2] = FB_VECTOR(put_value(1), put_value(6)),
			[5] = FB_VECTOR(FB_TABLE([2] = calls)),
			FB_VECTOR(FB_TABLE(fb_put_text("aten::argmax")),
				  FB_TABLE(fb_put_text("aten::sin"))),
			FB_VECTOR(delegate));
}

struct byte_span make_pte(enum pte_flags flags)
{
	static uint8_t file[4096];
	bool in_segment = flags & PTE_IN_SEGMENT;
	uint8_t blocks[512] = { 0 };
	uint64_t size = put_delegate(blocks, flags & PTE_EXTERNAL), base;
	struct fb_value other = flags & PTE_SECOND_METHOD ? put_method("encode", in_segment) :
							    FB_TABLE(fb_put_text("get_size"));
	struct fb_value plans = FB_VECTOR(other, put_method("forward", in_segment));
	struct byte_span program = fb_finish(
		in_segment ?
			FB_TABLE([1] = plans, [4] = FB_VECTOR(FB_TABLE([1] = fb_scalar(size)))) :
			FB_TABLE([1] = plans, [3] = FB_VECTOR(
						      FB_TABLE(fb_put_array(blocks, size, 1)))),
		"ET12");

	program.data = memcpy(file, program.data, program.size);
	if (in_segment) {
		base = program.size;
		memcpy(file + 8, "eh00", sizeof("eh00"));
		memcpy(file + 24, &base, sizeof(base));
		memcpy(file + base, blocks, size);
		program.size += size;
	}
	if (flags & PTE_BUNDLED)
		return fb_finish(FB_TABLE([2] = fb_put_array(program.data, program.size, 1)),
				 "BP08");
	return program;
}

struct byte_span make_tosa(const char *location)
{
	struct fb_value constant = FB_TABLE(fb_scalar(67), [4] = FB_VECTOR(fb_put_text("weights")));
	struct fb_value conv = FB_TABLE(fb_scalar(3), [4] = FB_VECTOR(fb_put_text("conv_out")),
					FB_TABLE(fb_put_text(location)));
	struct fb_value block = FB_TABLE([1] = FB_VECTOR(constant, conv));

	return fb_finish(FB_TABLE([1] = FB_VECTOR(FB_TABLE([1] = FB_VECTOR(block)))), "TOSA");
}

void add_test_stream(struct network *network, const struct signature *ops, size_t count)
{
	static const uint32_t commands[] = { OP_CONV, OP_DEPTHWISE, OP_POOL, OP_ELEMENTWISE };
	uint32_t words[7 * MAX_OPERATORS + 1], *word = words;

	for (const struct signature *op = ops; op < ops + count; op++) {
		*word++ = SET(SET_OFM_HEIGHT_M1, op->height - 1);
		*word++ = SET(SET_OFM_WIDTH_M1, op->width - 1);
		*word++ = SET(SET_OFM_DEPTH_M1, op->depth - 1);
		*word++ = SET(SET_IFM_DEPTH_M1, op->input_depth - 1);
		*word++ = SET(SET_KERNEL_HEIGHT_M1, op->kernel_height - 1);
		*word++ = SET(SET_KERNEL_WIDTH_M1, op->kernel_width - 1);
		*word++ = commands[op->kind];
	}
	*word++ = STOP;
	if (network_add_stream(network, "u65", words, (word - words) * sizeof(*word), NULL))
		abort();
}

static char folder[] = "/tmp/ethosu-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

void remove_scratch(void)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	memset(folder + sizeof(folder) - 7, 'X', 6);
}

static char *join_path(const char *parent, const char *name)
{
	static char paths[8][PATH_MAX];
	static unsigned int next;
	char *path = paths[next++ % 8];

	snprintf(path, PATH_MAX, "%s/%s", parent, name);
	return path;
}

const char *scratch_path(const char *name)
{
	if (strstr(folder, "XXXXXX"))
		must(mkdtemp(folder));
	return join_path(folder, name);
}

const char *real_path(const char *name)
{
	return join_path(getenv("MODELS_DIR") ?: ".", name);
}

const char *save_bytes(const char *name, struct byte_span content)
{
	const char *path = scratch_path(name);
	FILE *file = must(fopen(path, "w"));

	if (fwrite(content.data, 1, content.size, file) != content.size || fclose(file))
		abort();
	return path;
}

const char *save_text(const char *name, const char *text)
{
	return save_bytes(name, (struct byte_span){ (const uint8_t *)text, strlen(text) });
}

const char *save_copy(const char *name, const char *source, const char *old, const char *new)
{
	char *text, *found, *edited = NULL;
	const char *path;
	size_t size;

	if (ethosu_read_file(source, 16, &text, &size, NULL))
		abort();
	if (old) {
		found = must(strstr(text, old));
		edited = text_printf("%.*s%s%s", (int)(found - text), text, new,
				     found + strlen(old));
	}
	path = edited ? save_text(name, edited) :
			save_bytes(name, (struct byte_span){ (uint8_t *)text, size });
	free(edited);
	free(text);
	return path;
}
