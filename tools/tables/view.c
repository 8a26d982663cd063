// SPDX-License-Identifier: MIT
#include "view.h"

#include "cli/alloc.h"
#include "layers/figures.h"
#include "units.h"

struct ranked_row {
	const struct profile_layer *row;
	double rank; /* the highest comes first */
	const char *text; /* and then the first in the alphabet */
};

const char *option_sort(const char *text, void *target)
{
	static const char *const others[] = { "order", "name", "operator" };
	const struct layer_figure *figure = figure_find(text);
	const char *key = figure ? figure->key : NULL;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcasecmp(text, others[i]))
			key = others[i];
	*(const char **)target = key;
	return key ? NULL :
		     "use order, time, excess, mac, bytes, name, operator, or the JSON key of a "
		     "layer's figure";
}

const char *option_start(const char *text, void *target)
{
	return parse_time(strcmp(text, "0") ? text : "0s", 0, target);
}

static struct ranked_row rank_row(const struct profile *profile, const struct profile_layer *row,
				  const char *key)
{
	const struct subject subject = subject_of_layer(profile, row);
	const struct layer_figure *figure = figure_find(key);

	if (figure)
		return (struct ranked_row){ row, figure_rank(figure, &subject),
					    figure->get(&subject).text };
	if (!strcmp(key, "operator"))
		return (struct ranked_row){ row, 0, row->layer->operator_name };
	return (struct ranked_row){ row, 0, strcmp(key, "name") ? NULL : row->layer->name };
}

static int compare_rows(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;
	int order = (a->rank < b->rank) - (a->rank > b->rank);

	order = order ?: strverscmp(a->text ?: "", b->text ?: "");
	return order ?: (a->row->index > b->row->index) - (a->row->index < b->row->index);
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

struct model_view model_view_of_layers(const struct view *view, const struct profile *profile)
{
	const struct breakdown *breakdown = &profile->breakdown;
	const char *key = view->sort ?: view->top ? "cycles" : "order";
	struct ranked_row *ranked = must_new(breakdown->num_layers, sizeof(*ranked));
	struct model_view model = { .options = *view, .profile = profile };

	model.options.operations |= !!view->layer;
	for (size_t i = 0; i < breakdown->num_layers; i++)
		if (!view->layer || is_wanted(&breakdown->layers[i], view->layer))
			ranked[model.num_rows++] = rank_row(profile, &breakdown->layers[i], key);
	qsort(ranked, model.num_rows, sizeof(*ranked), compare_rows);
	if (view->top)
		model.num_rows = MIN(model.num_rows, view->top);

	model.rows = must_new(model.num_rows, sizeof(void *));
	model.has_row = must_new(breakdown->num_layers, sizeof(bool));
	for (size_t i = 0; i < model.num_rows; i++) {
		model.rows[i] = ranked[i].row;
		model.has_row[ranked[i].row->index] = true;
	}
	free(ranked);
	return model;
}

struct model_view model_view_new(const struct view *view, const struct profile *profile)
{
	struct model_view model = model_view_of_layers(view, profile);

	must_succeed(advise(profile, &model.advice));
	return model;
}

void model_view_free(struct model_view *view)
{
	advice_list_free(&view->advice);
	free(view->rows);
	free(view->has_row);
}

int view_check_layer(const char *wanted, const struct profile *first)
{
	size_t count = first->breakdown.num_layers;

	for (const struct profile *profile = first; profile; profile = profile->next)
		for (size_t i = 0; i < profile->breakdown.num_layers; i++)
			if (is_wanted(&profile->breakdown.layers[i], wanted))
				return 0;
	if (!count)
		return usage_error("no layer matches '%s': this profile has no layers", wanted);
	return usage_error("no layer matches '%s': they are numbered 0 to %zu", wanted, count - 1);
}
