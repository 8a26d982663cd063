// SPDX-License-Identifier: MIT
#include "type_changes.h"

#include <errno.h>

#include "array.h"

static int order_by_key(const void *left, const void *right)
{
	const struct type_change *a = left, *b = right;

	return strcmp(a->key, b->key) ?: strcmp(a->name, b->name);
}

static int largest_first(const void *left, const void *right)
{
	const struct type_change *a = left, *b = right;
	double of_a = fabs(a->cycles[1].value - a->cycles[0].value);
	double of_b = fabs(b->cycles[1].value - b->cycles[0].value);

	return (of_a < of_b) - (of_a > of_b) ?: order_by_key(a, b);
}

static void add_side(struct type_changes *changes, const struct operator_totals *totals,
		     size_t side)
{
	for (size_t i = 0; i < totals->count; i++) {
		struct type_change *change = &changes->items[changes->count++];

		change->name = totals->items[i].name;
		operator_key(change->name, change->key);
		change->num_layers[side] = totals->items[i].num_layers;
		change->cycles[side] = totals->items[i].cycles;
	}
}

static void merge(struct type_change *sum, const struct type_change *part)
{
	for (size_t side = 0; side < 2; side++) {
		sum->num_layers[side] += part->num_layers[side];
		sum->cycles[side].value += part->cycles[side].value;
		sum->cycles[side].variance += part->cycles[side].variance;
	}
}

int list_type_changes(struct type_changes *changes, const struct operator_totals *a,
		      const struct operator_totals *b)
{
	struct type_change *items = array_new(a->count + b->count, sizeof(*items));
	size_t count = 0;

	*changes = (struct type_changes){ items, 0 };
	if (!items)
		return -ENOMEM;
	if (!a->count || !b->count)
		return 0;
	add_side(changes, a, 0);
	add_side(changes, b, 1);
	qsort(items, changes->count, sizeof(*items), order_by_key);
	for (size_t i = 0; i < changes->count; i++) {
		if (count && !strcmp(items[count - 1].key, items[i].key))
			merge(&items[count - 1], &items[i]);
		else
			items[count++] = items[i];
	}
	changes->count = count;
	qsort(items, count, sizeof(*items), largest_first);
	return 0;
}
