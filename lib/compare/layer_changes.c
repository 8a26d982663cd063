// SPDX-License-Identifier: MIT
#include "layer_changes.h"

#include "array.h"
#include "error.h"
#include "partners.h"

/* Below this share of a layer's cycles, a change is not worth a look however sure it is. */
#define MIN_CHANGE 0.01

static const struct cost absent = {
	.cycles = { NAN, 0 },
	.macs = NAN,
	.bytes = { NAN, NAN },
	.bytes_margin = { NAN, NAN },
	.memory_bytes = { NAN, NAN, NAN },
};

const char *change_name(enum change_kind kind)
{
	static const char *const names[] = { "noise",  "slower", "faster",
					     "only_a", "only_b", "unresolved" };

	return names[kind];
}

struct change change_between(const struct cost *a, const struct cost *b)
{
	struct change change = {
		.costs = { a, b },
		.difference = b->cycles.value - a->cycles.value,
		.noise = fmax(NOISE_ERRORS * sqrt(a->cycles.variance + b->cycles.variance),
			      MIN_CHANGE * a->cycles.value),
	};

	if (isnan(change.difference)) {
		change.kind = CHANGE_UNRESOLVED;
		change.noise = NAN;
	} else if (fabs(change.difference) > change.noise) {
		change.kind = change.difference > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
	}
	return change;
}

static void add_change(struct change_list *list, const struct layer *layer,
		       const struct profile_layer *a, const struct profile_layer *b)
{
	struct change *change = &list->items[list->count++];

	*change = change_between(a ? &a->cost : &absent, b ? &b->cost : &absent);
	change->rows[0] = a;
	change->rows[1] = b;
	change->layer = layer;
	if (!a || !b)
		change->kind = a ? CHANGE_ONLY_A : CHANGE_ONLY_B;
}

static int largest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (is_real_change(a) != is_real_change(b))
		return is_real_change(a) ? -1 : 1;
	if (!is_real_change(a) && a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (islessgreater(fabs(a->difference), fabs(b->difference)))
		return fabs(a->difference) > fabs(b->difference) ? -1 : 1;
	return (a->rows[0] ?: a->rows[1])->index < (b->rows[0] ?: b->rows[1])->index ? -1 : 1;
}

int list_layer_changes(struct change_list *list, const struct profile *a, const struct profile *b,
		       bool related, struct ethosu_mon_error *error)
{
	const struct profile_layer **partners = array_new(a->breakdown.num_layers, sizeof(void *));
	bool *paired = array_new(b->breakdown.num_layers, sizeof(*paired));
	int ret = 0;

	list->items = array_new(a->breakdown.num_layers + b->breakdown.num_layers,
				sizeof(*list->items));
	if (!partners || !paired || !list->items)
		ret = fail_memory(error);
	else if (related)
		ret = find_partners(&a->breakdown, &b->breakdown, partners, error);
	if (ret)
		goto out;

	for (size_t i = 0; i < a->breakdown.num_layers; i++) {
		add_change(list, partners[i] ? partners[i]->layer : a->breakdown.layers[i].layer,
			   &a->breakdown.layers[i], partners[i]);
		if (partners[i])
			paired[partners[i]->index] = true;
	}
	for (size_t i = 0; i < b->breakdown.num_layers; i++)
		if (!paired[i])
			add_change(list, b->breakdown.layers[i].layer, NULL,
				   &b->breakdown.layers[i]);
	qsort(list->items, list->count, sizeof(*list->items), largest_first);
out:
	free(partners);
	free(paired);
	return ret;
}
