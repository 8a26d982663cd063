// SPDX-License-Identifier: MIT
#include "pte.h"

#include <errno.h>
#include <sys/param.h>

#include "error.h"
#include "flatbuffer.h"

/* Tables may be shared, so the file's size does not bound the work of walking it. */
#define MAX_STEPS 4000000

#define EXTENDED_HEADER 8
#define SEGMENT_BASE 24

#define BLOCK_NAME_SIZE 16
#define BLOCK_EXTERNAL 20
#define BLOCK_HEADER_SIZE 32

/* Field numbers and values in ExecuTorch's schemas. */
enum {
	BUNDLE_PROGRAM = 2
};
enum {
	PROGRAM_PLANS = 1,
	PROGRAM_INLINE_DATA = 3,
	PROGRAM_SEGMENTS = 4
};
enum {
	PLAN_NAME = 0,
	PLAN_VALUES = 2,
	PLAN_CHAINS = 5,
	PLAN_OPERATORS = 6,
	PLAN_DELEGATES = 7
};
enum {
	CHAIN_INSTRUCTIONS = 2
};
enum {
	UNION_TYPE = 0,
	UNION_TABLE = 1
};
enum {
	INSTRUCTION_KERNEL = 1,
	INSTRUCTION_DELEGATE = 2,
	INSTRUCTION_JUMP = 4
};
enum {
	CALL_TARGET = 0,
	CALL_ARGUMENTS = 1
};
enum {
	OPERATOR_NAME = 0
};
enum {
	DELEGATE_ID = 0,
	DELEGATE_REFERENCE = 1,
	DELEGATE_SPECS = 2
};
enum {
	REFERENCE_IN_SEGMENT = 0,
	REFERENCE_INDEX = 1
};
enum {
	INLINE_BYTES = 0
};
enum {
	SEGMENT_OFFSET = 0,
	SEGMENT_SIZE = 1
};
enum {
	SPEC_KEY = 0,
	SPEC_VALUE = 1
};
enum {
	VALUE_TENSOR = 5
};
enum {
	TENSOR_ELEMENT = 0,
	TENSOR_SIZES = 2
};
enum {
	ELEMENT_HALF = 5,
	ELEMENT_DOUBLE = 7,
	ELEMENT_BFLOAT16 = 15
};

struct walker {
	struct flatbuffer fb;
	uint64_t root, plan;
	size_t steps;
	struct pte_program *program;
	pte_visitor *visit;
	void *data;
	struct ethosu_mon_error *error;
};

bool ethosu_is_pte(struct byte_span file)
{
	return fb_has_identifier(file, "ET12") || fb_has_identifier(file, "BP08");
}

static bool may_go_on(struct walker *walker)
{
	return !walker->fb.corrupt && ++walker->steps <= MAX_STEPS;
}

static int check_walk(const struct walker *walker)
{
	if (walker->fb.corrupt)
		return fail(walker->error, EBADMSG, "the model is truncated or corrupt");
	if (walker->steps > MAX_STEPS)
		return fail(walker->error, EFBIG, "the model is over the limit of %d instructions",
			    MAX_STEPS);
	return 0;
}

static uint64_t item(struct walker *walker, uint64_t table, unsigned int field, uint32_t index)
{
	return fb_table_at(&walker->fb, fb_vector(&walker->fb, table, field), index);
}

static struct byte_span segment_bytes(struct walker *walker, uint64_t segment)
{
	struct flatbuffer *fb = &walker->fb;
	uint64_t offset = fb_u64(fb, segment, SEGMENT_OFFSET);
	uint64_t size = fb_u64(fb, segment, SEGMENT_SIZE), base, room = fb->file.size;

	if (!size)
		return (struct byte_span){ 0 };
	base = fb_load64(fb, SEGMENT_BASE);
	if (fb->corrupt || memcmp(fb->file.data + EXTENDED_HEADER, "eh", 2) != 0 || base > room ||
	    offset > room - base || size > room - base - offset) {
		fb->corrupt = true;
		return (struct byte_span){ 0 };
	}
	return (struct byte_span){ fb->file.data + base + offset, size };
}

static struct byte_span delegate_bytes(struct walker *walker, uint64_t delegate)
{
	struct flatbuffer *fb = &walker->fb;
	uint64_t reference = fb_table(fb, delegate, DELEGATE_REFERENCE);
	uint32_t index = fb_u32(fb, reference, REFERENCE_INDEX);

	if (fb_u8(fb, reference, REFERENCE_IN_SEGMENT))
		return segment_bytes(walker, item(walker, walker->root, PROGRAM_SEGMENTS, index));
	return fb_bytes(fb, item(walker, walker->root, PROGRAM_INLINE_DATA, index), INLINE_BYTES);
}

static bool is_npu_delegate(struct walker *walker, uint64_t delegate)
{
	struct byte_span id = fb_bytes(&walker->fb, delegate, DELEGATE_ID);

	return span_equals(id, "EthosUBackend") || span_equals(id, "ArmBackend");
}

static int read_blocks(struct walker *walker, struct byte_span rest, struct pte_call *call)
{
	while (rest.size >= BLOCK_HEADER_SIZE && may_go_on(walker)) {
		struct byte_span name = { rest.data,
					  strnlen((const char *)rest.data, BLOCK_NAME_SIZE) };
		struct byte_span block = { rest.data + BLOCK_HEADER_SIZE,
					   load_le32(rest.data + BLOCK_NAME_SIZE) };
		size_t length;

		if (block.size > rest.size - BLOCK_HEADER_SIZE)
			break;
		if (rest.data[BLOCK_EXTERNAL])
			return fail(walker->error, ENOTSUP,
				    "the model keeps its NPU's commands or weights in a .ptd file: "
				    "export it with them inside the .pte");
		if (span_equals(name, "vela_end_stream") && call->payload.size)
			return 0;
		if (span_equals(name, "cmd_data"))
			call->payload = block;
		else if (span_equals(name, "weight_data"))
			call->weights = block;
		else if (span_equals(name, "scratch_data"))
			call->scratch_size = block.size;
		else if (span_equals(name, "scratch_size") && block.size >= 4)
			call->scratch_size = load_le32(block.data);

		length = MIN(rest.size, BLOCK_HEADER_SIZE + roundup(block.size, 16));
		rest = (struct byte_span){ rest.data + length, rest.size - length };
	}
	return fail(walker->error, EBADMSG,
		    "the model is corrupt: an NPU delegate has no whole command stream");
}

static int describe_npu_call(struct walker *walker, uint64_t delegate, struct pte_call *call)
{
	struct flatbuffer *fb = &walker->fb;
	struct fb_vector specs = fb_vector(fb, delegate, DELEGATE_SPECS);
	struct byte_span blocks = delegate_bytes(walker, delegate);

	call->npu = true;
	for (uint32_t i = 0; i < specs.length && may_go_on(walker); i++) {
		uint64_t spec = fb_table_at(fb, specs, i);

		if (span_equals(fb_bytes(fb, spec, SPEC_KEY), "compile_flags"))
			call->compile_flags = fb_bytes(fb, spec, SPEC_VALUE);
	}
	return fb->corrupt ? check_walk(walker) : read_blocks(walker, blocks, call);
}

/* Returns 0 if the argument is no tensor. */
static uint64_t tensor_argument(struct walker *walker, struct fb_vector arguments, uint32_t index)
{
	struct flatbuffer *fb = &walker->fb;
	uint64_t value = item(walker, walker->plan, PLAN_VALUES,
			      fb_number_at(fb, arguments, index));

	return fb_u8(fb, value, UNION_TYPE) == VALUE_TENSOR ? fb_table(fb, value, UNION_TABLE) : 0;
}

static bool is_float(struct walker *walker, uint64_t tensor)
{
	uint8_t element = fb_u8(&walker->fb, tensor, TENSOR_ELEMENT);

	return (element >= ELEMENT_HALF && element <= ELEMENT_DOUBLE) ||
	       element == ELEMENT_BFLOAT16;
}

/* Arguments begin with the inputs and end with the result. */
static void describe_tensors(struct walker *walker, struct fb_vector arguments,
			     struct pte_call *call)
{
	struct fb_vector sizes;
	uint64_t output;

	if (!arguments.length)
		return;
	output = tensor_argument(walker, arguments, arguments.length - 1);
	sizes = fb_vector(&walker->fb, output, TENSOR_SIZES);
	call->output_sizes = (struct byte_span){ walker->fb.file.data + sizes.start,
						 4UL * sizes.length };
	call->float_input = is_float(walker, tensor_argument(walker, arguments, 0));
	call->float_output = is_float(walker, output);
}

static int visit_instruction(struct walker *walker, uint64_t instruction)
{
	struct flatbuffer *fb = &walker->fb;
	uint8_t type = fb_u8(fb, instruction, UNION_TYPE);
	uint64_t table = fb_table(fb, instruction, UNION_TABLE), target;
	bool kernel = type == INSTRUCTION_KERNEL;
	struct pte_call call = { 0 };

	walker->program->branches |= type == INSTRUCTION_JUMP;
	if (!kernel && type != INSTRUCTION_DELEGATE)
		return 0;

	target = item(walker, walker->plan, kernel ? PLAN_OPERATORS : PLAN_DELEGATES,
		      fb_u32(fb, table, CALL_TARGET));
	if (!kernel && is_npu_delegate(walker, target)) {
		int ret = describe_npu_call(walker, target, &call);

		if (ret)
			return ret;
	} else {
		call.name = fb_bytes(fb, target, kernel ? (int)OPERATOR_NAME : DELEGATE_ID);
		describe_tensors(walker, fb_vector(fb, table, CALL_ARGUMENTS), &call);
	}
	return fb->corrupt ? check_walk(walker) : walker->visit(&call, walker->data, walker->error);
}

static bool uses_npu(struct walker *walker, uint64_t plan)
{
	struct fb_vector delegates = fb_vector(&walker->fb, plan, PLAN_DELEGATES);

	for (uint32_t i = 0; i < delegates.length && may_go_on(walker); i++)
		if (is_npu_delegate(walker, fb_table_at(&walker->fb, delegates, i)))
			return true;
	return false;
}

static void choose_plan(struct walker *walker)
{
	struct flatbuffer *fb = &walker->fb;
	struct fb_vector plans = fb_vector(fb, walker->root, PROGRAM_PLANS);
	unsigned int npu_methods = 0;
	int best_rank = -1;

	fb->corrupt |= !plans.length;
	for (uint32_t i = 0; i < plans.length && may_go_on(walker); i++) {
		uint64_t plan = fb_table_at(fb, plans, i);
		struct byte_span name = fb_bytes(fb, plan, PLAN_NAME);
		bool npu = uses_npu(walker, plan);
		int rank = 2 * npu + span_equals(name, "forward");

		npu_methods += npu;
		if (rank > best_rank) {
			best_rank = rank;
			walker->plan = plan;
			walker->program->method = name;
		}
	}
	walker->program->other_npu_methods = MAX(npu_methods, 1) - 1;
}

static void open_program(struct walker *walker)
{
	struct flatbuffer *fb = &walker->fb;
	struct fb_vector segments;

	if (fb_has_identifier(fb->file, "BP08"))
		fb->file = fb_bytes(fb, fb_follow(fb, 0), BUNDLE_PROGRAM);
	fb->corrupt |= !fb_has_identifier(fb->file, "ET12");
	walker->root = fb_follow(fb, 0);

	/* Segments come last, so this finds a cut even in those that the NPU ignores. */
	segments = fb_vector(fb, walker->root, PROGRAM_SEGMENTS);
	for (uint32_t i = 0; i < segments.length && may_go_on(walker); i++)
		segment_bytes(walker, fb_table_at(fb, segments, i));
}

int ethosu_pte_walk(struct byte_span file, struct pte_program *program, pte_visitor *visit,
		    void *data, struct ethosu_mon_error *error)
{
	struct walker walker = { .fb.file = file,
				 .program = program,
				 .visit = visit,
				 .data = data,
				 .error = error };
	struct flatbuffer *fb = &walker.fb;
	struct fb_vector chains;

	*program = (struct pte_program){ 0 };
	open_program(&walker);
	choose_plan(&walker);
	chains = fb_vector(fb, walker.plan, PLAN_CHAINS);
	for (uint32_t chain = 0; chain < chains.length && may_go_on(&walker); chain++) {
		struct fb_vector instructions = fb_vector(fb, fb_table_at(fb, chains, chain),
							  CHAIN_INSTRUCTIONS);

		for (uint32_t i = 0; i < instructions.length && may_go_on(&walker); i++) {
			int ret = visit_instruction(&walker, fb_table_at(fb, instructions, i));

			if (ret)
				return ret;
		}
	}
	return check_walk(&walker);
}
