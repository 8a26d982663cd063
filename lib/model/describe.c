// SPDX-License-Identifier: MIT
#include "describe.h"

#include <stdio.h>

#include "array.h"
#include "error.h"
#include "model/formats/model.h"
#include "model/formats/pte.h"
#include "model/formats/run_order.h"
#include "model/mesa/mesa.h"
#include "model/vela/vela_build.h"
#include "placement.h"
#include "text_list.h"

#define SHAPE_TEXT_SIZE 128
#define FIRST_IO_REGION 3
#define INPUT_WEIGHTS 1

struct pte_lister {
	struct model_facts *facts;
	uint32_t jobs;
};

static char *span_text(struct byte_span span, char text[FACTS_MAX_TEXT + 1])
{
	size_t length = MIN(span.size, FACTS_MAX_TEXT);

	if (length)
		memcpy(text, span.data, length);
	text[length] = '\0';
	return text;
}

static char *shape_text(struct byte_span sizes, char text[SHAPE_TEXT_SIZE])
{
	size_t length = 0;

	*text = '\0';
	for (size_t i = 0; i < sizes.size && length < SHAPE_TEXT_SIZE; i += 4)
		length += snprintf(text + length, SHAPE_TEXT_SIZE - length, "%s%d", i ? "x" : "",
				   (int32_t)load_le32(sizes.data + i));
	return text;
}

static int add_graph_operator(struct model_facts *facts, struct tflite *file,
			      const struct graph_operator *op, const struct cpu_operator *listed,
			      struct ethosu_mon_error *error)
{
	char type[FACTS_MAX_TEXT + 1], name[FACTS_MAX_TEXT + 1], shape[SHAPE_TEXT_SIZE];
	struct flatbuffer *fb = &file->fb;

	if (op->builtin == BUILTIN_CUSTOM)
		span_text(fb_bytes(fb, ethosu_tflite_code(file, op->table), CODE_CUSTOM_NAME),
			  type);
	else if (builtin_name(op->builtin))
		snprintf(type, sizeof(type), "%s", builtin_name(op->builtin));
	else
		snprintf(type, sizeof(type), "BUILTIN_%u", op->builtin);

	return facts_add_cpu_operator(
		facts,
		&(struct cpu_operator){
			.type = type,
			.name = span_text(fb_bytes(fb, op->output.table, TENSOR_NAME), name),
			.shape = shape_text(op->output.shape, shape),
			.jobs_before = listed->jobs_before,
			.reason = listed->reason,
			.number = listed->number,
		},
		error);
}

/* Other subgraphs run inside an operator of the first, such as WHILE. */
static int describe_plain(struct model_facts *facts, struct tflite *file,
			  struct ethosu_mon_error *error)
{
	ethosu_tflite_enter(file, 0);
	for (uint32_t i = 0; i < file->operators.length; i++) {
		struct cpu_operator listed = { .number = i + 1 };
		struct graph_operator op;
		int ret;

		graph_read_operator(file, i, &op);
		placement_by_mesa(file, &op, &listed.reason);
		ret = add_graph_operator(facts, file, &op, &listed, error);
		if (ret)
			return ret;
	}
	return mesa_plan(facts, file, error);
}

/* Vela names the first NPU operator's weights, also where a tool has dropped the description. */
static struct byte_span name_of_weights(struct tflite *file)
{
	ethosu_tflite_enter(file, 0);
	for (uint32_t i = 0; i < file->operators.length; i++) {
		uint64_t op = fb_table_at(&file->fb, file->operators, i);

		if (ethosu_tflite_is_npu_operator(file, op))
			return fb_bytes(&file->fb,
					ethosu_tflite_tensor(file, op, OPERATOR_INPUTS,
							     INPUT_WEIGHTS),
					TENSOR_NAME);
	}
	return (struct byte_span){ file->fb.file.data, 0 };
}

/* The compiler of Vela 3 names the weights after the flash memory. */
static bool is_from_old_vela(struct tflite *file, const char *version)
{
	struct byte_span name = name_of_weights(file);

	return version ? *version == '3' :
			 !!memmem(name.data, name.size, "_flash", strlen("_flash"));
}

static int describe_compiled(struct model_facts *facts, struct tflite *file,
			     struct ethosu_mon_error *error)
{
	struct build *build = &facts->build;
	const struct vela_target target = {
		.u85 = build->accelerator && strstr(build->accelerator, "u85"),
		.old_compiler = is_from_old_vela(file, build->vela_version),
	};
	struct cpu_operator listed = { 0 };
	int ret = 0;

	build->old_compiler = target.old_compiler;
	for (uint32_t subgraph = 0; subgraph < file->subgraphs.length && !ret; subgraph++) {
		struct run_place *order = NULL;

		ethosu_tflite_enter(file, subgraph);
		ret = ethosu_tflite_run_order(file, ethosu_tflite_is_npu_operator_at, &order,
					      error);
		for (uint32_t i = 0; i < file->operators.length && !ret; i++) {
			struct graph_operator op;

			listed.jobs_before += order[i].on_npu;
			if (order[i].on_npu)
				continue;
			graph_read_operator(file, order[i].index, &op);
			listed.reason = placement_by_vela(file, &op, target);
			listed.number = subgraph ? 0 : order[i].index + 1;
			ret = add_graph_operator(facts, file, &op, &listed, error);
		}
		free(order);
	}
	return ret;
}

static int describe_tflite(struct model_facts *facts, const struct ethosu_mon_model *model,
			   struct ethosu_mon_error *error)
{
	char description[FACTS_MAX_TEXT + 1], version[32];
	struct tflite file;
	int ret;

	/* "Vela Optimised", or "Vela 3.10.0 Optimised". */
	ethosu_tflite_open(&file, model->file);
	span_text(fb_bytes(&file.fb, file.root, MODEL_DESCRIPTION), description);
	if (!strncmp(description, "Vela ", strlen("Vela ")) || name_of_weights(&file).size)
		facts->kind = MODEL_VELA;
	else if (!model->num_streams)
		facts->kind = MODEL_PLAIN;
	if (sscanf(description, "Vela %31[0-9.]", version) == 1 &&
	    !(facts->build.vela_version = strdup(version)))
		return fail_memory(error);

	ret = facts->kind == MODEL_PLAIN ? describe_plain(facts, &file, error) :
					   describe_compiled(facts, &file, error);
	if (!ret && file.fb.corrupt)
		return fail(error, EBADMSG, "the model is truncated or corrupt");
	return ret;
}

static enum cpu_reason explain_kernel(const struct pte_call *call, const char *type)
{
	if (strstr(type, "quantize_per_"))
		return CPU_REASON_CONVERSION;
	return call->float_input || call->float_output ? CPU_REASON_FLOAT : CPU_REASON_UNKNOWN;
}

static int add_pte_call(const struct pte_call *call, void *data, struct ethosu_mon_error *error)
{
	char text[FACTS_MAX_TEXT + 1], shape[SHAPE_TEXT_SIZE];
	struct pte_lister *lister = data;

	if (call->npu) {
		if (!lister->jobs++ &&
		    build_read_flags(&lister->facts->build, span_text(call->compile_flags, text)))
			return fail_memory(error);
		return 0;
	}
	span_text(call->name, text);
	return facts_add_cpu_operator(lister->facts,
				      &(struct cpu_operator){
					      .type = text,
					      .shape = shape_text(call->output_sizes, shape),
					      .jobs_before = lister->jobs,
					      .reason = explain_kernel(call, text),
				      },
				      error);
}

static int describe_pte(struct model_facts *facts, const struct ethosu_mon_model *model,
			struct ethosu_mon_error *error)
{
	struct pte_lister lister = { .facts = facts };
	char method[FACTS_MAX_TEXT + 1];
	struct pte_program program;
	int ret = ethosu_pte_walk(model->file, &program, add_pte_call, &lister, error);

	facts->kind = MODEL_EXECUTORCH;
	if (!ret && program.other_npu_methods)
		ret = facts_add_warning(
			facts, error,
			"The model has %u methods that use the NPU. Only '%s' is read.",
			program.other_npu_methods + 1, span_text(program.method, method));
	if (!ret && program.branches)
		ret = facts_add_warning(
			facts, error,
			"The model has branches or loops, so its operators may not run once each, in the order shown.");
	return ret;
}

/* Vela stages weights in the fastest memory that it may write. */
static bool stages_weights_in_scratch(const struct ethosu_mon_stream *stream)
{
	for (size_t i = 0; i < stream->num_operations; i++) {
		const struct operation *op = &stream->operations[i];

		if (op->consumer && op->feeds == OPERAND_WEIGHTS &&
		    op->operands[OPERAND_OUTPUT].region == REGION_SCRATCH)
			return true;
	}
	return false;
}

static int describe_streams(struct build *build, const struct ethosu_mon_model *model)
{
	for (size_t i = 0; i < model->num_streams; i++) {
		const uint64_t *sizes = model->streams[i]->region_size;

		build->weight_bytes = MAX(build->weight_bytes, sizes[REGION_WEIGHTS]);
		build->scratch_bytes = MAX(build->scratch_bytes, sizes[REGION_SCRATCH]);
		build->fast_scratch_bytes = MAX(build->fast_scratch_bytes,
						sizes[REGION_FAST_SCRATCH]);
		build->separate_io_regions |= sizes[FIRST_IO_REGION] || sizes[FIRST_IO_REGION + 1];
		if (stages_weights_in_scratch(model->streams[i]))
			build->memory_mode = MEMORY_MODE_SHARED_SRAM;
	}
	if (build->fast_scratch_bytes)
		build->memory_mode = MEMORY_MODE_DEDICATED_SRAM;
	build->cop2 = model->cop2;
	build->accelerator = text_format("ethos-%s-%u", ethosu_mon_model_get_product(model),
					 ethosu_mon_model_get_macs_per_cycle(model));
	return build->accelerator ? 0 : -ENOMEM;
}

int describe_model(struct model_facts *facts, const struct ethosu_mon_model *model,
		   struct ethosu_mon_error *error)
{
	if (model->num_streams && describe_streams(&facts->build, model))
		return fail_memory(error);
	return ethosu_is_pte(model->file) ? describe_pte(facts, model, error) :
					    describe_tflite(facts, model, error);
}
