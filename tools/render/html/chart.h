/* SPDX-License-Identifier: MIT */
/* The parts of an SVG chart. What lies outside the chart is put at its edge. */
#ifndef TOOLS_RENDER_HTML_CHART_H
#define TOOLS_RENDER_HTML_CHART_H

#include <stdbool.h>
#include <stdio.h>

struct axis {
	double low, high;
	double step; /* between ticks, or 0 for none; a factor if it is @logarithmic */
	bool logarithmic;
	const char *title;
};

struct chart {
	FILE *out;
	struct axis x, y;
};

/* From 0 to exactly @high. */
struct axis axis_up_to(double high, const char *title);
/* With 0, and out to the next tick on both sides. */
struct axis axis_around(double low, double high, const char *title);
/* Out to the next power of ten on both sides. */
struct axis axis_of_powers(double low, double high, const char *title);
/* Item n is centred on n. */
struct axis axis_of_items(size_t count, const char *title);

/* Draws the axes. @style is a class, or "". */
void chart_open(const struct chart *chart, const char *style, const char *label);
void chart_close(const struct chart *chart);
void chart_x_label(const struct chart *chart, double x, const char *text);
void chart_y_label(const struct chart *chart, double y, const char *text);
void chart_line(const struct chart *chart, const char *style, double x1, double y1, double x2,
		double y2);
void chart_box(const struct chart *chart, const char *style, double x1, double y1, double x2,
	       double y2);
void chart_circle(const struct chart *chart, const char *style, double x, double y, double pixels);
/* Text just above a place. */
void chart_label(const struct chart *chart, double x, double y, const char *text);
/* Points up from the top edge, at something that is too high to be drawn. */
void chart_arrow(const struct chart *chart, double x);
/* An outline across the whole chart, in @count steps of one width. */
void chart_steps(const struct chart *chart, const char *style, const double *heights, size_t count);

/*
 * What is drawn until chart_close_point() can be pointed at, or reached by keyboard.
 * It links to the element with the id @target, unless that is NULL. Frees @tip.
 */
void chart_open_point(const struct chart *chart, const char *style, const char *target, char *tip);
/* Makes the chart's whole height between @x1 and @x2 part of the point. */
void chart_reach(const struct chart *chart, double x1, double x2);
void chart_close_point(const struct chart *chart, const char *target);

#endif /* TOOLS_RENDER_HTML_CHART_H */
