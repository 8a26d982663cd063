// SPDX-License-Identifier: MIT
#include "dataflow.h"

#include <errno.h>

#include "array.h"
#include "layers/bound/peak_rates.h"
#include "model/formats/model.h"

/* Each region is followed in this many cells, which bounds the work for an operation. */
#define CELLS 4096
#define MAX_DEPTH 65536

struct weight_read {
	uint64_t start, bytes;
	uint32_t offset; /* of the operation */
	struct layer_flow *flow;
};

struct tracer {
	const struct breakdown *breakdown;
	const struct memory_map *map;
	struct layer_flow *flows;
	size_t stream;
	const struct ethosu_mon_stream *decoded;
	bool touched[ETHOSU_MON_NUM_REGIONS][CELLS];
	bool result_depths[MAX_DEPTH + 1];
	struct weight_read *reads;
	size_t num_reads;
};

static bool in_memory(const struct operand_access *access)
{
	return access->bytes && access->region != REGION_INTERNAL;
}

static bool in_dram(const struct tracer *tracer, const struct operand_access *access)
{
	return tracer->map->memory_of[access->region] == MEMORY_DRAM;
}

static size_t cell_at(const struct tracer *tracer, uint8_t region, uint64_t address)
{
	uint64_t size = ethosu_mon_stream_get_region_size(tracer->decoded, region);

	return MIN(address / (size / CELLS + 1), CELLS - 1);
}

static void touch(struct tracer *tracer, const struct operand_access *access)
{
	size_t first, last;

	if (!in_memory(access))
		return;
	first = cell_at(tracer, access->region, access->start);
	last = cell_at(tracer, access->region, access->end - 1);
	if (first <= last)
		memset(&tracer->touched[access->region][first], true, last - first + 1);
}

/* By its middle, since its ends may share a cell with a neighbour. */
static bool was_touched(const struct tracer *tracer, const struct operand_access *access)
{
	uint64_t middle = access->start + (access->end - access->start) / 2;

	return tracer->touched[access->region][cell_at(tracer, access->region, middle)];
}

static struct layer_flow *flow_of(const struct tracer *tracer, const struct operation *op)
{
	const struct breakdown *breakdown = tracer->breakdown;
	size_t place = network_op_at(&breakdown->network->streams[tracer->stream],
				     (op->consumer ?: op)->public.offset);

	return &tracer->flows[breakdown->ops[breakdown->streams[tracer->stream].first_op + place]
				      .layer];
}

/* Stripes overlap, so the range that they cover is a limit on what they need. */
static void add_input(struct layer_flow *flow, const struct operand_access *access)
{
	flow->inputs_start = flow->inputs_end ? MIN(flow->inputs_start, access->start) :
						access->start;
	flow->inputs_end = MAX(flow->inputs_end, access->end);
	flow->inputs = fmin(flow->inputs + (double)access->bytes,
			    (double)(flow->inputs_end - flow->inputs_start));
}

static int add_weight_read(struct tracer *tracer, const struct operation *op,
			   const struct operand_access *access)
{
	if (!array_make_room(tracer->reads, tracer->num_reads))
		return -ENOMEM;
	tracer->reads[tracer->num_reads++] = (struct weight_read){
		.start = access->start,
		.bytes = access->bytes,
		.offset = op->public.offset,
		.flow = flow_of(tracer, op),
	};
	return 0;
}

static bool reads_weights(const struct operation *op, enum operand operand)
{
	if (op->public.kind == ETHOSU_MON_OPERATION_DMA)
		return op->feeds == OPERAND_WEIGHTS;
	return operand >= OPERAND_WEIGHTS && op->operands[OPERAND_WEIGHTS].bytes;
}

static int trace_read(struct tracer *tracer, const struct operation *op, enum operand operand)
{
	const struct operand_access *access = &op->operands[operand];
	struct layer_flow *flow = flow_of(tracer, op);

	if (!in_memory(access) || !in_dram(tracer, access))
		return 0;
	if (access->region != REGION_WEIGHTS) {
		if (was_touched(tracer, access))
			flow->spills += (double)access->bytes;
		else
			add_input(flow, access);
		return 0;
	}
	if (!reads_weights(op, operand))
		return 0;
	if (operand == OPERAND_WEIGHTS)
		flow->weights_again += (double)access->bytes * (weight_passes(op) - 1);
	return add_weight_read(tracer, op, access);
}

/* Forwards: what is read from a place that the job has written, is a spill. */
static int trace_reads(struct tracer *tracer)
{
	const struct ethosu_mon_operation *op;

	memset(tracer->touched, 0, sizeof(tracer->touched));
	for (size_t i = 0; (op = ethosu_mon_stream_get_operation(tracer->decoded, i)); i++) {
		for (enum operand operand = 0; operand < OPERAND_OUTPUT; operand++)
			if (trace_read(tracer, operation_of(op), operand))
				return -ENOMEM;
		touch(tracer, &operation_of(op)->operands[OPERAND_OUTPUT]);
	}
	return 0;
}

/* Backwards: so is what is written to a place that the job will read. */
static void trace_writes(struct tracer *tracer)
{
	memset(tracer->touched, 0, sizeof(tracer->touched));
	for (size_t i = ethosu_mon_stream_get_num_operations(tracer->decoded); i--;) {
		const struct operation *op =
			operation_of(ethosu_mon_stream_get_operation(tracer->decoded, i));
		const struct operand_access *output = &op->operands[OPERAND_OUTPUT];
		struct layer_flow *flow = flow_of(tracer, op);

		if (in_memory(output) && !was_touched(tracer, output)) {
			flow->leaves_job = true;
			flow->is_result = tracer->stream + 1 ==
					  tracer->breakdown->network->num_streams;
			flow->ends += in_dram(tracer, output) ? (double)output->bytes : 0;
		} else if (in_memory(output) && in_dram(tracer, output)) {
			flow->spills += (double)output->bytes;
		}
		for (enum operand operand = 0; operand < OPERAND_SCALES; operand++)
			touch(tracer, &op->operands[operand]);
	}
}

static int compare_reads(const void *left, const void *right)
{
	const struct weight_read *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sum_weights(struct tracer *tracer)
{
	if (tracer->num_reads)
		qsort(tracer->reads, tracer->num_reads, sizeof(*tracer->reads), compare_reads);
	for (size_t i = 0; i < tracer->num_reads; i++) {
		const struct weight_read *read = &tracer->reads[i];

		if (i && read[-1].start == read->start)
			read->flow->weights_again += (double)read->bytes;
		else
			read->flow->weights += (double)read->bytes;
	}
	free(tracer->reads);
	tracer->reads = NULL;
	tracer->num_reads = 0;
}

static uint32_t depth_of(const struct profile_layer *layer)
{
	return MIN(layer->layer->shape.depth, MAX_DEPTH);
}

/* A count of channels that leaves the NPU, and that no convolution takes in, is that of a result. */
static void find_result_depths(struct tracer *tracer)
{
	const struct breakdown *breakdown = tracer->breakdown;

	for (size_t i = 0; i < breakdown->num_layers; i++)
		if (tracer->flows[i].leaves_job)
			tracer->result_depths[depth_of(&breakdown->layers[i])] = true;
	for (size_t i = 0; i < breakdown->num_ops; i++)
		if (breakdown->ops[i].decoded->kind == ETHOSU_MON_OPERATION_CONV)
			tracer->result_depths[breakdown->ops[i].decoded->input_depth] = false;
	for (size_t i = 0; i < breakdown->num_layers; i++)
		tracer->flows[i].has_result_depth =
			tracer->result_depths[depth_of(&breakdown->layers[i])];
}

/* Its operations make only some rows each, and other layers run between them. */
static bool runs_in_stripes(const struct profile_layer *layer)
{
	const struct ethosu_mon_operation *first = layer->ops[0]->decoded;

	return first->bytes && first->height < layer->layer->shape.height &&
	       layer->ops[layer->num_ops - 1] - layer->ops[0] >= (ptrdiff_t)layer->num_ops;
}

struct layer_flow *trace_dataflow(const struct breakdown *breakdown, const struct memory_map *map)
{
	struct layer_flow *flows = array_new(breakdown->num_layers, sizeof(*flows));
	struct tracer *tracer = array_new(1, sizeof(*tracer));

	if (!flows || !tracer)
		goto out_of_memory;
	tracer->breakdown = breakdown;
	tracer->map = map;
	tracer->flows = flows;
	for (size_t i = 0; breakdown->num_layers && i < breakdown->network->num_streams; i++) {
		if (isnan(breakdown->streams[i].cycles))
			continue;
		tracer->stream = i;
		tracer->decoded = breakdown->network->streams[i].decoded;
		if (trace_reads(tracer))
			goto out_of_memory;
		trace_writes(tracer);
		sum_weights(tracer);
	}
	find_result_depths(tracer);
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		flows[i].ends += flows[i].inputs;
		flows[i].in_stripes = runs_in_stripes(&breakdown->layers[i]);
	}
	free(tracer);
	return flows;

out_of_memory:
	if (tracer)
		free(tracer->reads);
	free(tracer);
	free(flows);
	return NULL;
}
