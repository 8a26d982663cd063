// SPDX-License-Identifier: MIT
/* The time of each layer, and the traffic on the ports while they run. */
#include "article.h"
#include "chart.h"
#include "cli/alloc.h"
#include "layers/counts.h"
#include "report/cells.h"
#include "slots.h"

/* Finer steps than this would show the noise of sampling. */
#define MAX_STEPS 100
#define SAMPLES_PER_STEP 40
/* An estimate far above every measurement is cut off, or it would flatten the rest. */
#define MAX_OVERSHOOT 1.5
/* With more layers, their margins and estimates would hide the bars. */
#define MAX_LAYERS_WITH_MARKS 250

static void put_layer_bar(const struct chart *chart, const struct article *article, size_t index)
{
	const struct profile *profile = profile_of(article);
	const struct profile_layer *row = &profile->layers[index];
	const bool has_marks = profile->num_layers <= MAX_LAYERS_WITH_MARKS;
	double time = table_time(profile, row->cost.cycles.value), x = (double)index;
	double margin = table_time(profile, margin_of(row->cost.cycles));
	double estimate = table_time(profile, row->layer->estimate_cycles);
	struct quantity id;
	const char *target = layer_target(article, index, &id);
	char more[64] = "";

	if (!isnan(estimate))
		snprintf(more, sizeof(more), " Vela expects %s %s.",
			 format_fixed(estimate, 1, 12).text, table_time_unit(profile));
	chart_open_point(chart, bound_style(row->cost.bound), target,
			 describe_layer(article, index, more));
	chart_reach(chart, x - 0.5, x + 0.5);
	if (time > 0)
		chart_box(chart, "", x - 0.38, 0, x + 0.38, time);
	if (has_marks && margin > 0)
		chart_line(chart, "margin", x, time - margin, x, time + margin);
	if (has_marks && estimate <= chart->y.high)
		chart_line(chart, "estimate", x - 0.45, estimate, x + 0.45, estimate);
	chart_close_point(chart, target);
}

void put_time_chart(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	struct chart chart = { .out = out, .x = axis_of_items(profile->num_layers, "layer") };
	double measured = 0, estimated = 0;

	for (size_t i = 0; i < profile->num_layers; i++) {
		measured = fmax(measured, profile->layers[i].cost.cycles.value);
		if (profile->num_layers <= MAX_LAYERS_WITH_MARKS)
			estimated = fmax(estimated, profile->layers[i].layer->estimate_cycles);
	}
	chart.y = axis_around(
		0, table_time(profile, fmax(measured, fmin(estimated, MAX_OVERSHOOT * measured))),
		table_time_unit(profile));

	fputs("<p>", out);
	put_bound_keys(out, article);
	if (estimated > 0)
		put_key(out, "estimate", "Vela's estimate");
	fputs("</p>\n", out);
	chart_open(&chart, "", "Time per layer");
	for (size_t i = 0; i < profile->num_layers; i++)
		put_layer_bar(&chart, article, i);
	chart_close(&chart);
}

bool has_traffic(const void *article)
{
	const struct profile *profile = profile_of(article);

	return profile->num_layers && profile->total.cycles.value > 0 &&
	       !isnan(profile->total.bytes[0] + profile->total.bytes[1]);
}

/* Spreads each operation's bytes evenly over its time, and adds them up by step. */
static void spread_bytes(const struct profile *profile, unsigned int port, double *bytes,
			 size_t steps)
{
	double start = 0;

	for (size_t i = 0; i < profile->num_ops && start < (double)steps; i++) {
		const struct cost *cost = &profile->ops[i].cost;
		double length = fmax(cost->share * (double)steps, 1e-9), end = start + length;
		double moved = moved_bytes(profile, cost, ROLE_READ_BEATS, port) +
			       moved_bytes(profile, cost, ROLE_WRITE_BEATS, port);

		for (size_t step = (size_t)start; step < steps && (double)step < end; step++)
			bytes[step] += fmax(moved, 0) / length *
				       (fmin(end, (double)step + 1) - fmax(start, (double)step));
		start = end;
	}
}

/* A path takes no percentages, so it has a picture of its own that is stretched. */
static void put_steps(const struct chart *chart, unsigned int port, const double *rates,
		      size_t steps)
{
	fprintf(chart->out,
		"<svg viewBox=\"0 0 %zu 100\" preserveAspectRatio=\"none\" overflow=\"visible\">"
		"<path class=\"port%u\" d=\"M0 100",
		steps, port);
	for (size_t i = 0; i < steps; i++)
		fprintf(chart->out, "V%.1fh1", chart_y(chart, rates[i]));
	fputs("V100\"/></svg>\n", chart->out);
}

static void put_step_point(const struct chart *chart, const struct profile *profile, double from,
			   double to, double rate0, double rate1)
{
	chart_open_point(chart, "", NULL,
			 text_printf("From %.4g to %.4g %s: about %.2f %s on %s, and %.2f on %s.",
				     from, to, table_time_unit(profile), rate0, chart->y.title,
				     profile->memory.phrases[0], rate1,
				     profile->memory.phrases[1]));
	chart_reach(chart, from, to);
	chart_close_point(chart, NULL);
}

void put_bandwidth_chart(FILE *out, const void *article)
{
	const struct profile *profile = profile_of(article);
	size_t steps = MIN(MAX(profile->fold.samples / SAMPLES_PER_STEP, 1), MAX_STEPS);
	double step_cycles = profile->total.cycles.value / (double)steps;
	double divisor = profile->clock_hz ? profile_ns(profile, step_cycles) : step_cycles;
	double step = table_time(profile, step_cycles);
	double rates[NUM_PORTS][MAX_STEPS] = { 0 }, highest = 0;
	struct chart chart = { .out = out };

	fputs("<p>", out);
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		put_key(out, bound_style(BOUND_PORT + port), profile->memory.phrases[port]);
		spread_bytes(profile, port, rates[port], steps);
		for (size_t i = 0; i < steps; i++) {
			rates[port][i] /= divisor;
			highest = fmax(highest, rates[port][i]);
		}
	}
	fputs("</p>\n", out);

	chart.x = axis_up_to(step * (double)steps,
			     profile->clock_hz ? "NPU time, us" : "NPU time, kcyc");
	chart.y = axis_around(0, highest, profile->clock_hz ? "GB/s" : "bytes a cycle");
	chart_open(&chart, "", "Memory traffic");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		put_steps(&chart, port, rates[port], steps);
	for (size_t i = 0; i < steps; i++)
		put_step_point(&chart, profile, step * (double)i, step * (double)(i + 1),
			       rates[0][i], rates[1][i]);
	chart_close(&chart);
}
