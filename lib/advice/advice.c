// SPDX-License-Identifier: MIT
#include "advice.h"

#include "advice_rule.h"
#include "array.h"
#include "layers/counts.h"
#include "text_stream.h"
#include "units.h"

#define LAYERS_NAMED 5

/*
 * A rule gives advice if it applies and is worth saying. Its saving is a sum over
 * the layers, or a part of the frame, or not known. Its text is fixed, or written for the case.
 */
static const struct rule {
	const char *id, *title;
	rule_applies *applies;
	rule_layer_saving *layer_saving;
	rule_frame_saving *frame_saving;
	const char *text;
	rule_explain *explain;
	rule_command *command;
	bool warning; /* it is said however little it saves */
} rules[] = {
	{ "arena_cache_size", "Build with an --arena-cache-size that fits the SRAM", overflows_sram,
	  saving_from_sram, .explain = explain_overflow, .command = put_vela_command,
	  .warning = true },
	{ "memory_mode", "Build with --memory-mode Dedicated_Sram", leaves_sram_unused,
	  saving_from_sram, .explain = explain_memory_mode, .command = put_vela_command },
	{ "optimise", "Build with --optimise Performance", was_built_for_size, saving_from_sram,
	  .explain = explain_optimise, .command = put_vela_command },
	{ "arena_cache_size", "Build with a larger --arena-cache-size", has_small_cache,
	  saving_from_sram, .explain = explain_small_cache, .command = put_vela_command },
	{ "compile_with_vela", "Compile the model with Vela", mesa_leaves_sram_unused,
	  saving_from_sram, .explain = explain_mesa, .command = put_vela_command },
	{ "system_config", "Build for the real speed of the DRAM", plan_has_other_dram,
	  .explain = explain_system_config, .command = put_vela_command },

	{ "slow_port", "Find out why the memory port is slow", has_slow_port,
	  saving_from_usual_port, .explain = explain_slow_port },
	{ "clock", "Check the NPU's clock", runs_below_planned_clock, .explain = explain_clock },
	{ "queue", "Keep other jobs off the NPU during a frame", .frame_saving = queued_share,
	  .explain = explain_queue },

	{ "cpu_fallback", "Move operators from the CPU to the NPU", has_cpu_operators,
	  .frame_saving = cpu_share, .explain = explain_cpu_operators },
	{ "channels", "Use channel counts that fill the MAC array", has_awkward_convolution,
	  saving_from_channels, .explain = explain_channels },
	{ "weights", "Make the weights smaller", .layer_saving = saving_from_weights,
	  .explain = explain_weights },
	{ "output_stage", "Give the output stage less to do", .layer_saving = saving_from_output,
	  .explain = explain_output },
	{ "activations_16_bit", "Use 8-bit activations", .layer_saving = saving_from_8_bits,
	  .text = "Convolutions on 16-bit activations run at half speed. Quantise the activations "
		  "to 8 bits, if the accuracy allows." },
	{ "softmax", "Remove the final softmax", .layer_saving = time_of_final_softmax,
	  .text = "The model ends with a softmax, which is many small operations on the NPU. If you "
		  "need only the best class, remove it: the largest input gives the largest output." },
	{ "resize", "Resize with nearest neighbour", .layer_saving = time_of_bilinear_resize,
	  .text = "A bilinear resize is costly on the NPU. Resize with nearest neighbour, if the "
		  "accuracy allows." },
	{ "mean", "Use an average pool in place of a mean", .layer_saving = time_of_mean,
	  .text = "Vela turns a mean into several operations. An average pool over the same "
		  "values is one." },
	{ "transpose", "Export the model with channels last",
	  .layer_saving = time_of_outer_transpose,
	  .text = "The model transposes its input or its output. Export it with channels last, and "
		  "check that its results stay the same." },
};

static void measure_port(struct evidence *evidence, unsigned int port)
{
	const struct profile *profile = evidence->profile;
	const struct cost *total = &profile->total;
	double busy = total->cycles.value;
	double best = NAN;

	for (size_t i = 0; i < profile->num_layers; i++) {
		const struct cost *cost = &profile->layers[i].cost;
		double least = busier_way_bytes(profile, cost, port) - cost->bytes_margin[port];

		if (cost->share > WORTH_SAYING)
			best = fmax(best, least / (cost->cycles.value + margin_of(cost->cycles)));
	}
	evidence->busy_rate[port] = busy > 0 ? busier_way_bytes(profile, total, port) / busy : NAN;
	evidence->best_rate[port] = best;
}

static double frame_cycles(const struct profile *profile)
{
	double npu_share = application_share(profile, FRAME_NPU);

	return profile->total.cycles.value / (npu_share > 0 ? npu_share : 1);
}

static int compare_savings(const void *left, const void *right, void *data)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const double *savings = data;

	if (savings[a] != savings[b])
		return savings[a] > savings[b] ? -1 : 1;
	return (a > b) - (a < b);
}

static int sum_layers(const struct rule *rule, const struct evidence *evidence, struct advice *item)
{
	const struct profile *profile = evidence->profile;
	double *savings = array_new(profile->num_layers, sizeof(*savings));
	struct estimate sum = { 0, 0 };

	item->layers = array_new(profile->num_layers, sizeof(*item->layers));
	if (!savings || !item->layers) {
		free(savings);
		return -ENOMEM;
	}
	for (size_t i = 0; i < profile->num_layers; i++) {
		savings[i] = rule->layer_saving(evidence, &profile->layers[i]);
		if (!(savings[i] > 0))
			continue;
		item->layers[item->num_layers++] = i;
		sum.value += savings[i];
		sum.variance += profile->layers[i].cost.cycles.variance;
	}
	qsort_r(item->layers, item->num_layers, sizeof(*item->layers), compare_savings, savings);
	item->saves_at_most = fmin(sum.value / evidence->frame_cycles, 1);
	item->uncertain = margin_of(sum) > UNCERTAIN_ABOVE * sum.value;
	free(savings);
	return 0;
}

static void put_layers(FILE *out, const struct advice *item)
{
	size_t named = MIN(item->num_layers, LAYERS_NAMED);

	fprintf(out, " This concerns layer%s", item->num_layers == 1 ? "" : "s");
	for (size_t i = 0; i < named; i++) {
		const char *comma = i + 1 == item->num_layers ? " and" : ",";

		fprintf(out, "%s #%zu", i ? comma : "", item->layers[i]);
	}
	if (named < item->num_layers)
		fprintf(out, " and %zu more", item->num_layers - named);
	fputc('.', out);
}

static void put_saving(FILE *out, const struct evidence *evidence, const struct advice *item)
{
	double ns = profile_ns(evidence->profile, item->saves_at_most * evidence->frame_cycles);
	bool whole_frame = !evidence->profile->num_layers ||
			   application_share(evidence->profile, FRAME_NPU) > 0;

	fprintf(out, " The change saves at most %s%.0f%% of %s", item->uncertain ? "about " : "",
		ceil(100 * item->saves_at_most), whole_frame ? "a frame" : "the NPU's time");
	if (ns > 0)
		fprintf(out, " (%s)", format_time(ns).text);
	fputc('.', out);
}

static int write_text(const struct rule *rule, const struct evidence *evidence, struct advice *item)
{
	size_t size;
	FILE *out = open_memstream(&item->text, &size);

	if (!out)
		return -ENOMEM;
	if (rule->explain)
		rule->explain(out, evidence, item);
	else
		fputs(rule->text, out);
	if (item->num_layers)
		put_layers(out, item);
	if (!isnan(item->saves_at_most))
		put_saving(out, evidence, item);
	return text_close(out, &item->text);
}

static int write_command(const struct rule *rule, const struct evidence *evidence,
			 struct advice *item)
{
	size_t size;
	FILE *out = open_memstream(&item->command, &size);

	if (!out)
		return -ENOMEM;
	rule->command(out, evidence);
	return text_close(out, &item->command);
}

static void free_item(struct advice *item)
{
	free(item->text);
	free(item->command);
	free(item->layers);
}

static void insert(struct advice_list *list, const struct advice *item)
{
	size_t place = list->count++;

	for (; place && fmax(list->items[place - 1].saves_at_most, -1) < item->saves_at_most;
	     place--)
		list->items[place] = list->items[place - 1];
	list->items[place] = *item;
}

static int try_rule(const struct rule *rule, const struct evidence *evidence,
		    struct advice_list *list)
{
	struct advice item = { rule->id, rule->title, .saves_at_most = NAN };
	const struct verdict *verdict = &evidence->profile->verdict;
	bool measured = verdict->ranked && !verdict->frames_needed;
	int ret = -ENOMEM;

	if (rule->layer_saving && !measured && !rule->warning)
		return 0;
	if (rule->applies && !rule->applies(evidence))
		return 0;
	if (rule->frame_saving)
		item.saves_at_most = rule->frame_saving(evidence);
	if (rule->layer_saving && measured && sum_layers(rule, evidence, &item))
		goto drop;

	if (item.saves_at_most < WORTH_SAYING && !rule->warning) {
		ret = 0;
		goto drop;
	}
	if (item.saves_at_most < WORTH_SAYING)
		item.saves_at_most = NAN;
	if (write_text(rule, evidence, &item) ||
	    (rule->command && write_command(rule, evidence, &item)))
		goto drop;
	insert(list, &item);
	return 0;

drop:
	free_item(&item);
	return ret;
}

int profile_advise(struct profile *profile)
{
	struct layer_flow *flows = profile_trace_dataflow(profile);
	struct evidence evidence = {
		.profile = profile,
		.facts = &profile->network->facts,
		.flows = flows,
		.frame_cycles = frame_cycles(profile),
	};
	int ret = 0;

	profile->advice.items = array_new(ARRAY_SIZE(rules), sizeof(*profile->advice.items));
	if (!flows || !profile->advice.items) {
		free(flows);
		return -ENOMEM;
	}
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		measure_port(&evidence, port);
	for (size_t i = 0; i < ARRAY_SIZE(rules) && !ret; i++)
		ret = try_rule(&rules[i], &evidence, &profile->advice);
	free(flows);
	return ret;
}

void advice_list_free(struct advice_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_item(&list->items[i]);
	free(list->items);
}
