// SPDX-License-Identifier: MIT
#include "comparison.h"

#include <errno.h>
#include <math.h>

#include "array.h"

/* In standard errors: enough that chance alone rarely marks even one of a hundred layers. */
#define NOISE_ERRORS 4
/* Below this share of a layer's cycles, a change is not worth a look however sure it is. */
#define MIN_CHANGE 0.01

/* Layers are paired by the first of these that both have, in order among equals. */
enum match_key {
	BY_NAME,
	BY_SOURCE_INDEX,
	BY_SHAPE,
	NUM_MATCH_KEYS
};

struct keyed_layer {
	char *key;
	size_t side, index;
};

const char *change_name(enum change_kind kind)
{
	static const char *const names[] = { "noise",  "slower", "faster",
					     "only_a", "only_b", "unresolved" };

	return names[kind];
}

static bool has_key(const struct profile *profile, const struct layer *layer, enum match_key by)
{
	if (by == BY_NAME)
		return layer->name;
	if (by == BY_SOURCE_INDEX)
		return layer->source_index >= 0;
	/* Two source layers of one shape are still two layers. */
	return !profile->network->named || layer->source_index < 0;
}

/* Vela 3 says Conv2DBias where Vela 5 says Conv2D. */
static char *make_key(const struct layer *layer, enum match_key by)
{
	const char *bias = strstr(layer->operator_name, "Bias");
	int length = (int)(bias ? (size_t)(bias - layer->operator_name) :
				  strlen(layer->operator_name));
	const struct shape *shape = &layer->shape;

	return text_format("%ux%ux%u %lld %.*s", shape->height, shape->width, shape->depth,
			   by == BY_SOURCE_INDEX ? (long long)layer->source_index : 0,
			   by == BY_NAME ? LAYER_MAX_TEXT : length,
			   by == BY_NAME ? layer->name : layer->operator_name);
}

static int compare_keys(const void *left, const void *right)
{
	const struct keyed_layer *a = left, *b = right;
	int order = strcasecmp(a->key, b->key);

	if (order || a->side != b->side)
		return order ?: (a->side < b->side ? -1 : 1);
	return a->index < b->index ? -1 : 1;
}

static void add_change(struct comparison *comparison, const struct profile_layer *a,
		       const struct profile_layer *b)
{
	comparison->layers[comparison->num_layers++] = (struct change){ .rows = { a, b },
									.layer = (b ?: a)->layer };
}

static int match_by(struct comparison *comparison, enum match_key by, bool *const matched[2])
{
	const struct profile *const *profiles = comparison->profiles;
	struct keyed_layer *keyed = array_new(profiles[0]->num_layers + profiles[1]->num_layers,
					      sizeof(*keyed));
	size_t count = 0;
	int ret = -ENOMEM;

	if (!keyed)
		return -ENOMEM;
	for (size_t side = 0; side < 2; side++) {
		for (size_t i = 0; i < profiles[side]->num_layers; i++) {
			const struct layer *layer = profiles[side]->layers[i].layer;
			char *key;

			if (matched[side][i] || !has_key(profiles[side], layer, by))
				continue;
			key = make_key(layer, by);
			if (!key)
				goto out;
			keyed[count++] = (struct keyed_layer){ key, side, i };
		}
	}
	qsort(keyed, count, sizeof(*keyed), compare_keys);

	for (size_t first = 0, end = 0; first < count; first = end) {
		size_t in_a = 0;

		for (; end < count && !strcasecmp(keyed[end].key, keyed[first].key); end++)
			in_a += !keyed[end].side;
		for (size_t i = first; i < first + in_a && i + in_a < end; i++) {
			size_t a = keyed[i].index, b = keyed[i + in_a].index;

			matched[0][a] = true;
			matched[1][b] = true;
			add_change(comparison, &profiles[0]->layers[a], &profiles[1]->layers[b]);
		}
	}
	ret = 0;
out:
	for (size_t i = 0; i < count; i++)
		free(keyed[i].key);
	free(keyed);
	return ret;
}

static void judge_change(struct change *change, struct estimate a, struct estimate b)
{
	change->cycles[0] = a.value;
	change->cycles[1] = b.value;
	change->difference = b.value - a.value;
	change->noise = fmax(NOISE_ERRORS * sqrt(a.variance + b.variance), MIN_CHANGE * a.value);
	if (isnan(change->difference)) {
		change->kind = CHANGE_UNRESOLVED;
		change->noise = NAN;
	} else if (fabs(change->difference) > change->noise) {
		change->kind = change->difference > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
	}
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;
	bool a_changed = a->kind == CHANGE_SLOWER || a->kind == CHANGE_FASTER;
	bool b_changed = b->kind == CHANGE_SLOWER || b->kind == CHANGE_FASTER;

	if (a_changed != b_changed)
		return a_changed ? -1 : 1;
	if (!a_changed && a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (islessgreater(fabs(a->difference), fabs(b->difference)))
		return fabs(a->difference) > fabs(b->difference) ? -1 : 1;
	return (a->rows[0] ?: a->rows[1])->index < (b->rows[0] ?: b->rows[1])->index ? -1 : 1;
}

static int compare_layers(struct comparison *comparison)
{
	const struct profile *a = comparison->profiles[0], *b = comparison->profiles[1];
	bool *const matched[2] = { array_new(a->num_layers, sizeof(bool)),
				   array_new(b->num_layers, sizeof(bool)) };
	const struct estimate absent = { NAN, 0 };
	int ret = -ENOMEM;

	comparison->layers = array_new(a->num_layers + b->num_layers, sizeof(*comparison->layers));
	if (!matched[0] || !matched[1] || !comparison->layers)
		goto out;
	for (enum match_key by = BY_NAME; by < NUM_MATCH_KEYS; by++)
		if (match_by(comparison, by, matched))
			goto out;
	for (size_t i = 0; i < a->num_layers; i++)
		if (!matched[0][i])
			add_change(comparison, &a->layers[i], NULL);
	for (size_t i = 0; i < b->num_layers; i++)
		if (!matched[1][i])
			add_change(comparison, NULL, &b->layers[i]);

	for (size_t i = 0; i < comparison->num_layers; i++) {
		struct change *change = &comparison->layers[i];

		judge_change(change, change->rows[0] ? change->rows[0]->cost.cycles : absent,
			     change->rows[1] ? change->rows[1]->cost.cycles : absent);
		if (!change->rows[0] || !change->rows[1])
			change->kind = change->rows[0] ? CHANGE_ONLY_A : CHANGE_ONLY_B;
	}
	qsort(comparison->layers, comparison->num_layers, sizeof(*comparison->layers),
	      compare_changes);
	ret = 0;
out:
	free(matched[0]);
	free(matched[1]);
	return ret;
}

const char *comparison_mismatch(const struct comparison *comparison)
{
	const struct profile *a = comparison->profiles[0], *b = comparison->profiles[1];

	if (strcmp(a->recording.source.product, b->recording.source.product) != 0 ||
	    a->recording.source.macs_per_cycle != b->recording.source.macs_per_cycle)
		return "the recordings are of different NPUs";
	if (a->clock_hz != b->clock_hz)
		return "the recordings have different clock rates";
	if (a->recording.clock_changed || b->recording.clock_changed)
		return "the clock rate changed during a recording";
	return NULL;
}

static const char *find_flaw(const struct profile *profile)
{
	if (!profile->num_layers)
		return "has no inference";
	if (profile->recording.gaps)
		return "has a gap";
	if (profile->fold.failed)
		return "has an inference that failed";
	if (!profile->counted_cycles)
		return "has no exact npu_active for its inferences";
	if (profile->unseen_streams)
		return "lacks the time of some of its model's streams";
	return NULL;
}

static int close_gate(struct comparison *comparison, char *why)
{
	comparison->gate_failure = why;
	return why ? 0 : -ENOMEM;
}

static int check_gate(struct comparison *comparison)
{
	for (size_t side = 0; side < 2; side++) {
		const struct profile *profile = comparison->profiles[side];

		if (find_flaw(profile))
			return close_gate(comparison, text_format("%s %s", profile->recording.path,
								  find_flaw(profile)));
	}
	if (comparison_mismatch(comparison))
		return close_gate(comparison, strdup(comparison_mismatch(comparison)));
	if (!(comparison->median_change <= comparison->limit))
		return close_gate(
			comparison,
			text_format("the median inference takes %.2f%% more cycles, above %g%%",
				    100 * comparison->median_change, 100 * comparison->limit));
	return 0;
}

int compare(struct comparison *comparison)
{
	const struct profile *a = comparison->profiles[0], *b = comparison->profiles[1];
	const struct estimate absent = { NAN, 0 };

	if (compare_layers(comparison))
		return -ENOMEM;
	judge_change(&comparison->total, a->num_layers ? a->total.cycles : absent,
		     b->num_layers ? b->total.cycles : absent);
	comparison->median_change = a->counted_cycles && b->counted_cycles ?
					    b->median_cycles / a->median_cycles - 1 :
					    NAN;
	return isnan(comparison->limit) ? 0 : check_gate(comparison);
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->layers);
	free(comparison->gate_failure);
}
