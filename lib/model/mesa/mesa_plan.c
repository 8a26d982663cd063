// SPDX-License-Identifier: MIT
/* The operations that Mesa makes of a plain model, in the order in which they run. */
#include "array.h"
#include "error.h"
#include "mesa.h"
#include "model/formats/run_order.h"
#include "model/placement.h"

struct node {
	uint32_t index, phase, follows;
	uint32_t builtin;
	bool on_npu, convolution, absorbs_pad;
};

struct planner {
	struct tflite *file;
	struct model_facts *facts;
	struct node *nodes;
	uint32_t *producers; /* by tensor: 1 + the node, or 0 */
	struct ethosu_mon_error *error;
};

static const struct node *producer_of(struct planner *planner, struct fb_vector inputs,
				      uint32_t input)
{
	struct tflite *file = planner->file;
	uint32_t tensor = fb_number_at(&file->fb, inputs, input);

	if (tensor >= file->tensors.length || !planner->producers[tensor])
		return NULL;
	return &planner->nodes[planner->producers[tensor] - 1];
}

static void follow(struct node *node, const struct node *producer)
{
	uint32_t last = producer->convolution ? producer->index : producer->follows;

	if (last != NO_STEP && (node->follows == NO_STEP || last > node->follows))
		node->follows = last;
}

static void link_node(struct planner *planner, const struct run_place *place)
{
	struct tflite *file = planner->file;
	struct node *node = &planner->nodes[place->index];
	struct fb_vector inputs, outputs;
	const struct node *producer;
	struct graph_operator op;

	graph_read_operator(file, place->index, &op);
	inputs = fb_vector(&file->fb, op.table, OPERATOR_INPUTS);
	outputs = fb_vector(&file->fb, op.table, OPERATOR_OUTPUTS);
	*node = (struct node){ .index = place->index,
			       .phase = place->phase,
			       .follows = NO_STEP,
			       .builtin = op.builtin,
			       .on_npu = place->on_npu,
			       .convolution = graph_is_convolution(&op) };
	for (uint32_t i = 0; i < inputs.length; i++)
		if ((producer = producer_of(planner, inputs, i)))
			follow(node, producer);

	producer = inputs.length ? producer_of(planner, inputs, 0) : NULL;
	node->absorbs_pad = node->convolution && producer && producer->builtin == BUILTIN_PAD &&
			    producer->phase == node->phase;
	for (uint32_t i = 0; i < outputs.length; i++) {
		uint32_t tensor = fb_number_at(&file->fb, outputs, i);

		if (tensor < file->tensors.length)
			planner->producers[tensor] = place->index + 1;
	}
}

/* Slices, resizing and each part of a concatenation are copied by a pool of one element. */
static struct signature expect_operation(const struct graph_operator *op)
{
	struct signature signature = {
		.kind = ETHOSU_MON_OPERATION_POOL,
		.height = op->output.height,
		.width = op->output.width,
		.depth = op->output.depth,
		.input_depth = op->output.depth,
		.kernel_height = op->kernel_height ?: 1,
		.kernel_width = op->kernel_width ?: 1,
	};

	if (op->builtin == BUILTIN_ADD)
		signature.kind = ETHOSU_MON_OPERATION_ELEMENTWISE;
	if (graph_is_convolution(op)) {
		bool depthwise = op->builtin == BUILTIN_DEPTHWISE_CONV_2D && op->input.depth > 1;

		signature.kind = depthwise ? ETHOSU_MON_OPERATION_DEPTHWISE :
					     ETHOSU_MON_OPERATION_CONV;
		signature.input_depth = op->input.depth;
	}
	return signature;
}

static int add_concatenation(struct planner *planner, const struct graph_operator *op,
			     struct mesa_step *step)
{
	int ret = 0;

	for (uint32_t i = op->num_inputs; i-- > 0 && !ret;) {
		struct graph_tensor part;

		graph_read_tensor(
			planner->file,
			ethosu_tflite_tensor(planner->file, op->table, OPERATOR_INPUTS, i), &part);
		step->signature.depth = part.depth;
		step->signature.input_depth = part.depth;
		ret = facts_add_step(planner->facts, step, planner->error);
	}
	return ret;
}

static int add_steps(struct planner *planner, const struct node *node, bool npu_first)
{
	struct mesa_step step = {
		.operator_index = node->index,
		.jobs_before = (node->phase + npu_first) / 2,
		.on_npu = node->on_npu,
		.absorbs_pad = node->on_npu && node->absorbs_pad,
		.follows = node->follows,
	};
	struct graph_operator op;

	planner->facts->num_mesa_jobs = step.jobs_before + node->on_npu;
	if (node->on_npu && node->builtin == BUILTIN_PAD)
		return 0;
	graph_read_operator(planner->file, node->index, &op);
	if (node->on_npu || node->convolution)
		step.signature = expect_operation(&op);
	if (node->on_npu && node->builtin == BUILTIN_CONCATENATION)
		return add_concatenation(planner, &op, &step);
	return facts_add_step(planner->facts, &step, planner->error);
}

static bool mesa_takes(struct tflite *file, uint32_t index)
{
	struct graph_operator op;
	enum cpu_reason reason;

	graph_read_operator(file, index, &op);
	return placement_by_mesa(file, &op, &reason);
}

int mesa_plan(struct model_facts *facts, struct tflite *file, struct ethosu_mon_error *error)
{
	uint32_t count = file->operators.length;
	struct planner planner = {
		.file = file,
		.facts = facts,
		.nodes = array_new(count, sizeof(*planner.nodes)),
		.producers = array_new(file->tensors.length, sizeof(*planner.producers)),
		.error = error,
	};
	struct run_place *order = NULL;
	int ret = planner.nodes && planner.producers ?
			  ethosu_tflite_run_order(file, mesa_takes, &order, error) :
			  fail_memory(error);

	for (uint32_t i = 0; i < count && !ret; i++) {
		link_node(&planner, &order[i]);
		ret = add_steps(&planner, &planner.nodes[order[i].index], order[0].on_npu);
	}
	free(order);
	free(planner.nodes);
	free(planner.producers);
	return ret;
}
