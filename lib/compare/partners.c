// SPDX-License-Identifier: MIT
#include "partners.h"

#include "array.h"
#include "error.h"
#include "model/pairing.h"

struct matching {
	const struct breakdown *sides[2];
	const struct profile_layer **partners; /* by layer of A */
	bool *is_taken; /* by layer of B */
};

struct named_layer {
	const struct profile_layer *row;
	bool is_in_b;
};

static void pair(struct matching *matching, size_t in_a, const struct profile_layer *b)
{
	matching->partners[in_a] = b;
	matching->is_taken[b->index] = true;
}

static bool have_same_type(const struct profile_layer *a, const struct profile_layer *b)
{
	char keys[2][OPERATOR_KEY_SIZE];

	return !strcmp(operator_key(a->layer->operator_name, keys[0]),
		       operator_key(b->layer->operator_name, keys[1]));
}

static int pair_equal_shapes(struct matching *matching, struct ethosu_mon_error *error)
{
	const struct breakdown *a = matching->sides[0], *b = matching->sides[1];
	/* A profile orders its layers as they start, which a network need not. */
	const struct profile_layer **row_of = array_new(b->network->num_layers, sizeof(void *));
	uint32_t *in_b = array_new(a->network->num_layers, sizeof(*in_b));
	int ret = row_of && in_b ? network_pair_layers(a->network, b->network, in_b, error) :
				   fail_memory(error);

	for (size_t i = 0; i < b->num_layers && !ret; i++)
		row_of[b->layers[i].layer - b->network->layers] = &b->layers[i];
	for (size_t i = 0; i < a->num_layers && !ret; i++) {
		uint32_t partner = in_b[a->layers[i].layer - a->network->layers];

		if (partner != NO_LAYER && row_of[partner])
			pair(matching, i, row_of[partner]);
	}
	free(row_of);
	free(in_b);
	return ret;
}

static int compare_names(const struct named_layer *a, const struct named_layer *b)
{
	return strcmp(a->row->layer->name, b->row->layer->name);
}

static int order_by_name(const void *left, const void *right)
{
	const struct named_layer *a = left, *b = right;

	return compare_names(a, b) ?: a->is_in_b - b->is_in_b;
}

/* Where each side has one layer of that name left. */
static int pair_by_name(struct matching *matching, struct ethosu_mon_error *error)
{
	const struct breakdown *a = matching->sides[0], *b = matching->sides[1];
	struct named_layer *left = array_new(a->num_layers + b->num_layers, sizeof(*left));
	size_t count = 0, end;

	if (!left)
		return fail_memory(error);
	for (size_t i = 0; i < a->num_layers; i++)
		if (!matching->partners[i] && a->layers[i].layer->name)
			left[count++] = (struct named_layer){ &a->layers[i], false };
	for (size_t i = 0; i < b->num_layers; i++)
		if (!matching->is_taken[i] && b->layers[i].layer->name)
			left[count++] = (struct named_layer){ &b->layers[i], true };
	qsort(left, count, sizeof(*left), order_by_name);

	for (size_t i = 0; i < count; i = end) {
		for (end = i + 1; end < count && !compare_names(&left[i], &left[end]);)
			end++;
		if (end == i + 2 && left[i].is_in_b != left[i + 1].is_in_b &&
		    have_same_type(left[i].row, left[i + 1].row))
			pair(matching, left[i].row->index, left[i + 1].row);
	}
	free(left);
	return 0;
}

static bool is_left_in_b(const struct matching *matching, size_t index)
{
	return index < matching->sides[1]->num_layers && !matching->is_taken[index];
}

/* Where both sides have the same types of layer, in the same order, between two pairs. */
static void pair_by_place(struct matching *matching)
{
	const struct breakdown *a = matching->sides[0], *b = matching->sides[1];
	size_t length;

	for (size_t first = 0; first < a->num_layers; first += length + 1) {
		size_t in_b = first ? matching->partners[first - 1]->index + 1 : 0;
		bool is_alike = true;

		for (length = 0;
		     first + length < a->num_layers && !matching->partners[first + length];
		     length++)
			is_alike = is_alike && is_left_in_b(matching, in_b + length) &&
				   have_same_type(&a->layers[first + length],
						  &b->layers[in_b + length]);
		if (!is_alike || is_left_in_b(matching, in_b + length))
			continue;
		for (size_t i = 0; i < length; i++)
			pair(matching, first + i, &b->layers[in_b + i]);
	}
}

int find_partners(const struct breakdown *a, const struct breakdown *b,
		  const struct profile_layer **partners, struct ethosu_mon_error *error)
{
	struct matching matching = { { a, b }, partners, array_new(b->num_layers, sizeof(bool)) };
	int ret = matching.is_taken ? 0 : fail_memory(error);

	memset(partners, 0, a->num_layers * sizeof(void *));
	if (!ret)
		ret = pair_equal_shapes(&matching, error);
	if (!ret)
		ret = pair_by_name(&matching, error);
	if (!ret)
		pair_by_place(&matching);
	free(matching.is_taken);
	return ret;
}
