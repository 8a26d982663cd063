// SPDX-License-Identifier: MIT
/* The page's chart of each layer's change. */
#include "changes.h"
#include "cli/alloc.h"
#include "render/html/chart.h"
#include "render/html/page.h"
#include "tables/profile_fields.h"

static struct quantity format_cycles(const struct cost *cost)
{
	return format_value(
		value_estimate(UNIT_CYCLES, cost->cycles.value, margin_of(cost->cycles)));
}

static void put_bar(const struct chart *chart, const struct change *change, const char *target)
{
	double x = (double)change->rows[1]->index;
	char *name = short_name(change->layer->name);

	chart_open_point(chart, change_name(change->kind), target,
			 text_printf("#%zu %.60s %.200s: %s cycles in A and %s in B (%s).",
				     change->rows[1]->index, change->layer->operator_name, name,
				     format_cycles(change->costs[0]).text,
				     format_cycles(change->costs[1]).text,
				     change_name(change->kind)));
	chart_reach(chart, x - 0.5, x + 0.5);
	chart_box(chart, "", x - 0.4, 0, x + 0.4, change->difference);
	chart_close_point(chart, target);
	free(name);
}

static void put_heading(struct result *page)
{
	FILE *out = page_file(page);

	result_say(page, SAY_HEADING, "Change per layer");
	put_part(out, "line", "");
	put_part(out, "key", "slower", "slower in B");
	put_part(out, "key", "faster", "faster in B");
	put_part(out, "key", "noise", "noise");
	put_part(out, "line_end");
}

void put_change_chart(struct result *page, const struct comparison *comparison, size_t model)
{
	const struct change_list *layers = &comparison->layers;
	struct chart chart = { .out = page_file(page) };
	/* The arrow keys go through the bars in the order in which they are written. */
	const struct change **by_place;
	double lowest = 0, highest = 0;
	size_t in_b;

	/* Layers with a difference come first. */
	if (!layers->count || isnan(layers->items[0].difference))
		return;
	in_b = comparison->pair.profiles[1]->breakdown.num_layers;
	by_place = must_new(in_b, sizeof(void *));
	for (const struct change *change = layers->items;
	     change != array_end(layers->items, layers->count); change++) {
		lowest = fmin(lowest, change->difference);
		highest = fmax(highest, change->difference);
		if (!isnan(change->difference))
			by_place[change->rows[1]->index] = change;
	}

	put_heading(page);
	chart.x = axis_of_items(in_b, "layer of B");
	chart.y = axis_around(lowest, highest, "cycles, B - A");
	chart_open(&chart, "", "Change per layer");
	for (size_t i = 0; i < in_b; i++)
		if (by_place[i])
			put_bar(&chart, by_place[i],
				change_target(comparison, model, by_place[i]).text);
	chart_close(&chart);
	free(by_place);
}
