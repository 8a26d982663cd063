// SPDX-License-Identifier: MIT
#include "operator_totals.h"

#include <errno.h>

#include "array.h"

static int compare_names(const void *left, const void *right)
{
	const struct operator_total *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int compare_times(const void *left, const void *right)
{
	const struct operator_total *a = left, *b = right;

	if (a->cycles.value != b->cycles.value)
		return a->cycles.value > b->cycles.value ? -1 : 1;
	return compare_names(left, right);
}

static struct operator_total total_of(const struct profile_layer *layer)
{
	const struct cost *cost = &layer->cost;

	return (struct operator_total){
		.name = layer->layer->operator_name,
		.num_layers = 1,
		.cycles = { fmax(cost->cycles.value, 0), cost->cycles.variance },
		.macs = cost->macs,
		.ideal_cycles = cost->ideal_cycles,
		.bytes = cost->bytes[0] + cost->bytes[1],
		.bytes_margin = hypot(cost->bytes_margin[0], cost->bytes_margin[1]),
	};
}

static void add(struct operator_total *sum, const struct operator_total *part)
{
	sum->num_layers += part->num_layers;
	sum->cycles.value += part->cycles.value;
	sum->cycles.variance += part->cycles.variance;
	sum->macs += part->macs;
	sum->ideal_cycles += part->ideal_cycles;
	sum->bytes += part->bytes;
	sum->bytes_margin = hypot(sum->bytes_margin, part->bytes_margin);
}

static void derive(struct operator_total *total, double all_cycles)
{
	total->share = total->cycles.value / all_cycles;
	total->share_margin = margin_of(total->cycles) / all_cycles;
	total->uncertain = total->share_margin > UNCERTAIN_ABOVE * total->share;
	total->uncertain_bytes = total->bytes_margin > UNCERTAIN_ABOVE * total->bytes;
	total->utilisation = NAN;
	if (total->ideal_cycles > 0 && total->share > total->share_margin)
		total->utilisation = fmin(total->ideal_cycles / total->cycles.value, 1);
}

int total_operators(const struct breakdown *breakdown, bool ranked, struct operator_totals *totals)
{
	struct operator_total *items = array_new(breakdown->num_layers, sizeof(*items));
	size_t count = 0;

	if (!items)
		return -ENOMEM;
	for (size_t i = 0; i < breakdown->num_layers; i++)
		items[i] = total_of(&breakdown->layers[i]);
	qsort(items, breakdown->num_layers, sizeof(*items), compare_names);
	for (size_t i = 0; i < breakdown->num_layers; i++) {
		if (count && !compare_names(&items[count - 1], &items[i]))
			add(&items[count - 1], &items[i]);
		else
			items[count++] = items[i];
	}

	for (size_t i = 0; i < count; i++)
		derive(&items[i], breakdown->total.cycles.value);
	if (ranked)
		qsort(items, count, sizeof(*items), compare_times);
	*totals = (struct operator_totals){ items, count };
	return 0;
}
