// SPDX-License-Identifier: MIT
/* Each layer's rate of MACs against its MACs for a byte of DRAM, below what can be reached. */
#include "charts.h"
#include "cli/alloc.h"
#include "layers/figures.h"

/* Shorter layers would stretch the axes, and matter to nobody. */
#define MIN_SHARE_OF_MEAN 0.1
/* In pixels. A point's area shows its share of the time. */
#define RADIUS_OF_WHOLE 32
#define MIN_RADIUS 3
#define MAX_RADIUS 14
/* A layer that does more MACs than this for each byte is drawn at the edge. */
#define MAX_INTENSITY 1e4

static double rate_of(const struct cost *cost)
{
	/* Not its MACs over its cycles, which could pass the peak by chance. */
	return cost->utilisation * cost->macs / cost->ideal_cycles;
}

static double intensity_of(const struct cost *cost)
{
	return cost->macs / cost->memory_bytes[MEMORY_DRAM];
}

static bool is_plotted(const struct breakdown *breakdown, const struct cost *cost)
{
	return cost->share * (double)breakdown->num_layers >= MIN_SHARE_OF_MEAN &&
	       rate_of(cost) > 0 && intensity_of(cost) > 0;
}

static void put_roof(const struct chart *chart, const struct profile *profile)
{
	double peak = profile->breakdown.npu->macs_per_cycle;
	double bytes = profile->verdict.dram_bytes_per_cycle;
	double start = fmax(chart->x.low, chart->y.low / bytes);
	char label[64];

	chart_line(chart, "roof", start, start * bytes, peak / bytes, peak);
	chart_line(chart, "roof", peak / bytes, peak, chart->x.high, peak);
	snprintf(label, sizeof(label), "whole array: %g", peak);
	chart_label(chart, chart->x.high, peak, label);

	/* That of the type of operator which takes longest, among those that cannot fill the array. */
	for (size_t i = 0; i < profile->operators.count; i++) {
		const struct operator_total *total = &profile->operators.items[i];
		double best = total->macs / total->ideal_cycles;

		if (!(best < peak / 2 && best > chart->y.low))
			continue;
		chart_line(chart, "ceiling", best / bytes, best, chart->x.high, best);
		snprintf(label, sizeof(label), "%.24s: %.3g", total->name, best);
		chart_label(chart, chart->x.high, best, label);
		break;
	}
}

static void put_point(const struct chart *chart, const struct model_view *view, size_t index)
{
	const struct profile_layer *row = &view->profile->breakdown.layers[index];
	const struct subject subject = subject_of_layer(view->profile, row);
	const struct value bytes = figure_find("dram_bytes")->get(&subject);
	const struct cost *cost = &row->cost;
	const bool is_rough = is_uncertain(cost, FIGURE_UTILISATION);
	char *more =
		text_printf(" It does %s%.3g MACs in a cycle, of a possible %.3g, and moves %s "
			    "in DRAM.",
			    is_rough ? "about " : "", rate_of(cost),
			    cost->macs / cost->ideal_cycles, format_value(bytes).text);
	struct quantity id;
	const char *target = layer_target(view, index, &id);

	chart_open_point(chart, bound_style(cost->limit.bound), target,
			 describe_layer(view->profile, index, more));
	chart_circle(chart, is_rough || bytes.quality == QUALITY_UNCERTAIN ? "uncertain" : "",
		     intensity_of(cost), rate_of(cost),
		     fmin(fmax(RADIUS_OF_WHOLE * sqrt(cost->share), MIN_RADIUS), MAX_RADIUS));
	chart_close_point(chart, target);
	free(more);
}

void put_roofline(struct result *page, const struct model_view *view)
{
	const struct breakdown *breakdown = &view->profile->breakdown;
	double peak = breakdown->npu->macs_per_cycle;
	double ridge = peak / view->profile->verdict.dram_bytes_per_cycle;
	double left = ridge / 2, right = 2 * ridge, bottom = peak;
	struct chart chart = { .out = page_file(page) };
	size_t count = 0;

	for (size_t i = 0; i < breakdown->num_layers; i++) {
		const struct cost *cost = &breakdown->layers[i].cost;

		if (!is_plotted(breakdown, cost))
			continue;
		left = fmin(left, intensity_of(cost));
		right = fmax(right, fmin(intensity_of(cost), MAX_INTENSITY));
		bottom = fmin(bottom, rate_of(cost));
		count++;
	}
	if (!count || !isnormal(ridge) || isnan(breakdown->total.memory_bytes[MEMORY_DRAM]))
		return;
	chart.x = axis_of_powers(left, right, "MACs for each byte of DRAM");
	chart.y = axis_of_powers(bottom, peak, "MACs in a cycle");

	put_part(chart.out, "section", "");
	result_say(page, SAY_HEADING, "Roofline");
	result_say(page, SAY_MORE,
		   "Each point is a layer, and its area shows its time. The sloping line is what "
		   "DRAM can deliver. A dashed line is the limit for one type of operator. A pale "
		   "point is uncertain, and very short layers are left out.");
	chart_open(&chart, "roofline", "Roofline");
	for (size_t i = 0; i < breakdown->num_layers; i++)
		if (is_plotted(breakdown, &breakdown->layers[i].cost))
			put_point(&chart, view, i);
	put_roof(&chart, view->profile);
	chart_close(&chart);
	put_part(chart.out, "section_end");
}
