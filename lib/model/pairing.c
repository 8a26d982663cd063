// SPDX-License-Identifier: MIT
#include "pairing.h"

#include <ctype.h>
#include <stdio.h>

#include "array.h"
#include "error.h"

struct entry {
	const struct layer *layer;
	char key[OPERATOR_KEY_SIZE];
	uint32_t side, index;
};

struct pairing {
	struct entry *entries;
	size_t count;
	size_t num_indexed[2];
	uint32_t *partner[2];
};

const char *operator_key(const char *operator_name, char key[OPERATOR_KEY_SIZE])
{
	static const char *const aliases[][2] = {
		{ "conv2dbias", "conv2d" },
		{ "depthwiseconv2dbias", "depthwiseconv2d" },
		{ "conv2dbackpropinput", "transposeconv" },
		{ "conv2dbackpropinputswitchedbias", "transposeconv" },
		{ "transposeconv2d", "transposeconv" },
		{ "averagepool2d", "avgpool" },
		{ "maxpool2d", "maxpool" },
		{ "concatenation", "concat" },
		{ "concattflite", "concat" },
		{ "logistic", "sigmoid" },
	};
	size_t length = 0;

	for (; *operator_name && length < OPERATOR_KEY_SIZE - 1; operator_name++)
		if (isalnum((unsigned char)*operator_name))
			key[length++] = tolower((unsigned char)*operator_name);
	key[length] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(key, aliases[i][0]))
			snprintf(key, OPERATOR_KEY_SIZE, "%s", aliases[i][1]);
	return key;
}

/* By the type of operator and the shape of the output. */
static int compare_looks(const struct entry *a, const struct entry *b)
{
	return memcmp(&a->layer->shape, &b->layer->shape, sizeof(a->layer->shape)) ?:
		       strcmp(a->key, b->key);
}

static int compare_names(const struct entry *a, const struct entry *b)
{
	return compare_looks(a, b) ?: strcasecmp(a->layer->name ?: "", b->layer->name ?: "");
}

static int compare_places(const struct entry *a, const struct entry *b)
{
	if (a->side != b->side)
		return a->side < b->side ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

static int order_by_looks(const void *a, const void *b)
{
	return compare_looks(a, b) ?: compare_places(a, b);
}

static int order_by_name(const void *a, const void *b)
{
	return compare_names(a, b) ?: compare_places(a, b);
}

/* Side 0, then side 1, and in each the layers with no index first. */
static int order_by_index(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->side != b->side || a->layer->source_index == b->layer->source_index)
		return compare_places(a, b);
	return a->layer->source_index < b->layer->source_index ? -1 : 1;
}

static void pair(struct pairing *pairing, const struct entry *a, const struct entry *b)
{
	if (pairing->partner[0][a->index] != NO_LAYER || pairing->partner[1][b->index] != NO_LAYER)
		return;
	pairing->partner[0][a->index] = b->index;
	pairing->partner[1][b->index] = a->index;
}

/* With no names to compare, bare operations go by their order, and operators must be one of a kind. */
static bool is_certain(const struct entry *a, const struct entry *b, size_t count, bool by_name)
{
	bool named = a->layer->name && b->layer->name;

	if (by_name || named)
		return by_name && named;
	return count == 1 || (a->layer->source_index < 0 && b->layer->source_index < 0);
}

/* Pairs in order each class that both sides have equally often. */
static void pair_classes(struct pairing *pairing, bool by_name)
{
	int (*compare)(const struct entry *, const struct entry *) = by_name ? compare_names :
									       compare_looks;
	const struct entry *entries = pairing->entries;

	qsort(pairing->entries, pairing->count, sizeof(*entries),
	      by_name ? order_by_name : order_by_looks);
	for (size_t first = 0, end = 0; first < pairing->count; first = end) {
		size_t in_a = 0;

		while (end < pairing->count && !compare(&entries[end], &entries[first]))
			in_a += !entries[end++].side;
		for (size_t i = first; i < first + in_a && end - first == 2 * in_a; i++)
			if (is_certain(&entries[i], &entries[i + in_a], in_a, by_name))
				pair(pairing, &entries[i], &entries[i + in_a]);
	}
}

static bool contradicts(const struct pairing *pairing, const struct entry *a, const struct entry *b)
{
	uint32_t of_a = pairing->partner[0][a->index], of_b = pairing->partner[1][b->index];

	return compare_looks(a, b) || (of_a != NO_LAYER && of_a != b->index) ||
	       (of_b != NO_LAYER && of_b != a->index);
}

/* Counts, or makes, the pairs whose indexes differ by @shift. One contradiction voids them all. */
static size_t walk_indexes(struct pairing *pairing, size_t in_a, int shift, bool apply)
{
	const struct entry *a = pairing->entries + in_a - pairing->num_indexed[0];
	const struct entry *b = pairing->entries + pairing->count - pairing->num_indexed[1];
	size_t pairs = 0;

	while (a < pairing->entries + in_a && b < pairing->entries + pairing->count) {
		int64_t ahead = b->layer->source_index - a->layer->source_index - shift;

		if (!ahead && contradicts(pairing, a, b))
			return 0;
		if (!ahead && apply)
			pair(pairing, a, b);
		pairs += !ahead;
		a += ahead >= 0;
		b += ahead <= 0;
	}
	return pairs;
}

/* Release 0.1 recorded the indexes of Vela 3.5 and older one too high. */
static void pair_by_index(struct pairing *pairing, size_t in_a)
{
	static const int shifts[] = { 0, 1, -1 };
	size_t most = 0;
	int best = 0;

	qsort(pairing->entries, pairing->count, sizeof(*pairing->entries), order_by_index);
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++) {
		size_t pairs = walk_indexes(pairing, in_a, shifts[i], false);

		if (pairs > most) {
			most = pairs;
			best = shifts[i];
		}
	}
	if (most && 2 * most >= MIN(pairing->num_indexed[0], pairing->num_indexed[1]))
		walk_indexes(pairing, in_a, best, true);
}

static void add_entries(struct pairing *pairing, const struct network *network, uint32_t side)
{
	for (uint32_t i = 0; i < network->num_layers; i++) {
		struct entry *entry = &pairing->entries[pairing->count++];

		*entry = (struct entry){ .layer = &network->layers[i], .side = side, .index = i };
		operator_key(entry->layer->operator_name, entry->key);
		pairing->num_indexed[side] += entry->layer->source_index >= 0;
		pairing->partner[side][i] = NO_LAYER;
	}
}

int network_pair_layers(const struct network *a, const struct network *b, uint32_t *partner,
			struct ethosu_mon_error *error)
{
	struct pairing pairing = {
		.entries = array_new(a->num_layers + b->num_layers, sizeof(*pairing.entries)),
		.partner = { partner, array_new(b->num_layers, sizeof(*partner)) },
	};
	int ret = pairing.entries && pairing.partner[1] ? 0 : fail_memory(error);

	if (!ret) {
		add_entries(&pairing, a, 0);
		add_entries(&pairing, b, 1);
		pair_classes(&pairing, true);
		pair_by_index(&pairing, a->num_layers);
		pair_classes(&pairing, false);
	}
	free(pairing.entries);
	free(pairing.partner[1]);
	return ret;
}
