// SPDX-License-Identifier: MIT
#include "view.h"

#include <math.h>

#include "cli/alloc.h"

enum sort_key {
	SORT_UNSET,
	SORT_ORDER,
	SORT_TIME,
	SORT_EXCESS,
	SORT_MAC,
	SORT_BYTES,
	SORT_NAME,
	SORT_OPERATOR
};

static const char *const sort_names[] = { "",	 "order", "time", "excess",
					  "mac", "bytes", "name", "operator" };

const char *option_sort(const char *text, void *target)
{
	for (size_t key = SORT_ORDER; key < ARRAY_SIZE(sort_names); key++) {
		if (!strcasecmp(text, sort_names[key])) {
			*(size_t *)target = key;
			return NULL;
		}
	}
	return "use order, time, excess, mac, bytes, name or operator";
}

/* A pool is counted as MACs, and so is part of a softmax, but neither can use the array well. */
static bool multiplies(const struct profile_layer *row)
{
	for (size_t i = 0; i < row->num_ops; i++)
		if (row->ops[i]->decoded->kind == ETHOSU_MON_OPERATION_CONV ||
		    row->ops[i]->decoded->kind == ETHOSU_MON_OPERATION_DEPTHWISE)
			return true;
	return false;
}

/* The worst comes first, and so has the highest rank. */
static double rank(const struct profile_layer *row, enum sort_key key)
{
	const struct cost *cost = &row->cost;
	double value = 0;

	if (key == SORT_TIME)
		value = cost->cycles.value;
	else if (key == SORT_EXCESS)
		value = cost->cycles.value - row->layer->estimate_cycles;
	else if (key == SORT_MAC)
		value = multiplies(row) ? -cost->utilisation : NAN;
	else if (key == SORT_BYTES)
		value = cost->bytes[0] + cost->bytes[1];
	return isnan(value) ? -INFINITY : value;
}

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct profile_layer *a = *(const struct profile_layer *const *)left;
	const struct profile_layer *b = *(const struct profile_layer *const *)right;
	enum sort_key key = *(const size_t *)data;
	int order = (rank(a, key) < rank(b, key)) - (rank(a, key) > rank(b, key));

	if (key == SORT_NAME)
		order = strverscmp(a->layer->name ?: "", b->layer->name ?: "");
	else if (key == SORT_OPERATOR)
		order = strcmp(a->layer->operator_name, b->layer->operator_name);
	return order ?: (a->index > b->index) - (a->index < b->index);
}

static bool is_wanted(const struct profile_layer *row, const char *wanted)
{
	const char *digits = wanted + (*wanted == '#');
	char *end;
	unsigned long long number = strtoull(digits, &end, 10);

	if (end != digits && !*end)
		return number == row->index;
	return strcasestr(row->layer->name ?: "", wanted) ||
	       !strcasecmp(row->layer->operator_name, wanted);
}

struct view view_for(const struct view *view, struct profile *profile)
{
	struct view section = *view;

	section.profile = profile;
	section.operations |= !!view->layer;
	if (view->sort == SORT_UNSET && view->top)
		section.sort = SORT_TIME;
	section.rows = must_new(profile->num_layers, sizeof(void *));
	section.num_rows = 0;
	for (size_t i = 0; i < profile->num_layers; i++)
		if (!view->layer || is_wanted(&profile->layers[i], view->layer))
			section.rows[section.num_rows++] = &profile->layers[i];

	qsort_r(section.rows, section.num_rows, sizeof(void *), compare_rows, &section.sort);
	if (view->top)
		section.num_rows = MIN(section.num_rows, view->top);
	return section;
}

void view_free(struct view *view)
{
	free(view->rows);
}

bool view_is_in_order(const struct view *view)
{
	return view->sort == SORT_UNSET || view->sort == SORT_ORDER;
}

int view_check_layer(const char *wanted, const struct profile *first)
{
	size_t count = first->num_layers;

	for (const struct profile *profile = first; profile; profile = profile->next)
		for (size_t i = 0; i < profile->num_layers; i++)
			if (is_wanted(&profile->layers[i], wanted))
				return 0;
	if (!count)
		return usage_error("no layer matches '%s': this profile has no layers", wanted);
	return usage_error("no layer matches '%s': they are numbered 0 to %zu", wanted, count - 1);
}
