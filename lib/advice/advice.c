// SPDX-License-Identifier: MIT
#include "advice_rule.h"
#include "array.h"
#include "text_stream.h"

/* A limit must also cover what a change gains in the work just before and after. */
#define HEADROOM 1.02

enum kind {
	KIND_FACT, /* it has no remedy, or its cost was not measured */
	KIND_HINT, /* a change, with no promise */
	KIND_SAVING, /* a change whose saving a test measures */
	KIND_REQUIRED,
};

/* A rule gives an item if it applies, and if what it concerns is not known to be below @least. */
static const struct rule {
	const char *id, *title;
	enum kind kind;
	double least;
	rule_applies *applies;
	rule_layer_cycles *layer_cycles;
	rule_frame_share *frame_share;
	rule_text *explain, *command;
	rule_applies *can_promise; /* if not, it is only a hint. NULL if it always can */
} rules[] = {
	{ "arena_cache_size", "Build with an --arena-cache-size that fits the SRAM", KIND_REQUIRED,
	  0, overflows_sram, .explain = explain_overflow, .command = put_vela_command },
	{ "memory_mode", "Build with --memory-mode Dedicated_Sram", KIND_SAVING, EASY,
	  leaves_sram_unused, saving_from_sram, .explain = explain_memory_mode,
	  .command = put_vela_command, .can_promise = feature_maps_would_fit },
	{ "optimise", "Build with --optimise Performance", KIND_SAVING, EASY, was_built_for_size,
	  saving_from_sram, .explain = explain_optimise, .command = put_vela_command,
	  .can_promise = feature_maps_would_fit },
	{ "arena_cache_size", "Build with a larger --arena-cache-size", KIND_SAVING, EASY,
	  has_small_cache, saving_from_sram, .explain = explain_small_cache,
	  .command = put_vela_command, .can_promise = feature_maps_would_fit },
	{ "compile_with_vela", "Compile the model with Vela", KIND_HINT, LARGE, is_built_by_mesa,
	  wait_for_spills, .explain = explain_mesa, .command = put_vela_command },
	{ "tune", "The feature maps do not fit in the SRAM", KIND_FACT, LARGE, fills_sram,
	  wait_for_spills, .explain = explain_tuning, .command = put_tune_command },

	{ "slow_port", "Find out why the DRAM is slow", KIND_HINT, LARGE, has_slow_dram,
	  wait_for_dram, .explain = explain_slow_dram },
	{ "clock", "The NPU's clock is slower than Vela planned", KIND_FACT, 0,
	  runs_below_planned_clock, .explain = explain_clock },
	/* A job needs some time in the queue even if the NPU is free. */
	{ "queue", "Keep other jobs off the NPU during a frame", KIND_HINT, LARGE,
	  .frame_share = queued_share, .explain = explain_queue },
	{ "keep_awake", "Keep the NPU awake between frames", KIND_SAVING, LARGE,
	  .frame_share = waking_share, .explain = explain_waking, .command = put_awake_command },

	{ "cpu_fallback", "Move operators from the CPU to the NPU", KIND_HINT, EASY,
	  has_cpu_operators, .frame_share = cpu_operators_share, .explain = explain_cpu_operators },
	{ "softmax", "Take the softmax out of the model", KIND_SAVING, EASY, NULL,
	  time_of_output_softmax, .explain = explain_softmax },
	{ "channels", "Use channel counts that fill the MAC array", KIND_SAVING, LARGE, NULL,
	  saving_from_channels, .explain = explain_channels },
	{ "weights", "Make the weights smaller", KIND_SAVING, LARGE, NULL, saving_from_weights,
	  .explain = explain_weights },
	{ "activations_16_bit", "Use 8-bit activations", KIND_SAVING, LARGE, NULL,
	  saving_from_8_bits, .explain = explain_8_bits },
};

/* These are tried for each type of operator, which gives the id and the title. */
static const struct rule type_rules[] = {
	{ NULL, NULL, KIND_HINT, LARGE, is_other_type, time_of_type, .explain = explain_type },
	{ NULL, NULL, KIND_FACT, MOST, is_convolution_type, time_of_type, .explain = explain_type },
};

struct candidate {
	struct advice item;
	const struct rule *rule;
	const struct operator_type *subject;
	double share;
};

/* The best so far, in order. The last place is for one more that is being tried. */
struct shortlist {
	struct candidate places[MAX_ADVICE + 1];
	size_t count;
};

static int compare_cycles(const void *left, const void *right, void *data)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const double *cycles = data;

	if (cycles[a] != cycles[b])
		return cycles[a] > cycles[b] ? -1 : 1;
	return (a > b) - (a < b);
}

static int sum_layers(struct candidate *candidate, const struct evidence *evidence)
{
	const struct breakdown *breakdown = evidence->breakdown;
	double *cycles = array_new(breakdown->num_layers, sizeof(*cycles));
	struct advice *item = &candidate->item;
	struct estimate sum = { 0, 0 };

	item->layers = array_new(breakdown->num_layers, sizeof(*item->layers));
	if (!cycles || !item->layers) {
		free(cycles);
		return -ENOMEM;
	}
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		const struct profile_layer *layer = &breakdown->layers[i];
		double part;

		cycles[i] = candidate->rule->layer_cycles(evidence, layer);
		if (!(cycles[i] > 0))
			continue;
		item->layers[item->num_layers++] = i;
		part = cycles[i] / layer->cost.cycles.value;
		sum.value += cycles[i];
		sum.variance += layer->cost.cycles.variance * part * part;
	}
	qsort_r(item->layers, item->num_layers, sizeof(*item->layers), compare_cycles, cycles);
	candidate->share = fmin(sum.value / evidence->frame_cycles, 1);
	item->uncertain = margin_of(sum) > UNCERTAIN_ABOVE * sum.value;
	free(cycles);
	return 0;
}

static void free_item(struct advice *item)
{
	free(item->title);
	free(item->text);
	free(item->command);
	free(item->layers);
}

static double rank_of(const struct candidate *candidate)
{
	enum kind kind = candidate->rule->kind;

	if (kind == KIND_REQUIRED)
		return 4;
	/* A measured saving goes before a hint, unless that concerns twice the time. */
	if (kind == KIND_FACT || isnan(candidate->share))
		return fmax(candidate->share, 0) + (kind == KIND_HINT);
	return 2 + candidate->share / (kind == KIND_SAVING ? 1 : 2);
}

/* An item about a type of operator adds nothing to a change that is about the same layers. */
static bool is_covered(const struct shortlist *best, const struct candidate *candidate)
{
	for (size_t i = 0; i < best->count && candidate->subject; i++) {
		const struct candidate *other = &best->places[i];

		if (!other->subject && other->item.num_layers == candidate->item.num_layers &&
		    other->item.layers[0] == candidate->item.layers[0])
			return true;
	}
	return false;
}

static int try_rule(struct shortlist *best, const struct rule *rule,
		    const struct evidence *evidence)
{
	const struct verdict *verdict = &evidence->profile->verdict;
	struct candidate candidate = { .rule = rule, .subject = evidence->subject, .share = NAN };
	size_t place = best->count;
	int ret = 0;

	if (rule->layer_cycles && (!verdict->ranked || verdict->frames_needed))
		return 0;
	if (rule->applies && !rule->applies(evidence))
		return 0;
	if (rule->frame_share)
		candidate.share = rule->frame_share(evidence);
	if (rule->layer_cycles)
		ret = sum_layers(&candidate, evidence);
	if (ret || candidate.share < rule->least || is_covered(best, &candidate)) {
		free_item(&candidate.item);
		return ret;
	}

	for (; place && rank_of(&best->places[place - 1]) < rank_of(&candidate); place--)
		best->places[place] = best->places[place - 1];
	best->places[place] = candidate;
	if (best->count == MAX_ADVICE)
		free_item(&best->places[MAX_ADVICE].item);
	else
		best->count++;
	return 0;
}

/* Leaves @text NULL if nothing is written. */
static int write_text(char **text, rule_text *put, const struct evidence *evidence,
		      const struct advice *item)
{
	size_t size;
	FILE *out = open_memstream(text, &size);

	if (!out)
		return -ENOMEM;
	put(out, evidence, item);
	if (text_close(out, text))
		return -ENOMEM;
	if (!size) {
		free(*text);
		*text = NULL;
	}
	return 0;
}

static int write_item(struct advice *item, const struct candidate *candidate,
		      struct evidence *evidence)
{
	const struct rule *rule = candidate->rule;
	bool promises = rule->kind == KIND_SAVING &&
			(!rule->can_promise || rule->can_promise(evidence));

	evidence->subject = candidate->subject;
	item->id = rule->id ?: candidate->subject->id;
	item->saves_at_most = promises ? fmin(HEADROOM * candidate->share, 1) : NAN;
	item->uncertain &= promises;
	if (rule->title)
		item->title = strdup(rule->title);
	else if (write_text(&item->title, put_type_title, evidence, item))
		return -ENOMEM;
	if (!item->title || write_text(&item->text, rule->explain, evidence, item))
		return -ENOMEM;
	return rule->command ? write_text(&item->command, rule->command, evidence, item) : 0;
}

static int try_rules(struct shortlist *best, struct evidence *evidence,
		     const struct operator_types *types)
{
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rules) && !ret; i++)
		ret = try_rule(best, &rules[i], evidence);
	/* Without Vela's database, a layer is one of Vela's operations and not the user's operator. */
	for (size_t n = 0; n < types->count && evidence->breakdown->network->named; n++) {
		evidence->subject = &types->items[n];
		for (size_t i = 0; i < ARRAY_SIZE(type_rules) && !ret; i++)
			if (evidence->subject->share >= type_rules[i].least)
				ret = try_rule(best, &type_rules[i], evidence);
	}
	return ret;
}

int advise(const struct profile *profile, struct advice_list *list)
{
	const struct breakdown *breakdown = &profile->breakdown;
	struct layer_flow *flows = trace_dataflow(breakdown, &profile->memory);
	double npu_share = application_share(profile, FRAME_NPU);
	struct shortlist best = { 0 };
	struct operator_types types;
	int ret = find_operator_types(breakdown, &types);
	struct evidence evidence = {
		.profile = profile,
		.breakdown = breakdown,
		.facts = &breakdown->network->facts,
		.flows = flows,
		.types = types.of_layer,
		.frame_cycles = breakdown->total.cycles.value / (npu_share > 0 ? npu_share : 1),
	};

	*list = (struct advice_list){ .items = array_new(MAX_ADVICE, sizeof(*list->items)) };
	if (!ret)
		ret = flows && list->items ? try_rules(&best, &evidence, &types) : -ENOMEM;
	for (; list->count < best.count; list->count++) {
		list->items[list->count] = best.places[list->count].item;
		if (!ret)
			ret = write_item(&list->items[list->count], &best.places[list->count],
					 &evidence);
	}
	operator_types_free(&types);
	free(flows);
	return ret;
}

void advice_list_free(struct advice_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free_item(&list->items[i]);
	free(list->items);
}
