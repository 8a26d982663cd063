// SPDX-License-Identifier: MIT
#include "comparison.h"

#include "array.h"
#include "error.h"
#include "main_cause.h"

const struct section *comparison_section(const struct comparison *comparison)
{
	return (comparison->pair.profiles[1] ?: comparison->pair.profiles[0])->section;
}

static int compare_model(struct comparison *comparison, struct ethosu_mon_error *error)
{
	const struct profile *a = comparison->pair.profiles[0], *b = comparison->pair.profiles[1];
	int ret;

	comparison->median_change = NAN;
	if (!a || !b)
		return 0;
	if (a->median_cycles > 0)
		comparison->median_change = b->median_cycles / a->median_cycles - 1;
	comparison->total = change_between(&a->breakdown.total, &b->breakdown.total);

	ret = list_layer_changes(&comparison->layers, a, b, !comparison->pair.unrelated, error);
	if (ret)
		return ret;
	if (list_type_changes(&comparison->types, &a->operators, &b->operators) ||
	    list_setting_changes(&comparison->settings, a, b) || explain_change(comparison))
		return fail_memory(error);
	return 0;
}

int compare_recordings(struct comparison_list *list, const struct profile *a,
		       const struct profile *b, struct ethosu_mon_error *error)
{
	struct model_pair *pairs;
	size_t count;
	int ret;

	*list = (struct comparison_list){ .recordings = { a, b } };
	ret = pair_models(a, b, &pairs, &count, error);
	if (ret)
		return ret;

	list->models = array_new(count, sizeof(*list->models));
	if (!list->models)
		ret = fail_memory(error);
	for (size_t i = 0; i < count && !ret; i++) {
		list->models[list->count++].pair = pairs[i];
		ret = compare_model(&list->models[i], error);
	}
	free(pairs);
	return ret;
}

void comparison_list_free(struct comparison_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->models[i].layers.items);
		setting_changes_free(&list->models[i].settings);
		free(list->models[i].types.items);
		free(list->models[i].answer);
		free(list->models[i].cause);
	}
	free(list->models);
	*list = (struct comparison_list){ 0 };
}
