// SPDX-License-Identifier: MIT
/* The public getters of a profile, its layers and its advice. */
#include <errno.h>

#include "array.h"
#include "handles.h"

static double cycles_or_least(const struct ethosu_mon_layer *layer)
{
	return fmax(layer->row->cost.cycles.value, -1);
}

static int slowest_first(const void *left, const void *right)
{
	const struct ethosu_mon_layer *a = *(const struct ethosu_mon_layer *const *)left;
	const struct ethosu_mon_layer *b = *(const struct ethosu_mon_layer *const *)right;

	if (cycles_or_least(a) != cycles_or_least(b))
		return cycles_or_least(a) > cycles_or_least(b) ? -1 : 1;
	return a->row->index < b->row->index ? -1 : 1;
}

int profile_handle_init(struct ethosu_mon_profile *handle, const struct profile *profile)
{
	handle->profile = profile;
	if (advise(profile, &handle->advice_list))
		return -ENOMEM;
	handle->layers = array_new(profile->breakdown.num_layers, sizeof(*handle->layers));
	handle->slowest = array_new(profile->breakdown.num_layers, sizeof(void *));
	handle->advice = array_new(handle->advice_list.count, sizeof(*handle->advice));
	if (!handle->layers || !handle->slowest || !handle->advice)
		return -ENOMEM;

	for (size_t i = 0; i < profile->breakdown.num_layers; i++) {
		handle->layers[i] = (struct ethosu_mon_layer){ profile,
							       &profile->breakdown.layers[i] };
		handle->slowest[i] = &handle->layers[i];
		handle->num_ranked += profile->verdict.ranked &&
				      !isnan(profile->breakdown.layers[i].cost.cycles.value);
	}
	qsort(handle->slowest, profile->breakdown.num_layers, sizeof(void *), slowest_first);
	for (size_t i = 0; i < handle->advice_list.count; i++)
		handle->advice[i] = (struct ethosu_mon_advice){ handle,
								&handle->advice_list.items[i] };
	return 0;
}

void profile_handle_free(struct ethosu_mon_profile *handle)
{
	free(handle->layers);
	free(handle->slowest);
	free(handle->advice);
	advice_list_free(&handle->advice_list);
}

const char *ethosu_mon_profile_get_model_name(const struct ethosu_mon_profile *profile)
{
	return section_name(profile->profile->section);
}

uint32_t ethosu_mon_profile_get_pid(const struct ethosu_mon_profile *profile)
{
	return profile->profile->section->process.pid;
}

uint64_t ethosu_mon_profile_get_num_frames(const struct ethosu_mon_profile *profile)
{
	return profile->profile->section->frames;
}

const char *ethosu_mon_profile_get_bound(const struct ethosu_mon_profile *profile)
{
	return bound_value(profile->profile->verdict.bound).id;
}

size_t ethosu_mon_profile_get_num_notes(const struct ethosu_mon_profile *profile)
{
	return profile->profile->note_list.count;
}

const char *ethosu_mon_profile_get_note(const struct ethosu_mon_profile *profile, size_t index)
{
	const struct note_list *notes = &profile->profile->note_list;

	return index < notes->count ? notes->items[index].text : NULL;
}

size_t ethosu_mon_profile_get_num_layers(const struct ethosu_mon_profile *profile)
{
	return profile->profile->breakdown.num_layers;
}

const struct ethosu_mon_layer *ethosu_mon_profile_get_layer(
	const struct ethosu_mon_profile *profile, size_t index)
{
	return index < profile->profile->breakdown.num_layers ? &profile->layers[index] : NULL;
}

const struct ethosu_mon_layer *ethosu_mon_profile_get_slowest_layer(
	const struct ethosu_mon_profile *profile, size_t rank)
{
	return rank < profile->num_ranked ? profile->slowest[rank] : NULL;
}

size_t ethosu_mon_profile_get_num_advice(const struct ethosu_mon_profile *profile)
{
	return profile->advice_list.count;
}

const struct ethosu_mon_advice *ethosu_mon_profile_get_advice(
	const struct ethosu_mon_profile *profile, size_t index)
{
	return index < profile->advice_list.count ? &profile->advice[index] : NULL;
}

size_t ethosu_mon_layer_get_index(const struct ethosu_mon_layer *layer)
{
	return layer->row->index;
}

const char *ethosu_mon_layer_get_operator(const struct ethosu_mon_layer *layer)
{
	return layer->row->layer->operator_name;
}

const char *ethosu_mon_layer_get_name(const struct ethosu_mon_layer *layer)
{
	return layer->row->layer->name;
}

const char *ethosu_mon_layer_get_bound(const struct ethosu_mon_layer *layer)
{
	return bound_value(layer->row->cost.limit.bound).id;
}

const char *ethosu_mon_advice_get_id(const struct ethosu_mon_advice *advice)
{
	return advice->item->id;
}

const char *ethosu_mon_advice_get_text(const struct ethosu_mon_advice *advice)
{
	return advice->item->text;
}

const char *ethosu_mon_advice_get_command(const struct ethosu_mon_advice *advice)
{
	return advice->item->command;
}

double ethosu_mon_advice_get_max_saving(const struct ethosu_mon_advice *advice)
{
	return advice->item->saves_at_most;
}

size_t ethosu_mon_advice_get_num_layers(const struct ethosu_mon_advice *advice)
{
	return advice->item->num_layers;
}

const struct ethosu_mon_layer *ethosu_mon_advice_get_layer(const struct ethosu_mon_advice *advice,
							   size_t index)
{
	if (index >= advice->item->num_layers)
		return NULL;
	return ethosu_mon_profile_get_layer(advice->owner, advice->item->layers[index]);
}
