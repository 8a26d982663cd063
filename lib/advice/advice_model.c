// SPDX-License-Identifier: MIT
/* Rules about the model itself: its operators, their shapes and their weights. */
#include "advice_rule.h"
#include "array.h"
#include "layers/bound/peak_rates.h"
#include "layers/counts.h"
#include "model/pairing.h"
#include "units.h"

#define EXAMPLES 3
/* Channels that leave less of the array empty than this are rounded down only if that is nearer. */
#define MUCH_WASTE 0.1

bool has_cpu_operators(const struct evidence *evidence)
{
	return evidence->facts->num_cpu_operators || evidence->profile->network->num_cpu_operators;
}

static bool all_cpu_time_is_known(const struct evidence *evidence)
{
	const struct model_facts *facts = evidence->facts;
	bool known = facts->num_cpu_operators;

	for (size_t i = 0; i < facts->num_cpu_operators && known; i++)
		known = !isnan(
			profile_cpu_run_ns(evidence->profile, facts->cpu_operators[i].jobs_before));
	return known;
}

double cpu_share(const struct evidence *evidence)
{
	double share = application_share(evidence->profile, FRAME_CPU);

	if (!evidence->profile->network->num_streams)
		return 1;
	return share >= WORTH_SAYING || all_cpu_time_is_known(evidence) ? share : NAN;
}

/* The commonest reasons, each with its first operator. */
static void put_cpu_reasons(FILE *out, const struct model_facts *facts)
{
	size_t counts[NUM_CPU_REASONS] = { 0 };
	const char *types[NUM_CPU_REASONS] = { 0 };

	for (size_t i = facts->num_cpu_operators; i--;) {
		counts[facts->cpu_operators[i].reason]++;
		types[facts->cpu_operators[i].reason] = facts->cpu_operators[i].type;
	}
	counts[CPU_REASON_UNKNOWN] = 0;
	for (size_t said = 0; said < EXAMPLES; said++) {
		enum cpu_reason most = CPU_REASON_UNKNOWN;

		for (enum cpu_reason reason = 0; reason < NUM_CPU_REASONS; reason++)
			if (counts[reason] > counts[most])
				most = reason;
		if (!most)
			return;
		fprintf(out, " The likely reason for %.64s", types[most]);
		if (counts[most] > 1)
			fprintf(out, " and %zu more", counts[most] - 1);
		fprintf(out, ": %s.", cpu_reason_text(most));
		counts[most] = 0;
	}
}

static bool has_reason(const struct model_facts *facts, enum cpu_reason reason)
{
	for (size_t i = 0; i < facts->num_cpu_operators; i++)
		if (facts->cpu_operators[i].reason == reason)
			return true;
	return false;
}

void explain_cpu_operators(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct network *network = evidence->profile->network;
	size_t count = MAX(evidence->facts->num_cpu_operators, network->num_cpu_operators);

	(void)item;
	fprintf(out, "%zu operator%s on the CPU", count, count == 1 ? " runs" : "s run");
	if (network->num_streams > 1)
		fprintf(out, ", and the NPU's work is split into %zu jobs", network->num_streams);
	fputs(network->num_streams ? "." : ", and none on the NPU.", out);
	put_cpu_reasons(out, evidence->facts);
	if (has_reason(evidence->facts, CPU_REASON_FLOAT) ||
	    has_reason(evidence->facts, CPU_REASON_CONVERSION))
		fputs(" Quantise the whole model to integers, with its inputs and outputs.", out);
	fputs(" Replace or remove the operators that the NPU cannot run.", out);
	if (has_reason(evidence->facts, CPU_REASON_MESA_TYPE))
		fputs(" Or compile the model with Vela, which takes more operators than Mesa.",
		      out);
	if (evidence->facts->kind == MODEL_VELA)
		fputs(" Vela's --show-cpu-operations gives the exact reasons.", out);
	if (evidence->profile->section->workload != WORKLOAD_APPLICATION && network->num_streams)
		fputs(" Their time is not in this profile. To measure it, use `ethosu-mon record` on "
		      "the application.",
		      out);
	else if (network->num_streams && !all_cpu_time_is_known(evidence))
		fputs(" The time of those before the first job and after the last was not seen.",
		      out);
}

static bool has_weights(const struct ethosu_mon_operation *op)
{
	return op->kind == ETHOSU_MON_OPERATION_CONV || op->kind == ETHOSU_MON_OPERATION_DEPTHWISE;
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

static uint32_t better_outputs(const struct evidence *evidence, const struct profile_op *op)
{
	const struct profile *profile = evidence->profile;
	unsigned int step = channel_step(&profile->recording.source);
	uint32_t depth = op->decoded->depth, whole = profile->layers[op->layer].layer->shape.depth;

	if (evidence->flows[op->layer].has_result_depth)
		return depth;
	/* Vela may split a layer by channels, and then its last part has the odd ones. */
	if (depth < whole && whole % step == depth % step)
		return depth - (whole - better_channels(whole, step));
	return better_channels(depth, step);
}

static uint32_t better_inputs(const struct profile_op *op)
{
	if (op->decoded->kind != ETHOSU_MON_OPERATION_CONV)
		return op->decoded->input_depth;
	return better_channels(op->decoded->input_depth, INPUT_LANES);
}

/* The part of the array's steps that is left with the better count. */
static double steps_left(uint32_t better, uint32_t channels, unsigned int step)
{
	return better == channels ? 1 : (double)better / roundup(channels, step);
}

static bool is_awkward(const struct evidence *evidence, const struct profile_op *op)
{
	return better_outputs(evidence, op) != op->decoded->depth ||
	       better_inputs(op) != op->decoded->input_depth;
}

bool has_awkward_convolution(const struct evidence *evidence)
{
	const struct profile *profile = evidence->profile;

	for (size_t i = 0; i < profile->num_ops; i++)
		if (has_weights(profile->ops[i].decoded) && is_awkward(evidence, &profile->ops[i]))
			return true;
	return false;
}

double saving_from_channels(const struct evidence *evidence, const struct profile_layer *layer)
{
	unsigned int step = channel_step(&evidence->profile->recording.source);
	double saving = 0, ideal = 0, fill;

	for (size_t i = 0; i < layer->num_ops; i++) {
		const struct profile_op *op = layer->ops[i];
		uint32_t outputs = better_outputs(evidence, op), inputs = better_inputs(op);
		double left = steps_left(outputs, op->decoded->depth, step) *
			      steps_left(inputs, op->decoded->input_depth, INPUT_LANES);

		saving += op->cost.cycles.value * (1 - left);
		if (op->decoded->kind == ETHOSU_MON_OPERATION_CONV)
			ideal += op->cost.ideal_cycles * outputs / op->decoded->depth * inputs /
				 op->decoded->input_depth;
		else
			ideal = NAN;
	}
	/* A convolution may round its inputs up further, which only the array's own count shows. */
	fill = ideal / role_estimate(evidence->profile, &layer->cost, ROLE_MAC_ACTIVE).value;
	if (saving > 0 && layer->cost.bound == BOUND_MAC && fill < 1)
		saving = fmax(saving, layer->cost.cycles.value * (1 - fill));
	return saving;
}

void explain_channels(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile *profile = evidence->profile;
	const struct profile_layer *worst = &profile->layers[item->layers[0]];
	unsigned int step = channel_step(&profile->recording.source);
	uint32_t channels = worst->layer->shape.depth, better = better_channels(channels, step);
	double ideal = 0, cycles = 0;

	if (better == channels || evidence->flows[worst->index].has_result_depth) {
		channels = worst->ops[0]->decoded->input_depth;
		better = better_channels(channels, INPUT_LANES);
	}
	for (size_t i = 0; i < item->num_layers; i++) {
		ideal += profile->layers[item->layers[i]].cost.ideal_cycles;
		cycles += profile->layers[item->layers[i]].cost.cycles.value;
	}
	fprintf(out,
		"The MAC array works on %u channels at a time, so other counts leave part of it empty. "
		"Layers with such counts reach %.0f%% of their peak rate. Round their channels down to "
		"a multiple of %u",
		step, 100 * fmin(ideal / cycles, 1), step);
	if (better != channels)
		fprintf(out, ", such as %u in place of %u", better, channels);
	fputs(". Multiples of 32 are best.", out);
}

static double all_weight_reads(const struct layer_flow *flow)
{
	return flow->weights + flow->weights_for_stripes + flow->weights_for_blocks;
}

/* For weights of half the size. */
double saving_from_weights(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct cost *cost = &layer->cost;
	unsigned int port = weights_port(evidence);
	double others = role_estimate(evidence->profile, cost, ROLE_MAC_ACTIVE).value;
	double part = 1;

	if (cost->bound == BOUND_PORT + port)
		part = fmin(all_weight_reads(&evidence->flows[layer->index]) / cost->bytes[port],
			    1);
	else if (cost->bound != BOUND_DECODER)
		return 0;
	if (!(part > 0.5))
		return 0;
	return fmin(cost->cycles.value * part / 2, cost->cycles.value - others);
}

void explain_weights(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	const struct profile *profile = evidence->profile;
	double bytes = 0, share = 0, decoding = 0;

	for (size_t i = 0; i < item->num_layers; i++) {
		const struct cost *cost = &profile->layers[item->layers[i]].cost;

		bytes += evidence->flows[item->layers[i]].weights;
		share += cost->share;
		decoding += cost->bound == BOUND_DECODER ? cost->share : 0;
	}
	fprintf(out, "Layers that wait for their weights (%s) take %.0f%% of the NPU's time. ",
		format_bytes(bytes).text, 100 * share);
	if (decoding > share / 2 && strcmp(profile->recording.source.product, "u85") != 0)
		fputs("Most wait for the weight decoder. Halve the number of weights, with fewer "
		      "channels or outputs.",
		      out);
	else
		fputs("Halve their size: prune or cluster them, which lets Vela compress them more, or "
		      "use fewer channels or outputs.",
		      out);
}

static bool uses_table(const struct profile_layer *layer)
{
	for (size_t i = 0; i < layer->num_ops; i++)
		if (operation_of(layer->ops[i]->decoded)->lookup_table)
			return true;
	return false;
}

/* An operator of its own can be removed. A convolution can only make fewer values: say half. */
double saving_from_output(const struct evidence *evidence, const struct profile_layer *layer)
{
	const struct cost *cost = &layer->cost;
	double others = 0;

	if (cost->bound != BOUND_OUTPUT || time_of_final_softmax(evidence, layer) > 0)
		return 0;
	if (!has_weights(layer->ops[0]->decoded))
		return cost->cycles.value;
	others = role_estimate(evidence->profile, cost, ROLE_MAC_ACTIVE).value;
	return cost->cycles.value -
	       (uses_table(layer) ? others : fmax(others, cost->cycles.value / 2));
}

void explain_output(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	bool tables = false, separate = false, convolutions = false;
	double share = 0;

	for (size_t i = 0; i < item->num_layers; i++) {
		const struct profile_layer *layer = &evidence->profile->layers[item->layers[i]];

		share += layer->cost.share;
		tables |= uses_table(layer);
		separate |= !has_weights(layer->ops[0]->decoded);
		convolutions |= has_weights(layer->ops[0]->decoded) && !uses_table(layer);
	}
	fprintf(out,
		"Layers that wait for the output stage take %.0f%% of the NPU's time. It scales each "
		"value and applies the activation.",
		100 * share);
	if (tables)
		fputs(" Use ReLU in place of activations that need a table, such as sigmoid or swish.",
		      out);
	if (separate)
		fputs(" Remove element-wise operators, or merge them into a convolution.", out);
	if (convolutions)
		fputs(" Where a convolution makes many values from few inputs, halve its outputs.",
		      out);
}

double saving_from_8_bits(const struct evidence *evidence, const struct profile_layer *layer)
{
	double saving = 0;

	(void)evidence;
	for (size_t i = 0; i < layer->num_ops; i++)
		if (has_weights(layer->ops[i]->decoded) &&
		    operation_of(layer->ops[i]->decoded)->input_bits == 16)
			saving += layer->ops[i]->cost.cycles.value / 2;
	return saving;
}

static double time_if_named(const struct profile_layer *layer, const char *wanted)
{
	char key[OPERATOR_KEY_SIZE];

	operator_key(layer->layer->operator_name, key);
	return strcmp(key, wanted) ? 0 : layer->cost.cycles.value;
}

double time_of_final_softmax(const struct evidence *evidence, const struct profile_layer *layer)
{
	return layer->index + 1 == evidence->profile->num_layers ? time_if_named(layer, "softmax") :
								   0;
}

double time_of_bilinear_resize(const struct evidence *evidence, const struct profile_layer *layer)
{
	(void)evidence;
	return time_if_named(layer, "resizebilinear");
}

double time_of_mean(const struct evidence *evidence, const struct profile_layer *layer)
{
	(void)evidence;
	return time_if_named(layer, "mean");
}

double time_of_outer_transpose(const struct evidence *evidence, const struct profile_layer *layer)
{
	bool outer = !layer->index || layer->index + 1 == evidence->profile->num_layers;

	return outer ? time_if_named(layer, "transpose") : 0;
}
