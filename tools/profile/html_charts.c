// SPDX-License-Identifier: MIT
#include "html_charts.h"

#include <math.h>

#include "array.h"
#include "cells.h"

#define PLOT_WIDTH 1000.0
#define PLOT_HEIGHT 170.0
#define MAX_LABELS 32
/* Finer steps than this would show the noise of sampling. */
#define MAX_STEPS 250
#define POINTS_PER_STEP 8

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
	put_bar(out, "estimate", x + width, width, estimate * scale);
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
	double highest = 0, scale;

	for (size_t i = 0; i < profile->num_layers; i++)
		highest = fmax(highest, fmax(profile->layers[i].cost.cycles.value,
					     profile->layers[i].layer->estimate_cycles));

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

/* Samples are even in time, so the quantiles of a count trace its rise through the stream. */
static double beats_by(const struct profile *profile, enum role role, double cycles)
{
	double beats = 0;

	for (size_t i = 0; i < profile->network->num_streams; i++) {
		const struct profile_stream *stream = &profile->streams[i];
		struct series *series = profile->fold.streams[i].events[profile->role_events[role]];
		double length = stream->cycles * stream->runs_per_inference, done;

		if (!(length > 0))
			continue;
		done = fmin(cycles / length, 1);
		if (series && series->count && done > 0 && done < 1)
			done = series_quantile(series, done);
		if (series && done > 0)
			beats += done * tally_mean(&series->totals) * stream->runs_per_inference;
		cycles -= length;
	}
	return beats;
}

static double bytes_by(const struct profile *profile, unsigned int port, double cycles)
{
	return (beats_by(profile, ROLE_READ_BEATS + port, cycles) +
		beats_by(profile, ROLE_WRITE_BEATS + port, cycles)) *
	       profile->recording.source.bytes_per_beat;
}

static size_t count_steps(const struct profile *profile)
{
	size_t points = 0;

	for (size_t i = 0; i < profile->network->num_streams; i++) {
		const struct series *series =
			profile->fold.streams[i].events[profile->role_events[ROLE_READ_BEATS + 1]];

		points += series ? series->count : 0;
	}
	return MIN(MAX(points / POINTS_PER_STEP, 1), MAX_STEPS);
}

static void plot_bandwidth(FILE *out, const struct profile *profile)
{
	size_t steps = count_steps(profile);
	double step_cycles = profile->total.cycles.value / (double)steps;
	double step_time = profile->clock_hz ? profile_ns(profile, step_cycles) : step_cycles;
	double duration = table_time(profile, profile->total.cycles.value),
	       tick = tick_step(duration);
	double rates[NUM_PORTS][MAX_STEPS], highest = 0, scale;

	for (unsigned int port = 0; port < NUM_PORTS; port++) {
		for (size_t i = 0; i < steps; i++) {
			rates[port][i] = (bytes_by(profile, port, (double)(i + 1) * step_cycles) -
					  bytes_by(profile, port, (double)i * step_cycles)) /
					 step_time;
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
