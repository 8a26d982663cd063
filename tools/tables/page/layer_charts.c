// SPDX-License-Identifier: MIT
/* The time of each layer, and the traffic on the ports while they run. */
#include "charts.h"
#include "cli/alloc.h"

/* Finer steps than this would show the noise of sampling. */
#define MAX_STEPS 100
#define SAMPLES_PER_STEP 40
/* An estimate far above every measurement is cut off, or it would flatten the rest. */
#define MAX_OVERSHOOT 1.5
/* With more layers, their margins and estimates would hide the bars. */
#define MAX_LAYERS_WITH_MARKS 250

static void put_layer_bar(const struct chart *chart, const struct model_view *view, size_t index)
{
	const struct breakdown *breakdown = &view->profile->breakdown;
	const struct profile_layer *row = &breakdown->layers[index];
	const bool has_marks = breakdown->num_layers <= MAX_LAYERS_WITH_MARKS;
	double time = chart_time(breakdown, row->cost.cycles.value), x = (double)index;
	double margin = chart_time(breakdown, margin_of(row->cost.cycles));
	double estimate = chart_time(breakdown, row->layer->estimate_cycles);
	struct quantity id;
	const char *target = layer_target(view, index, &id);
	char more[64] = "";

	if (!isnan(estimate))
		snprintf(more, sizeof(more), " Vela expects %.1f %s.", fmin(estimate, 1e18),
			 chart_time_unit(breakdown));
	chart_open_point(chart, bound_style(row->cost.limit.bound), target,
			 describe_layer(view->profile, index, more));
	chart_reach(chart, x - 0.5, x + 0.5);
	if (time > 0)
		chart_box(chart, "", x - 0.38, 0, x + 0.38, time);
	if (has_marks && margin > 0)
		chart_line(chart, "margin", x, time - margin, x, time + margin);
	if (has_marks && estimate <= chart->y.high)
		chart_line(chart, "estimate", x - 0.45, estimate, x + 0.45, estimate);
	else if (has_marks && estimate > chart->y.high)
		chart_arrow(chart, x);
	chart_close_point(chart, target);
}

void put_time_chart(struct result *page, const struct model_view *view)
{
	const struct breakdown *breakdown = &view->profile->breakdown;
	struct chart chart = { page_file(page),
			       .x = axis_of_items(breakdown->num_layers, "layer") };
	double measured = 0, estimated = 0;

	for (size_t i = 0; i < breakdown->num_layers; i++) {
		measured = fmax(measured, breakdown->layers[i].cost.cycles.value);
		if (breakdown->num_layers <= MAX_LAYERS_WITH_MARKS)
			estimated = fmax(estimated, breakdown->layers[i].layer->estimate_cycles);
	}
	chart.y = axis_around(
		0, chart_time(breakdown, fmax(measured, fmin(estimated, MAX_OVERSHOOT * measured))),
		chart_time_unit(breakdown));

	result_say(page, SAY_HEADING, "Time per layer");
	put_part(chart.out, "line", "");
	put_bound_keys(chart.out, breakdown);
	if (estimated > 0)
		put_part(chart.out, "key", "estimate", "Vela's estimate");
	if (chart_time(breakdown, estimated) > chart.y.high)
		put_part(chart.out, "key", "estimate above", "an estimate above the chart");
	put_part(chart.out, "line_end");
	chart_open(&chart, "", "Time per layer");
	for (size_t i = 0; i < breakdown->num_layers; i++)
		put_layer_bar(&chart, view, i);
	chart_close(&chart);
}

/* Spreads each operation's bytes evenly over its time, and adds them up by step. */
static void spread_bytes(const struct profile *profile, unsigned int port, double *bytes,
			 size_t steps)
{
	const struct breakdown *breakdown = &profile->breakdown;
	double start = 0;

	for (size_t i = 0; i < breakdown->num_ops && start < (double)steps; i++) {
		const struct cost *cost = &breakdown->ops[i].cost;
		const struct role_counts counts = breakdown_roles(breakdown, cost);
		double length = fmax(cost->share * (double)steps, 1e-9), end = start + length;
		double moved = counted_bytes(&profile->memory, &counts, ROLE_READ_BEATS, port) +
			       counted_bytes(&profile->memory, &counts, ROLE_WRITE_BEATS, port);

		for (size_t step = (size_t)start; step < steps && (double)step < end; step++)
			bytes[step] += fmax(moved, 0) / length *
				       (fmin(end, (double)step + 1) - fmax(start, (double)step));
		start = end;
	}
}

static void put_step_point(const struct chart *chart, const struct profile *profile, double from,
			   double to, double rate0, double rate1)
{
	chart_open_point(chart, "", NULL,
			 text_printf("From %.4g to %.4g %s: about %.2f %s on %s, and %.2f on %s.",
				     from, to, chart_time_unit(&profile->breakdown), rate0,
				     chart->y.title, profile->memory.phrases[0], rate1,
				     profile->memory.phrases[1]));
	chart_reach(chart, from, to);
	chart_close_point(chart, NULL);
}

static const char *port_style(const struct memory_map *memory, unsigned int port)
{
	if (memory->behind[0] == memory->behind[1])
		return port ? "dram" : "memory";
	return bound_style(BOUND_MEMORY + memory->behind[port]);
}

void put_bandwidth_chart(struct result *page, const struct profile *profile)
{
	const struct breakdown *breakdown = &profile->breakdown;
	size_t steps = MIN(MAX(profile->fold.samples / SAMPLES_PER_STEP, 1), MAX_STEPS);
	double step_cycles = breakdown->total.cycles.value / (double)steps;
	double divisor = breakdown->clock_hz ? breakdown_ns(breakdown, step_cycles) : step_cycles;
	double step = chart_time(breakdown, step_cycles);
	double rates[NUM_PORTS][MAX_STEPS] = { 0 }, highest = 0;
	struct chart chart = { .out = page_file(page) };

	if (!(step > 0) || isnan(breakdown->total.bytes[0] + breakdown->total.bytes[1]))
		return;
	result_say(page, SAY_HEADING, "Memory traffic");
	put_part(chart.out, "line", "");
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		put_part(chart.out, "key", port_style(&profile->memory, port),
			 profile->memory.phrases[port]);
		spread_bytes(profile, port, rates[port], steps);
		for (size_t i = 0; i < steps; i++) {
			rates[port][i] /= divisor;
			highest = fmax(highest, rates[port][i]);
		}
	}
	put_part(chart.out, "line_end");

	chart.x = axis_up_to(step * (double)steps,
			     breakdown->clock_hz ? "NPU time, us" : "NPU time, kcycles");
	chart.y = axis_around(0, highest, breakdown->clock_hz ? "GB/s" : "bytes a cycle");
	chart_open(&chart, "", "Memory traffic");
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		chart_steps(&chart, port_style(&profile->memory, port), rates[port], steps);
	for (size_t i = 0; i < steps; i++)
		put_step_point(&chart, profile, step * (double)i, step * (double)(i + 1),
			       rates[0][i], rates[1][i]);
	chart_close(&chart);
}
