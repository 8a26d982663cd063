// SPDX-License-Identifier: MIT
/* Each layer's rate of MACs against its MACs for a byte, below what the hardware can reach. */
#include "article.h"
#include "chart.h"
#include "cli/alloc.h"
#include "report/cells.h"
#include "slots.h"
#include "template.h"

/* Shorter layers would stretch the axes, and matter to nobody. */
#define MIN_SHARE_OF_MEAN 0.1
/* In pixels. A point's area shows its share of the time. */
#define RADIUS_OF_WHOLE 32
#define MIN_RADIUS 3
#define MAX_RADIUS 14

static double rate_of(const struct cost *cost)
{
	/* Not its MACs over its cycles, which could pass the peak by chance. */
	return cost->utilisation * cost->macs / cost->ideal_cycles;
}

static double intensity_of(const struct cost *cost)
{
	return cost->macs / (cost->bytes[0] + cost->bytes[1]);
}

static bool is_plotted(const struct profile *profile, const struct cost *cost)
{
	return cost->share * (double)profile->num_layers >= MIN_SHARE_OF_MEAN &&
	       rate_of(cost) > 0 && intensity_of(cost) > 0 && isfinite(intensity_of(cost));
}

bool has_roofline(const void *article)
{
	const struct profile *profile = profile_of(article);

	for (size_t i = 0; i < profile->num_layers; i++)
		if (is_plotted(profile, &profile->layers[i].cost))
			return true;
	return false;
}

static double bytes_per_cycle(const struct recording_source *npu)
{
	double lanes = 0;

	for (unsigned int port = 0; port < NUM_PORTS; port++)
		lanes += port_lanes(port, npu->product, npu->macs_per_cycle);
	return lanes * npu->bytes_per_beat;
}

static void put_roof(const struct chart *chart, const struct profile *profile)
{
	double peak = profile->recording.source.macs_per_cycle, lowest = peak;
	double bytes = bytes_per_cycle(&profile->recording.source);
	double start = fmax(chart->x.low, chart->y.low / bytes);
	const char *limited = NULL;

	chart_line(chart, "roof", start, start * bytes, peak / bytes, peak);
	chart_line(chart, "roof", peak / bytes, peak, chart->x.high, peak);
	fprintf(chart->out,
		"<text class=\"y\" x=\"100%%\" y=\"%.2f%%\" dy=\"-5\">whole array: %g</text>",
		chart_y(chart, peak), peak);

	/* That of the type of operator which takes longest, among those that cannot fill the array. */
	for (size_t i = 0; i < profile->operators.count && !limited; i++) {
		const struct operator_total *total = &profile->operators.items[i];

		lowest = total->macs / total->ideal_cycles;
		if (lowest < peak / 2 && lowest > chart->y.low)
			limited = total->name;
	}
	if (!limited)
		return;
	chart_line(chart, "ceiling", lowest / bytes, lowest, chart->x.high, lowest);
	fprintf(chart->out, "<text class=\"y\" x=\"100%%\" y=\"%.2f%%\" dy=\"14\">",
		chart_y(chart, lowest));
	put_escaped(chart->out, "%.24s: %.3g", limited, lowest);
	fputs("</text>\n", chart->out);
}

static void put_point(const struct chart *chart, const struct article *article, size_t index)
{
	const struct cost *cost = &profile_of(article)->layers[index].cost;
	const bool rough_rate = is_uncertain(cost, FIGURE_UTILISATION);
	const bool rough_bytes = hypot(cost->bytes_margin[0], cost->bytes_margin[1]) >
				 UNCERTAIN_ABOVE * (cost->bytes[0] + cost->bytes[1]);
	char *more = text_printf(" It does %s%.3g MACs in a cycle, of a possible %.3g, and %s%.3g "
				 "for each byte that it moves.",
				 rough_rate ? "~" : "", rate_of(cost),
				 cost->macs / cost->ideal_cycles, rough_bytes ? "~" : "",
				 intensity_of(cost));
	struct quantity id;
	const char *target = layer_target(article, index, &id);

	chart_open_point(chart, bound_style(cost->bound), target,
			 describe_layer(article, index, more));
	fprintf(chart->out, "<circle%s cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"%.1f\"/>",
		rough_rate || rough_bytes ? " class=\"uncertain\"" : "",
		chart_x(chart, intensity_of(cost)), chart_y(chart, rate_of(cost)),
		fmin(fmax(RADIUS_OF_WHOLE * sqrt(cost->share), MIN_RADIUS), MAX_RADIUS));
	chart_close_point(chart, target);
	free(more);
}

void put_roofline(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	double peak = profile->recording.source.macs_per_cycle;
	double ridge = peak / bytes_per_cycle(&profile->recording.source);
	double left = ridge / 2, right = 2 * ridge, bottom = peak;
	struct chart chart = { .out = out };

	for (size_t i = 0; i < profile->num_layers; i++) {
		const struct cost *cost = &profile->layers[i].cost;

		if (!is_plotted(profile, cost))
			continue;
		left = fmin(left, intensity_of(cost));
		right = fmax(right, intensity_of(cost));
		bottom = fmin(bottom, rate_of(cost));
	}
	chart.x = axis_of_powers(left, right, "MACs for each byte moved");
	chart.y = axis_of_powers(bottom, peak, "MACs in a cycle");

	chart_open(&chart, "roofline", "Roofline");
	for (size_t i = 0; i < profile->num_layers; i++)
		if (is_plotted(profile, &profile->layers[i].cost))
			put_point(&chart, article, i);
	put_roof(&chart, profile);
	chart_close(&chart);
}
