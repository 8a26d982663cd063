/* SPDX-License-Identifier: MIT */
/* The parts of an SVG chart. A place in it is a percentage, from its left or its top. */
#ifndef TOOLS_REPORT_HTML_CHART_H
#define TOOLS_REPORT_HTML_CHART_H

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

/* What lies outside the chart is put at its edge. */
double chart_x(const struct chart *chart, double x);
double chart_y(const struct chart *chart, double y);

/* Draws the axes. @style is a class, or "". */
void chart_open(const struct chart *chart, const char *style, const char *label);
void chart_close(const struct chart *chart);
void chart_x_label(const struct chart *chart, double x, const char *text);
void chart_y_label(const struct chart *chart, double y, const char *text);
void chart_line(const struct chart *chart, const char *style, double x1, double y1, double x2,
		double y2);
void chart_box(const struct chart *chart, const char *style, double x1, double y1, double x2,
	       double y2);

/*
 * What is drawn until chart_close_point() can be pointed at, or reached by keyboard.
 * It links to the element with the id @target, unless that is NULL. Frees @tip.
 */
void chart_open_point(const struct chart *chart, const char *style, const char *target, char *tip);
/* Makes the chart's whole height between @x1 and @x2 part of the point. */
void chart_reach(const struct chart *chart, double x1, double x2);
void chart_close_point(const struct chart *chart, const char *target);

/* An entry of a legend. */
void put_key(FILE *out, const char *style, const char *text);

#endif /* TOOLS_REPORT_HTML_CHART_H */
