// SPDX-License-Identifier: MIT
/*
 * Matches captured streams to a plain model. If each expected job has a stream
 * with exactly its operations, all is known. Streams from another version of Mesa
 * differ, and then only the convolutions that cannot be mistaken get a name.
 */
#include <math.h>

#include "array.h"
#include "error.h"
#include "mesa_loose.h"
#include "model/formats/model.h"
#include "model/load.h"

static int adopt(struct network *network, const struct network_stream *stream,
		 struct ethosu_mon_error *error)
{
	/* U55 and U65 have the same commands. */
	return network_add_stream(network, stream->decoded->u85 ? "u85" : "u65",
				  stream->decoded->commands, stream->size, error);
}

/* Returns NO_LAYER if memory ran out. */
static uint32_t add_layer(struct network *network, const struct mesa_step *step)
{
	const struct cpu_operator *op = &network->facts.cpu_operators[step->operator_index];
	const struct signature *signature = &step->signature;

	return network_add_layer(network, &(struct layer){
						  .operator_name = op->type,
						  .name = op->name,
						  .fused = step->absorbs_pad ? "PAD" : NULL,
						  .source_index = step->operator_index,
						  .shape = { signature->height, signature->width,
							     signature->depth },
						  .estimate_cycles = NAN,
					  });
}

/* Moves @step to the first operation of @job, and returns how many it has. */
static size_t find_job(const struct model_facts *facts, uint32_t job, const struct mesa_step **step)
{
	const struct mesa_step *end = facts->steps + facts->num_steps;
	size_t count = 0;

	while (*step < end &&
	       ((*step)->jobs_before < job || (!(*step)->on_npu && (*step)->jobs_before == job)))
		(*step)++;
	while (*step + count < end && (*step)[count].on_npu && (*step)[count].jobs_before == job)
		count++;
	return count;
}

static bool stream_is_job(const struct network_stream *stream, const struct mesa_step *steps,
			  size_t count)
{
	if (!count)
		return stream->ops[0]->kind == ETHOSU_MON_OPERATION_DMA;
	if (stream->num_ops != count)
		return false;
	for (size_t i = 0; i < count; i++) {
		struct signature found = signature_of(stream->ops[i]);

		if (compare_signatures(&found, &steps[i].signature))
			return false;
	}
	return true;
}

/* Equal streams are captured only once, so the search goes round to the start. */
static bool choose_streams(const struct model_facts *facts, const struct network *captured,
			   size_t *chosen)
{
	const struct mesa_step *step = facts->steps;
	size_t next = 0;

	for (uint32_t job = 0; job < facts->num_mesa_jobs; job++) {
		size_t count = find_job(facts, job, &step), tries = 0;

		while (!stream_is_job(&captured->streams[next % captured->num_streams], step,
				      count)) {
			if (++tries == captured->num_streams)
				return false;
			next++;
		}
		chosen[job] = next++ % captured->num_streams;
	}
	return facts->num_mesa_jobs;
}

static int name_job(struct network *network, struct network_stream *stream,
		    const struct mesa_step *steps, size_t count)
{
	uint32_t layer = NO_LAYER;

	for (size_t i = 0; i < count; i++) {
		/* Only a concatenation has several operations, each for some of its channels. */
		if (i && steps[i].operator_index == steps[i - 1].operator_index)
			network->layers[layer].shape.depth += steps[i].signature.depth;
		else
			layer = add_layer(network, &steps[i]);
		if (layer == NO_LAYER)
			return -ENOMEM;
		stream->layer_of[i] = layer;
	}
	return 0;
}

static int keep_cpu_operators(struct model_facts *facts, struct ethosu_mon_error *error)
{
	struct model_facts kept = { 0 };
	int ret = 0;

	for (size_t i = 0; i < facts->num_steps && !ret; i++) {
		struct cpu_operator op = facts->cpu_operators[facts->steps[i].operator_index];

		op.jobs_before = facts->steps[i].jobs_before;
		if (!facts->steps[i].on_npu)
			ret = facts_add_cpu_operator(&kept, &op, error);
	}
	facts_clear_operators(facts);
	facts->cpu_operators = kept.cpu_operators;
	facts->num_cpu_operators = kept.num_cpu_operators;
	facts->text_bytes = kept.text_bytes;
	return ret;
}

static int adopt_jobs(struct network *network, const struct network *captured, const size_t *chosen,
		      struct ethosu_mon_error *error)
{
	const struct mesa_step *step = network->facts.steps;

	for (uint32_t job = 0; job < network->facts.num_mesa_jobs; job++) {
		size_t count = find_job(&network->facts, job, &step);
		int ret = adopt(network, &captured->streams[chosen[job]], error);

		if (ret)
			return ret;
		if (name_job(network, &network->streams[job], step, count))
			return fail_memory(error);
	}
	return keep_cpu_operators(&network->facts, error);
}

static int adopt_range(struct network *network, const struct network *captured,
		       const struct loose_match *match, struct ethosu_mon_error *error)
{
	const struct mesa_step *const *partner = match->partners;

	for (size_t i = 0; i < match->first_stream; i++)
		partner += captured->streams[i].num_ops;
	for (size_t i = match->first_stream; i < match->end_stream; i++) {
		int ret = adopt(network, &captured->streams[i], error);
		struct network_stream *stream;

		if (ret)
			return ret;
		stream = &network->streams[network->num_streams - 1];
		for (size_t op = 0; op < stream->num_ops; op++, partner++) {
			stream->layer_of[op] = *partner ? add_layer(network, *partner) : NO_LAYER;
			if (*partner && stream->layer_of[op] == NO_LAYER)
				return fail_memory(error);
		}
	}
	facts_clear_operators(&network->facts);
	return facts_add_warning(
		&network->facts, error,
		"The command streams are not those that Mesa 26.1 makes of %s. Only "
		"convolutions have names, and the CPU operators are not known.",
		network->model_name ?: "the model");
}

static int adopt_loosely(struct network *network, const struct network *captured,
			 struct ethosu_mon_error *error)
{
	struct loose_match match;
	int ret;

	if (mesa_match_loosely(&network->facts, captured, &match))
		return fail_memory(error);
	if (match.end_stream)
		ret = adopt_range(network, captured, &match, error);
	else
		ret = facts_add_warning(&network->facts, error,
					"No command stream matches %s. If the application runs a "
					"_vela.tflite file, give that one.",
					network->model_name ?: "the model");
	free(match.partners);
	return ret;
}

int network_adopt_streams(struct network *network, const struct network *captured,
			  struct ethosu_mon_error *error)
{
	struct model_facts *facts = &network->facts;
	size_t chosen[NETWORK_MAX_STREAMS] = { 0 };
	int ret;

	if (facts->kind != MODEL_PLAIN || network->num_streams || !captured->num_streams)
		return 0;
	if (facts->num_steps && facts->num_mesa_jobs <= NETWORK_MAX_STREAMS &&
	    choose_streams(facts, captured, chosen))
		ret = adopt_jobs(network, captured, chosen, error);
	else
		ret = adopt_loosely(network, captured, error);
	network->num_cpu_operators = facts->num_cpu_operators;
	network->named = network->num_layers;
	return ret;
}
