// SPDX-License-Identifier: MIT
/* Rules about the model itself: its operators, their shapes and their weights. */
#include "advice_rule.h"
#include "array.h"
#include "layers/bound/peak_rates.h"
#include "units.h"

/* Channels that leave less of the array empty than this are rounded down only if that is nearer. */
#define MUCH_WASTE 0.1

static double count_of(const struct evidence *evidence, const struct profile_layer *layer,
		       enum role role)
{
	return breakdown_role(evidence->breakdown, &layer->cost, role).value;
}

/* Vela also makes convolutions of means, resizes and more, whose shapes the user cannot choose. */
static bool has_users_weights(const struct evidence *evidence, const struct profile_layer *layer)
{
	if (evidence->breakdown->network->named)
		return evidence->types[layer->index]->has_weights;
	return layer->ops[0]->decoded->bytes;
}

static bool waits_for_weights(const struct profile_layer *layer)
{
	const struct limit *limit = &layer->cost.limit;

	return limit->bound == BOUND_DECODER ||
	       (is_memory_bound(limit->bound) && limit->stall == STALL_WEIGHTS);
}

/* The count to use in place of @channels. It is the same if they waste little. */
static uint32_t better_channels(uint32_t channels, unsigned int step)
{
	uint32_t over = channels % step;

	if (channels < step ||
	    (over > step / 2 && step - over < MUCH_WASTE * (double)roundup(channels, step)))
		return channels;
	return channels - over;
}

static uint32_t better_outputs(const struct evidence *evidence, const struct profile_layer *layer)
{
	uint32_t depth = layer->layer->shape.depth;

	if (evidence->flows[layer->index].has_result_depth)
		return depth;
	return better_channels(depth, channel_step(evidence->breakdown->npu));
}

static uint32_t better_inputs(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct ethosu_mon_operation *op = layer->ops[0]->decoded;

	if (op->kind != ETHOSU_MON_OPERATION_CONV || !layer->index)
		return op->input_depth;
	return better_channels(op->input_depth, channel_step(evidence->breakdown->npu));
}

/* The part of the work that is left with the better count. */
static double work_left(uint32_t better, uint32_t channels, unsigned int step)
{
	return better == channels ? 1 : (double)better / roundup(channels, step);
}

double saving_from_channels(const struct evidence *evidence, const struct profile_layer *layer)
{
	unsigned int step = channel_step(evidence->breakdown->npu);

	if (!has_users_weights(evidence, layer))
		return 0;
	/* Only the array takes whole steps. Weights shrink by just the channels that go. */
	if (waits_for_weights(layer))
		step = 1;
	return layer->cost.cycles.value *
	       (1 - work_left(better_outputs(evidence, layer), layer->layer->shape.depth, step) *
			    work_left(better_inputs(evidence, layer),
				      layer->ops[0]->decoded->input_depth, step));
}

void explain_channels(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile_layer *worst = &evidence->breakdown->layers[item->layers[0]];
	uint32_t channels = worst->layer->shape.depth, better = better_outputs(evidence, worst);

	if (better == channels) {
		channels = worst->ops[0]->decoded->input_depth;
		better = better_inputs(evidence, worst);
	}
	fprintf(out,
		"Layers that leave part of the MAC array empty take %.0f%% of the NPU's time. Round "
		"their channels down to a multiple of %u, such as %u in place of %u in ",
		percent_of_layers(evidence, item), channel_step(evidence->breakdown->npu), better,
		channels);
	put_layer(out, evidence, worst->index);
	fputc('.', out);
}

/* For weights of half the size. */
double saving_from_weights(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct layer_flow *flow = &evidence->flows[layer->index];
	double working = count_of(evidence, layer, ROLE_MAC_ACTIVE);
	double stalled = count_of(evidence, layer, ROLE_WAIT_WEIGHTS);
	double cycles = layer->cost.cycles.value, moving;

	if (!has_users_weights(evidence, layer) || !waits_for_weights(layer))
		return 0;
	if (layer->cost.limit.bound == BOUND_DECODER)
		return fmin(cycles / 2, cycles - working);

	/* If the array itself waits for them, the rest of the time is for starting and ending. */
	if (stalled > cycles / 2)
		cycles = fmin(cycles, stalled + working);
	/* With few weights, most of the wait is for the first of them, and that stays. */
	moving = cycles;
	if (flow->weights < LONG_WEIGHTS)
		moving = fmin(cycles, (flow->weights + flow->weights_again) /
					      usual_dram_rate(evidence->breakdown->npu));
	/* Weights that compress better are still as many to decode. */
	return fmin(moving / 2,
		    cycles - fmax(working, count_of(evidence, layer, ROLE_DECODER_ACTIVE)));
}

void explain_weights(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	double bytes = 0;

	for (size_t i = 0; i < item->num_layers; i++)
		bytes += evidence->flows[item->layers[i]].weights;
	fprintf(out,
		"Layers that wait for their weights (%s) take %.0f%% of the NPU's time, above all ",
		format_bytes(bytes).text, percent_of_layers(evidence, item));
	put_layer(out, evidence, item->layers[0]);
	if (evidence->breakdown->layers[item->layers[0]].cost.limit.bound == BOUND_DECODER)
		fputs(". Halve their number, with fewer channels.", out);
	else
		fputs(". Halve their size: prune or cluster them, and Vela compresses them more.",
		      out);
}

double saving_from_8_bits(const struct evidence *evidence, const struct profile_layer *layer)
{
	/* Without the model's operators, a 16-bit input may be Vela's own. */
	if (!evidence->breakdown->network->named || !has_users_weights(evidence, layer) ||
	    waits_for_weights(layer) || operation_of(layer->ops[0]->decoded)->input_bits != 16)
		return 0;
	return layer->cost.cycles.value / 2;
}

void explain_8_bits(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	fprintf(out,
		"Convolutions on 16-bit activations run at half speed, and take %.0f%% of the NPU's "
		"time. Quantise the activations to 8 bits, if the accuracy allows.",
		percent_of_layers(evidence, item));
}

double time_of_output_softmax(const struct evidence *evidence, const struct profile_layer *layer)
{
	if (strcmp(evidence->types[layer->index]->name, "SOFTMAX") != 0 ||
	    !evidence->flows[layer->index].is_result)
		return 0;
	return layer->cost.cycles.value;
}

void explain_softmax(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	fputs("Layer ", out);
	put_layer(out, evidence, item->layers[0]);
	fputs(" makes an output of the model. A softmax does not change which class is best, so "
	      "leave it out, and work out only the scores that you need on the CPU.",
	      out);
}

bool is_convolution_type(const struct evidence *evidence)
{
	return evidence->subject->has_weights;
}

bool is_other_type(const struct evidence *evidence)
{
	return !evidence->subject->has_weights;
}

double time_of_type(const struct evidence *evidence, const struct profile_layer *layer)
{
	return evidence->types[layer->index] == evidence->subject ? layer->cost.cycles.value : 0;
}

void put_type_title(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	if (item->num_layers == 1)
		fprintf(out, "One %.64s operator takes", evidence->subject->name);
	else
		fprintf(out, "%zu %.64s operators take", item->num_layers, evidence->subject->name);
	fprintf(out, " %.0f%% of the NPU's time", percent_of_layers(evidence, item));
}

void explain_type(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct cost *cost = &evidence->breakdown->layers[item->layers[0]].cost;
	const struct limit *limit = &cost->limit;

	fputs(item->num_layers == 1 ? "Layer " : "The costliest, ", out);
	put_layer(out, evidence, item->layers[0]);
	fprintf(out, "%s takes %.0f%%", item->num_layers == 1 ? "" : ",", 100 * cost->share);
	if (limit->bound && !limit->uncertain_bound) {
		fprintf(out, " and waits for %s", bound_in_words(limit->bound));
		if (is_memory_bound(limit->bound) && limit->stall > STALL_NONE &&
		    !limit->uncertain_stall)
			fprintf(out, ", for its %s", stall_name(limit->stall));
	}
	fputc('.', out);
	if (evidence->subject->has_weights && cost->utilisation > 0)
		fprintf(out, " It reaches %.0f%% of the peak rate for its type.",
			100 * cost->utilisation);
	if (evidence->subject->remark)
		fprintf(out, " %s", evidence->subject->remark);
}
