// SPDX-License-Identifier: MIT
#include "article.h"

#include "chart.h"
#include "cli/alloc.h"
#include "report/cells.h"

const char *layer_target(const struct article *article, size_t layer, struct quantity *buffer)
{
	snprintf(buffer->text, sizeof(buffer->text), "m%u-layer%u",
		 (unsigned int)profile_of(article)->section->index, (unsigned int)layer);
	return article->has_row[layer] ? buffer->text : NULL;
}

char *describe_layer(const struct article *article, size_t layer, const char *more)
{
	const struct profile *profile = profile_of(article);
	const struct profile_layer *row = &profile->layers[layer];
	const struct cost *cost = &row->cost;
	const char *rough = is_uncertain(cost, FIGURE_TIME) ? "~" : "";
	const char *bound = bound_phrase(profile, cost->bound);

	return text_printf("#%zu %.60s %s: %s%s %s, %s%s%% of the NPU's time%s%s%s.%s", layer,
			   row->layer->operator_name,
			   row->layer->name ? article->labels[layer] :
					      format_shape(row->layer->shape).text,
			   rough, format_fixed(table_time(profile, cost->cycles.value), 1, 12).text,
			   table_time_unit(profile), rough,
			   format_fixed(100 * cost->share, 1, 6).text, bound ? ", limited by " : "",
			   bound && is_uncertain(cost, FIGURE_BOUND) ? "~" : "", bound ?: "", more);
}

const char *bound_style(enum bound bound)
{
	static const char *const styles[NUM_BOUNDS] = {
		[BOUND_MAC] = "mac",	[BOUND_OUTPUT] = "output",  [BOUND_DECODER] = "decoder",
		[BOUND_PORT] = "port0", [BOUND_PORT + 1] = "port1", [BOUND_LATENCY] = "latency",
	};

	return styles[bound] ?: "unknown";
}

void put_bound_keys(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	bool used[NUM_BOUNDS] = { false };

	for (size_t i = 0; i < profile->num_layers; i++)
		used[profile->layers[i].cost.bound] = true;
	fputs("Layers limited by: ", out);
	for (enum bound bound = BOUND_MAC; bound <= BOUND_LATENCY; bound++)
		if (used[bound])
			put_key(out, bound_style(bound), bound_label(profile, bound));
	if (used[BOUND_UNKNOWN])
		put_key(out, bound_style(BOUND_UNKNOWN), "not known");
}
