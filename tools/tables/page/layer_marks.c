// SPDX-License-Identifier: MIT
/* How every chart names and colours a layer. */
#include "charts.h"
#include "cli/alloc.h"
#include "tables/profile_fields.h"

char *describe_layer(const struct profile *profile, size_t layer, const char *more)
{
	const struct profile_layer *row = &profile->breakdown.layers[layer];
	const struct subject subject = subject_of_layer(profile, row);
	const bool in_cycles = !profile->breakdown.clock_hz;
	const char *bound = bound_in_words(row->cost.limit.bound);
	char *name = short_name(row->layer->name ?: format_shape(row->layer->shape).text);
	char *text = text_printf(
		"#%zu %.60s %.200s: %s%s, %s of the NPU's time%s%s.%s", layer,
		row->layer->operator_name, name,
		format_value(figure_find(in_cycles ? "cycles" : "time_ns")->get(&subject)).text,
		in_cycles ? " cycles" : "", format_value(figure_find("share")->get(&subject)).text,
		!bound				? "" :
		row->cost.limit.uncertain_bound ? ", probably limited by " :
						  ", limited by ",
		bound ?: "", more);

	free(name);
	return text;
}

const char *bound_style(enum bound bound)
{
	return bound_value(bound).id ?: "unknown";
}

void put_bound_keys(FILE *out, const struct breakdown *breakdown)
{
	bool used[NUM_BOUNDS] = { false };

	for (size_t i = 0; i < breakdown->num_layers; i++)
		used[breakdown->layers[i].cost.limit.bound] = true;
	for (enum bound bound = 0; bound < NUM_BOUNDS; bound++) {
		char *key = text_printf("limited by %s", bound_value(bound).text ?: "");

		if (used[bound])
			put_part(out, "key", bound_style(bound), bound ? key : "limit not known");
		free(key);
	}
}

double chart_time(const struct breakdown *breakdown, double cycles)
{
	return (breakdown->clock_hz ? breakdown_ns(breakdown, cycles) : cycles) / 1000;
}

const char *chart_time_unit(const struct breakdown *breakdown)
{
	return breakdown->clock_hz ? "us" : "kcycles";
}
