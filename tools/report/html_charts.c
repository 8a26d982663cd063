// SPDX-License-Identifier: MIT
#include "html_charts.h"

#include <math.h>

#include "common/alloc.h"
#include "cells.h"

#define PLOT_WIDTH 1000.0
#define PLOT_HEIGHT 170.0
#define MAX_LABELS 32
/* Finer steps than this would show the noise of sampling. */
#define MAX_STEPS 250
#define SAMPLES_PER_STEP 40
/* An estimate far above every measurement is cut off, or it would flatten the rest. */
#define MAX_OVERSHOOT 1.5

/* The smallest of 1, 2 or 5 times a power of ten that covers @range in five steps. */
static double tick_step(double range)
{
	double power = pow(10, floor(log10(range / 5)));

	return power * (range <= 5 * power  ? 1 :
			range <= 10 * power ? 2 :
			range <= 25 * power ? 5 :
					      10);
}

/* Returns the pixels for one unit. y runs upwards from 0, so heights are negative. */
static double open_chart(FILE *out, const char *title, double highest, const char *unit)
{
	double step = tick_step(fmax(highest, 1e-6));
	int ticks = (int)fmin(fmax(ceil(highest / step), 1), 10);
	double scale = PLOT_HEIGHT / (ticks * step);

	fprintf(out, "<svg viewBox=\"-56 %g %g %g\" role=\"img\" aria-label=\"%s\">\n",
		-PLOT_HEIGHT - 28, PLOT_WIDTH + 76, PLOT_HEIGHT + 66, title);
	fprintf(out, "<text x=\"-56\" y=\"%g\">%s</text>\n", -PLOT_HEIGHT - 15, unit);
	for (int i = 0; i <= ticks; i++)
		fprintf(out,
			"<path class=\"grid\" d=\"M0 %.1fh%g\"/>"
			"<text class=\"y\" x=\"-6\" y=\"%.1f\">%g</text>\n",
			-i * step * scale, PLOT_WIDTH, 4 - i * step * scale, i * step);
	return scale;
}

static void put_x_label(FILE *out, double x, double value)
{
	fprintf(out, "<text class=\"x\" x=\"%.1f\" y=\"16\">%g</text>\n", x, value);
}

static void put_bar(FILE *out, const char *style, double x, double width, double height)
{
	if (height > 0)
		fprintf(out,
			"<rect class=\"%s\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"/>",
			style, x, -height, width, height);
}

static void put_layer_bars(FILE *out, const struct profile *profile,
			   const struct profile_layer *row, double scale)
{
	double slot = PLOT_WIDTH / (double)profile->num_layers,
	       x = slot * ((double)row->index + 0.1);
	double width = slot * (isnan(profile->estimate_cycles) ? 0.8 : 0.4);
	double time = table_time(profile, row->cost.cycles.value);
	double margin = table_time(profile, margin_of(row->cost.cycles));
	double estimate = table_time(profile, row->layer->estimate_cycles);
	char *name = short_name(row->layer);

	fprintf(out, "<a href=\"#layer%zu\"><title>#%zu ", row->index, row->index);
	put_html_text(out, row->layer->operator_name);
	putc(' ', out);
	put_html_text(out, name);
	fprintf(out, ": measured %s, Vela %s</title>", format_fixed(time, 1, 12).text,
		format_fixed(estimate, 1, 12).text);
	put_bar(out, "measured", x, width, time * scale);
	put_bar(out, "estimate", x + width, width, MIN(PLOT_HEIGHT + 6, estimate * scale));
	if (estimate * scale > PLOT_HEIGHT)
		fprintf(out, "<text class=\"x\" x=\"%.1f\" y=\"%g\">&uarr;%s</text>",
			x + 1.5 * width, -PLOT_HEIGHT - 10, format_fixed(estimate, 0, 12).text);
	if (margin > 0)
		fprintf(out, "<path class=\"margin\" d=\"M%.2f %.2fV%.2f\"/>", x + width / 2,
			-fmax(time - margin, 0) * scale,
			-fmin((time + margin) * scale, PLOT_HEIGHT));
	fputs("</a>\n", out);
	if (row->index % howmany(profile->num_layers, MAX_LABELS) == 0)
		put_x_label(out, slot * ((double)row->index + 0.5), (double)row->index);
	free(name);
}

void put_time_chart(FILE *out, const struct profile *profile)
{
	double measured = 0, estimated = 0, highest, scale;

	for (size_t i = 0; i < profile->num_layers; i++) {
		measured = fmax(measured, profile->layers[i].cost.cycles.value);
		estimated = fmax(estimated, profile->layers[i].layer->estimate_cycles);
	}
	highest = fmax(measured, fmin(estimated, MAX_OVERSHOOT * measured));

	fputs("<h2>Time per layer <span class=\"key measured\">measured</span>", out);
	if (!isnan(profile->estimate_cycles))
		fputs("<span class=\"key estimate\">Vela's estimate</span>", out);
	fputs("</h2>\n", out);
	scale = open_chart(out, "Time per layer", table_time(profile, highest),
			   table_time_unit(profile));
	for (size_t i = 0; i < profile->num_layers; i++)
		put_layer_bars(out, profile, &profile->layers[i], scale);
	fprintf(out, "<text class=\"x\" x=\"%g\" y=\"34\">layer</text></svg>\n", PLOT_WIDTH / 2);
}

/* Spreads each operation's bytes evenly over its time, and adds them up by step. */
static void spread_bytes(const struct profile *profile, unsigned int port, double *bytes,
			 size_t steps)
{
	double start = 0;

	for (size_t i = 0; i < profile->num_ops; i++) {
		const struct cost *cost = &profile->ops[i].cost;
		double length = fmax(cost->share * (double)steps, 1e-9), end = start + length;

		for (size_t step = (size_t)start; step < steps && (double)step < end; step++)
			bytes[step] += fmax(cost->bytes[port], 0) / length *
				       (fmin(end, (double)step + 1) - fmax(start, (double)step));
		start = end;
	}
}

static void plot_bandwidth(FILE *out, const struct profile *profile)
{
	size_t steps = MIN(MAX(profile->fold.samples / SAMPLES_PER_STEP, 1), MAX_STEPS);
	double step_cycles = profile->total.cycles.value / (double)steps;
	double step_time = profile->clock_hz ? profile_ns(profile, step_cycles) : step_cycles;
	double duration = table_time(profile, profile->total.cycles.value),
	       tick = tick_step(duration);
	double rates[NUM_PORTS][MAX_STEPS] = { 0 }, highest = 0, scale;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		spread_bytes(profile, port, rates[port], steps);
		for (size_t i = 0; i < steps; i++) {
			rates[port][i] /= step_time;
			highest = fmax(highest, rates[port][i]);
		}
	}

	scale = open_chart(out, "Bandwidth over the inference", highest,
			   profile->clock_hz ? "GB/s" : "bytes a cycle");
	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		fprintf(out, "<path class=\"port port%u\" d=\"M0 0", port);
		for (size_t i = 0; i < steps; i++)
			fprintf(out, "V%.1fH%.1f", -rates[port][i] * scale,
				PLOT_WIDTH * (double)(i + 1) / (double)steps);
		fputs("V0\"/>\n", out);
	}
	for (int i = 0; i <= 10 && i * tick <= duration; i++)
		put_x_label(out, PLOT_WIDTH * i * tick / duration, i * tick);
	fprintf(out, "<text class=\"x\" x=\"%g\" y=\"34\">NPU time, %s</text></svg>\n",
		PLOT_WIDTH / 2, table_time_unit(profile));
}

void put_bandwidth_chart(FILE *out, const struct profile *profile)
{
	fputs("<h2>Bandwidth over the inference ", out);
	if (isnan(profile->total.bytes[0] + profile->total.bytes[1])) {
		fputs("</h2><p>The recording lacks the read and write beats of a port.</p>\n", out);
		return;
	}
	for (unsigned int port = 0; port < NUM_PORTS; port++)
		fprintf(out, "<span class=\"key port%u\">%s</span>", port,
			port_name(port, profile->recording.source.product));
	fputs("</h2>\n", out);
	plot_bandwidth(out, profile);
}
